#include "model/aten/context.h"

#include <string.h>

/* How far the searches go, in events. */
enum { NEARBY = 64, FEW = 3 };

static const struct event *end_of(const struct translation *translation, const struct event *event)
{
    return translation->events_begin + event->end;
}

const struct event *next_child(const struct translation *translation, const struct event *previous)
{
    if (!translation->event)
        return NULL;
    const struct event *child = previous ? end_of(translation, previous) : translation->event + 1;
    return child < end_of(translation, translation->event) ? child : NULL;
}

bool has_children(const struct translation *translation)
{
    return next_child(translation, NULL);
}

const struct event *find_child(const struct translation *translation, const char *name)
{
    const struct event *child = next_child(translation, NULL);
    while (child && strcmp(child->name, name) != 0)
        child = next_child(translation, child);
    return child;
}

/* The event at that distance in that place, or NULL past its end. */
static const struct event *event_at(const struct translation *translation, enum place place, size_t distance)
{
    const struct event *event = translation->event;
    if (!event || distance >= NEARBY)
        return NULL;
    size_t own = (size_t)(event - translation->events_begin);
    size_t end = place == BELOW ? event->end : (size_t)(translation->events_end - translation->events_begin);
    size_t index = place == BELOW ? own + 1 + distance : place == BEFORE ? own - 1 - distance : event->end + distance;
    return index < end && translation->events_begin[index].thread == event->thread ? &translation->events_begin[index]
                                                                                   : NULL;
}

static const struct event *find_event(const struct translation *translation, enum place place, const char *name)
{
    const struct event *event;
    for (size_t i = 0; (event = event_at(translation, place, i)); i++)
        if (!strcmp(event->name, name))
            return event;
    return NULL;
}

const struct event *find_descendant(const struct translation *translation, const char *name)
{
    return find_event(translation, BELOW, name);
}

const struct event *find_preceding(const struct translation *translation, const char *name)
{
    return find_event(translation, BEFORE, name);
}

const struct event *find_next_sibling(const struct translation *translation, const char *parent, const char *name)
{
    const struct event *before = event_at(translation, BEFORE, 0), *after = event_at(translation, AFTER, 0);
    bool is_inside = before && after && after < end_of(translation, before) && !strcmp(before->name, parent);
    return is_inside && !strcmp(after->name, name) ? after : NULL;
}

const struct argument *fake_result(const struct translation *translation)
{
    const struct event *mode = find_child(translation, "PythonDispatchMode"), *last = NULL;
    for (const struct event *child = mode ? mode + 1 : NULL; child && child < end_of(translation, mode);
         child = end_of(translation, child))
        last = child;
    return call_argument(last && !strcmp(last->name, "aten::detach") ? last->call : NULL, 0);
}

bool is_named_around(const struct translation *translation, const char *word)
{
    const struct event *event;
    for (size_t i = 0; (event = event_at(translation, BELOW, i)); i++)
        if (strstr(event->name, word))
            return true;
    for (size_t i = 0; (event = event_at(translation, BEFORE, i)); i++)
        if (end_of(translation, event) > translation->event && strstr(event->name, word))
            return true;
    return false;
}

bool profile_has_strides(const struct translation *translation)
{
    const struct event *event;
    for (enum place place = AFTER; place <= BEFORE; place++)
        for (size_t i = 0; i < FEW && (event = event_at(translation, place, i)); i++)
            if (event->call && event->call->has_strides)
                return true;
    return false;
}

const struct argument *find_tensor(const struct translation *translation, enum place place, tensor_test *test,
                                   const void *wanted)
{
    const struct event *event;
    bool has_seen_tensor = false;
    for (size_t i = 0; !(place == NEXT && has_seen_tensor) && (event = event_at(translation, place, i)); i++) {
        for (size_t index = 0; event->call && index < event->call->count; index++) {
            const struct argument *tensor = &event->call->arguments[index];
            has_seen_tensor |= is_tensor(tensor) && tensor->rank;
            if (is_tensor(tensor) && test(tensor, wanted))
                return tensor;
        }
    }
    return NULL;
}

bool has_shape_of(const struct argument *tensor, const void *wanted)
{
    return tensors_have_one_shape(tensor, wanted);
}

static bool is_list_joined(const struct argument *tensor, const void *wanted)
{
    const struct argument *list = wanted;
    return tensor->rank == list->sizes[LIST_RANK] && tensor_elements(tensor) == list->sizes[LIST_ELEMENTS];
}

static bool is_first_listed(const struct argument *tensor, const void *wanted)
{
    const struct argument *list = wanted;
    return tensor->rank && tensor_elements(tensor) == list->sizes[LIST_FIRST_ELEMENTS];
}

static bool has_other_type(const struct argument *tensor, const void *element)
{
    return tensor->rank && tensor->element != *(const enum element *)element;
}

static const struct argument *find_nearby(const struct translation *translation, tensor_test *test, const void *wanted)
{
    const struct argument *found = find_tensor(translation, BEFORE, test, wanted);
    return found ? found : find_tensor(translation, AFTER, test, wanted);
}

enum element list_element(const struct translation *translation, const struct argument *list)
{
    const struct argument *found = find_tensor(translation, BELOW, is_list_joined, list);
    found = found ? found : find_tensor(translation, BELOW, is_first_listed, list);
    found = found ? found : find_tensor(translation, NEXT, is_list_joined, list);
    found = found ? found : find_tensor(translation, BEFORE, is_first_listed, list);
    found = found ? found : find_tensor(translation, AFTER, is_list_joined, list);
    if (found)
        return found->element;
    enum element element = ELEMENT_NONE;
    found = find_nearby(translation, has_other_type, &element);
    element = found ? found->element : ELEMENT_NONE;
    return find_nearby(translation, has_other_type, &element) ? ELEMENT_NONE : element;
}
