/* Our own copy of an instantiated graph, from which it can be run a node at a time. */
#ifndef FRONTEND_CAPTURE_INJECT_GRAPH_COPY_H
#define FRONTEND_CAPTURE_INJECT_GRAPH_COPY_H

#include "common/array.h"
#include "frontend/capture/inject/libraries.h"

enum { NODE_COOPERATIVE, NODE_CLUSTER, NODE_L2_WINDOW, NODE_CARVEOUT, NODE_PROGRAMMATIC, NODE_ATTRIBUTE_COUNT };

struct graph_node {
    CUgraphNode handle; /* the program's, by which it asks for changes */
    CUgraphNode twin;   /* in the clone, which owns a kernel's arguments */
    CUgraphNodeType type;
    bool is_disabled;
    ARRAY(size_t) predecessors, successors;
    union {
        CUDA_KERNEL_NODE_PARAMS kernel;
        CUDA_MEMCPY3D copy;
        CUDA_MEMSET_NODE_PARAMS memset;
        CUDA_HOST_NODE_PARAMS host;
        CUevent event;
        struct graph_copy *child;
    };
    CUlaunchAttribute attributes[NODE_ATTRIBUTE_COUNT];
};

struct graph_copy {
    CUgraph clone;
    const char *obstacle; /* why it can only run whole and untouched, or NULL */
    size_t node_count;
    struct graph_node *nodes; /* as the driver lists them */
    size_t *sequence;         /* their indices, each after its predecessors */
};

/* NULL when the driver or memory fails. */
struct graph_copy *graph_copy_create(CUgraph graph);
void graph_copy_free(struct graph_copy *copy);

/* For a copy that replaces one of the same shape: the program goes on naming the old graph's nodes. */
void graph_copy_inherit(struct graph_copy *copy, const struct graph_copy *old);

/* Also looks in child graphs. NULL if there is none. */
struct graph_node *graph_copy_find(struct graph_copy *copy, CUgraphNode handle);
bool graph_node_set_kernel(struct graph_node *node, const CUDA_KERNEL_NODE_PARAMS *kernel);

#endif
