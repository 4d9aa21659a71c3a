/* Events. Their times are simulated: `warpclock` is asked for them. */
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
    if (flags & ~(unsigned)(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess))
        return refuse(cudaErrorInvalidValue, "0x%x is not an event's flag", flags);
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

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    RUNTIME_CALL;
    const struct CUstream_st *found = event_find(event) ? stream_find(stream) : NULL;
    if (!found)
        return cudaErrorInvalidResourceHandle;
    if (!found->capture.graph || (flags & cudaEventRecordExternal))
        return work_submit(stream, &(struct work){cudaGraphNodeTypeEventRecord, .event = event});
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

/* Waiting for a captured event draws the stream into that capture. */
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    RUNTIME_CALL;
    (void)flags;
    struct CUstream_st *found = event_find(event) ? stream_find(stream) : NULL;
    if (!found)
        return cudaErrorInvalidResourceHandle;
    cudaGraph_t graph = event->capture.graph;
    if (!graph || !graph->is_being_captured)
        return work_submit(stream, &(struct work){cudaGraphNodeTypeWaitEvent, .event = event});
    if (found->capture.graph && found->capture.graph != graph)
        return refuse(cudaErrorStreamCaptureMerge, "the event belongs to another capture");
    if (found == stream_find(cudaStreamLegacy)) // NOLINT(performance-no-int-to-ptr)
        return refuse(cudaErrorStreamCaptureImplicit, "the legacy default stream cannot join a capture");
    found->capture.graph = graph;
    node_set_join(&found->capture.nodes, &event->capture.nodes);
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    RUNTIME_CALL;
    if (!event_find(event))
        return cudaErrorInvalidResourceHandle;
    host_wait(&event->recorded);
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    RUNTIME_CALL;
    return cudaEventSynchronize(event);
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
    if (!event_find(start) || !event_find(end))
        return cudaErrorInvalidResourceHandle;
    if (!start->is_recorded || !end->is_recorded || ((start->flags | end->flags) & cudaEventDisableTiming))
        return refuse(cudaErrorInvalidResourceHandle, "both events must be recorded, and have timing");
    /* Programs time their CPU version with events too. An idle GPU stamps each as it arrives. */
    double elapsed_us =
        has_work_between(start, end) ? ask_elapsed_us(start, end) : end->host_time_us - start->host_time_us;
    return answer(ms, (float)(elapsed_us / 1000));
}
