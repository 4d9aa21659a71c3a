/* What one kernel has used so far. Its counters, bounds and limiter are all worked out from this. */
#ifndef SIM_TALLY_H
#define SIM_TALLY_H

#include "common/counters.h"
#include "decode/pipe.h"

#include <stdint.h>

enum { ATOMIC_TALLY_SLOTS = 128 };

/* Where several keys can set how long a request holds a unit, the time is also counted by the one that did. Causes are
 * only compared with each other. */
enum sm_cause {
    CAUSE_BANK_CONFLICTS,
    CAUSE_SHARED_ATOMICS,
    CAUSE_SHARED_INTERVAL,
    CAUSE_L1_DATA,
    CAUSE_L1_TAGS,
    CAUSE_L1_INTERVAL,
    CAUSE_PORT_DATA,
    CAUSE_FIXED, /* the time is fixed, and no key would change it */
    SM_CAUSE_COUNT
};

enum l2_cause { CAUSE_SLICE_DATA, CAUSE_SLICE_LOOKUPS, CAUSE_ATOMIC_UNIT, CAUSE_FLOAT_CHAIN, L2_CAUSE_COUNT };

struct tally {
    uint64_t counts[COUNTER_COUNT];
    uint64_t pipe_ticks[PIPE_COUNT];
    uint64_t lane_instructions;
    uint64_t warp_cycles, sm_cycles; /* resident warps, and SMs with any, summed over time */
    uint64_t l1_ticks, port_read_ticks, port_write_ticks;
    double gpc_read_ns, gpc_write_ns, l2_ns, l2_write_ns, link_ns, dram_ns,
        activate_ns;                      /* busy time, summed over like units */
    double atomic_ns[ATOMIC_TALLY_SLOTS]; /* by slice, since one is often hot */
    uint64_t cause_ticks[SM_CAUSE_COUNT];
    double cause_ns[L2_CAUSE_COUNT];
    uint64_t open_requests;
    uint64_t last_write_cycle;
};

void tally_add(struct tally *sum, const struct tally *part, double weight);

#endif
