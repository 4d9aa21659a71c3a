#include "frontend/emulate/core/events.h"

#include "frontend/emulate/core/capture.h"
#include "frontend/emulate/core/failure.h"

#define EVENT_MARK UINT64_C(0x746e657645637721)

struct CUevent_st *event_find(event_handle handle)
{
    if (handle && handle->mark == EVENT_MARK)
        return handle;
    refuse(STATUS_INVALID_HANDLE, "the event %p was never created, or was destroyed", (void *)handle);
    return NULL;
}

void event_record(struct CUevent_st *event, const struct queue *queue)
{
    static uint32_t timed_count;
    event->is_recorded = true;
    event->number = timed_count;
    timed_count += !(event->flags & EVENT_UNTIMED);
    event->position = trace_writer_operation_count(core.writer);
    event->host_time_us = core.host_time_us;
    event->capture.graph = NULL;
    order_copy(&core.order, &event->recorded, &queue->awaited);
}

enum status event_create(event_handle *event, unsigned flags)
{
    RETURN_IF_REFUSED(check_flags(flags, EVENT_BLOCKING_SYNC | EVENT_UNTIMED | EVENT_INTERPROCESS));
    if ((flags & EVENT_INTERPROCESS) && !(flags & EVENT_UNTIMED))
        return refuse(STATUS_INVALID_VALUE, "cudaEventInterprocess needs cudaEventDisableTiming");
    if (!event)
        return refuse_null();
    *event = must_have(malloc(sizeof **event));
    **event = (struct CUevent_st){EVENT_MARK, .flags = flags};
    return STATUS_OK;
}

enum status event_destroy(event_handle event)
{
    if (!event_find(event))
        return STATUS_INVALID_HANDLE;
    event->mark = 0;
    array_free(&event->recorded);
    array_free(&event->capture.nodes);
    return STATUS_OK;
}

static enum status refuse_stale(void)
{
    return refuse(STATUS_INVALID_VALUE,
                  "the event was recorded in a capture that has ended or failed; record it again");
}

enum status event_join_capture(struct CUstream_st *stream, const struct CUevent_st *event)
{
    graph_handle graph = event->capture.graph, own = stream->capture.graph;
    if (!graph->is_being_captured || graph->is_spoiled)
        return capture_spoil(own, refuse_stale());
    if (own && own != graph)
        return capture_spoil(
            own, capture_spoil(graph, refuse(STATUS_CAPTURE_MERGE, "the event belongs to another capture")));
    if (stream_is_legacy(stream))
        return capture_spoil(graph, refuse(STATUS_CAPTURE_IMPLICIT, "the legacy default stream cannot join a capture"));
    stream->capture.graph = graph;
    node_set_join(&stream->capture.nodes, &event->capture.nodes);
    return STATUS_OK;
}

static enum status check_not_captured(const struct CUevent_st *event)
{
    if (!event->capture.graph)
        return STATUS_OK;
    return event->capture.graph->is_being_captured
               ? refuse(STATUS_CAPTURED_EVENT, "the event was recorded in a capture, where no work runs")
               : refuse_stale();
}

static enum status check_for_waiting(event_handle event)
{
    if (!event_find(event))
        return STATUS_INVALID_HANDLE;
    return event->capture.graph ? capture_spoil(event->capture.graph, check_not_captured(event))
                                : capture_check_unsafe_call();
}

enum status event_synchronize(event_handle event)
{
    RETURN_IF_REFUSED(check_for_waiting(event));
    return host_wait(&event->recorded);
}

/* A host function may ask this. */
enum status event_query(event_handle event)
{
    RETURN_IF_REFUSED(check_not_forked());
    RETURN_IF_REFUSED(check_for_waiting(event));
    return polling_answer(&event->polling, &event->recorded);
}

static bool has_work_between(const struct CUevent_st *start, const struct CUevent_st *end)
{
    for (uint64_t i = min_u64(start->position, end->position); i < max_u64(start->position, end->position); i++)
        if (trace_writer_operation(core.writer, (uint32_t)i)->kind != OPERATION_HOST_WAIT)
            return true;
    return false;
}

static double ask_elapsed_us(const struct CUevent_st *start, const struct CUevent_st *end)
{
    size_t start_count = start->recorded.count, end_count = end->recorded.count;
    size_t bytes = sizeof(struct event_pair) + (start_count + end_count) * sizeof(uint32_t);
    struct event_pair *pair = must_have(malloc(bytes));
    pair->start = (struct event_mark){start->position, start->number, (uint32_t)start_count};
    pair->end = (struct event_mark){end->position, end->number, (uint32_t)end_count};
    for (size_t i = 0; i < start_count + end_count; i++)
        pair->awaited[i] =
            i < start_count ? start->recorded.items[i].operation : end->recorded.items[i - start_count].operation;
    core_send(MESSAGE_ELAPSED, pair, bytes);
    free(pair);
    double elapsed_us;
    core_receive(&elapsed_us, sizeof elapsed_us);
    return elapsed_us;
}

enum status event_elapsed_ms(float *ms, event_handle start, event_handle end)
{
    if (!ms)
        return refuse_null();
    if (!event_find(start) || !event_find(end))
        return STATUS_INVALID_HANDLE;
    RETURN_IF_REFUSED(failure_reveal());
    RETURN_IF_REFUSED(check_not_captured(start));
    RETURN_IF_REFUSED(check_not_captured(end));
    if (!start->is_recorded || !end->is_recorded || ((start->flags | end->flags) & EVENT_UNTIMED))
        return refuse(STATUS_INVALID_HANDLE, "both events must be recorded, and have timing");
    /* Programs time their CPU version with events too. An idle GPU stamps each as it arrives. */
    double elapsed_us =
        has_work_between(start, end) ? ask_elapsed_us(start, end) : end->host_time_us - start->host_time_us;
    return answer(ms, (float)(elapsed_us / 1000));
}
