#include "archs/limiter_key.h"

#include <math.h>

enum { SECTOR_BYTES = 32 };

struct keyed_time longest_of(const struct keyed_time *times)
{
    const struct keyed_time *longest = times;
    for (; times->key; times++)
        longest = times->time > longest->time ? times : longest;
    return *longest;
}

const char *launch_key(const struct arch *arch)
{
    return KEY_OF_LONGEST({duration_ns(arch->launch.latency, arch->sm.clock_hz), "launch.latency"},
                          {duration_ns(arch->launch.end_latency, arch->sm.clock_hz), "launch.end_latency"});
}

const char *load_latency_key(const struct arch *arch, const double *counters)
{
    double clock_hz = arch->sm.clock_hz, from_l2 = counters[COUNTER_L2_READ_SECTORS];
    double from_dram = arch->l2.cache.is_ideal ? 0 : fmin(from_l2, counters[COUNTER_DRAM_READ_BYTES] / SECTOR_BYTES);
    from_dram = sqrt(from_dram * from_l2); /* a warp waits for its slowest load, so a few misses count for more */
    double from_l1 = fmin(counters[COUNTER_L1_HITS], counters[COUNTER_L1_LOAD_SECTORS]);
    if (from_l1 + from_l2 == 0)
        return NULL;
    return KEY_OF_LONGEST({from_dram * duration_ns(arch->dram.latency, clock_hz), "dram.latency"},
                          {(from_l2 - from_dram) * duration_ns(arch->l2.cache.latency, clock_hz), "l2.latency"},
                          {from_l1 * duration_ns(arch->l1.cache.latency, clock_hz), "l1.latency"});
}
