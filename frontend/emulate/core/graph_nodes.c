#include "frontend/emulate/core/graph_nodes.h"

#include "frontend/emulate/core/executable.h"
#include "frontend/emulate/core/launch_check.h"

enum status node_add(node_handle *node, graph_handle graph, const node_handle *dependences, size_t count,
                     const struct work *work)
{
    for (size_t i = 0; i < count; i++) {
        const struct node_set earlier = {(node_handle *)dependences, .count = i};
        if (!dependences || !dependences[i] || dependences[i]->graph != graph || node_set_has(&earlier, dependences[i]))
            return refuse(STATUS_INVALID_VALUE, "dependence %zu is not a node of the graph, or is given twice", i);
    }
    return graph ? answer(node, graph_add(graph, dependences, count, work)) : refuse_null();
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
