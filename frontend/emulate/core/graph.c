#include "frontend/emulate/core/graph.h"

#include <string.h>

static size_t position_in(const struct node_set *set, node_handle node)
{
    size_t position = 0;
    while (position < set->count && set->items[position] != node)
        position++;
    return position;
}

bool node_set_has(const struct node_set *set, node_handle node)
{
    return position_in(set, node) < set->count;
}

static void insert(struct node_set *set, node_handle node)
{
    if (!node_set_has(set, node))
        must_push(set, node);
}

static bool take_out(struct node_set *set, node_handle node)
{
    size_t position = position_in(set, node);
    if (position == set->count)
        return false;
    for (set->count--; position < set->count; position++)
        set->items[position] = set->items[position + 1];
    return true;
}

void node_set_join(struct node_set *into, const struct node_set *other)
{
    for (size_t i = 0; i < other->count; i++)
        insert(into, other->items[i]);
}

graph_handle graph_create(void)
{
    return must_have(calloc(1, sizeof(struct CUgraph_st)));
}

static void forget_work(node_handle node)
{
    if (node->work.kind == WORK_KERNEL)
        free(node->work.launch.parameters);
    if (node->work.kind == WORK_CALL)
        free(node->work.call.arguments);
    if (node->work.kind == WORK_GRAPH)
        graph_free(node->work.graph);
    free(node->arguments);
    node->arguments = NULL;
}

static void free_node(node_handle node)
{
    forget_work(node);
    array_free(&node->dependences);
    array_free(&node->special_edges);
    array_free(&node->queue.awaited);
    free(node);
}

/* Events may still point to the graph of a capture, so the empty shell stays. */
void graph_free(graph_handle graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++)
        free_node(graph->nodes.items[i]);
    array_free(&graph->nodes);
    references_free(&graph->objects);
    if (!graph->capture_id)
        free(graph);
}

void node_set_work(node_handle node, const struct work *work)
{
    struct work own = *work;
    if (work->kind == WORK_KERNEL) {
        size_t bytes = launch_parameter_bytes(&work->launch);
        own.launch.parameters = memcpy(must_have(malloc(bytes + 1)), work->launch.parameters, bytes);
    }
    if (work->kind == WORK_CALL)
        own.call.arguments =
            memcpy(must_have(malloc(work->call.argument_bytes)), work->call.arguments, work->call.argument_bytes);
    if (work->kind == WORK_GRAPH && !(own.graph = graph_copy(work->graph)))
        core_stop("the nodes of a child graph depend on each other in a cycle");
    forget_work(node);
    node->work = own;
}

node_handle graph_add(graph_handle graph, const node_handle *dependences, size_t count, const struct work *work)
{
    node_handle node = must_have(malloc(sizeof *node));
    *node = (struct CUgraphNode_st){graph, graph->nodes.count, .work.kind = WORK_EMPTY};
    node_set_work(node, work);
    for (size_t i = 0; i < count; i++)
        insert(&node->dependences, dependences[i]);
    must_push(&graph->nodes, node);
    return node;
}

bool node_remove_dependence(node_handle node, node_handle dependence)
{
    for (size_t i = 0; i < node->special_edges.count; i++)
        if (node->special_edges.items[i].from == dependence)
            node->special_edges.items[i] = node->special_edges.items[--node->special_edges.count];
    return take_out(&node->dependences, dependence);
}

static bool is_ready(node_handle node, const node_handle *copies)
{
    for (size_t i = 0; i < node->dependences.count; i++)
        if (!copies[node->dependences.items[i]->index])
            return false;
    return true;
}

static void copy_edges(node_handle node, const node_handle *copies)
{
    node_handle copy = copies[node->index];
    for (size_t i = 0; i < node->dependences.count; i++)
        must_push(&copy->dependences, copies[node->dependences.items[i]->index]);
    for (size_t i = 0; i < node->special_edges.count; i++) {
        struct special_edge edge = node->special_edges.items[i];
        must_push(&copy->special_edges, (struct special_edge){copies[edge.from->index], edge.data});
    }
}

/* Without sorting, the nodes keep their order and a cycle is copied too. */
static graph_handle copy_nodes(graph_handle graph, bool sorts)
{
    graph_handle copy = graph_create();
    references_copy(&copy->objects, &graph->objects);
    node_handle *copies = must_have(calloc(graph->nodes.count + 1, sizeof(node_handle)));
    for (size_t before = SIZE_MAX; before != copy->nodes.count;) {
        before = copy->nodes.count;
        for (size_t i = 0; i < graph->nodes.count; i++) {
            node_handle node = graph->nodes.items[i];
            if (copies[i] || (sorts && !is_ready(node, copies)))
                continue;
            copies[i] = graph_add(copy, NULL, 0, &node->work);
            copies[i]->original = node;
            copies[i]->marks = node->marks;
        }
    }
    bool is_whole = copy->nodes.count == graph->nodes.count;
    for (size_t i = 0; is_whole && i < copy->nodes.count; i++)
        copy_edges(copy->nodes.items[i]->original, copies);
    free(copies);
    if (is_whole)
        return copy;
    graph_free(copy);
    return NULL;
}

graph_handle graph_copy(graph_handle graph)
{
    return copy_nodes(graph, true);
}

node_handle graph_find_copy(graph_handle graph, node_handle original)
{
    for (size_t i = 0; graph && original && i < graph->nodes.count; i++)
        if (graph->nodes.items[i]->original == original)
            return graph->nodes.items[i];
    refuse(STATUS_INVALID_VALUE, "the node is not one from which that graph was made");
    return NULL;
}

bool graph_has_memory_nodes(graph_handle graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (graph->nodes.items[i]->work.kind == WORK_ALLOCATE || graph->nodes.items[i]->work.kind == WORK_FREE)
            return true;
    return false;
}

enum status graph_check_no_memory_nodes(graph_handle graph)
{
    return graph_has_memory_nodes(graph) ? refuse(STATUS_NOT_SUPPORTED, "the graph has nodes that allocate or free")
                                         : STATUS_OK;
}

enum status graph_clone(graph_handle *clone, graph_handle original)
{
    if (!clone || !original)
        return refuse_null();
    RETURN_IF_REFUSED(graph_check_no_memory_nodes(original));
    return answer(clone, copy_nodes(original, false));
}

enum status graph_destroy(graph_handle graph)
{
    if (!graph)
        return refuse_null();
    if (graph->is_being_captured)
        return refuse(STATUS_ILLEGAL_STATE, "the graph is still being captured");
    graph_free(graph);
    return STATUS_OK;
}

enum status node_destroy(node_handle node)
{
    if (!node)
        return refuse_null();
    RETURN_IF_REFUSED(graph_check_no_memory_nodes(node->graph));
    struct node_set *nodes = &node->graph->nodes;
    take_out(nodes, node);
    for (size_t i = 0; i < nodes->count; i++) {
        nodes->items[i]->index = i;
        node_remove_dependence(nodes->items[i], node);
    }
    free_node(node);
    return STATUS_OK;
}
