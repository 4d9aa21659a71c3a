#include "frontend/emulate/runtime/streams.h"

enum { GREATEST_PRIORITY = -5 };

static struct CUstream_st legacy = {.id = 1};
static ARRAY(struct CUstream_st *) live; /* ends with NULL once it has any */
static frontier destroyed_work;          /* of blocking streams: the legacy stream still waits for it */

static struct CUstream_st *create(unsigned flags, int priority)
{
    static unsigned long long last_id = 1;
    struct CUstream_st *stream = must_have(malloc(sizeof *stream));
    priority = priority < GREATEST_PRIORITY ? GREATEST_PRIORITY : priority;
    *stream = (struct CUstream_st){flags, priority < 0 ? priority : 0, .id = ++last_id};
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

static bool is_blocking(const struct CUstream_st *stream)
{
    return !(stream->flags & cudaStreamNonBlocking);
}

struct queue *stream_queue(struct CUstream_st *stream)
{
    frontier *awaited = &stream->queue.awaited;
    if (stream != &legacy) {
        if (is_blocking(stream))
            order_join(&runtime.order, awaited, &legacy.queue.awaited);
        return &stream->queue;
    }
    for (struct CUstream_st *const *other = stream_list(); *other; other++)
        if (is_blocking(*other))
            order_join(&runtime.order, awaited, &(*other)->queue.awaited);
    order_join(&runtime.order, awaited, &destroyed_work);
    array_free(&destroyed_work);
    return &stream->queue;
}

cudaError_t stream_check_not_capturing(struct CUstream_st *stream)
{
    for (struct CUstream_st *const *other = stream_list(); *other; other++) {
        if (!(*other)->capture.graph || (*other != stream && (stream != &legacy || !is_blocking(*other))))
            continue;
        (*other)->capture.graph->is_spoiled = true;
        return refuse(stream == &legacy ? cudaErrorStreamCaptureImplicit : cudaErrorStreamCaptureUnsupported,
                      "it cannot be part of the graph that is being captured");
    }
    return cudaSuccess;
}

void work_perform(struct queue *queue, const struct work *work)
{
    switch (work->kind) {
    case cudaGraphNodeTypeKernel:
        launch_perform(queue, &work->launch);
        break;
    case cudaGraphNodeTypeMemcpy:
    case cudaGraphNodeTypeMemset:
        transfer_perform(queue, &work->transfer);
        break;
    case cudaGraphNodeTypeHost:
        work->host.fn(work->host.userData);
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
        cudaGraphNode_t node = graph_add(capture->graph, capture->nodes.items, capture->nodes.count, work);
        capture->nodes.count = 0;
        must_push(&capture->nodes, node);
        return cudaSuccess;
    }
    cudaError_t status = stream_check_not_capturing(stream);
    if (!status)
        work_perform(stream_queue(stream), work);
    return status;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned flags, int priority)
{
    RUNTIME_CALL;
    if (flags & ~(unsigned)cudaStreamNonBlocking)
        return refuse(cudaErrorInvalidValue, "0x%x is not a stream's flag", flags);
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
    if (is_blocking(stream))
        order_join(&runtime.order, &destroyed_work, &stream->queue.awaited);
    array_free(&stream->queue.awaited);
    live.items[index] = live.items[--live.count - 1];
    live.items[live.count - 1] = NULL;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    RUNTIME_CALL;
    struct CUstream_st *found = stream_find(stream);
    cudaError_t status = found ? stream_check_not_capturing(found) : cudaErrorInvalidResourceHandle;
    if (!status)
        host_wait(&stream_queue(found)->awaited);
    return status;
}

/* The work is done already. A program that has seen so has waited for it. */
cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    RUNTIME_CALL;
    return cudaStreamSynchronize(stream);
}

cudaError_t cudaDeviceSynchronize(void)
{
    RUNTIME_CALL;
    for (struct CUstream_st *const *stream = stream_list(); *stream; stream++)
        if ((*stream)->capture.graph)
            return stream_check_not_capturing(*stream);
    host_wait_for_all();
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void *userData)
{
    RUNTIME_CALL;
    return fn ? work_submit(stream, &(struct work){cudaGraphNodeTypeHost, .host = {fn, userData}}) : refuse_null();
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *userData, unsigned flags)
{
    RUNTIME_CALL;
    struct CUstream_st *found = stream_find(stream);
    cudaError_t status = found ? stream_check_not_capturing(found) : cudaErrorInvalidResourceHandle;
    if (!status && (!callback || flags))
        return refuse(cudaErrorInvalidValue, "it needs a function, and flags of 0");
    if (!status)
        callback(stream, cudaSuccess, userData);
    return status;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority)
{
    if (leastPriority)
        *leastPriority = 0;
    if (greatestPriority)
        *greatestPriority = GREATEST_PRIORITY;
    return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t hStream, int *priority)
{
    RUNTIME_CALL;
    const struct CUstream_st *found = stream_find(hStream);
    return found ? answer(priority, found->priority) : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaStreamGetFlags(cudaStream_t hStream, unsigned *flags)
{
    RUNTIME_CALL;
    const struct CUstream_st *found = stream_find(hStream);
    return found ? answer(flags, found->flags) : cudaErrorInvalidResourceHandle;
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

/* A stream's attributes are hints, such as which lines L2 should keep. */
cudaError_t cudaStreamSetAttribute(cudaStream_t hStream, cudaLaunchAttributeID attr,
                                   const cudaLaunchAttributeValue *value)
{
    RUNTIME_CALL;
    if (attr == cudaLaunchAttributeAccessPolicyWindow)
        runtime_note_once("the trace does not hold L2 access policy windows, so predictions leave out their effect");
    if (!value)
        return refuse_null();
    return stream_find(hStream) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}
