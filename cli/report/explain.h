/* Says in plain words where a kernel's occupancy, stalls and energy come from. */
#ifndef CLI_REPORT_EXPLAIN_H
#define CLI_REPORT_EXPLAIN_H

#include "common/units.h"
#include "results/limiter.h"

/* In a long loop. */
bool is_slowed_by_power(const struct kernel_result *kernel);

/* "12.3 mJ, 410 W: dram 45%, static 30%" */
struct sentence explain_energy(const struct kernel_result *kernel);

enum { OCCUPANCY_LIMIT_COUNT = 5 };

struct occupancy_limit {
    enum counter counter;
    const char *name;
};

extern const struct occupancy_limit occupancy_limits[OCCUPANCY_LIMIT_COUNT];

/* Its index among those. */
size_t tightest_limit(const struct kernel_result *kernel);

/* "8 blocks an SM, limited by registers" */
struct sentence explain_occupancy(const struct kernel_result *kernel);

/* "long_scoreboard", of a stall counter. */
struct short_text stall_name(enum counter stall);

/* Of loads and stores together. */
double shared_passes(const struct kernel_result *kernel);
double bank_conflict_percent(const struct kernel_result *kernel);
double dram_bytes_per_s(const struct kernel_result *kernel);

/* Of bounds and stalls. */
#define LEAST_SHOWN_PERCENT 1.0

/* The index of the largest value after `previous` in falling order, or -1. Start with -1. */
int next_largest(const double *values, int count, int previous);

#endif
