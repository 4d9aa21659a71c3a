/* The program may change or destroy a graph once it is instantiated, so all is read at that moment. */
#include "frontend/capture/inject/graph_copy.h"

#include "frontend/capture/inject/newer_calls.h"

void graph_copy_free(struct graph_copy *copy)
{
    if (!copy)
        return;
    for (size_t i = 0; i < copy->node_count; i++) {
        array_free(&copy->nodes[i].predecessors);
        array_free(&copy->nodes[i].successors);
        if (copy->nodes[i].type == CU_GRAPH_NODE_TYPE_GRAPH)
            graph_copy_free(copy->nodes[i].child);
    }
    if (copy->clone)
        cuda.cuGraphDestroy(copy->clone);
    free(copy->nodes);
    free(copy->sequence);
    free(copy);
}

/* A node that asks for no carve-out gives -1 or 0 for it, so a node's wish for 0 is not noticed. */
static bool is_set(size_t attribute, const CUlaunchAttributeValue *value)
{
    int first_word = 0;
    memcpy(&first_word, value, sizeof first_word);
    return attribute == NODE_L2_WINDOW ? value->accessPolicyWindow.num_bytes > 0 : first_word > 0;
}

static bool read_kernel(struct graph_node *node)
{
    static const CUlaunchAttributeID ids[] = {[NODE_COOPERATIVE] = CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                                              [NODE_CLUSTER] = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                              [NODE_L2_WINDOW] = CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
                                              [NODE_CARVEOUT] = (CUlaunchAttributeID)LAUNCH_ATTRIBUTE_CARVEOUT};
    CUgraphNode source = node->twin ? node->twin : node->handle;
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        CUlaunchAttribute *attribute = &node->attributes[i];
        *attribute = (struct CUlaunchAttribute_st){0};
        bool is_read = cuda.cuGraphKernelNodeGetAttribute(source, ids[i], &attribute->value) == CUDA_SUCCESS;
        attribute->id = is_read && is_set(i, &attribute->value) ? ids[i] : CU_LAUNCH_ATTRIBUTE_IGNORE;
    }
    if (cuda.cuGraphKernelNodeGetParams(source, &node->kernel) != CUDA_SUCCESS)
        return false;
    if (!node->kernel.func)
        node->kernel.func = (CUfunction)node->kernel.kern;
    return true;
}

bool graph_node_set_kernel(struct graph_node *node, const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    return node->twin && cuda.cuGraphKernelNodeSetParams(node->twin, kernel) == CUDA_SUCCESS && read_kernel(node);
}

static bool read_child(struct graph_copy *copy, struct graph_node *node)
{
    CUgraph graph = NULL;
    if (cuda.cuGraphChildGraphNodeGetGraph(node->handle, &graph) == CUDA_SUCCESS)
        node->child = graph_copy_create(graph);
    if (node->child && node->child->obstacle)
        copy->obstacle = node->child->obstacle;
    return node->child;
}

static bool read_node(struct graph_copy *copy, struct graph_node *node)
{
    if (cuda.cuGraphNodeGetType(node->handle, &node->type) != CUDA_SUCCESS ||
        (copy->clone && cuda.cuGraphNodeFindInClone(&node->twin, node->handle, copy->clone) != CUDA_SUCCESS))
        return false;
    switch (node->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        return read_kernel(node);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        return cuda.cuGraphMemcpyNodeGetParams(node->handle, &node->copy) == CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_MEMSET:
        return cuda.cuGraphMemsetNodeGetParams(node->handle, &node->memset) == CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_HOST:
        return cuda.cuGraphHostNodeGetParams(node->handle, &node->host) == CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
        return cuda.cuGraphEventRecordNodeGetEvent(node->handle, &node->event) == CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
        return cuda.cuGraphEventWaitNodeGetEvent(node->handle, &node->event) == CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_GRAPH:
        return read_child(copy, node);
    case CU_GRAPH_NODE_TYPE_EMPTY:
        return true;
    default:
        copy->obstacle = "its graph has nodes that cannot run apart: allocations, conditions, batches or semaphores";
        return true;
    }
}

/* Nodes are run on the stream of the launch, which has one context. */
static bool spans_contexts(const struct graph_copy *copy)
{
    CUcontext first = NULL;
    for (size_t i = 0; i < copy->node_count; i++) {
        CUcontext context = copy->nodes[i].type == CU_GRAPH_NODE_TYPE_KERNEL ? copy->nodes[i].kernel.ctx : NULL;
        if (first && context && context != first)
            return true;
        first = first ? first : context;
    }
    return false;
}

static bool read_nodes(struct graph_copy *copy, CUgraph graph)
{
    size_t count = 0;
    if (cuda.cuGraphGetNodes(graph, NULL, &count) != CUDA_SUCCESS)
        return false;
    CUgraphNode *handles = calloc(count + 1, sizeof(CUgraphNode));
    copy->nodes = calloc(count + 1, sizeof *copy->nodes);
    bool is_done = handles && copy->nodes && (!count || cuda.cuGraphGetNodes(graph, handles, &count) == CUDA_SUCCESS);
    while (is_done && copy->node_count < count) {
        struct graph_node *node = &copy->nodes[copy->node_count];
        node->handle = handles[copy->node_count++];
        is_done = read_node(copy, node);
    }
    free(handles);
    if (is_done && spans_contexts(copy))
        copy->obstacle = "its graph spans several GPUs or contexts";
    return is_done;
}

/* Edges mostly join neighbours in the list, so the search starts where the last one ended. */
static size_t index_of(const struct graph_copy *copy, CUgraphNode handle, size_t start)
{
    for (size_t step = 0; step < copy->node_count; step++)
        if (copy->nodes[(start + step) % copy->node_count].handle == handle)
            return (start + step) % copy->node_count;
    return 0;
}

static bool add_edge(struct graph_copy *copy, size_t from, size_t to, const CUgraphEdgeData *data)
{
    if (data->type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC)
        copy->nodes[to].attributes[NODE_PROGRAMMATIC] = (CUlaunchAttribute){
            CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, .value.programmaticStreamSerializationAllowed = 1};
    return array_push(&copy->nodes[to].predecessors, from) && array_push(&copy->nodes[from].successors, to);
}

static bool read_edges(struct graph_copy *copy, CUgraph graph)
{
    size_t count = 0;
    if (cuda.cuGraphGetEdges_v2(graph, NULL, NULL, NULL, &count) != CUDA_SUCCESS)
        return false;
    CUgraphNode *ends = calloc(2 * count + 1, sizeof(CUgraphNode));
    CUgraphEdgeData *data = calloc(count + 1, sizeof *data);
    bool is_done =
        ends && data && (!count || cuda.cuGraphGetEdges_v2(graph, ends, ends + count, data, &count) == CUDA_SUCCESS);
    for (size_t i = 0, from = 0; is_done && i < count; i++) {
        from = index_of(copy, ends[i], from);
        is_done = add_edge(copy, from, index_of(copy, ends[count + i], from), &data[i]);
    }
    free(ends);
    free(data);
    return is_done;
}

static bool sort_nodes(struct graph_copy *copy)
{
    size_t *met = calloc(copy->node_count + 1, sizeof *met), sorted = 0;
    copy->sequence = calloc(copy->node_count + 1, sizeof *copy->sequence);
    for (size_t i = 0; met && copy->sequence && i < copy->node_count; i++)
        if (!copy->nodes[i].predecessors.count)
            copy->sequence[sorted++] = i;
    for (size_t i = 0; i < sorted; i++) {
        const struct graph_node *node = &copy->nodes[copy->sequence[i]];
        for (size_t n = 0; n < node->successors.count; n++) {
            size_t next = node->successors.items[n];
            if (++met[next] == copy->nodes[next].predecessors.count)
                copy->sequence[sorted++] = next;
        }
    }
    free(met);
    return sorted == copy->node_count;
}

struct graph_copy *graph_copy_create(CUgraph graph)
{
    struct graph_copy *copy = calloc(1, sizeof *copy);
    if (copy && cuda.cuGraphClone(&copy->clone, graph) != CUDA_SUCCESS)
        *copy = (struct graph_copy){.obstacle = "its graph cannot be cloned"};
    if (copy && read_nodes(copy, graph) && read_edges(copy, graph) && sort_nodes(copy))
        return copy;
    graph_copy_free(copy);
    return NULL;
}

void graph_copy_inherit(struct graph_copy *copy, const struct graph_copy *old)
{
    for (size_t i = 0; i < copy->node_count && copy->node_count == old->node_count; i++) {
        struct graph_node *node = &copy->nodes[copy->sequence[i]];
        const struct graph_node *before = &old->nodes[old->sequence[i]];
        node->handle = before->handle;
        node->is_disabled = before->is_disabled;
        if (node->type == CU_GRAPH_NODE_TYPE_GRAPH && before->type == CU_GRAPH_NODE_TYPE_GRAPH)
            graph_copy_inherit(node->child, before->child);
    }
}

struct graph_node *graph_copy_find(struct graph_copy *copy, CUgraphNode handle)
{
    struct graph_node *found = NULL;
    for (size_t i = 0; !found && i < copy->node_count; i++) {
        if (copy->nodes[i].handle == handle)
            found = &copy->nodes[i];
        else if (copy->nodes[i].type == CU_GRAPH_NODE_TYPE_GRAPH)
            found = graph_copy_find(copy->nodes[i].child, handle);
    }
    return found;
}
