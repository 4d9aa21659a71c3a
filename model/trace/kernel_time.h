/* From a sampled launch to its time, bounds and counters. */
#ifndef MODEL_TRACE_KERNEL_TIME_H
#define MODEL_TRACE_KERNEL_TIME_H

#include "model/trace/reuse.h"

void time_launch(const struct arch *arch, const struct launch_sample *sample, const struct l2_outcome *l2,
                 struct kernel_result *kernel);

#endif
