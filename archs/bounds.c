#include "archs/bounds.h"

/* A resource that is busy for less of the time than this does not explain it. */
static const double LIMITING_SHARE = 0.55;

double launch_bound_us(const struct arch *arch)
{
    double clock_hz = arch->sm.clock_hz;
    return (duration_ns(arch->launch.latency, clock_hz) + duration_ns(arch->launch.end_latency, clock_hz)) / 1e3;
}

enum limiter tightest_bound(const double *bounds_us, enum limiter first, enum limiter last)
{
    enum limiter tightest = first;
    for (enum limiter limiter = first; limiter <= last; limiter++)
        tightest = bounds_us[limiter] >= bounds_us[tightest] ? limiter : tightest;
    return tightest;
}

enum limiter limiter_of(const double *bounds_us, double time_us)
{
    double working_us = time_us - bounds_us[LIMITER_LAUNCH];
    enum limiter tightest = tightest_bound(bounds_us, LIMITER_BLOCK_RATE, LIMITER_DRAM);
    if (bounds_us[LIMITER_LAUNCH] >= working_us)
        return LIMITER_LAUNCH;
    return bounds_us[tightest] >= LIMITING_SHARE * working_us ? tightest : LIMITER_LATENCY;
}

enum limiter limiter_on_busy_sms(const struct kernel_result *kernel, double busy_share)
{
    const double *bounds_us = kernel->bounds_us;
    enum limiter tightest = tightest_bound(bounds_us, LIMITER_ISSUE, LIMITER_INTERCONNECT);
    bool is_saturated =
        bounds_us[tightest] > LIMITING_SHARE * busy_share * (kernel->time_us - bounds_us[LIMITER_LAUNCH]);
    return kernel->limiter == LIMITER_LATENCY && is_saturated ? tightest : kernel->limiter;
}
