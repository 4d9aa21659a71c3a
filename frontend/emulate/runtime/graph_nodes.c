/* The calls that add each kind of node, and that change it in a graph or an executable one. */
#include "frontend/emulate/core/graph_nodes.h"
#include "frontend/emulate/core/events.h"
#include "frontend/emulate/core/executable.h"
#include "frontend/emulate/core/transfer.h"
#include "frontend/emulate/runtime/copies.h"
#include "frontend/emulate/runtime/launch.h"

/* What a call's arguments describe, or why they were refused. Using it frees a launch's parameters. */
struct description {
    enum status status;
    struct work work;
};

static struct description of_kernel(const struct cudaKernelNodeParams *kernel)
{
    struct description made = {.work.kind = WORK_KERNEL};
    made.status = kernel ? launch_prepare(&(cudaLaunchConfig_t){kernel->gridDim, kernel->blockDim,
                                                                .dynamicSmemBytes = kernel->sharedMemBytes},
                                          kernel->func, kernel->kernelParams, kernel->extra, &made.work.launch)
                         : refuse_null();
    return made;
}

static struct description of_transfer(struct transfer transfer)
{
    return (struct description){transfer_is_empty(&transfer)
                                    ? refuse(STATUS_INVALID_VALUE, "a node cannot copy or set 0 bytes")
                                    : transfer_check(&transfer),
                                {transfer.fill_bytes ? WORK_MEMSET : WORK_COPY, .transfer = transfer}};
}

static struct description of_refusal(enum status status)
{
    return (struct description){status, .work.kind = WORK_EMPTY};
}

static struct description of_volume(const struct cudaMemcpy3DParms *volume)
{
    struct transfer transfer = {0};
    enum status status = transfer_of_volume(volume, &transfer);
    return status ? of_refusal(status) : of_transfer(transfer);
}

static struct description of_memset(const struct cudaMemsetParams *fill)
{
    struct transfer transfer = {0};
    enum status status = transfer_of_memset(fill, &transfer);
    return status ? of_refusal(status) : of_transfer(transfer);
}

static struct description of_host(const struct cudaHostNodeParams *host)
{
    if (!host || !host->fn)
        return of_refusal(refuse_null());
    return (struct description){.work = {WORK_HOST, .host = {host->fn, host->userData, call_with_own_errors}}};
}

static struct description of_event(enum work_kind kind, cudaEvent_t event)
{
    if (!event)
        return of_refusal(refuse_null());
    return (struct description){event_find(event) ? STATUS_OK : STATUS_INVALID_HANDLE, {kind, .event = event}};
}

static enum status used_up(struct description made, enum status status)
{
    if (made.work.kind == WORK_KERNEL)
        free(made.work.launch.parameters);
    return status;
}

static enum status add(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependences, size_t count,
                       struct description made)
{
    return used_up(made, made.status ? made.status : node_add(node, graph, dependences, count, &made.work));
}

static enum status change(cudaGraphNode_t node, struct description made, bool is_executable)
{
    return used_up(made, made.status ? made.status : node_replace_work(node, &made.work, is_executable));
}

/* The calls differ only in how they describe the work. */
#define ADDING_CALL(name, description, ...)                                                         \
    CALL(name(cudaGraphNode_t *pGraphNode, cudaGraph_t graph, const cudaGraphNode_t *pDependencies, \
              size_t numDependencies, __VA_ARGS__),                                                 \
         add(pGraphNode, graph, pDependencies, numDependencies, (description)))

#define CHANGING_CALLS(name, executable_name, description, ...)                          \
    CALL(name(cudaGraphNode_t node, __VA_ARGS__), change(node, (description), false))    \
    CALL(executable_name(cudaGraphExec_t hGraphExec, cudaGraphNode_t node, __VA_ARGS__), \
         change(executable_find_node(hGraphExec, node), (description), true))

ADDING_CALL(cudaGraphAddKernelNode, of_kernel(pNodeParams), const struct cudaKernelNodeParams *pNodeParams)
ADDING_CALL(cudaGraphAddMemcpyNode, of_volume(pCopyParams), const struct cudaMemcpy3DParms *pCopyParams)
ADDING_CALL(cudaGraphAddMemcpyNode1D, of_transfer(transfer_of_bytes(dst, src, count, kind)), void *dst, const void *src,
            size_t count, enum cudaMemcpyKind kind)
ADDING_CALL(cudaGraphAddMemsetNode, of_memset(pMemsetParams), const struct cudaMemsetParams *pMemsetParams)
ADDING_CALL(cudaGraphAddHostNode, of_host(pNodeParams), const struct cudaHostNodeParams *pNodeParams)
ADDING_CALL(cudaGraphAddEventRecordNode, of_event(WORK_RECORD_EVENT, event), cudaEvent_t event)
ADDING_CALL(cudaGraphAddEventWaitNode, of_event(WORK_WAIT_EVENT, event), cudaEvent_t event)
ADDING_CALL(cudaGraphAddChildGraphNode,
            ((struct description){childGraph ? STATUS_OK : refuse_null(), {WORK_GRAPH, .graph = childGraph}}),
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

CALL(cudaGraphAddEmptyNode(cudaGraphNode_t *pGraphNode, cudaGraph_t graph, const cudaGraphNode_t *pDependencies,
                           size_t numDependencies),
     add(pGraphNode, graph, pDependencies, numDependencies, (struct description){.work.kind = WORK_EMPTY}))

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, struct cudaKernelNodeParams *pNodeParams)
{
    RUNTIME_CALL;
    if (!node || node->work.kind != WORK_KERNEL)
        return reply(refuse(STATUS_INVALID_VALUE, "the node is not a kernel's"));
    const struct launch_request *launch = &node->work.launch;
    const struct cubin_kernel *kernel = machine_kernel_info(launch->function->kernel);
    if (!node->arguments)
        node->arguments = must_have(calloc(kernel->parameter_count + 1, sizeof(void *)));
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        node->arguments[i] = launch->parameters + kernel->parameters[i].offset_bytes;
    struct cudaKernelNodeParams found = {
        (void *)(launch->function->host_stub ? launch->function->host_stub : launch->function),
        {launch->grid.x, launch->grid.y, launch->grid.z},
        {launch->block.x, launch->block.y, launch->block.z},
        (unsigned)launch->dynamic_shared_bytes,
        .kernelParams = node->arguments};
    return reply(answer(pNodeParams, found));
}
