/* Passes what warps do to the trace's writer and to the launch's observer. A trace's bytes depend on the order of those
 * calls. So a grid that runs beside others keeps them in a journal, and journals are replayed in the order of their
 * blocks. */
#ifndef FRONTEND_EMULATE_MACHINE_RECORDING_H
#define FRONTEND_EMULATE_MACHINE_RECORDING_H

#include "frontend/emulate/machine/grid.h"
#include "frontend/emulate/machine/journal.h"

/* For the whole launch. The end discards it if the grid has a fault, and is needed even if the beginning failed. */
bool recording_begin(struct machine_grid *grid);
void recording_end(struct machine_grid *grid);

/* These are for a grid that has a writer. A run's last instruction was executed by the lanes in `mask`, and left the
 * grid's operands. */
void recording_begin_warp(struct machine_warp *warp);
void recording_add_run(struct machine_warp *warp, struct run run, uint32_t mask);
void recording_end_warp(struct machine_warp *warp);

/* The map's place among the launch's, or 0 if nothing is recorded. */
uint32_t warp_tensor_map_index(struct machine_warp *warp, const struct tensor_map *map);

/* For a launch that has an observer. */
void recording_add_access(struct machine_grid *grid, uint64_t address, uint64_t bytes, bool is_write);

/* `executed` is the launch's count of instructions before the journal's. False when memory ran out. */
bool recording_replay(struct journal *journal, const struct machine_grid *grid, uint64_t executed);

#endif
