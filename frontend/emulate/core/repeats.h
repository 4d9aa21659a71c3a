/* Benchmarks launch the same kernels on the same data hundreds of times. A launch that finds the memory that it uses
 * as an earlier run found it must do the same again. So it goes into the trace without running, and memory gets what
 * that run wrote. */
#ifndef FRONTEND_EMULATE_CORE_REPEATS_H
#define FRONTEND_EMULATE_CORE_REPEATS_H

#include "frontend/emulate/core/work.h"

/* If this is false, run `launch`, which it has set up to be watched, and then call repeat_learn. */
bool repeat_replay(const struct launch_request *request, struct machine_launch *launch);
void repeat_learn(const struct machine_launch *launch);

#endif
