/* Stops a launch with a message that names the kernel, the thread and the source line. The first fault counts. */
#ifndef FRONTEND_EMULATE_MACHINE_FAULT_H
#define FRONTEND_EMULATE_MACHINE_FAULT_H

#include "frontend/emulate/machine/grid.h"

/* The place is the instruction before paths.pc, which is the one being executed. */
void warp_fault(struct machine_warp *warp, enum machine_fault fault, unsigned lane, const char *format, ...)
    __attribute__((format(printf, 4, 5), cold));

void grid_lacks_memory(struct machine_grid *grid);

/* For what only the launch's own thread may do. False if the grid runs on speculation, which then stops. */
bool grid_require_own_thread(struct machine_grid *grid);

/* For a cluster none of whose lanes can run. */
void report_deadlock(struct cluster *cluster, const struct machine_grid *grid);

struct dimensions warp_thread_index(const struct machine_warp *warp, unsigned lane);

#endif
