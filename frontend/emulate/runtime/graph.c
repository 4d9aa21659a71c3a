/* A graph's nodes and edges. */
#include "frontend/emulate/runtime/graph.h"

#include <string.h>

static size_t position_in(const struct node_set *set, cudaGraphNode_t node)
{
    size_t position = 0;
    while (position < set->count && set->items[position] != node)
        position++;
    return position;
}

static void insert(struct node_set *set, cudaGraphNode_t node)
{
    if (position_in(set, node) == set->count)
        must_push(set, node);
}

static bool take_out(struct node_set *set, cudaGraphNode_t node)
{
    size_t position = position_in(set, node);
    if (position == set->count)
        return false;
    for (set->count--; position < set->count; position++)
        set->items[position] = set->items[position + 1];
    return true;
}

void node_set_join(struct node_set *into, const struct node_set *other)
{
    for (size_t i = 0; i < other->count; i++)
        insert(into, other->items[i]);
}

cudaGraph_t graph_create(void)
{
    return must_have(calloc(1, sizeof(struct CUgraph_st)));
}

static void forget_work(cudaGraphNode_t node)
{
    if (node->work.kind == cudaGraphNodeTypeKernel)
        free(node->work.launch.parameters);
    if (node->work.kind == cudaGraphNodeTypeGraph)
        graph_free(node->work.graph);
    free(node->arguments);
    node->arguments = NULL;
}

static void free_node(cudaGraphNode_t node)
{
    forget_work(node);
    array_free(&node->dependences);
    array_free(&node->queue.awaited);
    free(node);
}

/* Events may still point to the graph of a capture, so the empty shell stays. */
void graph_free(cudaGraph_t graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++)
        free_node(graph->nodes.items[i]);
    array_free(&graph->nodes);
    if (!graph->capture_id)
        free(graph);
}

void node_set_work(cudaGraphNode_t node, const struct work *work)
{
    struct work own = *work;
    if (work->kind == cudaGraphNodeTypeKernel) {
        size_t bytes = launch_parameter_bytes(&work->launch);
        own.launch.parameters = memcpy(must_have(malloc(bytes + 1)), work->launch.parameters, bytes);
    }
    if (work->kind == cudaGraphNodeTypeGraph && !(own.graph = graph_copy(work->graph)))
        runtime_stop("the nodes of a child graph depend on each other in a cycle");
    forget_work(node);
    node->work = own;
}

cudaGraphNode_t graph_add(cudaGraph_t graph, const cudaGraphNode_t *dependences, size_t count, const struct work *work)
{
    cudaGraphNode_t node = must_have(malloc(sizeof *node));
    *node = (struct CUgraphNode_st){graph, graph->nodes.count, .work.kind = cudaGraphNodeTypeEmpty};
    node_set_work(node, work);
    for (size_t i = 0; i < count; i++)
        insert(&node->dependences, dependences[i]);
    must_push(&graph->nodes, node);
    return node;
}

static bool is_ready(cudaGraphNode_t node, const cudaGraphNode_t *copies)
{
    for (size_t i = 0; i < node->dependences.count; i++)
        if (!copies[node->dependences.items[i]->index])
            return false;
    return !copies[node->index];
}

cudaGraph_t graph_copy(cudaGraph_t graph)
{
    cudaGraph_t copy = graph_create();
    cudaGraphNode_t *copies = must_have(calloc(graph->nodes.count + 1, sizeof(cudaGraphNode_t)));
    for (size_t before = SIZE_MAX; before != copy->nodes.count;) {
        before = copy->nodes.count;
        for (size_t i = 0; i < graph->nodes.count; i++) {
            cudaGraphNode_t node = graph->nodes.items[i];
            if (!is_ready(node, copies))
                continue;
            copies[i] = graph_add(copy, NULL, 0, &node->work);
            copies[i]->original = node;
            for (size_t j = 0; j < node->dependences.count; j++)
                must_push(&copies[i]->dependences, copies[node->dependences.items[j]->index]);
        }
    }
    free(copies);
    if (copy->nodes.count == graph->nodes.count)
        return copy;
    graph_free(copy);
    return NULL;
}

cudaGraphNode_t graph_find_copy(cudaGraph_t graph, cudaGraphNode_t original)
{
    for (size_t i = 0; graph && original && i < graph->nodes.count; i++)
        if (graph->nodes.items[i]->original == original)
            return graph->nodes.items[i];
    refuse(cudaErrorInvalidValue, "the node is not one from which that graph was made");
    return NULL;
}

cudaError_t cudaGraphCreate(cudaGraph_t *pGraph, unsigned flags)
{
    RUNTIME_CALL;
    return flags ? refuse(cudaErrorInvalidValue, "the flags must be 0") : answer(pGraph, graph_create());
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    RUNTIME_CALL;
    if (!graph)
        return refuse_null();
    graph_free(graph);
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *pGraphClone, cudaGraph_t originalGraph)
{
    RUNTIME_CALL;
    if (!pGraphClone || !originalGraph)
        return refuse_null();
    *pGraphClone = graph_copy(originalGraph);
    return *pGraphClone ? cudaSuccess : refuse(cudaErrorInvalidValue, "the nodes depend on each other in a cycle");
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *pNode, cudaGraphNode_t originalNode, cudaGraph_t clonedGraph)
{
    RUNTIME_CALL;
    cudaGraphNode_t found = graph_find_copy(clonedGraph, originalNode);
    return found ? answer(pNode, found) : cudaErrorInvalidValue;
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node)
{
    RUNTIME_CALL;
    if (!node)
        return refuse_null();
    struct node_set *nodes = &node->graph->nodes;
    take_out(nodes, node);
    for (size_t i = 0; i < nodes->count; i++) {
        nodes->items[i]->index = i;
        take_out(&nodes->items[i]->dependences, node);
    }
    free_node(node);
    return cudaSuccess;
}

static cudaError_t change_edges(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count,
                                bool adds)
{
    for (size_t i = 0; i < count; i++) {
        if (!from || !to || !from[i] || !to[i] || from[i]->graph != graph || to[i]->graph != graph)
            return refuse(cudaErrorInvalidValue, "edge %zu has an end outside the graph", i);
        if (adds)
            insert(&to[i]->dependences, from[i]);
        else if (!take_out(&to[i]->dependences, from[i]))
            return refuse(cudaErrorInvalidValue, "edge %zu is not in the graph", i);
    }
    return cudaSuccess;
}

/* Every kind of edge is taken as a full dependence. */
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                     const cudaGraphEdgeData *edgeData, size_t numDependencies)
{
    RUNTIME_CALL;
    (void)edgeData;
    return change_edges(graph, from, to, numDependencies, true);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                        const cudaGraphEdgeData *edgeData, size_t numDependencies)
{
    RUNTIME_CALL;
    (void)edgeData;
    return change_edges(graph, from, to, numDependencies, false);
}

/* As all such queries do: without an array, only the count; with one, as many as fit and then nulls. */
static cudaError_t give_out(const struct node_set *set, cudaGraphNode_t *nodes, cudaGraphEdgeData *edges, size_t *count)
{
    if (!count)
        return refuse_null();
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < set->count ? set->items[i] : NULL;
    if (nodes && edges)
        memset(edges, 0, *count * sizeof *edges);
    *count = nodes ? min_u64(*count, set->count) : set->count;
    return cudaSuccess;
}

/* The nodes that depend on `dependence`, or on nothing if it is NULL. */
static cudaError_t give_dependents(cudaGraph_t graph, cudaGraphNode_t dependence, cudaGraphNode_t *nodes,
                                   cudaGraphEdgeData *edges, size_t *count)
{
    struct node_set found = {0};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct node_set *dependences = &graph->nodes.items[i]->dependences;
        if (dependence ? position_in(dependences, dependence) < dependences->count : !dependences->count)
            must_push(&found, graph->nodes.items[i]);
    }
    cudaError_t status = give_out(&found, nodes, edges, count);
    array_free(&found);
    return status;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *numNodes)
{
    RUNTIME_CALL;
    return graph ? give_out(&graph->nodes, nodes, NULL, numNodes) : refuse_null();
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *pRootNodes, size_t *pNumRootNodes)
{
    RUNTIME_CALL;
    return graph ? give_dependents(graph, NULL, pRootNodes, NULL, pNumRootNodes) : refuse_null();
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *pDependencies,
                                         cudaGraphEdgeData *edgeData, size_t *pNumDependencies)
{
    RUNTIME_CALL;
    return node ? give_out(&node->dependences, pDependencies, edgeData, pNumDependencies) : refuse_null();
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *pDependentNodes,
                                           cudaGraphEdgeData *edgeData, size_t *pNumDependentNodes)
{
    RUNTIME_CALL;
    return node ? give_dependents(node->graph, node, pDependentNodes, edgeData, pNumDependentNodes) : refuse_null();
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              cudaGraphEdgeData *edgeData, size_t *numEdges)
{
    RUNTIME_CALL;
    if (!graph || !numEdges)
        return refuse_null();
    struct node_set starts = {0}, ends = {0};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        for (size_t j = 0; j < graph->nodes.items[i]->dependences.count; j++) {
            must_push(&starts, graph->nodes.items[i]->dependences.items[j]);
            must_push(&ends, graph->nodes.items[i]);
        }
    }
    give_out(&starts, from, edgeData, &(size_t){*numEdges});
    give_out(&ends, to, NULL, numEdges);
    array_free(&starts);
    array_free(&ends);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *pType)
{
    RUNTIME_CALL;
    return node ? answer(pType, node->work.kind) : refuse_null();
}
