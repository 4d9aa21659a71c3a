/* Errors are relative to the measurement. A counter's has a floor under it, since a count near zero is mostly noise
 * from the profiler and says nothing about time. */
#include "validate/compare.h"

#include "common/text.h"

#include <math.h>
#include <string.h>

static const enum limiter roofline_bounds[] = {LIMITER_DRAM, LIMITER_L2,   LIMITER_FP16,
                                               LIMITER_FP32, LIMITER_FP64, LIMITER_TENSOR};

static const struct {
    const char *unit;
    double least;
} counter_floors[] = {{"byte", MIB}, {"sector", MIB / 32.0}, {"%", 10}, {"warp", 1e6}};
static const double OTHER_COUNT_FLOOR = 1e4, LIMITED_POWER_SHARE = 0.95;

static double percent_off(double predicted, double measured, double least)
{
    return 100 * (predicted - measured) / fmax(measured, least);
}

static double roofline_us(const struct kernel_result *kernel)
{
    double slowest_us = 0;
    for (size_t i = 0; i < COUNT_OF(roofline_bounds); i++)
        slowest_us = fmax(slowest_us, kernel->bounds_us[roofline_bounds[i]]);
    return slowest_us;
}

struct comparison compare_time(struct launch_span span)
{
    double measured = 0, predicted = 0, roofline = 0;
    for (size_t i = span.first; i < span.first + span.count; i++) {
        measured += span.one->launches.items[i].time_us;
        predicted += span.one->result.kernels.items[i].time_us;
        roofline += roofline_us(&span.one->result.kernels.items[i]);
    }
    return (struct comparison){measured, predicted, percent_off(predicted, measured, 0),
                               percent_off(roofline, measured, 0)};
}

static bool is_count(enum counter counter)
{
    return text_ends_with(counter_rows[counter].name, ".sum");
}

/* What the driver sets up for a launch has no noise. */
static double counter_floor(enum counter counter)
{
    if (text_starts_with(counter_rows[counter].name, "launch__"))
        return 1;
    for (size_t i = 0; i < COUNT_OF(counter_floors); i++)
        if (!strcmp(counter_rows[counter].unit, counter_floors[i].unit))
            return counter_floors[i].least;
    return is_count(counter) ? OTHER_COUNT_FLOOR : 1;
}

struct comparison compare_counter(struct launch_span span, enum counter counter)
{
    double measured = span.count == 1 || is_count(counter) ? 0 : NAN, predicted = 0;
    for (size_t i = span.first; i < span.first + span.count; i++) {
        measured += span.one->launches.items[i].counters[counter];
        predicted += span.one->result.kernels.items[i].counters[counter];
    }
    return (struct comparison){measured, predicted, percent_off(predicted, measured, counter_floor(counter)), NAN};
}

struct comparison compare_speedup(const struct validation_case *reference, const struct validation_case *other)
{
    struct comparison before = compare_time(whole_case(reference)), after = compare_time(whole_case(other));
    double measured = before.measured / after.measured, predicted = before.predicted / after.predicted;
    return (struct comparison){measured, predicted, percent_off(predicted, measured, 0), percent_off(1, measured, 0)};
}

/* Between a loop's kernels the card is at rest, which is not their energy. At the power limit the kernels are slower
 * than they were timed, and the loop has no such rests worth counting. */
struct comparison compare_energy(const struct validation_case *one)
{
    const struct measured_loop *loop = &one->loop;
    const struct arch_power *power = &one->arch->power;
    struct comparison time = compare_time(whole_case(one));
    double pass_s = loop->watts > 0 ? 1 / loop->passes_per_s : NAN;
    double rest_s = loop->watts < LIMITED_POWER_SHARE * power->limit_w ? fmax(0, pass_s - time.measured / 1e6) : 0;
    double measured = loop->watts * pass_s - loop->idle_watts * rest_s;
    double baseline = (power->active_w + power->limit_w) / 2 * time.predicted / 1e6;
    return (struct comparison){measured, one->result.energy_j, percent_off(one->result.energy_j, measured, 0),
                               percent_off(baseline, measured, 0)};
}

struct comparison compare_sampling(const struct validation_case *one)
{
    double fast_us = compare_time(whole_case(one)).predicted, replay_us = one->replay_us > 0 ? one->replay_us : NAN;
    return (struct comparison){replay_us, fast_us, percent_off(fast_us, replay_us, 0), NAN};
}

enum limiter main_limiter(struct launch_span span)
{
    double times_us[LIMITER_COUNT] = {0};
    enum limiter longest = span.one->result.kernels.items[span.first].limiter;
    for (size_t i = span.first; i < span.first + span.count; i++) {
        const struct kernel_result *kernel = &span.one->result.kernels.items[i];
        times_us[kernel->limiter] += kernel->time_us;
        if (times_us[kernel->limiter] > times_us[longest])
            longest = kernel->limiter;
    }
    return longest;
}
