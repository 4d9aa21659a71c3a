#include "frontend/emulate/core/graph_edges.h"

#include <string.h>

static const struct edge_data plain_edge;

static bool is_plain(const struct edge_data *data)
{
    return memcmp(data, &plain_edge, sizeof plain_edge) == 0;
}

static enum status check_ends(graph_handle graph, const node_handle *from, const node_handle *to, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!from || !to || !from[i] || !to[i] || from[i]->graph != graph || to[i]->graph != graph)
            return refuse(STATUS_INVALID_VALUE, "edge %zu has an end outside the graph", i);
    return STATUS_OK;
}

static enum status add_edge(node_handle from, node_handle to, const struct edge_data *data)
{
    if (from == to || node_set_has(&to->dependences, from))
        return refuse(STATUS_INVALID_VALUE, "an edge is in the graph already, or joins a node to itself");
    if ((!is_plain(data) && from->work.kind != WORK_KERNEL) ||
        (data->type == EDGE_PROGRAMMATIC && to->work.kind != WORK_KERNEL))
        return refuse(STATUS_INVALID_VALUE, "only kernels have ports and programmatic edges");
    must_push(&to->dependences, from);
    if (!is_plain(data))
        must_push(&to->special_edges, (struct special_edge){from, *data});
    return STATUS_OK;
}

enum status graph_add_edges(graph_handle graph, const node_handle *from, const node_handle *to,
                            const struct edge_data *data, size_t count)
{
    RETURN_IF_REFUSED(check_ends(graph, from, to, count));
    for (size_t i = 0; i < count; i++)
        RETURN_IF_REFUSED(add_edge(from[i], to[i], data ? &data[i] : &plain_edge));
    return STATUS_OK;
}

static const struct edge_data *data_of(node_handle from, node_handle to)
{
    for (size_t i = 0; i < to->special_edges.count; i++)
        if (to->special_edges.items[i].from == from)
            return &to->special_edges.items[i].data;
    return &plain_edge;
}

enum status graph_remove_edges(graph_handle graph, const node_handle *from, const node_handle *to,
                               const struct edge_data *data, size_t count)
{
    RETURN_IF_REFUSED(check_ends(graph, from, to, count));
    RETURN_IF_REFUSED(count ? graph_check_no_memory_nodes(graph) : STATUS_OK);
    for (size_t i = 0; i < count; i++) {
        bool has_other_data = data && memcmp(&data[i], data_of(from[i], to[i]), sizeof *data) != 0;
        if (has_other_data || !node_remove_dependence(to[i], from[i]))
            return refuse(STATUS_INVALID_VALUE, "edge %zu is not in the graph", i);
    }
    return STATUS_OK;
}

static enum status give_out(const struct node_set *set, node_handle *nodes, size_t *count)
{
    if (!count || (nodes && !*count && set->count))
        return refuse(STATUS_INVALID_VALUE, "it needs a count, and room in the array if there is one");
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < set->count ? set->items[i] : NULL;
    *count = nodes ? min_u64(*count, set->count) : set->count;
    return STATUS_OK;
}

static enum status give_edge_list(const struct node_set *starts, const struct node_set *ends, struct edge_arrays arrays,
                                  size_t *count)
{
    bool wants_ends = arrays.from || arrays.to;
    if (!count || (arrays.data && !wants_ends))
        return refuse_null();
    size_t room = *count;
    RETURN_IF_REFUSED(give_out(starts, arrays.from, &room));
    RETURN_IF_REFUSED(give_out(ends, arrays.to, count));
    *count = min_u64(*count, room);
    for (size_t i = 0; wants_ends && i < *count && i < starts->count && i < ends->count; i++) {
        const struct edge_data *data = data_of(starts->items[i], ends->items[i]);
        if (arrays.data)
            arrays.data[i] = *data;
        else if (!is_plain(data))
            return refuse(STATUS_LOSSY_QUERY, "an edge has data, so the query needs an array for it");
    }
    return STATUS_OK;
}

enum status graph_list_edges(graph_handle graph, node_handle from, node_handle to, struct edge_arrays arrays,
                             size_t *count)
{
    struct node_set starts = {0}, ends = {0};
    for (size_t i = to ? to->index : 0; i < (to ? to->index + 1 : graph->nodes.count); i++) {
        node_handle end = graph->nodes.items[i];
        for (size_t j = 0; j < end->dependences.count; j++) {
            if (from && end->dependences.items[j] != from)
                continue;
            must_push(&starts, end->dependences.items[j]);
            must_push(&ends, end);
        }
    }
    enum status status = give_edge_list(&starts, &ends, arrays, count);
    array_free(&starts);
    array_free(&ends);
    return status;
}

enum status graph_list_nodes(graph_handle graph, node_handle *nodes, size_t *count)
{
    return graph ? give_out(&graph->nodes, nodes, count) : refuse_null();
}

enum status graph_list_roots(graph_handle graph, node_handle *nodes, size_t *count)
{
    if (!graph)
        return refuse_null();
    struct node_set roots = {0};
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (!graph->nodes.items[i]->dependences.count)
            must_push(&roots, graph->nodes.items[i]);
    enum status status = give_out(&roots, nodes, count);
    array_free(&roots);
    return status;
}
