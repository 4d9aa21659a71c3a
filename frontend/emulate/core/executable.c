#include "frontend/emulate/core/executable.h"

#include "frontend/emulate/core/graph_memory.h"

/* The device can launch only graphs of kernels, copies and memsets. */
static bool suits_device(graph_handle graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct work *work = &graph->nodes.items[i]->work;
        if (work->kind == WORK_GRAPH ? !suits_device(work->graph) : work->kind > WORK_MEMSET)
            return false;
    }
    return graph->nodes.count > 0;
}

enum status executable_create(executable_handle *executable, graph_handle graph, unsigned long long flags)
{
    if (!executable || !graph)
        return refuse_null();
    RETURN_IF_REFUSED(check_flags((unsigned)min_u64(flags, UINT_MAX),
                                  GRAPH_FREES_ON_LAUNCH | GRAPH_FOR_DEVICE | GRAPH_USES_NODE_PRIORITIES));
    if ((flags & GRAPH_FOR_DEVICE) && ((flags & GRAPH_FREES_ON_LAUNCH) || !suits_device(graph)))
        return refuse(STATUS_INVALID_VALUE,
                      "a graph for the device has only kernels, copies and memsets, and frees nothing");
    RETURN_IF_REFUSED(graph_memory_check_instantiation(graph));
    graph_handle copy = graph_copy(graph);
    if (!copy)
        return refuse(STATUS_INVALID_VALUE, "the nodes depend on each other in a cycle");
    *executable = must_have(calloc(1, sizeof **executable));
    (*executable)->graph = copy;
    graph_memory_note_executable(copy, true);
    (*executable)->flags = (unsigned)flags;
    return STATUS_OK;
}

enum status executable_destroy(executable_handle executable)
{
    if (!executable)
        return refuse_null();
    graph_memory_note_executable(executable->graph, false);
    graph_free(executable->graph);
    array_free(&executable->last_launch);
    free(executable);
    return STATUS_OK;
}

node_handle executable_find_node(executable_handle executable, node_handle original)
{
    return graph_find_copy(executable ? executable->graph : NULL, original);
}

/* Only a copy or a memset of one row may change its shape. */
static bool can_replace(const struct transfer *old, const struct transfer *new)
{
    if (old->rows * old->slices == 1 && new->rows *new->slices == 1)
        return true;
    return old->row_bytes == new->row_bytes && old->rows == new->rows && old->slices == new->slices &&
           old->to.row_pitch_bytes == new->to.row_pitch_bytes && old->fill_bytes == new->fill_bytes;
}

enum update_verdict node_check_update(node_handle node, const struct work *work)
{
    if (node->work.kind != work->kind)
        return UPDATE_KIND_CHANGED;
    if (work->kind == WORK_KERNEL && ((node->work.launch.flags ^ work->launch.flags) & LAUNCH_COOPERATIVE))
        return UPDATE_ATTRIBUTES_CHANGED;
    bool is_transfer = work->kind == WORK_COPY || work->kind == WORK_MEMSET;
    return is_transfer && !can_replace(&node->work.transfer, &work->transfer) ? UPDATE_PARAMETERS_CHANGED
                                                                              : UPDATE_POSSIBLE;
}

static struct update_report compare_graphs(const struct node_set *old, const struct node_set *new)
{
    const enum update_verdict reshaped = UPDATE_TOPOLOGY_CHANGED;
    if (old->count != new->count)
        return (struct update_report){.result = reshaped};
    for (size_t i = 0; i < old->count; i++) {
        node_handle named = new->items[i]->original;
        const struct node_set *before = &old->items[i]->dependences, *after = &new->items[i]->dependences;
        if (before->count != after->count)
            return (struct update_report){reshaped, named, NULL};
        for (size_t j = 0; j < before->count; j++)
            if (before->items[j]->index != after->items[j]->index)
                return (struct update_report){reshaped, named, after->items[j]->original};
        enum update_verdict result = node_check_update(old->items[i], &new->items[i]->work);
        if (result != UPDATE_POSSIBLE)
            return (struct update_report){result, named, NULL};
    }
    return (struct update_report){.result = UPDATE_POSSIBLE};
}

static void take_over(graph_handle own, graph_handle other)
{
    graph_memory_note_executable(own, false);
    for (size_t i = 0; i < own->nodes.count; i++)
        node_set_work(own->nodes.items[i], &other->nodes.items[i]->work);
    graph_memory_note_executable(own, true);
    references_free(&own->objects);
    references_copy(&own->objects, &other->objects);
}

enum status executable_update(executable_handle executable, graph_handle graph, struct update_report *report)
{
    graph_handle copy = executable && graph && report ? graph_copy(graph) : NULL;
    if (!copy)
        return refuse(STATUS_INVALID_VALUE,
                      "it needs an executable graph, a graph with no cycle, and room for the result");
    *report = compare_graphs(&executable->graph->nodes, &copy->nodes);
    if (!report->result)
        take_over(executable->graph, copy);
    graph_free(copy);
    return report->result ? refuse(STATUS_UPDATE_FAILED, "the new graph differs in more than its nodes' parameters")
                          : STATUS_OK;
}

/* Refuses and gives NULL unless the node is one that can be disabled. */
static node_handle find_switchable(executable_handle executable, node_handle original)
{
    node_handle found = executable_find_node(executable, original);
    if (!found || found->work.kind <= WORK_MEMSET)
        return found;
    refuse(STATUS_INVALID_VALUE, "only kernels, copies and memsets can be disabled");
    return NULL;
}

enum status executable_enable_node(executable_handle executable, node_handle original, unsigned is_enabled)
{
    node_handle found = find_switchable(executable, original);
    return found ? answer(&found->is_disabled, !is_enabled) : STATUS_INVALID_VALUE;
}

enum status executable_is_node_enabled(executable_handle executable, node_handle original, unsigned *is_enabled)
{
    node_handle found = find_switchable(executable, original);
    return found ? answer(is_enabled, !found->is_disabled) : STATUS_INVALID_VALUE;
}
