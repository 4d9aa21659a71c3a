/* The state of one cluster's blocks. It is allocated once, and serves one cluster after another. */
#ifndef FRONTEND_EMULATE_MACHINE_CLUSTER_H
#define FRONTEND_EMULATE_MACHINE_CLUSTER_H

#include "frontend/emulate/machine/grid.h"

/* `index` counts the grid's clusters, x first. The state starts as {0}. False after a fault. */
bool cluster_start(struct cluster *cluster, struct machine_grid *grid, uint64_t index);
void cluster_free(struct cluster *cluster, const struct machine_grid *grid);

/* Runs its warps until each has ended, paused, or waits for one that has paused. */
void cluster_take_turn(struct cluster *cluster, struct machine_grid *grid);

/* After each running cluster has had a turn. */
void grid_end_pass(struct machine_grid *grid);

/* Both, for the only running cluster. False once it has ended, has a fault, or may need others to run beside it. */
bool cluster_take_turn_alone(struct cluster *cluster, struct machine_grid *grid);

#endif
