/* Runs a launch under --sample: see docs/real-models.md. A trial of its first, middle and last blocks, which is taken
 * back, tells what it costs and writes. Then one of three things happens:
 *
 * - A small launch runs whole.
 * - A launch that is the same as an earlier one shares that one's blocks in the trace, with its own buffers.
 * - Of any other launch, a sample of blocks is run and recorded.
 *
 * Where blocks do not run, their results repeat the values that the sample wrote. */
#ifndef FRONTEND_EMULATE_CORE_SAMPLING_H
#define FRONTEND_EMULATE_CORE_SAMPLING_H

#include "frontend/emulate/core/work.h"

/* In place of machine_run. Unless there is a fault, the launch is in the trace afterwards. */
enum machine_fault sampling_run(const struct launch_request *request, struct machine_launch *launch,
                                struct error *error);

/* While this is true, a kernel's printing, allocating and launching must have no effect. */
bool sampling_is_trial(void);

#endif
