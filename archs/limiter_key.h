/* The key of the config that sets a limiter's bound: what the simulator and both models have in common. */
#ifndef ARCHS_LIMITER_KEY_H
#define ARCHS_LIMITER_KEY_H

#include "archs/arch.h"
#include "common/result.h"

#include <stddef.h>

/* For a resource whose rate in a cycle no key can raise, such as instruction issue. */
#define CLOCK_KEY "sm.clock"

/* The time, in any one unit, that a key accounts for. */
struct keyed_time {
    double time;
    const char *key;
};

/* Of a list of keyed times. In a tie the first wins. */
#define LONGEST_OF(...) longest_of((const struct keyed_time[]){__VA_ARGS__, {0, NULL}})
#define KEY_OF_LONGEST(...) (LONGEST_OF(__VA_ARGS__).key)
struct keyed_time longest_of(const struct keyed_time *times);

const char *launch_key(const struct arch *arch);

/* The level of memory whose latency the loads of a kernel, with these counters, spend most time on. */
const char *load_latency_key(const struct arch *arch, const double *counters);

#endif
