/* Executable graphs. */
#include "frontend/emulate/runtime/streams.h"

struct CUgraphExec_st {
    cudaGraph_t graph;
    frontier last_launch; /* launches of one graph never overlap */
    bool uses_node_priorities;
};

/* While a graph runs: the stream whose priority its kernels take, or NULL if they keep their own. */
static const struct CUstream_st *priority_stream;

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

static void perform_node(cudaGraphNode_t node)
{
    struct work work = node->work;
    if (work.kind == cudaGraphNodeTypeKernel && priority_stream)
        work.launch.priority = priority_stream->priority;
    for (size_t i = 0; i < node->special_edges.count; i++)
        if (node->special_edges.items[i].data.type == cudaGraphDependencyTypeProgrammatic)
            work.launch.flags |= LAUNCH_PROGRAMMATIC;
    work_perform(&node->queue, &work);
}

void graph_perform(struct queue *queue, cudaGraph_t graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        cudaGraphNode_t node = graph->nodes.items[i];
        place_node(node, queue);
        if (!node->is_disabled)
            perform_node(node);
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
    cudaError_t status = found ? capture_check_stream(found) : cudaErrorInvalidResourceHandle;
    if (status || !graphExec)
        return status ? status : refuse_null();
    struct queue *queue = stream_queue(found);
    order_join(&runtime.order, &queue->awaited, &graphExec->last_launch);
    queue->graph_launch = ++launch_count;
    priority_stream = graphExec->uses_node_priorities ? NULL : found;
    graph_perform(queue, graphExec->graph);
    queue->graph_launch = 0;
    order_copy(&runtime.order, &graphExec->last_launch, &queue->awaited);
    return cudaSuccess;
}

/* The device can launch only graphs of kernels, copies and memsets. */
static bool suits_device(cudaGraph_t graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct work *work = &graph->nodes.items[i]->work;
        if (work->kind == cudaGraphNodeTypeGraph ? !suits_device(work->graph) : work->kind > cudaGraphNodeTypeMemset)
            return false;
    }
    return graph->nodes.count > 0;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph, unsigned long long flags)
{
    RUNTIME_CALL;
    if (!pGraphExec || !graph)
        return refuse_null();
    RETURN_IF_REFUSED(check_flags((unsigned)min_u64(flags, UINT_MAX), cudaGraphInstantiateFlagAutoFreeOnLaunch |
                                                                          cudaGraphInstantiateFlagDeviceLaunch |
                                                                          cudaGraphInstantiateFlagUseNodePriority));
    if ((flags & cudaGraphInstantiateFlagDeviceLaunch) &&
        ((flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) || !suits_device(graph)))
        return refuse(cudaErrorInvalidValue,
                      "a graph for the device has only kernels, copies and memsets, and frees nothing");
    cudaGraph_t copy = graph_copy(graph);
    if (!copy)
        return refuse(cudaErrorInvalidValue, "the nodes depend on each other in a cycle");
    *pGraphExec = must_have(calloc(1, sizeof **pGraphExec));
    (*pGraphExec)->graph = copy;
    (*pGraphExec)->uses_node_priorities = flags & cudaGraphInstantiateFlagUseNodePriority;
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
    const struct CUstream_st *found = stream_find(stream);
    return found ? capture_check_stream(found) : cudaErrorInvalidResourceHandle;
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

/* Only a copy or a memset of one row may change its shape. */
static bool can_replace(const struct transfer *old, const struct transfer *new)
{
    if (old->rows * old->slices == 1 && new->rows *new->slices == 1)
        return true;
    return old->row_bytes == new->row_bytes && old->rows == new->rows && old->slices == new->slices &&
           old->to.row_pitch_bytes == new->to.row_pitch_bytes && old->fill_bytes == new->fill_bytes;
}

enum cudaGraphExecUpdateResult node_check_update(cudaGraphNode_t node, const struct work *work)
{
    if (node->work.kind != work->kind)
        return cudaGraphExecUpdateErrorNodeTypeChanged;
    if (work->kind == cudaGraphNodeTypeKernel && ((node->work.launch.flags ^ work->launch.flags) & LAUNCH_COOPERATIVE))
        return cudaGraphExecUpdateErrorAttributesChanged;
    bool is_transfer = work->kind == cudaGraphNodeTypeMemcpy || work->kind == cudaGraphNodeTypeMemset;
    return is_transfer && !can_replace(&node->work.transfer, &work->transfer)
               ? cudaGraphExecUpdateErrorParametersChanged
               : cudaGraphExecUpdateSuccess;
}

static cudaGraphExecUpdateResultInfo compare_graphs(const struct node_set *old, const struct node_set *new)
{
    const enum cudaGraphExecUpdateResult reshaped = cudaGraphExecUpdateErrorTopologyChanged;
    if (old->count != new->count)
        return (cudaGraphExecUpdateResultInfo){.result = reshaped};
    for (size_t i = 0; i < old->count; i++) {
        cudaGraphNode_t named = new->items[i]->original;
        const struct node_set *before = &old->items[i]->dependences, *after = &new->items[i]->dependences;
        if (before->count != after->count)
            return (cudaGraphExecUpdateResultInfo){reshaped, named, NULL};
        for (size_t j = 0; j < before->count; j++)
            if (before->items[j]->index != after->items[j]->index)
                return (cudaGraphExecUpdateResultInfo){reshaped, named, after->items[j]->original};
        enum cudaGraphExecUpdateResult result = node_check_update(old->items[i], &new->items[i]->work);
        if (result != cudaGraphExecUpdateSuccess)
            return (cudaGraphExecUpdateResultInfo){result, named, NULL};
    }
    return (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateSuccess};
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
    *resultInfo = compare_graphs(nodes, &copy->nodes);
    for (size_t i = 0; !resultInfo->result && i < nodes->count; i++)
        node_set_work(nodes->items[i], &copy->nodes.items[i]->work);
    graph_free(copy);
    return resultInfo->result
               ? refuse(cudaErrorGraphExecUpdateFailure, "the new graph differs in more than its nodes' parameters")
               : cudaSuccess;
}

/* Refuses and gives NULL unless the node is one that can be disabled. */
static cudaGraphNode_t find_switchable(cudaGraphExec_t executable, cudaGraphNode_t original)
{
    cudaGraphNode_t found = graph_find_copy(graph_of_executable(executable), original);
    if (!found || found->work.kind <= cudaGraphNodeTypeMemset)
        return found;
    refuse(cudaErrorInvalidValue, "only kernels, copies and memsets can be disabled");
    return NULL;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode, unsigned isEnabled)
{
    RUNTIME_CALL;
    cudaGraphNode_t found = find_switchable(hGraphExec, hNode);
    return found ? answer(&found->is_disabled, !isEnabled) : cudaErrorInvalidValue;
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode, unsigned *isEnabled)
{
    RUNTIME_CALL;
    cudaGraphNode_t found = find_switchable(hGraphExec, hNode);
    return found ? answer(isEnabled, !found->is_disabled) : cudaErrorInvalidValue;
}
