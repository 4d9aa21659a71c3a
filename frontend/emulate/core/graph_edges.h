/* Adding and removing a graph's edges, and listing them and its nodes. */
#ifndef FRONTEND_EMULATE_CORE_GRAPH_EDGES_H
#define FRONTEND_EMULATE_CORE_GRAPH_EDGES_H

#include "frontend/emulate/core/graph.h"

/* `data` is NULL for plain edges. */
enum status graph_add_edges(graph_handle graph, const node_handle *from, const node_handle *to,
                            const struct edge_data *data, size_t count);
enum status graph_remove_edges(graph_handle graph, const node_handle *from, const node_handle *to,
                               const struct edge_data *data, size_t count);

/* Without an array, a query gives only the count. With one, it gives as many as fit and then nulls. */
enum status graph_list_nodes(graph_handle graph, node_handle *nodes, size_t *count);
enum status graph_list_roots(graph_handle graph, node_handle *nodes, size_t *count);

/* Where a query wants the ends and the data of edges. Each array may be NULL. */
struct edge_arrays {
    node_handle *from, *to;
    struct edge_data *data;
};

/* The edges from `from` to `to`, where NULL stands for any node. */
enum status graph_list_edges(graph_handle graph, node_handle from, node_handle to, struct edge_arrays arrays,
                             size_t *count);

#endif
