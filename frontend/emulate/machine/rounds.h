/* Runs a launch's clusters on several threads, with the results and the trace that one thread would give. */
#ifndef FRONTEND_EMULATE_MACHINE_ROUNDS_H
#define FRONTEND_EMULATE_MACHINE_ROUNDS_H

#include "frontend/emulate/machine/grid.h"

struct rounds;

/* Runs the grid's next clusters to their ends. False if the caller must run the next one itself: all before it are
 * recorded then. `*rounds` starts as NULL. */
bool rounds_run_next(struct rounds **rounds, struct machine_grid *grid);

/* Records what is left, and frees them. */
void rounds_end(struct rounds *rounds, struct machine_grid *grid);

#endif
