#include "frontend/emulate/core/graph_nodes.h"

#include "frontend/emulate/core/executable.h"
#include "frontend/emulate/core/graph_edges.h"
#include "frontend/emulate/core/graph_memory.h"
#include "frontend/emulate/core/launch_check.h"

enum status node_add(node_handle *node, graph_handle graph, const node_handle *dependences,
                     const struct edge_data *edges, size_t count, struct work *work)
{
    for (size_t i = 0; i < count; i++) {
        const struct node_set earlier = {(node_handle *)dependences, .count = i};
        if (!dependences || !dependences[i] || dependences[i]->graph != graph || node_set_has(&earlier, dependences[i]))
            return refuse(STATUS_INVALID_VALUE, "dependence %zu is not a node of the graph, or is given twice", i);
    }
    if (!graph || !node)
        return refuse_null();
    if (work->kind == WORK_ALLOCATE)
        RETURN_IF_REFUSED(graph_memory_plan(&work->memory));
    if (work->kind == WORK_FREE)
        RETURN_IF_REFUSED(graph_memory_check_free(graph, work->memory.address));
    *node = graph_add(graph, NULL, 0, work);
    for (size_t i = 0; i < count; i++)
        RETURN_IF_REFUSED(graph_add_edges(graph, &dependences[i], node, edges ? &edges[i] : NULL, 1));
    return STATUS_OK;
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

enum status node_replace_work(node_handle node, struct work *work, bool is_executable)
{
    struct error cause;
    if (!node || node->work.kind != work->kind)
        return refuse(STATUS_INVALID_VALUE, "the node is missing, or of another kind");
    if (work->kind == WORK_ALLOCATE || work->kind == WORK_FREE)
        return refuse(STATUS_NOT_SUPPORTED, "a node that allocates or frees cannot change");
    if (work->kind == WORK_KERNEL) {
        keep_attributes(&node->work.launch, &work->launch);
        enum status status = launch_check(&work->launch, &cause);
        if (status)
            return refuse(status, "%s", cause.message);
    }
    if (is_executable && node_check_update(node, work) != UPDATE_POSSIBLE)
        return refuse(STATUS_INVALID_VALUE,
                      "in an executable graph, only a copy or memset of one row can change shape");
    node_set_work(node, work);
    return STATUS_OK;
}
