/* Says in plain words why a kernel takes its time. */
#ifndef CLI_REPORT_EXPLAIN_H
#define CLI_REPORT_EXPLAIN_H

#include "common/result.h"
#include "common/units.h"

struct sentence {
    char text[512];
};

struct sentence explain_limiter(const struct kernel_result *kernel);

/* "8 blocks an SM, limited by registers" */
struct sentence explain_occupancy(const struct kernel_result *kernel);

/* "long_scoreboard", of a stall counter. */
struct short_text stall_name(enum counter stall);

/* Over all reasons. */
double stalled_warp_cycles(const struct kernel_result *kernel);

#endif
