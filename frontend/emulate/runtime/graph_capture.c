/* Beginning and ending a stream capture. Between the two, work_submit adds the nodes. */
#include "frontend/emulate/runtime/streams.h"

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    RUNTIME_CALL;
    static unsigned long long capture_count;
    (void)mode;
    struct CUstream_st *found = stream_find(stream);
    if (!found)
        return cudaErrorInvalidResourceHandle;
    if (found == stream_find(cudaStreamLegacy)) // NOLINT(performance-no-int-to-ptr)
        return refuse(cudaErrorStreamCaptureUnsupported, "the legacy default stream cannot be captured; create one");
    if (found->capture.graph)
        return refuse(cudaErrorIllegalState, "the stream is capturing already");
    found->capture.graph = graph_create();
    found->capture.graph->is_being_captured = true;
    found->capture.graph->capture_id = ++capture_count;
    found->began_capture = true;
    return cudaSuccess;
}

/* Whether every node leads to one of `ends`. A captured node comes after its dependences. */
static bool is_joined(cudaGraph_t graph, const struct node_set *ends)
{
    bool *is_reached = must_have(calloc(graph->nodes.count + 1, sizeof *is_reached)), reaches_all = true;
    for (size_t i = 0; i < ends->count; i++)
        is_reached[ends->items[i]->index] = true;
    for (size_t i = graph->nodes.count; i-- > 0;) {
        reaches_all &= is_reached[i];
        for (size_t j = 0; j < graph->nodes.items[i]->dependences.count; j++)
            is_reached[graph->nodes.items[i]->dependences.items[j]->index] = true;
    }
    free(is_reached);
    return reaches_all;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
    RUNTIME_CALL;
    struct CUstream_st *found = stream_find(stream);
    if (!found)
        return cudaErrorInvalidResourceHandle;
    if (!found->began_capture)
        return refuse(found->capture.graph ? cudaErrorStreamCaptureUnmatched : cudaErrorIllegalState,
                      "no capture began on this stream");
    cudaGraph_t graph = found->capture.graph;
    cudaError_t status = cudaSuccess;
    if (graph->is_spoiled)
        status = refuse(cudaErrorStreamCaptureInvalidated, "a call failed during the capture");
    else if (!is_joined(graph, &found->capture.nodes))
        status = refuse(cudaErrorStreamCaptureUnjoined, "this stream never waited for another one in the capture");
    graph->is_being_captured = found->began_capture = false;
    for (struct CUstream_st *const *other = stream_list(); *other; other++) {
        if ((*other)->capture.graph == graph) {
            (*other)->capture.graph = NULL;
            array_free(&(*other)->capture.nodes);
        }
    }
    if (status)
        graph_free(graph);
    if (pGraph)
        *pGraph = status ? NULL : graph;
    return status;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *captureStatus_out,
                                     unsigned long long *id_out, cudaGraph_t *graph_out,
                                     const cudaGraphNode_t **dependencies_out, const cudaGraphEdgeData **edgeData_out,
                                     size_t *numDependencies_out)
{
    RUNTIME_CALL;
    const struct CUstream_st *found = stream_find(stream);
    if (!found)
        return cudaErrorInvalidResourceHandle;
    cudaGraph_t graph = found->capture.graph;
    if (!graph)
        return answer(captureStatus_out, cudaStreamCaptureStatusNone);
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
    return answer(captureStatus_out,
                  graph->is_spoiled ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *pCaptureStatus)
{
    RUNTIME_CALL;
    return cudaStreamGetCaptureInfo(stream, pCaptureStatus, NULL, NULL, NULL, NULL, NULL);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
    RUNTIME_CALL;
    static _Thread_local enum cudaStreamCaptureMode current;
    if (!mode)
        return refuse_null();
    enum cudaStreamCaptureMode before = current;
    current = *mode;
    *mode = before;
    return cudaSuccess;
}
