/* What one kernel has used so far. Its counters, bounds and limiter are all worked out from this. */
#ifndef SIM_TALLY_H
#define SIM_TALLY_H

#include "common/counters.h"

#include <stdint.h>

/* Pipes count time in ticks, since an instruction can hold one for a fraction of a cycle. */
enum { TICKS_PER_CYCLE = 16, ATOMIC_TALLY_SLOTS = 128 };

enum pipe {
    PIPE_NONE,
    PIPE_FP32,
    PIPE_IMAD,
    PIPE_ALU,
    PIPE_FP16,
    PIPE_FP64,
    PIPE_SFU,
    PIPE_UNIFORM,
    PIPE_SPECIAL,
    PIPE_BRANCH,
    PIPE_TENSOR,
    PIPE_CONSTANT,
    PIPE_SHARED, /* the two ways into the memory queue */
    PIPE_GLOBAL,
    PIPE_COUNT
};

struct tally {
    uint64_t counts[COUNTER_COUNT];
    uint64_t pipe_ticks[PIPE_COUNT];
    uint64_t lane_instructions;
    uint64_t warp_cycles, sm_cycles; /* resident warps, and SMs with any, summed over time */
    uint64_t l1_ticks, port_read_ticks, port_write_ticks;
    double gpc_read_ns, gpc_write_ns, l2_ns, l2_write_ns, link_ns, dram_ns,
        activate_ns;                      /* busy time, summed over like units */
    double atomic_ns[ATOMIC_TALLY_SLOTS]; /* by slice, since one is often hot */
    uint64_t open_requests;
    uint64_t last_write_cycle;
};

void tally_add(struct tally *sum, const struct tally *part, double weight);

#endif
