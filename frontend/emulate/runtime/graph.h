/* CUDA graphs. An executable graph is a copy, with its nodes in an order in which they can run. */
#ifndef FRONTEND_EMULATE_RUNTIME_GRAPH_H
#define FRONTEND_EMULATE_RUNTIME_GRAPH_H

#include "frontend/emulate/runtime/work.h"

#include <pthread.h>

struct node_set {
    cudaGraphNode_t *items;
    size_t count, capacity;
};

/* An edge that is not a plain dependence, such as a programmatic one. */
struct special_edge {
    cudaGraphNode_t from;
    cudaGraphEdgeData data;
};

struct CUgraphNode_st {
    cudaGraph_t graph;
    size_t index;     /* in the graph's nodes */
    struct work work; /* owns a launch's parameters and a child graph */
    struct node_set dependences;
    ARRAY(struct special_edge) special_edges; /* among them */
    cudaGraphNode_t original;                 /* of which it is a copy; only for comparing */
    bool is_disabled;
    void **arguments;   /* what cudaGraphKernelNodeGetParams gave out, or NULL */
    struct queue queue; /* while it runs */
    bool has_heir;      /* a later node has taken over its stream in the trace */
};

struct CUgraph_st {
    struct node_set nodes;
    bool is_being_captured, is_spoiled;
    unsigned long long capture_id;
    enum cudaStreamCaptureMode capture_mode;
    pthread_t capture_thread;
};

bool node_set_has(const struct node_set *set, cudaGraphNode_t node);
void node_set_join(struct node_set *into, const struct node_set *other);

cudaGraph_t graph_create(void);
void graph_free(cudaGraph_t graph);
cudaGraphNode_t graph_add(cudaGraph_t graph, const cudaGraphNode_t *dependences, size_t count, const struct work *work);
void node_set_work(cudaGraphNode_t node, const struct work *work);
/* False if there is no such edge. */
bool node_remove_dependence(cudaGraphNode_t node, cudaGraphNode_t dependence);

/* Why an executable graph's node cannot take this work in place of its own, if it cannot. */
enum cudaGraphExecUpdateResult node_check_update(cudaGraphNode_t node, const struct work *work);

/* Each node of the copy comes after its dependences. NULL if they form a cycle. */
cudaGraph_t graph_copy(cudaGraph_t graph);
/* Refuses and gives NULL if there is none. */
cudaGraphNode_t graph_find_copy(cudaGraph_t graph, cudaGraphNode_t original);

/* Runs a copy. */
void graph_perform(struct queue *queue, cudaGraph_t graph);

/* An executable graph's own copy, or NULL for a null handle. */
cudaGraph_t graph_of_executable(cudaGraphExec_t executable);

#endif
