/* The calls that add each kind of node, that read it, and that change it in a graph or an executable one. */
#include "frontend/emulate/core/graph_nodes.h"
#include "frontend/emulate/core/executable.h"
#include "frontend/emulate/runtime/launch.h"
#include "frontend/emulate/runtime/node_parameters.h"

static enum status used_up(const struct work *work, enum status status)
{
    if (work->kind == WORK_KERNEL)
        free(work->launch.parameters);
    return status;
}

static enum status add(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependences,
                       const cudaGraphEdgeData *edges, size_t count, struct cudaGraphNodeParams *parameters)
{
    struct work work;
    if (!parameters)
        return refuse_null();
    RETURN_IF_REFUSED(work_of_parameters(parameters, &work));
    RETURN_IF_REFUSED(
        used_up(&work, node_add(node, graph, dependences, (const struct edge_data *)edges, count, &work)));
    if (work.kind == WORK_ALLOCATE)
        parameters->alloc.dptr = as_pointer(work.memory.address);
    return STATUS_OK;
}

static enum status change(cudaGraphNode_t node, const struct cudaGraphNodeParams *parameters, bool is_executable)
{
    struct work work;
    RETURN_IF_REFUSED(work_of_parameters(parameters, &work));
    return used_up(&work, node_replace_work(node, &work, is_executable));
}

CALL(cudaGraphAddNode(cudaGraphNode_t *pGraphNode, cudaGraph_t graph, const cudaGraphNode_t *pDependencies,
                      const cudaGraphEdgeData *dependencyData, size_t numDependencies,
                      struct cudaGraphNodeParams *nodeParams),
     add(pGraphNode, graph, pDependencies, dependencyData, numDependencies, nodeParams))
CALL(cudaGraphNodeSetParams(cudaGraphNode_t node, struct cudaGraphNodeParams *nodeParams),
     change(node, nodeParams, false))
CALL(cudaGraphExecNodeSetParams(cudaGraphExec_t graphExec, cudaGraphNode_t node,
                                struct cudaGraphNodeParams *nodeParams),
     change(executable_find_node(graphExec, node), nodeParams, true))

/* Each kind's own arguments in the general form. A null pointer stays null. */
#define GENERAL(kind, ...) (&(struct cudaGraphNodeParams){cudaGraphNodeType##kind, __VA_ARGS__})
#define OF_KERNEL(from) ((from) ? GENERAL(Kernel, .kernel = SAME_KERNEL(from)) : NULL)
#define OF_VOLUME(from) ((from) ? GENERAL(Memcpy, .memcpy.copyParams = *(from)) : NULL)
#define OF_MEMSET(from) ((from) ? GENERAL(Memset, .memset = SAME_MEMSET(from)) : NULL)
#define OF_HOST(from) ((from) ? GENERAL(Host, .host = {(from)->fn, (from)->userData}) : NULL)
#define OF_BYTES(to, from, bytes, direction)                                               \
    GENERAL(Memcpy, .memcpy.copyParams = {.srcPtr = {(void *)(from), (bytes), (bytes), 1}, \
                                          .dstPtr = {(to), (bytes), (bytes), 1},           \
                                          .extent = {(bytes), 1, 1},                       \
                                          .kind = (direction)})

#define ADDING_CALL(name, general, ...)                                                             \
    CALL(name(cudaGraphNode_t *pGraphNode, cudaGraph_t graph, const cudaGraphNode_t *pDependencies, \
              size_t numDependencies, __VA_ARGS__),                                                 \
         add(pGraphNode, graph, pDependencies, NULL, numDependencies, (general)))

#define CHANGING_CALLS(name, executable_name, general, ...)                              \
    CALL(name(cudaGraphNode_t node, __VA_ARGS__), change(node, (general), false))        \
    CALL(executable_name(cudaGraphExec_t hGraphExec, cudaGraphNode_t node, __VA_ARGS__), \
         change(executable_find_node(hGraphExec, node), (general), true))

/* `status` stores what the call gives, from the general form in `found`. */
#define READING_CALL(name, kind, status, ...)                                        \
    cudaError_t name(cudaGraphNode_t node, __VA_ARGS__)                              \
    {                                                                                \
        RUNTIME_CALL;                                                                \
        struct cudaGraphNodeParams found;                                            \
        REPLY_IF_REFUSED(parameters_of_node(node, cudaGraphNodeType##kind, &found)); \
        return reply(status);                                                        \
    }

ADDING_CALL(cudaGraphAddKernelNode, OF_KERNEL(pNodeParams), const struct cudaKernelNodeParams *pNodeParams)
ADDING_CALL(cudaGraphAddMemcpyNode, OF_VOLUME(pCopyParams), const struct cudaMemcpy3DParms *pCopyParams)
ADDING_CALL(cudaGraphAddMemcpyNode1D, OF_BYTES(dst, src, count, kind), void *dst, const void *src, size_t count,
            enum cudaMemcpyKind kind)
ADDING_CALL(cudaGraphAddMemsetNode, OF_MEMSET(pMemsetParams), const struct cudaMemsetParams *pMemsetParams)
ADDING_CALL(cudaGraphAddHostNode, OF_HOST(pNodeParams), const struct cudaHostNodeParams *pNodeParams)
ADDING_CALL(cudaGraphAddEventRecordNode, GENERAL(EventRecord, .eventRecord = {event}), cudaEvent_t event)
ADDING_CALL(cudaGraphAddEventWaitNode, GENERAL(WaitEvent, .eventWait = {event}), cudaEvent_t event)
ADDING_CALL(cudaGraphAddChildGraphNode, GENERAL(Graph, .graph.graph = childGraph), cudaGraph_t childGraph)
ADDING_CALL(cudaGraphAddMemFreeNode, GENERAL(MemFree, .free = {dptr}), void *dptr)

CALL(cudaGraphAddEmptyNode(cudaGraphNode_t *pGraphNode, cudaGraph_t graph, const cudaGraphNode_t *pDependencies,
                           size_t numDependencies),
     add(pGraphNode, graph, pDependencies, NULL, numDependencies, GENERAL(Empty, .reserved2 = 0)))

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *pGraphNode, cudaGraph_t graph,
                                     const cudaGraphNode_t *pDependencies, size_t numDependencies,
                                     struct cudaMemAllocNodeParams *nodeParams)
{
    RUNTIME_CALL;
    if (!nodeParams)
        return reply(refuse_null());
    struct cudaGraphNodeParams general = {cudaGraphNodeTypeMemAlloc, .alloc = SAME_ALLOCATION(nodeParams)};
    REPLY_IF_REFUSED(add(pGraphNode, graph, pDependencies, NULL, numDependencies, &general));
    return reply(answer(&nodeParams->dptr, general.alloc.dptr));
}

CHANGING_CALLS(cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams, OF_KERNEL(pNodeParams),
               const struct cudaKernelNodeParams *pNodeParams)
CHANGING_CALLS(cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams, OF_VOLUME(pNodeParams),
               const struct cudaMemcpy3DParms *pNodeParams)
CHANGING_CALLS(cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D, OF_BYTES(dst, src, count, kind),
               void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
CHANGING_CALLS(cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams, OF_MEMSET(pNodeParams),
               const struct cudaMemsetParams *pNodeParams)
CHANGING_CALLS(cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams, OF_HOST(pNodeParams),
               const struct cudaHostNodeParams *pNodeParams)
CHANGING_CALLS(cudaGraphEventRecordNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent,
               GENERAL(EventRecord, .eventRecord = {event}), cudaEvent_t event)
CHANGING_CALLS(cudaGraphEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent,
               GENERAL(WaitEvent, .eventWait = {event}), cudaEvent_t event)
CALL(cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t hGraphExec, cudaGraphNode_t node, cudaGraph_t childGraph),
     change(executable_find_node(hGraphExec, node), GENERAL(Graph, .graph.graph = childGraph), true))

READING_CALL(cudaGraphKernelNodeGetParams, Kernel,
             answer(pNodeParams, ((struct cudaKernelNodeParams)SAME_KERNEL(&found.kernel))),
             struct cudaKernelNodeParams *pNodeParams)
READING_CALL(cudaGraphMemcpyNodeGetParams, Memcpy, answer(pNodeParams, found.memcpy.copyParams),
             struct cudaMemcpy3DParms *pNodeParams)
READING_CALL(cudaGraphMemsetNodeGetParams, Memset,
             answer(pNodeParams, ((struct cudaMemsetParams)SAME_MEMSET(&found.memset))),
             struct cudaMemsetParams *pNodeParams)
READING_CALL(cudaGraphHostNodeGetParams, Host,
             answer(pNodeParams, ((struct cudaHostNodeParams){found.host.fn, found.host.userData})),
             struct cudaHostNodeParams *pNodeParams)
READING_CALL(cudaGraphChildGraphNodeGetGraph, Graph, answer(pGraph, found.graph.graph), cudaGraph_t *pGraph)
READING_CALL(cudaGraphEventRecordNodeGetEvent, EventRecord, answer(event_out, found.eventRecord.event),
             cudaEvent_t *event_out)
READING_CALL(cudaGraphEventWaitNodeGetEvent, WaitEvent, answer(event_out, found.eventWait.event),
             cudaEvent_t *event_out)
READING_CALL(cudaGraphMemAllocNodeGetParams, MemAlloc,
             answer(params_out, ((struct cudaMemAllocNodeParams)SAME_ALLOCATION(&found.alloc))),
             struct cudaMemAllocNodeParams *params_out)
READING_CALL(cudaGraphMemFreeNodeGetParams, MemFree, answer((void **)dptr_out, found.free.dptr), void *dptr_out)

static enum status check_kernel_node(cudaGraphNode_t node, const void *value)
{
    struct cudaGraphNodeParams ignored;
    return value ? parameters_of_node(node, cudaGraphNodeTypeKernel, &ignored) : refuse_null();
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t hNode, cudaLaunchAttributeID attr,
                                            const cudaLaunchAttributeValue *value)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(check_kernel_node(hNode, value));
    return reply(launch_set_attribute(&hNode->work.launch, attr, value));
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t hNode, cudaLaunchAttributeID attr,
                                            cudaLaunchAttributeValue *value_out)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(check_kernel_node(hNode, value_out));
    return reply(launch_get_attribute(&hNode->work.launch, attr, value_out));
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t hDst, cudaGraphNode_t hSrc)
{
    RUNTIME_CALL;
    static const cudaLaunchAttributeID copied[] = {cudaLaunchAttributeCooperative, cudaLaunchAttributePriority,
                                                   cudaLaunchAttributeClusterDimension};
    for (size_t i = 0; i < COUNT_OF(copied); i++) {
        cudaLaunchAttributeValue value;
        REPLY_IF_REFUSED(status_of_code(cudaGraphKernelNodeGetAttribute(hSrc, copied[i], &value)));
        REPLY_IF_REFUSED(status_of_code(cudaGraphKernelNodeSetAttribute(hDst, copied[i], &value)));
    }
    return cudaSuccess;
}
