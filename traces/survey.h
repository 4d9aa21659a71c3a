/* Goes through a trace to check it, count what ran and see where its bytes are. */
#ifndef TRACES_SURVEY_H
#define TRACES_SURVEY_H

#include "traces/reader.h"

struct execution_count {
    uint64_t warps, lanes;
};

/* Replays every warp, and fails unless each holds just what its instructions need and the total is the launch's.
 * `counts` is NULL, or has an item for each instruction to add to. */
bool launch_survey(struct trace *trace, uint32_t operation_index, struct execution_count *counts, struct error *error);

/* Checks every byte of the file, and surveys every launch. */
bool trace_verify(struct trace *trace, struct error *error);

/* As stored. Records that launches share count for each of them. */
struct launch_size {
    uint64_t code_bytes, block_bytes;
};

bool launch_size(struct trace *trace, uint32_t operation_index, struct launch_size *size, struct error *error);

#endif
