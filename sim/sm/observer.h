/* Profiles each instruction of a launch, and reports SM 0's issues. A grid has one only if the options ask. */
#ifndef SIM_SM_OBSERVER_H
#define SIM_SM_OBSERVER_H

#include "sim/sim.h"

struct sm;
struct warp;

struct observer {
    const struct sim_options *options;
    uint32_t operation;
    struct instruction_profile instructions[];
};

/* What a warp has done since it last issued. */
struct warp_record {
    uint64_t next_cycle;
    struct instruction_profile *last;
    uint64_t stall_cycles[STALL_COUNT];
};

void observe_stall(struct warp *warp, enum counter stall, uint64_t cycles);
void observe_issue(const struct sm *sm, struct warp *warp, uint64_t cycle);

#endif
