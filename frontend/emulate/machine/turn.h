/* One warp's turn: the loop that executes instructions and records them. */
#ifndef FRONTEND_EMULATE_MACHINE_TURN_H
#define FRONTEND_EMULATE_MACHINE_TURN_H

#include "frontend/emulate/machine/grid.h"

#define NO_LOOK UINT32_MAX

/* Runs until no lane can, or the warp pauses, or the launch faults. A long turn ends in a pause. */
void warp_run_turn(struct machine_warp *warp);

/* For an instruction that shows its lanes to be waiting: the other lanes and the other warps get to run. */
void warp_give_way(struct machine_warp *warp);

/* A stand-in for the SM's clock. It only has to rise, at a believable rate. */
uint64_t warp_clock_cycles(const struct machine_warp *warp);

#endif
