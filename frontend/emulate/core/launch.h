/* Runs one kernel on the machine. */
#ifndef FRONTEND_EMULATE_CORE_LAUNCH_H
#define FRONTEND_EMULATE_CORE_LAUNCH_H

#include "frontend/emulate/core/order.h"
#include "frontend/emulate/core/work.h"

/* Leaves out what the kernel launches from the device: see children_run. Returns its operation, or NO_OPERATION once a
 * kernel has failed. */
uint32_t launch_run(struct queue *queue, const struct launch_request *request, uint32_t parent);

#endif
