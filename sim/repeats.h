/* Finds, from a trace's operations alone, the launches that could take an earlier one's result. */
#ifndef SIM_REPEATS_H
#define SIM_REPEATS_H

#include "traces/reader.h"

struct kin {
    uint32_t original; /* of a launch that the trace leaves out as a repeat; else NO_OPERATION */
    /* Traced launches are of one kind if they have one GPU, code and shape, and nearly one count of instructions. */
    uint32_t kind; /* one of them */
    bool is_last_of_kind;
    bool has_only_stream; /* no launch of its GPU is in another stream */
};

/* An item for each operation; NULL when memory ran out. `is_kept` is by operation. */
struct kin *find_kin(const struct trace_summary *summary, const bool *is_kept);

#endif
