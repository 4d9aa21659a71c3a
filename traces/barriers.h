/* How many named barriers each block of a launch holds, which can limit its occupancy. */
#ifndef TRACES_BARRIERS_H
#define TRACES_BARRIERS_H

#include "traces/reader.h"

/* The count that the trace stores for a traced launch. If it stores none, the count comes from the kernel's listing,
 * as the compiler would find it, or else from the barriers that the first block used. */
bool trace_barrier_count(struct trace *trace, uint32_t operation, uint32_t *count, struct error *error);

#endif
