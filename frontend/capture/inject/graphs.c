/* Keeps a copy of each instantiated graph in step with the program's changes. Inside the region a launch runs that
 * copy, and the driver is given an empty graph. The program's own graph is never touched, so elsewhere it runs at full
 * speed. */
#include "frontend/capture/inject/graphs.h"

#include "frontend/capture/inject/graph_replay.h"
#include "frontend/capture/inject/kernels.h"

struct executable {
    CUgraphExec handle;
    struct graph_copy *copy; /* NULL if it could not be made */
};

static ARRAY(struct executable) executables;

static struct executable *find(CUgraphExec handle)
{
    for (size_t i = 0; i < executables.count; i++)
        if (executables.items[i].handle == handle)
            return &executables.items[i];
    return NULL;
}

/* A clone whose context has gone cannot be destroyed, so a handle that is used again only loses its copy. */
static void instantiate(CUgraphExec handle, CUgraph graph)
{
    struct executable executable = {handle, graph_copy_create(graph)};
    if (find(handle))
        *find(handle) = executable;
    else if (!array_push(&executables, executable))
        graph_copy_free(executable.copy);
}

static void destroy(struct executable *executable)
{
    graph_copy_free(executable->copy);
    *executable = executables.items[--executables.count];
}

static bool replace(struct graph_copy **copy, CUgraph graph)
{
    struct graph_copy *updated = graph_copy_create(graph);
    if (!updated)
        return false;
    graph_copy_inherit(updated, *copy);
    graph_copy_free(*copy);
    *copy = updated;
    return true;
}

/* The newer structs start as the older ones do. */
static bool set_any(struct graph_node *node, const CUgraphNodeParams *any)
{
    switch (node->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        return graph_node_set_kernel(node, (const CUDA_KERNEL_NODE_PARAMS *)&any->kernel);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        node->copy = any->memcpy.copyParams;
        return true;
    case CU_GRAPH_NODE_TYPE_MEMSET:
        memcpy(&node->memset, &any->memset, sizeof node->memset);
        return true;
    case CU_GRAPH_NODE_TYPE_HOST:
        node->host = (CUDA_HOST_NODE_PARAMS){any->host.fn, any->host.userData};
        return true;
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
        node->event = any->eventRecord.event;
        return true;
    case CU_GRAPH_NODE_TYPE_GRAPH:
        return replace(&node->child, any->graph.graph);
    default:
        return false;
    }
}

static bool change_node(struct graph_node *node, CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    switch (id) {
    case CALL(cuGraphExecKernelNodeSetParams_v2):
        return graph_node_set_kernel(node, PARAMETERS(cuGraphExecKernelNodeSetParams_v2)->nodeParams);
    case CALL(cuGraphExecMemcpyNodeSetParams):
        node->copy = *PARAMETERS(cuGraphExecMemcpyNodeSetParams)->copyParams;
        return true;
    case CALL(cuGraphExecMemsetNodeSetParams):
        node->memset = *PARAMETERS(cuGraphExecMemsetNodeSetParams)->memsetParams;
        return true;
    case CALL(cuGraphExecHostNodeSetParams):
        node->host = *PARAMETERS(cuGraphExecHostNodeSetParams)->nodeParams;
        return true;
    case CALL(cuGraphExecEventRecordNodeSetEvent):
    case CALL(cuGraphExecEventWaitNodeSetEvent):
        node->event = PARAMETERS(cuGraphExecEventWaitNodeSetEvent)->event;
        return true;
    case CALL(cuGraphExecChildGraphNodeSetParams):
        return replace(&node->child, PARAMETERS(cuGraphExecChildGraphNodeSetParams)->childGraph);
    case CALL(cuGraphNodeSetEnabled):
        node->is_disabled = !PARAMETERS(cuGraphNodeSetEnabled)->isEnabled;
        return true;
    case CALL(cuGraphExecNodeSetParams):
        return set_any(node, PARAMETERS(cuGraphExecNodeSetParams)->nodeParams);
    default:
        return false;
    }
}

/* Each of these calls names the executable first, and then a graph or a node. */
static void change(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    struct executable *executable = find(PARAMETERS(cuGraphExecDestroy)->hGraphExec);
    if (executable && id == CALL(cuGraphExecDestroy)) {
        destroy(executable);
        return;
    }
    if (!executable || !executable->copy || strstr(call->functionName, "Get"))
        return;
    bool is_followed = false;
    if (id == CALL(cuGraphExecUpdate) || id == CALL(cuGraphExecUpdate_v2)) {
        is_followed = replace(&executable->copy, PARAMETERS(cuGraphExecUpdate_v2)->hGraph);
    } else {
        struct graph_node *node = graph_copy_find(executable->copy, PARAMETERS(cuGraphNodeSetEnabled)->hNode);
        is_followed = node && change_node(node, id, call);
    }
    if (!is_followed && !executable->copy->obstacle)
        executable->copy->obstacle = "its graph was changed in a way that capture cannot follow";
}

static bool is_wanted(const struct graph_copy *graph)
{
    bool found = !kernels_are_filtered();
    for (size_t i = 0; !found && i < graph->node_count; i++) {
        const struct graph_node *node = &graph->nodes[i];
        const struct kernel *kernel = node->type == CU_GRAPH_NODE_TYPE_KERNEL ? kernel_of(node->kernel.func) : NULL;
        found = node->type == CU_GRAPH_NODE_TYPE_GRAPH ? is_wanted(node->child) : kernel && kernel->is_wanted;
    }
    return found;
}

static bool launch(CUgraphExec *handle, const struct target *target, struct error *error)
{
    const struct executable *executable = find(*handle);
    if (!executable || !executable->copy)
        return fail(error, "a CUDA graph could not be read; launch its kernels directly");
    if (!is_wanted(executable->copy))
        return true;
    if (!executable->copy->obstacle) {
        struct context *context = context_current(target->stream, error);
        if (!context || !context_make_empty_graph(context, error))
            return false;
        *handle = context->empty_graph;
    }
    return graph_replay(executable->copy, target, error);
}

static void on_launch(const CUpti_CallbackData *call)
{
    cuGraphLaunch_params *parameters = PARAMETERS(cuGraphLaunch);
    struct target target;
    struct error error;
    if (!parameters->hGraph || !recording_enter(call_stream(call, parameters->hStream), &target))
        return;
    if (!launch(&parameters->hGraph, &target, &error))
        recording_fail(&error);
    recording_unlock();
}

void graphs_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    if (id == CALL(cuGraphLaunch) || id == CALL(cuGraphLaunch_ptsz)) {
        if (call_is_starting(call))
            on_launch(call);
    } else if (call_has_succeeded(call)) {
        const cuGraphInstantiateWithFlags_params *made = call->functionParams;
        recording_lock();
        if (strstr(call->functionName, "Instantiate"))
            instantiate(*made->phGraphExec, made->hGraph);
        else
            change(id, call);
        recording_unlock();
    }
}
