/* Making, copying and destroying graphs and their nodes. */
#include "frontend/emulate/runtime/graph.h"

#include <string.h>

static size_t position_in(const struct node_set *set, cudaGraphNode_t node)
{
    size_t position = 0;
    while (position < set->count && set->items[position] != node)
        position++;
    return position;
}

bool node_set_has(const struct node_set *set, cudaGraphNode_t node)
{
    return position_in(set, node) < set->count;
}

static void insert(struct node_set *set, cudaGraphNode_t node)
{
    if (!node_set_has(set, node))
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
    array_free(&node->special_edges);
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

bool node_remove_dependence(cudaGraphNode_t node, cudaGraphNode_t dependence)
{
    for (size_t i = 0; i < node->special_edges.count; i++)
        if (node->special_edges.items[i].from == dependence)
            node->special_edges.items[i] = node->special_edges.items[--node->special_edges.count];
    return take_out(&node->dependences, dependence);
}

static bool is_ready(cudaGraphNode_t node, const cudaGraphNode_t *copies)
{
    for (size_t i = 0; i < node->dependences.count; i++)
        if (!copies[node->dependences.items[i]->index])
            return false;
    return true;
}

static void copy_edges(cudaGraphNode_t node, const cudaGraphNode_t *copies)
{
    cudaGraphNode_t copy = copies[node->index];
    for (size_t i = 0; i < node->dependences.count; i++)
        must_push(&copy->dependences, copies[node->dependences.items[i]->index]);
    for (size_t i = 0; i < node->special_edges.count; i++) {
        struct special_edge edge = node->special_edges.items[i];
        must_push(&copy->special_edges, (struct special_edge){copies[edge.from->index], edge.data});
    }
}

/* Without sorting, the nodes keep their order and a cycle is copied too. */
static cudaGraph_t copy_nodes(cudaGraph_t graph, bool sorts)
{
    cudaGraph_t copy = graph_create();
    cudaGraphNode_t *copies = must_have(calloc(graph->nodes.count + 1, sizeof(cudaGraphNode_t)));
    for (size_t before = SIZE_MAX; before != copy->nodes.count;) {
        before = copy->nodes.count;
        for (size_t i = 0; i < graph->nodes.count; i++) {
            cudaGraphNode_t node = graph->nodes.items[i];
            if (copies[i] || (sorts && !is_ready(node, copies)))
                continue;
            copies[i] = graph_add(copy, NULL, 0, &node->work);
            copies[i]->original = node;
        }
    }
    bool is_whole = copy->nodes.count == graph->nodes.count;
    for (size_t i = 0; is_whole && i < copy->nodes.count; i++)
        copy_edges(copy->nodes.items[i]->original, copies);
    free(copies);
    if (is_whole)
        return copy;
    graph_free(copy);
    return NULL;
}

cudaGraph_t graph_copy(cudaGraph_t graph)
{
    return copy_nodes(graph, true);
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
    RUNTIME_CALL_WITHOUT_DEVICE;
    return flags ? refuse(cudaErrorInvalidValue, "the flags must be 0") : answer(pGraph, graph_create());
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    RUNTIME_CALL;
    if (!graph)
        return refuse_null();
    if (graph->is_being_captured)
        return refuse(cudaErrorIllegalState, "the graph is still being captured");
    graph_free(graph);
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *pGraphClone, cudaGraph_t originalGraph)
{
    RUNTIME_CALL;
    if (!pGraphClone || !originalGraph)
        return refuse_null();
    return answer(pGraphClone, copy_nodes(originalGraph, false));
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
        node_remove_dependence(nodes->items[i], node);
    }
    free_node(node);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *pType)
{
    RUNTIME_CALL;
    return node ? answer(pType, node->work.kind) : refuse_null();
}
