/* Each resource of a GPU sets a least time for a kernel: its bound. These rules turn bounds into a time and a limiter,
 * for the simulator and both models. */
#ifndef ARCHS_BOUNDS_H
#define ARCHS_BOUNDS_H

#include "archs/arch.h"
#include "common/result.h"

/* The time of two things that run side by side: the longer, plus up to `loss` of it as they come near each other. */
static inline double overlapped(double a, double b, double loss)
{
    double longer = a > b ? a : b, ratio = longer > 0 ? (a + b - longer) / longer : 0;
    return longer * (1 + loss * ratio * ratio * ratio);
}

/* What a kernel takes to start and to end, with no work between. */
double launch_bound_us(const struct arch *arch);

/* The tightest of the bounds from `first` to `last`. In a tie the later one wins. */
enum limiter tightest_bound(const double *bounds_us, enum limiter first, enum limiter last);

/* The resource that explains a kernel's time, or LIMITER_LATENCY if none is busy enough. */
enum limiter limiter_of(const double *bounds_us, double time_us);

/* A small grid can saturate a resource of the SMs that it has, which are `busy_share` of all, though the GPU's bounds
 * are far off. Gives that resource, or else the kernel's own limiter. */
enum limiter limiter_on_busy_sms(const struct kernel_result *kernel, double busy_share);

#endif
