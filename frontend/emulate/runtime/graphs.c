/* Graphs, their edges, and executable graphs. */
#include "frontend/emulate/core/capture.h"
#include "frontend/emulate/core/executable.h"
#include "frontend/emulate/core/graph_drawing.h"
#include "frontend/emulate/core/graph_edges.h"
#include "frontend/emulate/core/perform.h"
#include "frontend/emulate/runtime/api.h"

CALL_WITHOUT_DEVICE(cudaGraphCreate(cudaGraph_t *pGraph, unsigned flags),
                    flags ? refuse(STATUS_INVALID_VALUE, "the flags must be 0") : answer(pGraph, graph_create()))
CALL(cudaGraphDestroy(cudaGraph_t graph), graph_destroy(graph))
CALL(cudaGraphClone(cudaGraph_t *pGraphClone, cudaGraph_t originalGraph), graph_clone(pGraphClone, originalGraph))

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *pNode, cudaGraphNode_t originalNode, cudaGraph_t clonedGraph)
{
    RUNTIME_CALL;
    cudaGraphNode_t found = graph_find_copy(clonedGraph, originalNode);
    return reply(found ? answer(pNode, found) : STATUS_INVALID_VALUE);
}

CALL(cudaGraphDestroyNode(cudaGraphNode_t node), node_destroy(node))
CALL(cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *pType),
     node ? answer(pType, (enum cudaGraphNodeType)(node->work.kind == WORK_CALL ? WORK_KERNEL : node->work.kind))
          : refuse_null())
CALL(cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                              const cudaGraphEdgeData *edgeData, size_t numDependencies),
     graph_add_edges(graph, from, to, (const struct edge_data *)edgeData, numDependencies))
CALL(cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                 const cudaGraphEdgeData *edgeData, size_t numDependencies),
     graph_remove_edges(graph, from, to, (const struct edge_data *)edgeData, numDependencies))
CALL(cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *numNodes),
     graph_list_nodes(graph, nodes, numNodes))
CALL(cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *pRootNodes, size_t *pNumRootNodes),
     graph_list_roots(graph, pRootNodes, pNumRootNodes))

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *pDependencies,
                                         cudaGraphEdgeData *edgeData, size_t *pNumDependencies)
{
    RUNTIME_CALL;
    struct edge_arrays arrays = {pDependencies, NULL, (struct edge_data *)edgeData};
    return reply(node ? graph_list_edges(node->graph, NULL, node, arrays, pNumDependencies) : refuse_null());
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *pDependentNodes,
                                           cudaGraphEdgeData *edgeData, size_t *pNumDependentNodes)
{
    RUNTIME_CALL;
    struct edge_arrays arrays = {NULL, pDependentNodes, (struct edge_data *)edgeData};
    return reply(node ? graph_list_edges(node->graph, node, NULL, arrays, pNumDependentNodes) : refuse_null());
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              cudaGraphEdgeData *edgeData, size_t *numEdges)
{
    RUNTIME_CALL;
    if (!graph || !from != !to)
        return reply(refuse_null());
    return reply(
        graph_list_edges(graph, NULL, NULL, (struct edge_arrays){from, to, (struct edge_data *)edgeData}, numEdges));
}

CALL(cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph, unsigned long long flags),
     executable_create(pGraphExec, graph, flags))

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *pGraphExec, cudaGraph_t graph, unsigned long long flags)
{
    return cudaGraphInstantiate(pGraphExec, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *instantiateParams)
{
    RUNTIME_CALL;
    if (!instantiateParams)
        return reply(refuse_null());
    unsigned long long flags = instantiateParams->flags & ~(unsigned long long)cudaGraphInstantiateFlagUpload;
    enum status status = executable_create(pGraphExec, graph, flags);
    instantiateParams->errNode_out = NULL;
    instantiateParams->result_out = status ? cudaGraphInstantiateError : cudaGraphInstantiateSuccess;
    return reply(status);
}

CALL(cudaGraphExecGetFlags(cudaGraphExec_t graphExec, unsigned long long *flags),
     graphExec ? answer(flags, graphExec->flags & ~(unsigned)GRAPH_USES_NODE_PRIORITIES) : refuse_null())

cudaError_t cudaGraphUpload(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    RUNTIME_CALL;
    if (!graphExec)
        return reply(refuse_null());
    const struct CUstream_st *found = stream_find(stream);
    return reply(found ? capture_check_stream(found) : STATUS_INVALID_HANDLE);
}

CALL(cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream), executable_launch(graphExec, stream))
CALL(cudaGraphExecDestroy(cudaGraphExec_t graphExec), executable_destroy(graphExec))
CALL(cudaGraphNodeSetEnabled(cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode, unsigned isEnabled),
     executable_enable_node(hGraphExec, hNode, isEnabled))
CALL(cudaGraphNodeGetEnabled(cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode, unsigned *isEnabled),
     executable_is_node_enabled(hGraphExec, hNode, isEnabled))

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t hGraphExec, cudaGraph_t hGraph,
                                cudaGraphExecUpdateResultInfo *resultInfo)
{
    RUNTIME_CALL;
    struct update_report report = {0};
    enum status status = executable_update(hGraphExec, hGraph, resultInfo ? &report : NULL);
    if (resultInfo && status != STATUS_INVALID_VALUE)
        *resultInfo = (cudaGraphExecUpdateResultInfo){(enum cudaGraphExecUpdateResult)report.result, report.node,
                                                      report.dependence};
    return reply(status);
}

/* The flags ask for more details in the labels, which are left out. */
CALL(cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned flags),
     ((void)flags, graph_draw(graph, path)))

CALL(cudaUserObjectCreate(cudaUserObject_t *object_out, void *ptr, cudaHostFn_t destroy, unsigned initialRefcount,
                          unsigned flags),
     flags == cudaUserObjectNoDestructorSync
         ? object_create(object_out, (struct host_function){destroy, ptr, call_with_own_errors}, initialRefcount)
         : refuse(STATUS_INVALID_VALUE, "the flags must be cudaUserObjectNoDestructorSync"))
CALL(cudaUserObjectRetain(cudaUserObject_t object, unsigned count), object_retain(object, count))
CALL(cudaUserObjectRelease(cudaUserObject_t object, unsigned count), object_release(object, count))

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count, unsigned flags)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(check_flags(flags, cudaGraphUserObjectMove));
    return reply(graph ? references_add(&graph->objects, object, count, flags) : refuse_null());
}

CALL(cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count),
     graph ? references_remove(&graph->objects, object, count) : refuse_null())
