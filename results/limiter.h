/* Says in plain words why a kernel takes its time. */
#ifndef RESULTS_LIMITER_H
#define RESULTS_LIMITER_H

#include "archs/card.h"
#include "common/result.h"

struct sentence {
    char text[512];
};

struct sentence explain_limiter(const struct card *card, const struct kernel_result *kernel);

/* Over all reasons. */
double stalled_warp_cycles(const struct kernel_result *kernel);

#endif
