/* The order in which a launch's clusters run. That order defines the launch's results and its trace. */
#ifndef FRONTEND_EMULATE_MACHINE_SCHEDULE_H
#define FRONTEND_EMULATE_MACHINE_SCHEDULE_H

#include "frontend/emulate/machine/grid.h"

/* Runs them all, or until the grid has a fault. */
void schedule_run(struct machine_grid *grid);

#endif
