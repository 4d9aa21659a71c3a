#include "frontend/emulate/core/capture.h"

static _Thread_local enum capture_mode thread_mode;

enum status capture_spoil(graph_handle graph, enum status status)
{
    if (graph)
        graph->is_spoiled = true;
    return status;
}

enum status capture_check_intact(graph_handle graph)
{
    return graph->is_spoiled ? refuse(STATUS_CAPTURE_INVALIDATED, "a call failed during the capture") : STATUS_OK;
}

/* The capture that any use of the legacy default stream would have to wait for, or NULL. */
static graph_handle capture_blocking(const struct CUstream_st *stream)
{
    for (struct CUstream_st *const *other = stream_list(); stream_is_legacy(stream) && *other; other++)
        if ((*other)->capture.graph && stream_is_blocking(*other))
            return (*other)->capture.graph;
    return NULL;
}

static enum status refuse_implicit(void)
{
    return refuse(STATUS_CAPTURE_IMPLICIT, "the legacy default stream would wait for one that is capturing");
}

enum status capture_check_stream(const struct CUstream_st *stream)
{
    if (stream->capture.graph)
        return capture_spoil(stream->capture.graph, refuse(STATUS_CAPTURE_UNSUPPORTED,
                                                           "it cannot be part of the graph that is being captured"));
    graph_handle blocking = capture_blocking(stream);
    return blocking ? capture_spoil(blocking, refuse_implicit()) : STATUS_OK;
}

enum status capture_check_query(const struct CUstream_st *stream)
{
    return capture_blocking(stream) ? refuse_implicit() : STATUS_OK;
}

static bool forbids_unsafe_calls(graph_handle graph)
{
    if (thread_mode == CAPTURE_RELAXED)
        return false;
    if (pthread_equal(graph->capture_thread, pthread_self()))
        return graph->capture_mode != CAPTURE_RELAXED;
    return thread_mode == CAPTURE_GLOBAL && graph->capture_mode == CAPTURE_GLOBAL;
}

enum status capture_check_unsafe_call(void)
{
    enum status status = STATUS_OK;
    for (struct CUstream_st *const *stream = stream_list(); *stream; stream++)
        if ((*stream)->began_capture && forbids_unsafe_calls((*stream)->capture.graph))
            status = capture_spoil(
                (*stream)->capture.graph,
                refuse(STATUS_CAPTURE_UNSUPPORTED,
                       "a stream is capturing; call it before, or capture with cudaStreamCaptureModeRelaxed"));
    return status;
}

static enum status check_nodes(graph_handle graph, const node_handle *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!nodes || !nodes[i] || nodes[i]->graph != graph)
            return refuse(STATUS_INVALID_VALUE, "dependence %zu is not a node of the graph", i);
    return STATUS_OK;
}

/* Without a graph, it makes one. */
static enum status begin(stream_handle stream, unsigned mode, graph_handle graph)
{
    static unsigned long long capture_count;
    RETURN_IF_REFUSED(check_range("a capture mode", (int)mode, 0, CAPTURE_RELAXED));
    struct CUstream_st *found = stream_find(stream);
    if (!found)
        return STATUS_INVALID_HANDLE;
    if (stream_is_legacy(found))
        return refuse(STATUS_CAPTURE_UNSUPPORTED, "the legacy default stream cannot be captured; create one");
    if (found->capture.graph || (graph && graph->is_being_captured))
        return refuse(STATUS_ILLEGAL_STATE, "the stream or the graph is capturing already");
    found->capture.graph = graph ? graph : graph_create();
    found->capture.graph->belongs_to_program = graph;
    found->capture.graph->is_being_captured = true;
    found->capture.graph->capture_id = ++capture_count;
    found->capture.graph->capture_mode = mode;
    found->capture.graph->capture_thread = pthread_self();
    found->began_capture = true;
    return STATUS_OK;
}

enum status capture_begin(stream_handle stream, unsigned mode)
{
    return begin(stream, mode, NULL);
}

enum status capture_begin_in(stream_handle stream, unsigned mode, graph_handle graph, const node_handle *dependences,
                             size_t count)
{
    RETURN_IF_REFUSED(graph ? check_nodes(graph, dependences, count) : refuse_null());
    RETURN_IF_REFUSED(begin(stream, mode, graph));
    return capture_add_dependences(stream, dependences, count, true);
}

enum status capture_add_dependences(stream_handle stream, const node_handle *dependences, size_t count, bool replaces)
{
    struct CUstream_st *found = stream_find(stream);
    if (!found)
        return STATUS_INVALID_HANDLE;
    if (!found->capture.graph)
        return refuse(STATUS_ILLEGAL_STATE, "the stream is not capturing");
    RETURN_IF_REFUSED(check_nodes(found->capture.graph, dependences, count));
    struct node_set nodes = {0}; /* the program may pass the stream's own array back */
    node_set_join(&nodes, replaces ? &(struct node_set){0} : &found->capture.nodes);
    node_set_join(&nodes, &(struct node_set){(node_handle *)dependences, .count = count});
    found->capture.graph->was_steered = true;
    array_free(&found->capture.nodes);
    found->capture.nodes = nodes;
    return STATUS_OK;
}

/* Whether every node leads to one of `ends`. A captured node comes after its dependences. */
static bool is_joined(graph_handle graph, const struct node_set *ends)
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
    graph_handle graph = origin->capture.graph;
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

static enum status check_ending(const struct CUstream_st *stream)
{
    graph_handle graph = stream->capture.graph;
    if (graph->capture_mode != CAPTURE_RELAXED && !pthread_equal(graph->capture_thread, pthread_self()))
        return refuse(STATUS_CAPTURE_WRONG_THREAD, "another thread began the capture");
    RETURN_IF_REFUSED(capture_check_intact(graph));
    if (!graph->was_steered && !is_joined(graph, &stream->capture.nodes))
        return refuse(STATUS_CAPTURE_UNJOINED, "this stream never waited for another one in the capture");
    return STATUS_OK;
}

enum status capture_end(stream_handle stream, graph_handle *captured)
{
    struct CUstream_st *found = stream_find(stream);
    if (!found)
        return STATUS_INVALID_HANDLE;
    graph_handle graph = found->capture.graph;
    if (!found->began_capture)
        return capture_spoil(
            graph, refuse(graph ? STATUS_CAPTURE_UNMATCHED : STATUS_ILLEGAL_STATE, "no capture began on this stream"));
    enum status status = check_ending(found);
    leave_capture(found);
    graph->is_spoiled = false;
    if (status && !graph->belongs_to_program)
        graph_free(graph);
    if (captured)
        *captured = status ? NULL : graph;
    return status;
}

enum status capture_exchange_thread_mode(unsigned *mode)
{
    if (!mode)
        return refuse_null();
    enum capture_mode before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return STATUS_OK;
}
