/* Streams, and capturing their work into a graph. */
#include "frontend/emulate/core/capture.h"
#include "frontend/emulate/core/synchronize.h"
#include "frontend/emulate/runtime/hints.h"

CALL(cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned flags, int priority),
     stream_create(pStream, flags, priority))
CALL(cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags), stream_create(pStream, flags, 0))
CALL(cudaStreamCreate(cudaStream_t *pStream), stream_create(pStream, cudaStreamDefault, 0))
CALL(cudaStreamDestroy(cudaStream_t stream), stream_destroy(stream))
CALL(cudaStreamSynchronize(cudaStream_t stream), stream_synchronize(stream))
CALL(cudaStreamQuery(cudaStream_t stream), stream_query(stream))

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
    return reply(found ? answer(priority, -(int)found->priority) : STATUS_INVALID_HANDLE);
}

cudaError_t cudaStreamGetFlags(cudaStream_t hStream, unsigned *flags)
{
    RUNTIME_CALL;
    const struct CUstream_st *found = stream_find(hStream);
    if (!found)
        return reply(STATUS_INVALID_HANDLE);
    return reply(found->capture.graph ? capture_check_stream(found) : answer(flags, found->flags));
}

cudaError_t cudaStreamGetId(cudaStream_t hStream, unsigned long long *streamId)
{
    RUNTIME_CALL;
    const struct CUstream_st *found = stream_find(hStream);
    return reply(found ? answer(streamId, found->id) : STATUS_INVALID_HANDLE);
}

CALL(cudaStreamGetDevice(cudaStream_t hStream, int *device),
     stream_find(hStream) ? answer(device, 0) : STATUS_INVALID_HANDLE)

cudaError_t cudaStreamSetAttribute(cudaStream_t hStream, cudaLaunchAttributeID attr,
                                   const cudaLaunchAttributeValue *value)
{
    RUNTIME_CALL;
    struct CUstream_st *found = stream_find(hStream);
    if (!found)
        return reply(STATUS_INVALID_HANDLE);
    if (!value)
        return reply(refuse_null());
    if (attr == cudaLaunchAttributeSynchronizationPolicy)
        return reply(check_range("a policy", (int)value->syncPolicy, cudaSyncPolicyAuto, cudaSyncPolicyBlockingSync));
    if (attr == cudaLaunchAttributePriority)
        return reply(answer(&found->priority, launch_priority_of(value->priority)));
    return reply(hint_check(attr, value));
}

CALL(cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode), capture_begin(stream, mode))
CALL(cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph), capture_end(stream, pGraph))

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *captureStatus_out,
                                     unsigned long long *id_out, cudaGraph_t *graph_out,
                                     const cudaGraphNode_t **dependencies_out, const cudaGraphEdgeData **edgeData_out,
                                     size_t *numDependencies_out)
{
    RUNTIME_CALL;
    const struct CUstream_st *found = stream_find(stream);
    if (!found)
        return reply(STATUS_INVALID_HANDLE);
    REPLY_IF_REFUSED(capture_check_query(found));
    if (edgeData_out && !dependencies_out)
        return reply(refuse_null());
    cudaGraph_t graph = found->capture.graph;
    if (!graph)
        return reply(answer(captureStatus_out, cudaStreamCaptureStatusNone));
    if (id_out)
        *id_out = graph->capture_id;
    if (graph_out)
        *graph_out = graph;
    if (dependencies_out)
        *dependencies_out = found->capture.nodes.items;
    if (edgeData_out)
        *edgeData_out = NULL;
    if (numDependencies_out)
        *numDependencies_out = found->capture.nodes.count;
    return reply(answer(captureStatus_out,
                        graph->is_spoiled ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive));
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *pCaptureStatus)
{
    RUNTIME_CALL;
    return cudaStreamGetCaptureInfo(stream, pCaptureStatus, NULL, NULL, NULL, NULL, NULL);
}

CALL(cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode), capture_exchange_thread_mode(mode))
