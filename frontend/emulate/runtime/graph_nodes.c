/* Adding each kind of node, and changing it in a graph or an executable one. */
#include "frontend/emulate/runtime/graph.h"
#include "frontend/emulate/runtime/streams.h"

/* What a call's arguments describe, or why they were refused. Using it frees a launch's parameters. */
struct description {
    cudaError_t status;
    struct work work;
};

static struct description of_kernel(const struct cudaKernelNodeParams *kernel)
{
    struct description made = {.work.kind = cudaGraphNodeTypeKernel};
    if (kernel && kernel->extra)
        runtime_unsupported("a kernel node with `extra` arguments");
    made.status = kernel ? launch_prepare(&(cudaLaunchConfig_t){kernel->gridDim, kernel->blockDim,
                                                                .dynamicSmemBytes = kernel->sharedMemBytes},
                                          kernel->func, kernel->kernelParams, &made.work.launch)
                         : refuse_null();
    return made;
}

static struct description of_transfer(struct transfer transfer)
{
    return (struct description){
        transfer_is_empty(&transfer) ? refuse(cudaErrorInvalidValue, "a node cannot copy or set 0 bytes")
                                     : transfer_check(&transfer),
        {transfer.fill_bytes ? cudaGraphNodeTypeMemset : cudaGraphNodeTypeMemcpy, .transfer = transfer}};
}

static struct description of_refusal(cudaError_t status)
{
    return (struct description){status, .work.kind = cudaGraphNodeTypeEmpty};
}

static struct description of_volume(const struct cudaMemcpy3DParms *volume)
{
    struct transfer transfer = {0};
    cudaError_t status = transfer_of_volume(volume, &transfer);
    return status ? of_refusal(status) : of_transfer(transfer);
}

static struct description of_memset(const struct cudaMemsetParams *fill)
{
    if (!fill || (fill->elementSize != 1 && fill->elementSize != 2 && fill->elementSize != 4) ||
        (uintptr_t)fill->dst % fill->elementSize)
        return of_refusal(refuse(cudaErrorInvalidValue, "a memset's elements have 1, 2 or 4 bytes, and are aligned"));
    return of_transfer((struct transfer){.to = {(uintptr_t)fill->dst, .row_pitch_bytes = fill->pitch},
                                         .row_bytes = fill->width * fill->elementSize,
                                         .rows = fill->height,
                                         .slices = 1,
                                         .direction = cudaMemcpyHostToDevice,
                                         .fill_bytes = fill->elementSize,
                                         .fill = fill->value});
}

static struct description of_host(const struct cudaHostNodeParams *host)
{
    if (!host || !host->fn)
        return of_refusal(refuse_null());
    return (struct description){.work = {cudaGraphNodeTypeHost, .host = *host}};
}

static struct description of_event(enum cudaGraphNodeType kind, cudaEvent_t event)
{
    if (!event)
        return of_refusal(refuse_null());
    return (struct description){event_find(event) ? cudaSuccess : cudaErrorInvalidResourceHandle,
                                {kind, .event = event}};
}

static cudaError_t used_up(struct description made, cudaError_t status)
{
    if (made.work.kind == cudaGraphNodeTypeKernel)
        free(made.work.launch.parameters);
    return status;
}

static cudaError_t add(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependences, size_t count,
                       struct description made)
{
    cudaError_t status = made.status;
    for (size_t i = 0; !status && i < count; i++) {
        const struct node_set earlier = {(cudaGraphNode_t *)dependences, .count = i};
        if (!dependences || !dependences[i] || dependences[i]->graph != graph || node_set_has(&earlier, dependences[i]))
            status = refuse(cudaErrorInvalidValue, "dependence %zu is not a node of the graph, or is given twice", i);
    }
    if (!status)
        status = graph ? answer(node, graph_add(graph, dependences, count, &made.work)) : refuse_null();
    return used_up(made, status);
}

/* A kernel's parameters say nothing of its node's attributes, which stay. */
static void keep_attributes(const struct launch_request *old, struct launch_request *new)
{
    new->flags = old->flags;
    new->priority = old->priority;
    if (new->function == old->function)
        new->carveout_percent = old->carveout_percent;
    if (!dimensions_volume(new->function->cluster) && !dimensions_volume(old->function->cluster))
        new->cluster = old->cluster;
}

static cudaError_t replace_work(cudaGraphNode_t node, struct work *work, bool is_executable)
{
    struct error cause;
    if (!node || node->work.kind != work->kind)
        return refuse(cudaErrorInvalidValue, "the node is missing, or of another kind");
    if (work->kind == cudaGraphNodeTypeKernel) {
        keep_attributes(&node->work.launch, &work->launch);
        cudaError_t status = launch_check(&work->launch, &cause);
        if (status)
            return refuse(status, "%s", cause.message);
    }
    if (is_executable && node_check_update(node, work) != cudaGraphExecUpdateSuccess)
        return refuse(cudaErrorInvalidValue,
                      "in an executable graph, only a copy or memset of one row can change shape");
    node_set_work(node, work);
    return cudaSuccess;
}

static cudaError_t change(cudaGraphNode_t node, struct description made, bool is_executable)
{
    return used_up(made, made.status ? made.status : replace_work(node, &made.work, is_executable));
}

/* The calls differ only in how they describe the work. */
#define ADDING_CALL(name, description, ...)                                                                \
    cudaError_t name(cudaGraphNode_t *pGraphNode, cudaGraph_t graph, const cudaGraphNode_t *pDependencies, \
                     size_t numDependencies, __VA_ARGS__)                                                  \
    {                                                                                                      \
        RUNTIME_CALL;                                                                                      \
        return add(pGraphNode, graph, pDependencies, numDependencies, (description));                      \
    }

#define CHANGING_CALLS(name, executable_name, description, ...)                                     \
    cudaError_t name(cudaGraphNode_t node, __VA_ARGS__)                                             \
    {                                                                                               \
        RUNTIME_CALL;                                                                               \
        return change(node, (description), false);                                                  \
    }                                                                                               \
    cudaError_t executable_name(cudaGraphExec_t hGraphExec, cudaGraphNode_t node, __VA_ARGS__)      \
    {                                                                                               \
        RUNTIME_CALL;                                                                               \
        return change(graph_find_copy(graph_of_executable(hGraphExec), node), (description), true); \
    }

ADDING_CALL(cudaGraphAddKernelNode, of_kernel(pNodeParams), const struct cudaKernelNodeParams *pNodeParams)
ADDING_CALL(cudaGraphAddMemcpyNode, of_volume(pCopyParams), const struct cudaMemcpy3DParms *pCopyParams)
ADDING_CALL(cudaGraphAddMemcpyNode1D, of_transfer(transfer_of_bytes(dst, src, count, kind)), void *dst, const void *src,
            size_t count, enum cudaMemcpyKind kind)
ADDING_CALL(cudaGraphAddMemsetNode, of_memset(pMemsetParams), const struct cudaMemsetParams *pMemsetParams)
ADDING_CALL(cudaGraphAddHostNode, of_host(pNodeParams), const struct cudaHostNodeParams *pNodeParams)
ADDING_CALL(cudaGraphAddEventRecordNode, of_event(cudaGraphNodeTypeEventRecord, event), cudaEvent_t event)
ADDING_CALL(cudaGraphAddEventWaitNode, of_event(cudaGraphNodeTypeWaitEvent, event), cudaEvent_t event)
ADDING_CALL(cudaGraphAddChildGraphNode,
            ((struct description){childGraph ? cudaSuccess : refuse_null(),
                                  {cudaGraphNodeTypeGraph, .graph = childGraph}}),
            cudaGraph_t childGraph)

CHANGING_CALLS(cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams, of_kernel(pNodeParams),
               const struct cudaKernelNodeParams *pNodeParams)
CHANGING_CALLS(cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams, of_volume(pNodeParams),
               const struct cudaMemcpy3DParms *pNodeParams)
CHANGING_CALLS(cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D,
               of_transfer(transfer_of_bytes(dst, src, count, kind)), void *dst, const void *src, size_t count,
               enum cudaMemcpyKind kind)
CHANGING_CALLS(cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams, of_memset(pNodeParams),
               const struct cudaMemsetParams *pNodeParams)
CHANGING_CALLS(cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams, of_host(pNodeParams),
               const struct cudaHostNodeParams *pNodeParams)

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *pGraphNode, cudaGraph_t graph, const cudaGraphNode_t *pDependencies,
                                  size_t numDependencies)
{
    RUNTIME_CALL;
    return add(pGraphNode, graph, pDependencies, numDependencies,
               (struct description){.work.kind = cudaGraphNodeTypeEmpty});
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, struct cudaKernelNodeParams *pNodeParams)
{
    RUNTIME_CALL;
    if (!node || node->work.kind != cudaGraphNodeTypeKernel)
        return refuse(cudaErrorInvalidValue, "the node is not a kernel's");
    const struct launch_request *launch = &node->work.launch;
    const struct cubin_kernel *kernel = machine_kernel_info(launch->function->kernel);
    if (!node->arguments)
        node->arguments = must_have(calloc(kernel->parameter_count + 1, sizeof(void *)));
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        node->arguments[i] = launch->parameters + kernel->parameters[i].offset_bytes;
    struct cudaKernelNodeParams found = {(void *)launch->function->host_stub,
                                         {launch->grid.x, launch->grid.y, launch->grid.z},
                                         {launch->block.x, launch->block.y, launch->block.z},
                                         (unsigned)launch->dynamic_shared_bytes,
                                         .kernelParams = node->arguments};
    return answer(pNodeParams, found);
}
