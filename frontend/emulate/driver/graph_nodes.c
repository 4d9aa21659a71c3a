/* The calls that add each kind of node, that read it, and that change it in a graph or an executable one. Only kernels
 * and copies are described otherwise than in the runtime. */
#include "frontend/emulate/core/modules.h"
#include "frontend/emulate/driver/copies.h"

#include <string.h>

/* Each conversion fills a struct of the caller's and returns it. Null stays null, for the twin to refuse. */
static struct cudaKernelNodeParams *kernel_of(const CUDA_KERNEL_NODE_PARAMS *kernel, struct cudaKernelNodeParams *into)
{
    if (!kernel)
        return NULL;
    *into = (struct cudaKernelNodeParams){kernel->func ? (void *)kernel->func : (void *)kernel->kern,
                                          {kernel->gridDimX, kernel->gridDimY, kernel->gridDimZ},
                                          {kernel->blockDimX, kernel->blockDimY, kernel->blockDimZ},
                                          kernel->sharedMemBytes,
                                          kernel->kernelParams,
                                          kernel->extra};
    return into;
}

static struct cudaMemcpy3DParms *volume_of(const CUDA_MEMCPY3D *copy, struct cudaMemcpy3DParms *into)
{
    return copy && !volume_of_copy(copy, into) ? into : NULL;
}

static struct cudaGraphNodeParams *general_of(const CUgraphNodeParams *node, struct cudaGraphNodeParams *into)
{
    if (!node)
        return NULL;
    memcpy(into, node, sizeof *into);
    if (node->type == CU_GRAPH_NODE_TYPE_KERNEL && !node->kernel.func)
        into->kernel.func = node->kernel.kern;
    return node->type != CU_GRAPH_NODE_TYPE_MEMCPY || volume_of(&node->memcpy.copyParams, &into->memcpy.copyParams)
               ? into
               : NULL;
}

#define KERNEL(from) kernel_of((from), &(struct cudaKernelNodeParams){0})
#define VOLUME(from) volume_of((from), &(struct cudaMemcpy3DParms){0})
#define GENERAL(from) general_of((from), &(struct cudaGraphNodeParams){0})
#define MEMSET(from) ((const struct cudaMemsetParams *)(from))
#define HOST(from) ((const struct cudaHostNodeParams *)(from))

/* With one device, the context that some of these calls name does not matter. */
#define IN_ANY_CONTEXT(argument) ((void)ctx, (argument))

#define ADDING_CALL(name, argument, ...)                                                            \
    DEVICE_CALL(cu##name(CUgraphNode *phGraphNode, CUgraph hGraph, const CUgraphNode *dependencies, \
                         size_t numDependencies, __VA_ARGS__),                                      \
                twin(cuda##name(phGraphNode, hGraph, dependencies, numDependencies, (argument))))
#define NODE_CALL(name, argument, ...) \
    DEVICE_CALL(cu##name(CUgraphNode hNode, __VA_ARGS__), twin(cuda##name(hNode, (argument))))
#define EXECUTABLE_CALL(name, argument, ...)                                      \
    DEVICE_CALL(cu##name(CUgraphExec hGraphExec, CUgraphNode hNode, __VA_ARGS__), \
                twin(cuda##name(hGraphExec, hNode, (argument))))

ADDING_CALL(GraphAddKernelNode, KERNEL(nodeParams), const CUDA_KERNEL_NODE_PARAMS *nodeParams)
ADDING_CALL(GraphAddMemcpyNode, IN_ANY_CONTEXT(VOLUME(copyParams)), const CUDA_MEMCPY3D *copyParams, CUcontext ctx)
ADDING_CALL(GraphAddMemsetNode, IN_ANY_CONTEXT(MEMSET(memsetParams)), const CUDA_MEMSET_NODE_PARAMS *memsetParams,
            CUcontext ctx)
ADDING_CALL(GraphAddHostNode, HOST(nodeParams), const CUDA_HOST_NODE_PARAMS *nodeParams)
ADDING_CALL(GraphAddChildGraphNode, childGraph, CUgraph childGraph)
ADDING_CALL(GraphAddEventRecordNode, event, CUevent event)
ADDING_CALL(GraphAddEventWaitNode, event, CUevent event)
ADDING_CALL(GraphAddMemAllocNode, (struct cudaMemAllocNodeParams *)nodeParams, CUDA_MEM_ALLOC_NODE_PARAMS *nodeParams)
ADDING_CALL(GraphAddMemFreeNode, as_pointer(dptr), CUdeviceptr dptr)
DEVICE_CALL(cuGraphAddEmptyNode(CUgraphNode *phGraphNode, CUgraph hGraph, const CUgraphNode *dependencies,
                                size_t numDependencies),
            twin(cudaGraphAddEmptyNode(phGraphNode, hGraph, dependencies, numDependencies)))

CUresult cuGraphAddNode(CUgraphNode *phGraphNode, CUgraph hGraph, const CUgraphNode *dependencies,
                        const CUgraphEdgeData *dependencyData, size_t numDependencies, CUgraphNodeParams *nodeParams)
{
    DRIVER_ENTRY;
    RESULT_IF_REFUSED(driver_admit(NEEDS_DEVICE));
    struct cudaGraphNodeParams *general = GENERAL(nodeParams);
    RESULT_IF_REFUSED(twin(cudaGraphAddNode(phGraphNode, hGraph, dependencies,
                                            (const cudaGraphEdgeData *)dependencyData, numDependencies, general)));
    if (general && general->type == cudaGraphNodeTypeMemAlloc)
        nodeParams->alloc.dptr = (uintptr_t)general->alloc.dptr;
    return CUDA_SUCCESS;
}

NODE_CALL(GraphNodeSetParams, GENERAL(nodeParams), CUgraphNodeParams *nodeParams)
NODE_CALL(GraphKernelNodeSetParams, KERNEL(nodeParams), const CUDA_KERNEL_NODE_PARAMS *nodeParams)
NODE_CALL(GraphMemcpyNodeSetParams, VOLUME(nodeParams), const CUDA_MEMCPY3D *nodeParams)
NODE_CALL(GraphMemsetNodeSetParams, MEMSET(nodeParams), const CUDA_MEMSET_NODE_PARAMS *nodeParams)
NODE_CALL(GraphHostNodeSetParams, HOST(nodeParams), const CUDA_HOST_NODE_PARAMS *nodeParams)
NODE_CALL(GraphEventRecordNodeSetEvent, event, CUevent event)
NODE_CALL(GraphEventWaitNodeSetEvent, event, CUevent event)

EXECUTABLE_CALL(GraphExecNodeSetParams, GENERAL(nodeParams), CUgraphNodeParams *nodeParams)
EXECUTABLE_CALL(GraphExecKernelNodeSetParams, KERNEL(nodeParams), const CUDA_KERNEL_NODE_PARAMS *nodeParams)
EXECUTABLE_CALL(GraphExecMemcpyNodeSetParams, IN_ANY_CONTEXT(VOLUME(copyParams)), const CUDA_MEMCPY3D *copyParams,
                CUcontext ctx)
EXECUTABLE_CALL(GraphExecMemsetNodeSetParams, IN_ANY_CONTEXT(MEMSET(memsetParams)),
                const CUDA_MEMSET_NODE_PARAMS *memsetParams, CUcontext ctx)
EXECUTABLE_CALL(GraphExecHostNodeSetParams, HOST(nodeParams), const CUDA_HOST_NODE_PARAMS *nodeParams)
EXECUTABLE_CALL(GraphExecChildGraphNodeSetParams, childGraph, CUgraph childGraph)
EXECUTABLE_CALL(GraphExecEventRecordNodeSetEvent, event, CUevent event)
EXECUTABLE_CALL(GraphExecEventWaitNodeSetEvent, event, CUevent event)

NODE_CALL(GraphMemsetNodeGetParams, (struct cudaMemsetParams *)nodeParams, CUDA_MEMSET_NODE_PARAMS *nodeParams)
NODE_CALL(GraphHostNodeGetParams, (struct cudaHostNodeParams *)nodeParams, CUDA_HOST_NODE_PARAMS *nodeParams)
NODE_CALL(GraphChildGraphNodeGetGraph, phGraph, CUgraph *phGraph)
NODE_CALL(GraphEventRecordNodeGetEvent, event_out, CUevent *event_out)
NODE_CALL(GraphEventWaitNodeGetEvent, event_out, CUevent *event_out)
NODE_CALL(GraphMemAllocNodeGetParams, (struct cudaMemAllocNodeParams *)params_out,
          CUDA_MEM_ALLOC_NODE_PARAMS *params_out)
NODE_CALL(GraphMemFreeNodeGetParams, dptr_out, CUdeviceptr *dptr_out)

static enum status read_kernel(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *kernel)
{
    struct cudaKernelNodeParams found;
    RETURN_IF_REFUSED(twin(cudaGraphKernelNodeGetParams(node, &found)));
    return answer(kernel,
                  ((CUDA_KERNEL_NODE_PARAMS){(CUfunction)function_find(found.func), found.gridDim.x, found.gridDim.y,
                                             found.gridDim.z, found.blockDim.x, found.blockDim.y, found.blockDim.z,
                                             found.sharedMemBytes, .kernelParams = found.kernelParams}));
}

static CUmemorytype type_of(const void *pointer)
{
    return memory_type((uintptr_t)pointer) >= MEMORY_DEVICE ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
}

#define SIDE(side)                                                                        \
    .side##MemoryType = type_of(found.side##Ptr.ptr), .side##Host = found.side##Ptr.ptr,  \
    .side##Device = (uintptr_t)found.side##Ptr.ptr, .side##Pitch = found.side##Ptr.pitch, \
    .side##Height = found.side##Ptr.ysize

static enum status read_copy(CUgraphNode node, CUDA_MEMCPY3D *copy)
{
    struct cudaMemcpy3DParms found;
    RETURN_IF_REFUSED(twin(cudaGraphMemcpyNodeGetParams(node, &found)));
    return answer(copy, ((CUDA_MEMCPY3D){SIDE(src), SIDE(dst), .WidthInBytes = found.extent.width,
                                         .Height = found.extent.height, .Depth = found.extent.depth}));
}

DEVICE_CALL(cuGraphKernelNodeGetParams(CUgraphNode hNode, CUDA_KERNEL_NODE_PARAMS *nodeParams),
            read_kernel(hNode, nodeParams))
DEVICE_CALL(cuGraphMemcpyNodeGetParams(CUgraphNode hNode, CUDA_MEMCPY3D *nodeParams), read_copy(hNode, nodeParams))
DEVICE_CALL(cuGraphKernelNodeGetAttribute(CUgraphNode hNode, CUkernelNodeAttrID attr, CUkernelNodeAttrValue *value_out),
            twin(cudaGraphKernelNodeGetAttribute(hNode, (cudaLaunchAttributeID)attr,
                                                 (cudaLaunchAttributeValue *)value_out)))
DEVICE_CALL(
    cuGraphKernelNodeSetAttribute(CUgraphNode hNode, CUkernelNodeAttrID attr, const CUkernelNodeAttrValue *value),
    twin(cudaGraphKernelNodeSetAttribute(hNode, (cudaLaunchAttributeID)attr, (const cudaLaunchAttributeValue *)value)))
DEVICE_CALL(cuGraphKernelNodeCopyAttributes(CUgraphNode dst, CUgraphNode src),
            twin(cudaGraphKernelNodeCopyAttributes(dst, src)))
