/* An executable graph is a copy of a graph, with its nodes in an order in which they can run. */
#ifndef FRONTEND_EMULATE_CORE_EXECUTABLE_H
#define FRONTEND_EMULATE_CORE_EXECUTABLE_H

#include "frontend/emulate/core/graph.h"

struct CUgraphExec_st {
    graph_handle graph;
    frontier last_launch; /* launches of one graph never overlap */
    unsigned flags;       /* enum instantiation_flag */
};

enum instantiation_flag { GRAPH_FREES_ON_LAUNCH = 1, GRAPH_FOR_DEVICE = 4, GRAPH_USES_NODE_PRIORITIES = 8 };

enum status executable_create(executable_handle *executable, graph_handle graph, unsigned long long flags);
enum status executable_destroy(executable_handle executable);

/* Its own copy of a node of the graph from which it was made. Refuses and gives NULL if there is none. */
node_handle executable_find_node(executable_handle executable, node_handle original);
enum status executable_enable_node(executable_handle executable, node_handle original, unsigned is_enabled);
enum status executable_is_node_enabled(executable_handle executable, node_handle original, unsigned *is_enabled);

enum update_verdict {
    UPDATE_POSSIBLE,
    UPDATE_TOPOLOGY_CHANGED = 2,
    UPDATE_KIND_CHANGED = 3,
    UPDATE_PARAMETERS_CHANGED = 5,
    UPDATE_ATTRIBUTES_CHANGED = 8,
};

struct update_report {
    enum update_verdict result;
    node_handle node, dependence; /* of the new graph, where it first differs; either may be NULL */
};

/* Why an executable graph's node cannot take this work in place of its own, if it cannot. */
enum update_verdict node_check_update(node_handle node, const struct work *work);

/* Takes over the parameters of a graph of the same shape. Writes the report unless the arguments are invalid. */
enum status executable_update(executable_handle executable, graph_handle graph, struct update_report *report);

#endif
