/* Streams, and capturing their work into a graph. */
#include "frontend/emulate/core/capture.h"
#include "frontend/emulate/core/synchronize.h"
#include "frontend/emulate/runtime/hints.h"

#include <string.h>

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

/* The attributes that change nothing here are only kept, by their numbers. */
typedef cudaLaunchAttributeValue kept_attributes[cudaLaunchAttributeNvlinkUtilCentricScheduling + 1];

static cudaLaunchAttributeValue *attributes_of(struct CUstream_st *stream)
{
    static const kept_attributes defaults = {[cudaLaunchAttributeSynchronizationPolicy].syncPolicy = UINT_MAX};
    if (!stream->attributes)
        stream->attributes = memcpy(must_have(malloc(sizeof defaults)), defaults, sizeof defaults);
    cudaLaunchAttributeValue *values = stream->attributes;
    values[cudaLaunchAttributePriority].priority = -(int)stream->priority;
    return values;
}

static enum status check_attribute(cudaLaunchAttributeID id, const cudaLaunchAttributeValue *value)
{
    if (id == cudaLaunchAttributeSynchronizationPolicy)
        return check_range("a policy", (int)value->syncPolicy, cudaSyncPolicyAuto, cudaSyncPolicyBlockingSync);
    return id == cudaLaunchAttributePriority ? STATUS_OK : hint_check(id, value);
}

cudaError_t cudaStreamSetAttribute(cudaStream_t hStream, cudaLaunchAttributeID attr,
                                   const cudaLaunchAttributeValue *value)
{
    RUNTIME_CALL;
    struct CUstream_st *found = stream_find(hStream);
    REPLY_IF_REFUSED(!found ? STATUS_INVALID_HANDLE : value ? check_attribute(attr, value) : refuse_null());
    if (attr == cudaLaunchAttributePriority)
        found->priority = launch_priority_of(value->priority);
    return reply(answer(&attributes_of(found)[attr], *value));
}

cudaError_t cudaStreamGetAttribute(cudaStream_t hStream, cudaLaunchAttributeID attr,
                                   cudaLaunchAttributeValue *value_out)
{
    RUNTIME_CALL;
    struct CUstream_st *found = stream_find(hStream);
    if (!found)
        return reply(STATUS_INVALID_HANDLE);
    REPLY_IF_REFUSED(check_range("an attribute", (int)attr, 0, cudaLaunchAttributeNvlinkUtilCentricScheduling));
    if (attr != cudaLaunchAttributeSynchronizationPolicy) /* which is none until it is set */
        REPLY_IF_REFUSED(check_attribute(attr, &attributes_of(found)[attr]));
    return reply(answer(value_out, attributes_of(found)[attr]));
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t dst, cudaStream_t src)
{
    RUNTIME_CALL;
    struct CUstream_st *to = stream_find(dst), *from = to ? stream_find(src) : NULL;
    if (!from)
        return reply(STATUS_INVALID_HANDLE);
    to->priority = from->priority;
    memmove(attributes_of(to), attributes_of(from), sizeof(kept_attributes));
    return cudaSuccess;
}

CALL(cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode), capture_begin(stream, mode))

static void check_plain(const cudaGraphEdgeData *edges, size_t count)
{
    for (size_t i = 0; edges && i < count; i++)
        if (edges[i].type || edges[i].from_port || edges[i].to_port)
            core_unsupported("a dependence with edge data in a stream's capture");
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
                                          const cudaGraphEdgeData *dependencyData, size_t numDependencies,
                                          enum cudaStreamCaptureMode mode)
{
    RUNTIME_CALL;
    check_plain(dependencyData, numDependencies);
    return reply(capture_begin_in(stream, mode, graph, dependencies, numDependencies));
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *dependencies,
                                                const cudaGraphEdgeData *dependencyData, size_t numDependencies,
                                                unsigned flags)
{
    RUNTIME_CALL;
    check_plain(dependencyData, numDependencies);
    REPLY_IF_REFUSED(check_flags(flags, cudaStreamSetCaptureDependencies));
    return reply(capture_add_dependences(stream, dependencies, numDependencies, flags));
}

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
