/* For --sample: runs only the first blocks of a large grid. The simulator extrapolates from their steady state. */
#ifndef FRONTEND_EMULATE_CORE_SAMPLING_H
#define FRONTEND_EMULATE_CORE_SAMPLING_H

#include "frontend/emulate/core/work.h"

/* Cuts the launch's grid, if that saves at least half of it. */
void sample_blocks(const struct launch_request *request, struct machine_launch *launch);

#endif
