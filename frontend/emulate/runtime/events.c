/* Events. Their times are simulated: `warpclock` is asked for them. */
#include "frontend/emulate/runtime/failure.h"
#include "frontend/emulate/runtime/streams.h"

#define EVENT_MARK UINT64_C(0x746e657645637721)

struct CUevent_st *event_find(cudaEvent_t handle)
{
    if (handle && handle->mark == EVENT_MARK)
        return handle;
    refuse(cudaErrorInvalidResourceHandle, "the event %p was never created, or was destroyed", (void *)handle);
    return NULL;
}

void event_record(struct CUevent_st *event, const struct queue *queue)
{
    static uint32_t timed_count;
    event->is_recorded = true;
    event->number = timed_count;
    timed_count += !(event->flags & cudaEventDisableTiming);
    event->position = trace_writer_operation_count(runtime.writer);
    event->host_time_us = runtime_host_time_us();
    event->capture.graph = NULL;
    order_copy(&runtime.order, &event->recorded, &queue->awaited);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(check_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess));
    if ((flags & cudaEventInterprocess) && !(flags & cudaEventDisableTiming))
        return refuse(cudaErrorInvalidValue, "cudaEventInterprocess needs cudaEventDisableTiming");
    if (!event)
        return refuse_null();
    *event = must_have(malloc(sizeof **event));
    **event = (struct CUevent_st){EVENT_MARK, .flags = flags};
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    RUNTIME_CALL;
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    RUNTIME_CALL;
    if (!event_find(event))
        return cudaErrorInvalidResourceHandle;
    event->mark = 0;
    array_free(&event->recorded);
    array_free(&event->capture.nodes);
    return cudaSuccess;
}

/* Recording and waiting have one flag, of the same value, which makes the call a node of the stream's capture. */
static cudaError_t check_external(unsigned flags, const struct CUstream_st *stream)
{
    RETURN_IF_REFUSED(check_flags(flags, cudaEventRecordExternal));
    if (flags && !stream->capture.graph)
        return refuse(cudaErrorIllegalState, "an event can be external only to a capture");
    return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    RUNTIME_CALL;
    const struct CUstream_st *found = event_find(event) ? stream_find(stream) : NULL;
    if (!found)
        return cudaErrorInvalidResourceHandle;
    RETURN_IF_REFUSED(check_external(flags, found));
    if (!found->capture.graph || flags)
        return work_submit(stream, &(struct work){cudaGraphNodeTypeEventRecord, .event = event});
    RETURN_IF_REFUSED(capture_check_intact(found->capture.graph));
    event->is_recorded = false;
    event->capture.graph = found->capture.graph;
    event->capture.nodes.count = 0;
    node_set_join(&event->capture.nodes, &found->capture.nodes);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    RUNTIME_CALL;
    return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

static cudaError_t refuse_stale(void)
{
    return refuse(cudaErrorInvalidValue,
                  "the event was recorded in a capture that has ended or failed; record it again");
}

/* Waiting for a captured event draws the stream into that capture. */
static cudaError_t join_capture(struct CUstream_st *stream, const struct CUevent_st *event)
{
    cudaGraph_t graph = event->capture.graph, own = stream->capture.graph;
    if (!graph->is_being_captured || graph->is_spoiled)
        return capture_spoil(own, refuse_stale());
    if (own && own != graph)
        return capture_spoil(
            own, capture_spoil(graph, refuse(cudaErrorStreamCaptureMerge, "the event belongs to another capture")));
    if (stream_is_legacy(stream))
        return capture_spoil(graph,
                             refuse(cudaErrorStreamCaptureImplicit, "the legacy default stream cannot join a capture"));
    stream->capture.graph = graph;
    node_set_join(&stream->capture.nodes, &event->capture.nodes);
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    RUNTIME_CALL;
    struct CUstream_st *found = event_find(event) ? stream_find(stream) : NULL;
    if (!found)
        return cudaErrorInvalidResourceHandle;
    RETURN_IF_REFUSED(check_external(flags, found));
    if (event->capture.graph && !flags)
        return join_capture(found, event);
    if (!found->capture.graph || flags)
        return work_submit(stream, &(struct work){cudaGraphNodeTypeWaitEvent, .event = event});
    if (!event->is_recorded)
        return cudaSuccess;
    return capture_spoil(found->capture.graph,
                         refuse(cudaErrorStreamCaptureIsolation,
                                "the event was recorded outside the capture; wait with cudaEventWaitExternal"));
}

static cudaError_t check_not_captured(const struct CUevent_st *event)
{
    if (!event->capture.graph)
        return cudaSuccess;
    return event->capture.graph->is_being_captured
               ? refuse(cudaErrorCapturedEvent, "the event was recorded in a capture, where no work runs")
               : refuse_stale();
}

static cudaError_t check_for_waiting(cudaEvent_t event)
{
    if (!event_find(event))
        return cudaErrorInvalidResourceHandle;
    return event->capture.graph ? capture_spoil(event->capture.graph, check_not_captured(event))
                                : capture_check_unsafe_call();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(check_for_waiting(event));
    return host_wait(&event->recorded);
}

/* A host function may ask this. */
cudaError_t cudaEventQuery(cudaEvent_t event)
{
    RUNTIME_ENTRY;
    RETURN_IF_REFUSED(check_for_waiting(event));
    return polling_answer(&event->polling, &event->recorded);
}

static bool has_work_between(const struct CUevent_st *start, const struct CUevent_st *end)
{
    for (uint64_t i = min_u64(start->position, end->position); i < max_u64(start->position, end->position); i++)
        if (trace_writer_operation(runtime.writer, (uint32_t)i)->kind != OPERATION_HOST_WAIT)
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
    runtime_send(MESSAGE_ELAPSED, pair, bytes);
    free(pair);
    double elapsed_us;
    runtime_receive(&elapsed_us, sizeof elapsed_us);
    return elapsed_us;
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    RUNTIME_CALL;
    if (!ms)
        return refuse_null();
    if (!event_find(start) || !event_find(end))
        return cudaErrorInvalidResourceHandle;
    RETURN_IF_REFUSED(failure_reveal());
    RETURN_IF_REFUSED(check_not_captured(start));
    RETURN_IF_REFUSED(check_not_captured(end));
    if (!start->is_recorded || !end->is_recorded || ((start->flags | end->flags) & cudaEventDisableTiming))
        return refuse(cudaErrorInvalidResourceHandle, "both events must be recorded, and have timing");
    /* Programs time their CPU version with events too. An idle GPU stamps each as it arrives. */
    double elapsed_us =
        has_work_between(start, end) ? ask_elapsed_us(start, end) : end->host_time_us - start->host_time_us;
    return answer(ms, (float)(elapsed_us / 1000));
}
