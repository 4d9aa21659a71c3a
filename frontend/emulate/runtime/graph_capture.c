/* Beginning and ending a stream capture, and what is forbidden between the two. work_submit adds the nodes. */
#include "frontend/emulate/runtime/streams.h"

static _Thread_local enum cudaStreamCaptureMode thread_mode;

cudaError_t capture_spoil(cudaGraph_t graph, cudaError_t status)
{
    if (graph)
        graph->is_spoiled = true;
    return status;
}

cudaError_t capture_check_intact(cudaGraph_t graph)
{
    return graph->is_spoiled ? refuse(cudaErrorStreamCaptureInvalidated, "a call failed during the capture")
                             : cudaSuccess;
}

/* The capture that any use of the legacy default stream would have to wait for, or NULL. */
static cudaGraph_t capture_blocking(const struct CUstream_st *stream)
{
    for (struct CUstream_st *const *other = stream_list(); stream_is_legacy(stream) && *other; other++)
        if ((*other)->capture.graph && stream_is_blocking(*other))
            return (*other)->capture.graph;
    return NULL;
}

static cudaError_t refuse_implicit(void)
{
    return refuse(cudaErrorStreamCaptureImplicit, "the legacy default stream would wait for one that is capturing");
}

cudaError_t capture_check_stream(const struct CUstream_st *stream)
{
    if (stream->capture.graph)
        return capture_spoil(stream->capture.graph, refuse(cudaErrorStreamCaptureUnsupported,
                                                           "it cannot be part of the graph that is being captured"));
    cudaGraph_t blocking = capture_blocking(stream);
    return blocking ? capture_spoil(blocking, refuse_implicit()) : cudaSuccess;
}

static bool forbids_unsafe_calls(cudaGraph_t graph)
{
    if (thread_mode == cudaStreamCaptureModeRelaxed)
        return false;
    if (pthread_equal(graph->capture_thread, pthread_self()))
        return graph->capture_mode != cudaStreamCaptureModeRelaxed;
    return thread_mode == cudaStreamCaptureModeGlobal && graph->capture_mode == cudaStreamCaptureModeGlobal;
}

cudaError_t capture_check_unsafe_call(void)
{
    cudaError_t status = cudaSuccess;
    for (struct CUstream_st *const *stream = stream_list(); *stream; stream++)
        if ((*stream)->began_capture && forbids_unsafe_calls((*stream)->capture.graph))
            status = capture_spoil(
                (*stream)->capture.graph,
                refuse(cudaErrorStreamCaptureUnsupported,
                       "a stream is capturing; call it before, or capture with cudaStreamCaptureModeRelaxed"));
    return status;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    RUNTIME_CALL;
    static unsigned long long capture_count;
    RETURN_IF_REFUSED(check_range("a capture mode", (int)mode, 0, cudaStreamCaptureModeRelaxed));
    struct CUstream_st *found = stream_find(stream);
    if (!found)
        return cudaErrorInvalidResourceHandle;
    if (stream_is_legacy(found))
        return refuse(cudaErrorStreamCaptureUnsupported, "the legacy default stream cannot be captured; create one");
    if (found->capture.graph)
        return refuse(cudaErrorIllegalState, "the stream is capturing already");
    found->capture.graph = graph_create();
    found->capture.graph->is_being_captured = true;
    found->capture.graph->capture_id = ++capture_count;
    found->capture.graph->capture_mode = mode;
    found->capture.graph->capture_thread = pthread_self();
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

static void leave_capture(struct CUstream_st *origin)
{
    cudaGraph_t graph = origin->capture.graph;
    graph->is_being_captured = origin->began_capture = false;
    for (struct CUstream_st *const *other = stream_list(); *other; other++) {
        if ((*other)->capture.graph == graph) {
            (*other)->capture.graph = NULL;
            array_free(&(*other)->capture.nodes);
        }
    }
}

void capture_abandon_all(void)
{
    for (struct CUstream_st *const *stream = stream_list(); *stream; stream++)
        if ((*stream)->began_capture)
            leave_capture(*stream);
}

static cudaError_t check_ending(const struct CUstream_st *stream)
{
    cudaGraph_t graph = stream->capture.graph;
    if (graph->capture_mode != cudaStreamCaptureModeRelaxed && !pthread_equal(graph->capture_thread, pthread_self()))
        return refuse(cudaErrorStreamCaptureWrongThread, "another thread began the capture");
    RETURN_IF_REFUSED(capture_check_intact(graph));
    if (!is_joined(graph, &stream->capture.nodes))
        return refuse(cudaErrorStreamCaptureUnjoined, "this stream never waited for another one in the capture");
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
    RUNTIME_CALL;
    struct CUstream_st *found = stream_find(stream);
    if (!found)
        return cudaErrorInvalidResourceHandle;
    cudaGraph_t graph = found->capture.graph;
    if (!found->began_capture)
        return capture_spoil(graph, refuse(graph ? cudaErrorStreamCaptureUnmatched : cudaErrorIllegalState,
                                           "no capture began on this stream"));
    cudaError_t status = check_ending(found);
    leave_capture(found);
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
    if (capture_blocking(found))
        return refuse_implicit();
    if (edgeData_out && !dependencies_out)
        return refuse_null();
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
    if (!mode)
        return refuse_null();
    enum cudaStreamCaptureMode before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return cudaSuccess;
}
