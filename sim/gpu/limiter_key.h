/* The key of the config that sets the bound of a replayed kernel's limiter. */
#ifndef SIM_GPU_LIMITER_KEY_H
#define SIM_GPU_LIMITER_KEY_H

#include "sim/gpu/gpu.h"

/* Needs the result's counters, bounds and limiter. NULL if no one key explains the time. */
const char *replayed_limiter_key(const struct gpu *gpu, const struct kernel *kernel,
                                 const double class_ticks[CLASS_COUNT], const struct kernel_result *result);

#endif
