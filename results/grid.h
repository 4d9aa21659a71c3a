/* The grid that reports show for a launch. */
#ifndef RESULTS_GRID_H
#define RESULTS_GRID_H

#include "traces/operation.h"

/* The program's own, also where the trace has only a sample of its blocks and says of which grid. */
static inline struct dimensions shown_grid(const struct launch *launch)
{
    return launch->whole_grid.x ? launch->whole_grid : launch->grid;
}

#endif
