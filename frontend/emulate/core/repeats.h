/* Benchmarks launch one kernel on the same data a hundred times. Once a launch is seen to leave all memory as it found
 * it, the same launch on the same memory must do the same again, so it is added to the trace without running. */
#ifndef FRONTEND_EMULATE_CORE_REPEATS_H
#define FRONTEND_EMULATE_CORE_REPEATS_H

#include "frontend/emulate/core/work.h"

struct repeat;

/* What is known of launches like this one. */
struct repeat *repeat_find(const struct launch_request *request);

/* If this is false, run the launch and then call repeat_learn. */
bool repeat_replay(struct repeat *repeat, const struct operation *operation);
void repeat_learn(struct repeat *repeat, uint64_t executed_instructions, bool depends_only_on_memory);

#endif
