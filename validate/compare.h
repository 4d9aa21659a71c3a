/* Predicted beside measured, for a whole case or one of its launches. */
#ifndef VALIDATE_COMPARE_H
#define VALIDATE_COMPARE_H

#include "validate/cases.h"

/* Launches of a case whose outcome is CASE_PREDICTED. */
struct launch_span {
    const struct validation_case *one;
    size_t first, count;
};

struct comparison {
    double measured, predicted;
    double error_percent;          /* positive when the prediction is too high; NAN if nothing was measured */
    double baseline_error_percent; /* of a naive prediction; NAN where there is none */
};

static inline struct launch_span whole_case(const struct validation_case *one)
{
    return (struct launch_span){one, 0, one->launches.count};
}

/* In microseconds. The baseline is a roofline: each launch's traffic and floating-point work at the peak rates. */
struct comparison compare_time(struct launch_span span);

/* Counts are summed over the launches; rates are compared for single launches only. */
struct comparison compare_counter(struct launch_span span, enum counter counter);

/* How much faster `other` is than `reference`. The baseline assumes no difference. */
struct comparison compare_speedup(const struct validation_case *reference, const struct validation_case *other);

/* In joules for one pass; NAN where no loop was measured. The baseline draws midway between rest and the limit. */
struct comparison compare_energy(const struct validation_case *one);

/* A fast prediction against full replay, which stands for the measurement. */
struct comparison compare_sampling(const struct validation_case *one);

/* The limiter that the most predicted time is spent under. */
enum limiter main_limiter(struct launch_span span);

#endif
