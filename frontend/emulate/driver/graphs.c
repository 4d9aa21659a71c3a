/* Graphs, their edges, executable graphs, and user objects. */
#include "frontend/emulate/driver/api.h"

DEVICE_CALL(cuGraphCreate(CUgraph *phGraph, unsigned flags), twin(cudaGraphCreate(phGraph, flags)))
DEVICE_CALL(cuGraphDestroy(CUgraph hGraph), twin(cudaGraphDestroy(hGraph)))
DEVICE_CALL(cuGraphClone(CUgraph *phGraphClone, CUgraph originalGraph),
            twin(cudaGraphClone(phGraphClone, originalGraph)))
DEVICE_CALL(cuGraphNodeFindInClone(CUgraphNode *phNode, CUgraphNode hOriginalNode, CUgraph hClonedGraph),
            twin(cudaGraphNodeFindInClone(phNode, hOriginalNode, hClonedGraph)))
DEVICE_CALL(cuGraphDestroyNode(CUgraphNode hNode), twin(cudaGraphDestroyNode(hNode)))
DEVICE_CALL(cuGraphNodeGetType(CUgraphNode hNode, CUgraphNodeType *type),
            twin(cudaGraphNodeGetType(hNode, (enum cudaGraphNodeType *)type)))
DEVICE_CALL(cuGraphGetNodes(CUgraph hGraph, CUgraphNode *nodes, size_t *numNodes),
            twin(cudaGraphGetNodes(hGraph, nodes, numNodes)))
DEVICE_CALL(cuGraphGetRootNodes(CUgraph hGraph, CUgraphNode *rootNodes, size_t *numRootNodes),
            twin(cudaGraphGetRootNodes(hGraph, rootNodes, numRootNodes)))
DEVICE_CALL(cuGraphDebugDotPrint(CUgraph hGraph, const char *path, unsigned flags),
            twin(cudaGraphDebugDotPrint(hGraph, path, flags)))

DEVICE_CALL(cuGraphAddDependencies(CUgraph hGraph, const CUgraphNode *from, const CUgraphNode *to,
                                   const CUgraphEdgeData *edgeData, size_t numDependencies),
            twin(cudaGraphAddDependencies(hGraph, from, to, (const cudaGraphEdgeData *)edgeData, numDependencies)))
DEVICE_CALL(cuGraphRemoveDependencies(CUgraph hGraph, const CUgraphNode *from, const CUgraphNode *to,
                                      const CUgraphEdgeData *edgeData, size_t numDependencies),
            twin(cudaGraphRemoveDependencies(hGraph, from, to, (const cudaGraphEdgeData *)edgeData, numDependencies)))
DEVICE_CALL(cuGraphGetEdges(CUgraph hGraph, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *edgeData,
                            size_t *numEdges),
            twin(cudaGraphGetEdges(hGraph, from, to, (cudaGraphEdgeData *)edgeData, numEdges)))
DEVICE_CALL(cuGraphNodeGetDependencies(CUgraphNode hNode, CUgraphNode *dependencies, CUgraphEdgeData *edgeData,
                                       size_t *numDependencies),
            twin(cudaGraphNodeGetDependencies(hNode, dependencies, (cudaGraphEdgeData *)edgeData, numDependencies)))
DEVICE_CALL(cuGraphNodeGetDependentNodes(CUgraphNode hNode, CUgraphNode *dependentNodes, CUgraphEdgeData *edgeData,
                                         size_t *numDependentNodes),
            twin(cudaGraphNodeGetDependentNodes(hNode, dependentNodes, (cudaGraphEdgeData *)edgeData,
                                                numDependentNodes)))

DEVICE_CALL(cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags),
            twin(cudaGraphInstantiate(phGraphExec, hGraph, flags)))
DEVICE_CALL(cuGraphInstantiateWithParams(CUgraphExec *phGraphExec, CUgraph hGraph,
                                         CUDA_GRAPH_INSTANTIATE_PARAMS *instantiateParams),
            twin(cudaGraphInstantiateWithParams(phGraphExec, hGraph, (cudaGraphInstantiateParams *)instantiateParams)))
DEVICE_CALL(cuGraphExecGetFlags(CUgraphExec hGraphExec, cuuint64_t *flags),
            twin(cudaGraphExecGetFlags(hGraphExec, (unsigned long long *)flags)))
DEVICE_CALL(cuGraphExecUpdate(CUgraphExec hGraphExec, CUgraph hGraph, CUgraphExecUpdateResultInfo *resultInfo),
            twin(cudaGraphExecUpdate(hGraphExec, hGraph, (cudaGraphExecUpdateResultInfo *)resultInfo)))
DEVICE_CALL(cuGraphUpload(CUgraphExec hGraphExec, CUstream hStream), twin(cudaGraphUpload(hGraphExec, hStream)))
DEVICE_CALL(cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream), twin(cudaGraphLaunch(hGraphExec, hStream)))
DEVICE_CALL(cuGraphExecDestroy(CUgraphExec hGraphExec), twin(cudaGraphExecDestroy(hGraphExec)))
DEVICE_CALL(cuGraphNodeSetEnabled(CUgraphExec hGraphExec, CUgraphNode hNode, unsigned isEnabled),
            twin(cudaGraphNodeSetEnabled(hGraphExec, hNode, isEnabled)))
DEVICE_CALL(cuGraphNodeGetEnabled(CUgraphExec hGraphExec, CUgraphNode hNode, unsigned *isEnabled),
            twin(cudaGraphNodeGetEnabled(hGraphExec, hNode, isEnabled)))

DEVICE_CALL(cuDeviceGraphMemTrim(CUdevice device), twin(cudaDeviceGraphMemTrim(device)))
DEVICE_CALL(cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attr, void *value),
            twin(cudaDeviceGetGraphMemAttribute(device, (enum cudaGraphMemAttributeType)attr, value)))
DEVICE_CALL(cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attr, void *value),
            twin(cudaDeviceSetGraphMemAttribute(device, (enum cudaGraphMemAttributeType)attr, value)))

DEVICE_CALL(cuUserObjectCreate(CUuserObject *object_out, void *ptr, CUhostFn destroy, unsigned initialRefcount,
                               unsigned flags),
            twin(cudaUserObjectCreate(object_out, ptr, destroy, initialRefcount, flags)))
DEVICE_CALL(cuUserObjectRetain(CUuserObject object, unsigned count), twin(cudaUserObjectRetain(object, count)))
DEVICE_CALL(cuUserObjectRelease(CUuserObject object, unsigned count), twin(cudaUserObjectRelease(object, count)))
DEVICE_CALL(cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count, unsigned flags),
            twin(cudaGraphRetainUserObject(graph, object, count, flags)))
DEVICE_CALL(cuGraphReleaseUserObject(CUgraph graph, CUuserObject object, unsigned count),
            twin(cudaGraphReleaseUserObject(graph, object, count)))
