/* What the simulator can tell of single instructions, for those who ask. */
#ifndef SIM_PROFILE_H
#define SIM_PROFILE_H

#include "common/counters.h"

#include <stdint.h>

enum { STALL_COUNT = COUNTER_COUNT - COUNTER_FIRST_STALL };

/* A stall counts for the instruction that could not issue, as in Nsight Compute. */
struct instruction_profile {
    uint64_t executed;
    uint64_t requests, sectors; /* of global and local accesses */
    uint64_t bank_conflicts;
    uint64_t stall_cycles[STALL_COUNT]; /* from COUNTER_FIRST_STALL on */
};

static inline void profile_add(struct instruction_profile *sum, const struct instruction_profile *part)
{
    sum->executed += part->executed;
    sum->requests += part->requests;
    sum->sectors += part->sectors;
    sum->bank_conflicts += part->bank_conflicts;
    for (int i = 0; i < STALL_COUNT; i++)
        sum->stall_cycles[i] += part->stall_cycles[i];
}

/* Makes the executions that were watched stand for all. */
static inline void profile_scale(struct instruction_profile *profile, double executed)
{
    double factor = profile->executed ? executed / (double)profile->executed : 0;
    profile->executed = (uint64_t)(executed + 0.5);
    profile->requests = (uint64_t)((double)profile->requests * factor + 0.5);
    profile->sectors = (uint64_t)((double)profile->sectors * factor + 0.5);
    profile->bank_conflicts = (uint64_t)((double)profile->bank_conflicts * factor + 0.5);
    for (int i = 0; i < STALL_COUNT; i++)
        profile->stall_cycles[i] = (uint64_t)((double)profile->stall_cycles[i] * factor + 0.5);
}

struct issue_event {
    uint64_t cycle;
    uint64_t waited_cycles; /* since the warp's previous issue, or its start */
    uint32_t operation, instruction;
    uint8_t slot, sub_core;
    enum counter stall; /* what most of the wait was for */
};

#endif
