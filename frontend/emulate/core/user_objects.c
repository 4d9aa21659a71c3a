#include "frontend/emulate/core/user_objects.h"

static enum status check_count(const void *object, unsigned count)
{
    return object ? check_range("a count of references", (int)count, 1, INT_MAX) : refuse_null();
}

enum status object_create(object_handle *object, struct host_function destructor, unsigned count)
{
    RETURN_IF_REFUSED(destructor.function ? check_count(object, count) : refuse_null());
    *object = must_have(malloc(sizeof **object));
    **object = (struct CUuserObject_st){destructor, count};
    return STATUS_OK;
}

enum status object_retain(object_handle object, unsigned count)
{
    RETURN_IF_REFUSED(check_count(object, count));
    object->reference_count += count;
    return STATUS_OK;
}

/* The handle is never freed, so that a release too many is refused. */
enum status object_release(object_handle object, unsigned count)
{
    RETURN_IF_REFUSED(check_count(object, count));
    if (count > object->reference_count)
        return refuse(STATUS_INVALID_VALUE, "the object has fewer than %u references", count);
    object->reference_count -= count;
    if (!object->reference_count)
        host_function_run(object->destructor);
    return STATUS_OK;
}

enum status references_add(struct object_references *references, object_handle object, unsigned count, bool moves)
{
    RETURN_IF_REFUSED(moves ? check_count(object, count) : object_retain(object, count));
    must_push(references, (struct object_reference){object, count});
    return STATUS_OK;
}

enum status references_remove(struct object_references *references, object_handle object, unsigned count)
{
    RETURN_IF_REFUSED(check_count(object, count));
    unsigned left = count;
    for (size_t i = 0; i < references->count; i++) {
        struct object_reference *held = &references->items[i];
        unsigned taken = held->object == object ? (unsigned)min_u64(held->count, left) : 0;
        held->count -= taken;
        left -= taken;
    }
    return left < count ? object_release(object, count - left) : STATUS_OK;
}

void references_copy(struct object_references *into, const struct object_references *from)
{
    for (size_t i = 0; i < from->count; i++)
        if (from->items[i].count)
            references_add(into, from->items[i].object, from->items[i].count, false);
}

void references_free(struct object_references *references)
{
    for (size_t i = 0; i < references->count; i++)
        if (references->items[i].count)
            object_release(references->items[i].object, references->items[i].count);
    array_free(references);
}
