/* Turns a launch's sample and traffic into its bounds, its time and its counters. */
#ifndef MODEL_TRACE_KERNEL_TIME_H
#define MODEL_TRACE_KERNEL_TIME_H

#include "model/trace/traffic.h"

void time_launch(const struct arch *arch, const struct launch_sample *sample, const struct launch_traffic *memory,
                 struct kernel_result *kernel);

#endif
