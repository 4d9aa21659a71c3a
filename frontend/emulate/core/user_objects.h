/* User objects: counted references by which a graph keeps a resource of the program alive. */
#ifndef FRONTEND_EMULATE_CORE_USER_OBJECTS_H
#define FRONTEND_EMULATE_CORE_USER_OBJECTS_H

#include "frontend/emulate/core/work.h"

typedef struct CUuserObject_st {
    struct host_function destructor;
    uint64_t reference_count;
} * object_handle;

/* What a graph holds. An object may stand in it several times. */
struct object_references {
    struct object_reference {
        object_handle object;
        unsigned count;
    } * items;
    size_t count, capacity;
};

enum status object_create(object_handle *object, struct host_function destructor, unsigned count);
enum status object_retain(object_handle object, unsigned count);
/* The last release calls the destructor. */
enum status object_release(object_handle object, unsigned count);

/* With `moves`, the caller hands over references of its own. */
enum status references_add(struct object_references *references, object_handle object, unsigned count, bool moves);
enum status references_remove(struct object_references *references, object_handle object, unsigned count);
void references_copy(struct object_references *into, const struct object_references *from);
void references_free(struct object_references *references);

#endif
