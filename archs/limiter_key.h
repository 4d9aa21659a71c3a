/* The key of the config that sets a limiter's bound: what the simulator and both models have in common. */
#ifndef ARCHS_LIMITER_KEY_H
#define ARCHS_LIMITER_KEY_H

#include "archs/arch.h"
#include "common/result.h"

#include <stddef.h>

/* A resource that is busy for less of the time than this does not explain it. */
#define LIMITING_SHARE 0.55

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

/* A small grid can saturate a resource of the SMs that it has, which are `busy_share` of all, though the GPU's bounds
 * are far off. Gives that resource, or else the kernel's own limiter. */
enum limiter limiter_on_busy_sms(const struct kernel_result *kernel, double busy_share);

/* The level of memory whose latency the loads of a kernel, with these counters, spend most time on. */
const char *load_latency_key(const struct arch *arch, const double *counters);

#endif
