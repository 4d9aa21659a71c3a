/* Divergence: splitting a warp's lanes into groups, making groups wait, and choosing the one that runs. The order is
 * an H100's: the smaller side of a branch goes first, or the one that falls through if they are equal, and a group
 * runs until it waits, yields or exits. */
#ifndef FRONTEND_EMULATE_MACHINE_PATHS_H
#define FRONTEND_EMULATE_MACHINE_PATHS_H

#include "frontend/emulate/machine/grid.h"

/* `taken` are active lanes. */
void paths_branch(struct paths *paths, uint32_t taken, uint32_t target);
/* The same, with a target for each lane. */
void paths_scatter(struct paths *paths, uint32_t taken, const uint32_t targets[WARP_LANES]);

/* Moves active lanes to one of the masks of waiting lanes. They will go on at the next instruction. */
void paths_park(struct paths *paths, uint32_t lanes, uint32_t *waiting);
void paths_release(struct paths *paths, uint32_t lanes);

/* Releases the lanes whose BSYNC or WARPSYNC is complete. */
void paths_settle(struct paths *paths);

/* Takes lanes out of the convergence barrier that `members` belong to. */
void paths_leave_join(struct paths *paths, union lanes *join, uint32_t members, uint32_t leaving);

/* Sends the active lanes behind all others. Those that wait for them at a BSYNC go on, and may hold a lock. */
void paths_yield(struct paths *paths);

/* Makes a ready group the active one. False if none is ready. */
bool paths_switch(struct paths *paths);

#endif
