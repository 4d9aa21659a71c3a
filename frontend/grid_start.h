/* The part of a grid that `capture --sample` and `emulate --sample` keep. */
#ifndef FRONTEND_GRID_START_H
#define FRONTEND_GRID_START_H

#include "common/numbers.h"
#include "traces/operation.h"

/* The smallest start of the grid, in whole planes or rows of clusters, that has that many blocks. */
static inline struct dimensions start_of_grid(struct dimensions grid, struct dimensions cluster, uint64_t blocks)
{
    struct dimensions start = grid;
    start.z = (uint32_t)min_u64(grid.z, round_up(divide_up(blocks, (uint64_t)grid.x * grid.y), cluster.z));
    if (start.z == cluster.z)
        start.y = (uint32_t)min_u64(grid.y, round_up(divide_up(blocks, (uint64_t)grid.x * start.z), cluster.y));
    if (start.z == cluster.z && start.y == cluster.y)
        start.x = (uint32_t)min_u64(grid.x, round_up(divide_up(blocks, (uint64_t)start.y * start.z), cluster.x));
    return start;
}

#endif
