/* The state of one cluster's blocks. It is allocated once, and serves one cluster after another. */
#ifndef FRONTEND_EMULATE_MACHINE_CLUSTER_H
#define FRONTEND_EMULATE_MACHINE_CLUSTER_H

#include "frontend/emulate/machine/grid.h"

/* False when memory ran out. cluster_free is needed either way. */
bool cluster_allocate(struct cluster *cluster, const struct machine_grid *grid);
void cluster_free(struct cluster *cluster, const struct machine_grid *grid);

/* `index` counts the grid's clusters, x first. */
void cluster_start(struct cluster *cluster, struct machine_grid *grid, uint64_t index);

/* Runs its warps until each has ended, paused, or waits for one that has paused. */
void cluster_take_turn(struct cluster *cluster, struct machine_grid *grid);

#endif
