/* Finds the launches that can take an earlier one's result. */
#ifndef SIM_REPEATS_H
#define SIM_REPEATS_H

#include "traces/reader.h"

/* For each operation, the earlier launch that it repeats, or NO_OPERATION; NULL when memory ran out. Without `is_fast`,
 * only the launches that the trace itself leaves out repeat another. `is_kept` is by operation. */
uint32_t *find_repeats(struct trace *trace, const bool *is_kept, bool is_fast);

#endif
