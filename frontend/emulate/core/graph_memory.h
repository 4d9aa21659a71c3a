/* The rules for a graph's nodes that allocate and free. Such an allocation gets its address when the node is made, and
 * holds the card's memory from when the node runs until it is freed, in the graph or after it. */
#ifndef FRONTEND_EMULATE_CORE_GRAPH_MEMORY_H
#define FRONTEND_EMULATE_CORE_GRAPH_MEMORY_H

#include "frontend/emulate/core/graph.h"
#include "frontend/emulate/core/memory.h"

/* It counts what all graphs hold. */
extern struct CUmemPoolHandle_st graph_pool;

/* Fills in the address. */
enum status graph_memory_plan(struct graph_memory *memory);
/* Whether the graph may get a node that frees this address. */
enum status graph_memory_check_free(graph_handle graph, uint64_t address);

/* A graph that allocates has at most one executable at a time. */
enum status graph_memory_check_instantiation(graph_handle graph);
void graph_memory_note_executable(graph_handle copy, bool exists);

/* What the last launch allocated must have been freed, or is freed now. */
enum status graph_memory_prepare_launch(graph_handle graph, bool frees_on_launch);

#endif
