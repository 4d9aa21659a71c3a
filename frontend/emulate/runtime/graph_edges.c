/* Adding and removing a graph's edges, and listing them and its nodes. */
#include "frontend/emulate/runtime/graph.h"

#include <string.h>

static const cudaGraphEdgeData plain_edge;

static bool is_plain(const cudaGraphEdgeData *data)
{
    return memcmp(data, &plain_edge, sizeof plain_edge) == 0;
}

static cudaError_t check_ends(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!from || !to || !from[i] || !to[i] || from[i]->graph != graph || to[i]->graph != graph)
            return refuse(cudaErrorInvalidValue, "edge %zu has an end outside the graph", i);
    return cudaSuccess;
}

static cudaError_t add_edge(cudaGraphNode_t from, cudaGraphNode_t to, const cudaGraphEdgeData *data)
{
    if (from == to || node_set_has(&to->dependences, from))
        return refuse(cudaErrorInvalidValue, "an edge is in the graph already, or joins a node to itself");
    if ((!is_plain(data) && from->work.kind != cudaGraphNodeTypeKernel) ||
        (data->type == cudaGraphDependencyTypeProgrammatic && to->work.kind != cudaGraphNodeTypeKernel))
        return refuse(cudaErrorInvalidValue, "only kernels have ports and programmatic edges");
    must_push(&to->dependences, from);
    if (!is_plain(data))
        must_push(&to->special_edges, (struct special_edge){from, *data});
    return cudaSuccess;
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                     const cudaGraphEdgeData *edgeData, size_t numDependencies)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(check_ends(graph, from, to, numDependencies));
    for (size_t i = 0; i < numDependencies; i++)
        RETURN_IF_REFUSED(add_edge(from[i], to[i], edgeData ? &edgeData[i] : &plain_edge));
    return cudaSuccess;
}

static const cudaGraphEdgeData *data_of(cudaGraphNode_t from, cudaGraphNode_t to)
{
    for (size_t i = 0; i < to->special_edges.count; i++)
        if (to->special_edges.items[i].from == from)
            return &to->special_edges.items[i].data;
    return &plain_edge;
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                        const cudaGraphEdgeData *edgeData, size_t numDependencies)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(check_ends(graph, from, to, numDependencies));
    for (size_t i = 0; i < numDependencies; i++) {
        bool has_other_data = edgeData && memcmp(&edgeData[i], data_of(from[i], to[i]), sizeof *edgeData) != 0;
        if (has_other_data || !node_remove_dependence(to[i], from[i]))
            return refuse(cudaErrorInvalidValue, "edge %zu is not in the graph", i);
    }
    return cudaSuccess;
}

/* As all such queries do: without an array, only the count; with one, as many as fit and then nulls. */
static cudaError_t give_out(const struct node_set *set, cudaGraphNode_t *nodes, size_t *count)
{
    if (!count || (nodes && !*count && set->count))
        return refuse(cudaErrorInvalidValue, "it needs a count, and room in the array if there is one");
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < set->count ? set->items[i] : NULL;
    *count = nodes ? min_u64(*count, set->count) : set->count;
    return cudaSuccess;
}

/* Where a query wants the ends and the data of edges. Each array may be NULL. */
struct edge_arrays {
    cudaGraphNode_t *from, *to;
    cudaGraphEdgeData *data;
};

static cudaError_t give_edge_list(const struct node_set *starts, const struct node_set *ends, struct edge_arrays arrays,
                                  size_t *count)
{
    bool wants_ends = arrays.from || arrays.to;
    if (!count || (arrays.data && !wants_ends))
        return refuse_null();
    size_t room = *count;
    RETURN_IF_REFUSED(give_out(starts, arrays.from, &room));
    RETURN_IF_REFUSED(give_out(ends, arrays.to, count));
    *count = min_u64(*count, room);
    for (size_t i = 0; wants_ends && i < *count && i < starts->count && i < ends->count; i++) {
        const cudaGraphEdgeData *data = data_of(starts->items[i], ends->items[i]);
        if (arrays.data)
            arrays.data[i] = *data;
        else if (!is_plain(data))
            return refuse(cudaErrorLossyQuery, "an edge has data, so the query needs an array for it");
    }
    return cudaSuccess;
}

/* The edges from `from` to `to`, where NULL stands for any node. */
static cudaError_t give_edges(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to, struct edge_arrays arrays,
                              size_t *count)
{
    struct node_set starts = {0}, ends = {0};
    for (size_t i = to ? to->index : 0; i < (to ? to->index + 1 : graph->nodes.count); i++) {
        cudaGraphNode_t end = graph->nodes.items[i];
        for (size_t j = 0; j < end->dependences.count; j++) {
            if (from && end->dependences.items[j] != from)
                continue;
            must_push(&starts, end->dependences.items[j]);
            must_push(&ends, end);
        }
    }
    cudaError_t status = give_edge_list(&starts, &ends, arrays, count);
    array_free(&starts);
    array_free(&ends);
    return status;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *numNodes)
{
    RUNTIME_CALL;
    return graph ? give_out(&graph->nodes, nodes, numNodes) : refuse_null();
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *pRootNodes, size_t *pNumRootNodes)
{
    RUNTIME_CALL;
    if (!graph)
        return refuse_null();
    struct node_set roots = {0};
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (!graph->nodes.items[i]->dependences.count)
            must_push(&roots, graph->nodes.items[i]);
    cudaError_t status = give_out(&roots, pRootNodes, pNumRootNodes);
    array_free(&roots);
    return status;
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *pDependencies,
                                         cudaGraphEdgeData *edgeData, size_t *pNumDependencies)
{
    RUNTIME_CALL;
    struct edge_arrays arrays = {pDependencies, NULL, edgeData};
    return node ? give_edges(node->graph, NULL, node, arrays, pNumDependencies) : refuse_null();
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *pDependentNodes,
                                           cudaGraphEdgeData *edgeData, size_t *pNumDependentNodes)
{
    RUNTIME_CALL;
    struct edge_arrays arrays = {NULL, pDependentNodes, edgeData};
    return node ? give_edges(node->graph, node, NULL, arrays, pNumDependentNodes) : refuse_null();
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              cudaGraphEdgeData *edgeData, size_t *numEdges)
{
    RUNTIME_CALL;
    if (!graph || !from != !to)
        return refuse_null();
    return give_edges(graph, NULL, NULL, (struct edge_arrays){from, to, edgeData}, numEdges);
}
