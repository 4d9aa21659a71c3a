/* Nests a profile's operators, and finds the one that caused each kernel. PyTorch has linked the two in several ways:
 * by the operator's "External id", and, where that only repeats the CUDA call's "correlation", by the call's time. */
#include "frontend/profile/events.h"

#include "common/order.h"

#include <stdlib.h>

/* Old profiles round times to whole microseconds. */
static const double ROUNDING_US = 1;

struct event_id {
    int64_t external_id;
    uint32_t index;
};

struct linker {
    struct event_list *list;
    uint32_t *parents;
    ARRAY(struct event_id) ids; /* sorted */
};

/* With rounded times a parent and its child can tie; the parent has the lower id. */
static int compare_places(const void *left, const void *right)
{
    const struct event *a = left, *b = right;
    if (a->thread != b->thread)
        return ORDER(a->thread, b->thread);
    if (a->start_us != b->start_us)
        return ORDER(a->start_us, b->start_us);
    return a->end_us != b->end_us ? ORDER(b->end_us, a->end_us) : ORDER(a->external_id, b->external_id);
}

static int compare_ids(const void *a, const void *b)
{
    return ORDER(((const struct event_id *)a)->external_id, ((const struct event_id *)b)->external_id);
}

static int compare_call_times(const void *a, const void *b)
{
    return ORDER(((const struct api_call *)a)->middle_us, ((const struct api_call *)b)->middle_us);
}

static int compare_correlations(const void *a, const void *b)
{
    return ORDER(((const struct api_call *)a)->correlation, ((const struct api_call *)b)->correlation);
}

static int compare_owners(const void *left, const void *right)
{
    const struct gpu_activity *a = left, *b = right;
    if (a->owner != b->owner)
        return ORDER(a->owner, b->owner);
    return a->asked_us != b->asked_us ? ORDER(a->asked_us, b->asked_us) : ORDER(a->start_us, b->start_us);
}

/* An event lies in another if its middle does, since times are rounded. */
static void nest(const struct linker *linker)
{
    struct event *events = linker->list->events.items;
    size_t count = linker->list->events.count;
    for (size_t i = count; i-- > 0;) {
        uint32_t end = (uint32_t)i + 1;
        linker->parents[i] = NO_EVENT;
        while (end < count && events[end].thread == events[i].thread &&
               (events[end].start_us + events[end].end_us) / 2 < events[i].end_us) {
            linker->parents[end] = (uint32_t)i;
            end = events[end].end;
        }
        events[i].end = end;
    }
}

static uint32_t event_with_id(const struct linker *linker, int64_t external_id)
{
    const struct event_id *found =
        external_id > 0 ? array_search(&linker->ids, &(struct event_id){.external_id = external_id}, compare_ids)
                        : NULL;
    return found ? found->index : NO_EVENT;
}

/* The last event of the call's thread to start before it, or that one's nearest ancestor that is still open. */
static uint32_t event_around(const struct linker *linker, const struct api_call *call)
{
    const struct event *events = linker->list->events.items;
    size_t low = 0, high = linker->list->events.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        bool is_before = events[middle].thread != call->thread ? events[middle].thread < call->thread
                                                               : events[middle].start_us <= call->middle_us;
        *(is_before ? &low : &high) = middle + is_before;
    }
    uint32_t index = low && events[low - 1].thread == call->thread ? (uint32_t)low - 1 : NO_EVENT;
    while (index != NO_EVENT && events[index].end_us < call->middle_us)
        index = linker->parents[index];
    return index;
}

static uint32_t owner_of(const struct linker *linker, const struct api_call *call, int64_t external_id)
{
    uint32_t named = event_with_id(linker, external_id);
    if (!call)
        return named;
    if (named == NO_EVENT || external_id == call->correlation)
        return event_around(linker, call);
    const struct event *event = &linker->list->events.items[named];
    bool is_credible =
        event->start_us - ROUNDING_US <= call->middle_us && call->middle_us <= event->end_us + ROUNDING_US;
    return is_credible ? named : event_around(linker, call);
}

/* Launches into a graph that is being captured run nothing, so no kernel of theirs is lost. */
static void excuse_captured_launches(struct event_list *list)
{
    array_sort(&list->api_calls, compare_call_times);
    bool is_capturing = false;
    FOR_EACH (call, &list->api_calls) {
        is_capturing = call->kind == API_BEGIN_CAPTURE || (is_capturing && call->kind != API_END_CAPTURE);
        call->has_activity = is_capturing;
    }
}

static void link_activity(const struct linker *linker, struct gpu_activity *activity)
{
    const struct event_list *list = linker->list;
    const struct api_call key = {.correlation = activity->correlation};
    struct api_call *call = key.correlation >= 0 ? array_search(&list->api_calls, &key, compare_correlations) : NULL;
    activity->owner = owner_of(linker, call, activity->external_id);
    activity->asked_us = call ? call->middle_us : activity->start_us;
    activity->is_in_graph = call && call->kind == API_GRAPH_LAUNCH;
    if (call)
        call->has_activity = true;
}

/* One launch may be recorded twice, by the runtime and by the driver below it, under one correlation. */
static bool add_lost_kernels(const struct linker *linker)
{
    struct event_list *list = linker->list;
    const struct api_call *calls = list->api_calls.items;
    for (size_t first = 0, end; first < list->api_calls.count; first = end) {
        bool has_activity = false;
        for (end = first; end < list->api_calls.count && calls[end].correlation == calls[first].correlation; end++)
            has_activity |= calls[end].has_activity;
        if (has_activity || (calls[first].kind != API_LAUNCH && calls[first].kind != API_GRAPH_LAUNCH))
            continue;
        struct gpu_activity lost = {.name = "a launch whose kernel was not recorded",
                                    .kind = ACTIVITY_LOST,
                                    .asked_us = calls[first].middle_us,
                                    .owner = owner_of(linker, &calls[first], calls[first].external_id)};
        if (!array_push(&list->activities, lost))
            return false;
    }
    return true;
}

static bool link_activities(struct linker *linker)
{
    struct event_list *list = linker->list;
    for (uint32_t i = 0; i < list->events.count; i++)
        if (!array_push(&linker->ids, (struct event_id){list->events.items[i].external_id, i}))
            return false;
    array_sort(&linker->ids, compare_ids);
    excuse_captured_launches(list);
    array_sort(&list->api_calls, compare_correlations);
    for (size_t i = 0; i < list->activities.count; i++)
        link_activity(linker, &list->activities.items[i]);
    if (!add_lost_kernels(linker))
        return false;
    array_sort(&list->activities, compare_owners);
    for (uint32_t i = 0, at = 0; i < list->events.count; i++) {
        while (at < list->activities.count && list->activities.items[at].owner < i)
            at++;
        list->events.items[i].first_activity = at;
    }
    return true;
}

bool event_list_link(struct event_list *list)
{
    struct linker linker = {list, .parents = calloc(list->events.count + 1, sizeof *linker.parents)};
    if (!linker.parents)
        return false;
    array_sort(&list->events, compare_places);
    array_sort(&list->step_starts_us, compare_doubles);
    nest(&linker);
    bool is_linked = !list->activities.count || link_activities(&linker);
    free(linker.parents);
    array_free(&linker.ids);
    return is_linked;
}

static const struct gpu_activity *first_activity_from(const struct event_list *list, size_t event)
{
    if (event < list->events.count)
        return list->activities.items + list->events.items[event].first_activity;
    size_t at = list->events.count ? list->events.items[list->events.count - 1].first_activity : 0;
    while (at < list->activities.count && list->activities.items[at].owner != NO_EVENT)
        at++;
    return list->activities.items + at;
}

struct activity_span activities_of(const struct event_list *list, size_t first, size_t end)
{
    if (!list->activities.count)
        return (struct activity_span){0};
    return (struct activity_span){first_activity_from(list, first), first_activity_from(list, end)};
}

struct activity_span unowned_activities(const struct event_list *list)
{
    if (!list->activities.count)
        return (struct activity_span){0};
    return (struct activity_span){first_activity_from(list, list->events.count), array_end(&list->activities)};
}
