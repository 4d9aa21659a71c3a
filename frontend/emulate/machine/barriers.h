/* The barriers of a block and of a cluster. A warp arrives once all its live lanes have. */
#ifndef FRONTEND_EMULATE_MACHINE_BARRIERS_H
#define FRONTEND_EMULATE_MACHINE_BARRIERS_H

#include "frontend/emulate/machine/grid.h"

/* `threads` is 0 for the whole block. `votes` are the lanes whose predicate is true, for a reduction. */
void block_barrier_arrive(struct machine_warp *warp, unsigned id, uint32_t threads, uint32_t lanes, uint32_t votes,
                          bool waits);

void cluster_barrier_arrive(struct machine_warp *warp, uint32_t lanes);
void cluster_barrier_wait(struct machine_warp *warp, uint32_t lanes);

/* Nothing waits for lanes that have exited. */
void barriers_note_exit(struct machine_warp *warp);

#endif
