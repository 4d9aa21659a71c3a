#include "frontend/emulate/runtime/streams.h"

#include "frontend/emulate/runtime/failure.h"
#include "frontend/emulate/runtime/hints.h"

static struct CUstream_st legacy = {.id = 1};
static ARRAY(struct CUstream_st *) live; /* ends with NULL once it has any */
static frontier destroyed_work;          /* of blocking streams: the legacy stream still waits for it */

static struct CUstream_st *create(unsigned flags, int priority)
{
    static unsigned long long last_id = 1;
    struct CUstream_st *stream = must_have(malloc(sizeof *stream));
    *stream = (struct CUstream_st){flags, launch_priority_of(priority), .id = ++last_id};
    live.count -= live.count > 0;
    must_push(&live, stream);
    must_push(&live, NULL);
    return stream;
}

struct CUstream_st *const *stream_list(void)
{
    static struct CUstream_st *const none = NULL;
    return live.count ? live.items : &none;
}

// NOLINTBEGIN(performance-no-int-to-ptr): the special handles are small numbers
struct CUstream_st *stream_find(cudaStream_t handle)
{
    static _Thread_local struct CUstream_st *own;
    if (handle == cudaStreamPerThread || (!handle && runtime.settings.streams_are_per_thread))
        return own ? own : (own = create(cudaStreamDefault, 0));
    if (!handle || handle == cudaStreamLegacy)
        return &legacy;
    for (struct CUstream_st *const *stream = stream_list(); *stream; stream++)
        if (*stream == handle)
            return handle;
    refuse(cudaErrorInvalidResourceHandle, "the stream %p was never created, or was destroyed", (void *)handle);
    return NULL;
}
// NOLINTEND(performance-no-int-to-ptr)

bool stream_is_legacy(const struct CUstream_st *stream)
{
    return stream == &legacy;
}

bool stream_is_blocking(const struct CUstream_st *stream)
{
    return !(stream->flags & cudaStreamNonBlocking);
}

static void join_blocking_streams(frontier *awaited)
{
    for (struct CUstream_st *const *other = stream_list(); *other; other++)
        if (stream_is_blocking(*other))
            order_join(&runtime.order, awaited, &(*other)->queue.awaited);
    order_join(&runtime.order, awaited, &destroyed_work);
}

struct queue *stream_queue(struct CUstream_st *stream)
{
    if (stream == &legacy) {
        join_blocking_streams(&legacy.queue.awaited);
        array_free(&destroyed_work);
    } else if (stream_is_blocking(stream)) {
        order_join(&runtime.order, &stream->queue.awaited, &legacy.queue.awaited);
    }
    return &stream->queue;
}

cudaError_t stream_wait(struct CUstream_st *stream)
{
    return host_wait(&stream_queue(stream)->awaited);
}

void work_perform(struct queue *queue, const struct work *work)
{
    if (failure_status())
        return;
    switch (work->kind) {
    case cudaGraphNodeTypeKernel:
        launch_perform(queue, &work->launch);
        break;
    case cudaGraphNodeTypeMemcpy:
    case cudaGraphNodeTypeMemset:
        transfer_perform(queue, &work->transfer);
        break;
    case cudaGraphNodeTypeHost:
        host_function_run(work->host);
        break;
    case cudaGraphNodeTypeGraph:
        graph_perform(queue, work->graph);
        break;
    case cudaGraphNodeTypeEventRecord:
        event_record(work->event, queue);
        break;
    case cudaGraphNodeTypeWaitEvent:
        order_join(&runtime.order, &queue->awaited, &work->event->recorded);
        break;
    default:
        break;
    }
}

cudaError_t work_submit(cudaStream_t handle, const struct work *work)
{
    struct CUstream_st *stream = stream_find(handle);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    struct capture_point *capture = &stream->capture;
    if (capture->graph) {
        RETURN_IF_REFUSED(capture_check_intact(capture->graph));
        cudaGraphNode_t node = graph_add(capture->graph, capture->nodes.items, capture->nodes.count, work);
        capture->nodes.count = 0;
        must_push(&capture->nodes, node);
        return cudaSuccess;
    }
    RETURN_IF_REFUSED(capture_check_stream(stream));
    work_perform(stream_queue(stream), work);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned flags, int priority)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(check_flags(flags, cudaStreamNonBlocking));
    return answer(pStream, create(flags, priority));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
{
    RUNTIME_CALL;
    return cudaStreamCreateWithPriority(pStream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *pStream)
{
    RUNTIME_CALL;
    return cudaStreamCreateWithPriority(pStream, cudaStreamDefault, 0);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    RUNTIME_CALL;
    size_t index = 0;
    while (stream_list()[index] && stream_list()[index] != stream)
        index++;
    if (!stream_list()[index])
        return refuse(cudaErrorInvalidResourceHandle, "the stream %p is not one that is left to destroy",
                      (void *)stream);
    if (stream_is_blocking(stream))
        order_join(&runtime.order, &destroyed_work, &stream->queue.awaited);
    array_free(&stream->queue.awaited);
    live.items[index] = live.items[--live.count - 1];
    live.items[live.count - 1] = NULL;
    return cudaSuccess;
}

static cudaError_t check_for_waiting(const struct CUstream_st *stream)
{
    RETURN_IF_REFUSED(stream ? capture_check_stream(stream) : cudaErrorInvalidResourceHandle);
    return capture_check_unsafe_call();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    RUNTIME_CALL;
    struct CUstream_st *found = stream_find(stream);
    RETURN_IF_REFUSED(check_for_waiting(found));
    return stream_wait(found);
}

/* It leaves the queues as they are: asking about the legacy stream must not order the others. */
cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    RUNTIME_CALL;
    struct CUstream_st *found = stream_find(stream);
    RETURN_IF_REFUSED(check_for_waiting(found));
    frontier awaited = {0};
    order_join(&runtime.order, &awaited, &found->queue.awaited);
    if (found == &legacy)
        join_blocking_streams(&awaited);
    cudaError_t status = polling_answer(&found->polling, &awaited);
    array_free(&awaited);
    return status;
}

cudaError_t cudaDeviceSynchronize(void)
{
    RUNTIME_CALL;
    for (struct CUstream_st *const *stream = stream_list(); *stream; stream++)
        RETURN_IF_REFUSED(capture_check_stream(*stream));
    return host_wait_for_all();
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority)
{
    if (leastPriority)
        *leastPriority = 0;
    if (greatestPriority)
        *greatestPriority = -GREATEST_PRIORITY;
    return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t hStream, int *priority)
{
    RUNTIME_CALL;
    const struct CUstream_st *found = stream_find(hStream);
    return found ? answer(priority, -(int)found->priority) : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaStreamGetFlags(cudaStream_t hStream, unsigned *flags)
{
    RUNTIME_CALL;
    const struct CUstream_st *found = stream_find(hStream);
    if (!found)
        return cudaErrorInvalidResourceHandle;
    return found->capture.graph ? capture_check_stream(found) : answer(flags, found->flags);
}

cudaError_t cudaStreamGetId(cudaStream_t hStream, unsigned long long *streamId)
{
    RUNTIME_CALL;
    const struct CUstream_st *found = stream_find(hStream);
    return found ? answer(streamId, found->id) : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaStreamGetDevice(cudaStream_t hStream, int *device)
{
    RUNTIME_CALL;
    return stream_find(hStream) ? answer(device, 0) : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaStreamSetAttribute(cudaStream_t hStream, cudaLaunchAttributeID attr,
                                   const cudaLaunchAttributeValue *value)
{
    RUNTIME_CALL;
    struct CUstream_st *found = stream_find(hStream);
    if (!found)
        return cudaErrorInvalidResourceHandle;
    if (!value)
        return refuse_null();
    if (attr == cudaLaunchAttributeSynchronizationPolicy)
        return check_range("a policy", (int)value->syncPolicy, cudaSyncPolicyAuto, cudaSyncPolicyBlockingSync);
    if (attr == cudaLaunchAttributePriority)
        return answer(&found->priority, launch_priority_of(value->priority));
    return hint_check(attr, value);
}
