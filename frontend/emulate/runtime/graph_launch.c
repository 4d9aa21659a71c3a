/* Executable graphs. */
#include "frontend/emulate/runtime/streams.h"

struct CUgraphExec_st {
    cudaGraph_t graph;
    frontier last_launch; /* launches of one graph never overlap */
};

cudaGraph_t graph_of_executable(cudaGraphExec_t executable)
{
    return executable ? executable->graph : NULL;
}

/* A chain of nodes shares one stream of the trace, and each branch has its own. */
static void place_node(cudaGraphNode_t node, const struct queue *outer)
{
    bool has_stream = node->index == 0 && outer->number;
    node->queue.number = has_stream ? outer->number : node->queue.number;
    node->queue.graph_launch = outer->graph_launch;
    node->has_heir = false;
    order_copy(&runtime.order, &node->queue.awaited, node->dependences.count ? &(frontier){0} : &outer->awaited);
    for (size_t i = 0; i < node->dependences.count; i++) {
        cudaGraphNode_t before = node->dependences.items[i];
        order_join(&runtime.order, &node->queue.awaited, &before->queue.awaited);
        if (!has_stream && !before->has_heir && before->queue.number) {
            node->queue.number = before->queue.number;
            has_stream = before->has_heir = true;
        }
    }
}

void graph_perform(struct queue *queue, cudaGraph_t graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        cudaGraphNode_t node = graph->nodes.items[i];
        place_node(node, queue);
        if (!node->is_disabled)
            work_perform(&node->queue, &node->work);
    }
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (!graph->nodes.items[i]->has_heir)
            order_join(&runtime.order, &queue->awaited, &graph->nodes.items[i]->queue.awaited);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    RUNTIME_CALL;
    static uint32_t launch_count;
    struct CUstream_st *found = stream_find(stream);
    cudaError_t status = found ? stream_check_not_capturing(found) : cudaErrorInvalidResourceHandle;
    if (status || !graphExec)
        return status ? status : refuse_null();
    struct queue *queue = stream_queue(found);
    order_join(&runtime.order, &queue->awaited, &graphExec->last_launch);
    queue->graph_launch = ++launch_count;
    graph_perform(queue, graphExec->graph);
    queue->graph_launch = 0;
    order_copy(&runtime.order, &graphExec->last_launch, &queue->awaited);
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph, unsigned long long flags)
{
    RUNTIME_CALL;
    (void)flags;
    cudaGraph_t copy = NULL;
    cudaError_t status = pGraphExec ? cudaGraphClone(&copy, graph) : refuse_null();
    if (status || !pGraphExec)
        return status;
    *pGraphExec = must_have(calloc(1, sizeof **pGraphExec));
    (*pGraphExec)->graph = copy;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *pGraphExec, cudaGraph_t graph, unsigned long long flags)
{
    return cudaGraphInstantiate(pGraphExec, graph, flags);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    RUNTIME_CALL;
    if (!graphExec)
        return refuse_null();
    return stream_find(stream) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec)
{
    RUNTIME_CALL;
    if (!graphExec)
        return refuse_null();
    graph_free(graphExec->graph);
    array_free(&graphExec->last_launch);
    free(graphExec);
    return cudaSuccess;
}

static enum cudaGraphExecUpdateResult compare_shapes(const struct node_set *old, const struct node_set *new)
{
    if (old->count != new->count)
        return cudaGraphExecUpdateErrorTopologyChanged;
    for (size_t i = 0; i < old->count; i++) {
        const struct node_set *before = &old->items[i]->dependences, *after = &new->items[i]->dependences;
        if (before->count != after->count)
            return cudaGraphExecUpdateErrorTopologyChanged;
        for (size_t j = 0; j < before->count; j++)
            if (before->items[j]->index != after->items[j]->index)
                return cudaGraphExecUpdateErrorTopologyChanged;
        if (old->items[i]->work.kind != new->items[i]->work.kind)
            return cudaGraphExecUpdateErrorNodeTypeChanged;
    }
    return cudaGraphExecUpdateSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t hGraphExec, cudaGraph_t hGraph,
                                cudaGraphExecUpdateResultInfo *resultInfo)
{
    RUNTIME_CALL;
    cudaGraph_t copy = hGraphExec && hGraph && resultInfo ? graph_copy(hGraph) : NULL;
    if (!copy)
        return refuse(cudaErrorInvalidValue,
                      "it needs an executable graph, a graph with no cycle, and room for the result");
    const struct node_set *nodes = &hGraphExec->graph->nodes;
    *resultInfo = (cudaGraphExecUpdateResultInfo){.result = compare_shapes(nodes, &copy->nodes)};
    for (size_t i = 0; !resultInfo->result && i < nodes->count; i++)
        node_set_work(nodes->items[i], &copy->nodes.items[i]->work);
    graph_free(copy);
    return resultInfo->result ? refuse(cudaErrorGraphExecUpdateFailure, "the new graph has another shape")
                              : cudaSuccess;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode, unsigned isEnabled)
{
    RUNTIME_CALL;
    cudaGraphNode_t found = graph_find_copy(graph_of_executable(hGraphExec), hNode);
    return found ? answer(&found->is_disabled, !isEnabled) : cudaErrorInvalidValue;
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode, unsigned *isEnabled)
{
    RUNTIME_CALL;
    cudaGraphNode_t found = graph_find_copy(graph_of_executable(hGraphExec), hNode);
    return found ? answer(isEnabled, !found->is_disabled) : cudaErrorInvalidValue;
}
