/* A graph's nodes as the program describes them. Every call for one kind of node goes through CUDA's general form. */
#ifndef FRONTEND_EMULATE_RUNTIME_NODE_PARAMETERS_H
#define FRONTEND_EMULATE_RUNTIME_NODE_PARAMETERS_H

#include "frontend/emulate/core/graph.h"
#include "frontend/emulate/runtime/api.h"

/* CUDA has two structs with the same fields for each of these. They initialize either from a pointer to the other. */
#define SAME_KERNEL(from)                                                                                            \
    {                                                                                                                \
        (from)->func, (from)->gridDim, (from)->blockDim, (from)->sharedMemBytes, (from)->kernelParams, (from)->extra \
    }
#define SAME_MEMSET(from)                                                                             \
    {                                                                                                 \
        (from)->dst, (from)->pitch, (from)->value, (from)->elementSize, (from)->width, (from)->height \
    }
#define SAME_ALLOCATION(from)                                                                           \
    {                                                                                                   \
        (from)->poolProps, (from)->accessDescs, (from)->accessDescCount, (from)->bytesize, (from)->dptr \
    }

/* Checks them. Free a launch's parameters after success. */
enum status work_of_parameters(const struct cudaGraphNodeParams *parameters, struct work *work);

/* Refuses a node of another type. What the parameters point to lasts until the node changes. */
enum status parameters_of_node(node_handle node, enum cudaGraphNodeType type, struct cudaGraphNodeParams *parameters);

#endif
