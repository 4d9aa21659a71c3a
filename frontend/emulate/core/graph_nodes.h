/* Adding a node at the program's wish, and changing its work in a graph or an executable one. */
#ifndef FRONTEND_EMULATE_CORE_GRAPH_NODES_H
#define FRONTEND_EMULATE_CORE_GRAPH_NODES_H

#include "frontend/emulate/core/graph.h"

/* The node gets a copy of the work. `edges` is NULL for plain ones. An allocation gets its address here. */
enum status node_add(node_handle *node, graph_handle graph, const node_handle *dependences,
                     const struct edge_data *edges, size_t count, struct work *work);
enum status node_replace_work(node_handle node, struct work *work, bool is_executable);

#endif
