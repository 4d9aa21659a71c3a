/* CUDA graphs: making, copying and destroying them and their nodes. */
#ifndef FRONTEND_EMULATE_CORE_GRAPH_H
#define FRONTEND_EMULATE_CORE_GRAPH_H

#include "frontend/emulate/core/order.h"
#include "frontend/emulate/core/user_objects.h"

struct node_set {
    node_handle *items;
    size_t count, capacity;
};

enum { EDGE_PROGRAMMATIC = 1 };

/* Laid out as in CUDA. All zeros for a plain dependence. */
struct edge_data {
    uint8_t from_port, to_port, type, reserved[5];
};

/* An edge that is not a plain dependence, such as a programmatic one. */
struct special_edge {
    node_handle from;
    struct edge_data data;
};

struct CUgraphNode_st {
    graph_handle graph;
    size_t index;     /* in the graph's nodes */
    struct work work; /* owns a launch's parameters and a child graph */
    struct node_set dependences;
    ARRAY(struct special_edge) special_edges; /* among them */
    node_handle original;                     /* of which it is a copy; only for comparing */
    struct marks marks;                       /* of the call that was captured */
    bool is_disabled;
    void **arguments;   /* what cudaGraphKernelNodeGetParams gave out, or NULL */
    struct queue queue; /* while it runs */
    bool has_heir;      /* a later node has taken over its stream in the trace */
};

/* Whose unsafe calls, such as allocations, a capture forbids: all threads', its own thread's, or nobody's. */
enum capture_mode { CAPTURE_GLOBAL, CAPTURE_THREAD_LOCAL, CAPTURE_RELAXED };

struct CUgraph_st {
    struct node_set nodes;
    struct object_references objects;
    bool is_being_captured, is_spoiled;
    bool belongs_to_program; /* it was there before its capture began */
    bool was_steered;        /* the program has chosen dependences itself, so some nodes may lead nowhere */
    unsigned long long capture_id;
    enum capture_mode capture_mode;
    pthread_t capture_thread;
};

bool node_set_has(const struct node_set *set, node_handle node);
void node_set_join(struct node_set *into, const struct node_set *other);

graph_handle graph_create(void);
void graph_free(graph_handle graph);
node_handle graph_add(graph_handle graph, const node_handle *dependences, size_t count, const struct work *work);
void node_set_work(node_handle node, const struct work *work);
/* False if there is no such edge. */
bool node_remove_dependence(node_handle node, node_handle dependence);

/* Each node of the copy comes after its dependences. NULL if they form a cycle. */
graph_handle graph_copy(graph_handle graph);
/* Refuses and gives NULL if there is none. */
node_handle graph_find_copy(graph_handle graph, node_handle original);

/* Nodes that allocate or free have fixed addresses, so their graph cannot be copied or lose nodes or edges. */
bool graph_has_memory_nodes(graph_handle graph);
enum status graph_check_no_memory_nodes(graph_handle graph);

/* For the program's calls: these check their arguments. */
enum status graph_clone(graph_handle *clone, graph_handle original);
enum status graph_destroy(graph_handle graph);
enum status node_destroy(node_handle node);

#endif
