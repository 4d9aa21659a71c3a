#include "archs/tensor_clock.h"

#include <math.h>

double tensor_droop_loss(const struct arch_clock *config, double lasting_activity)
{
    return config->tensor_droop * fmin(1, fmax(0, lasting_activity / config->droop_threshold - 1));
}

double tensor_clock_loss(const struct arch_clock *config, double recent_activity, double lasting_activity)
{
    return config->tensor_step + config->tensor_sag * fmin(recent_activity, 1) +
           tensor_droop_loss(config, lasting_activity);
}

/* A moving average that starts at 0 closes in on a steady value exponentially. This is its mean share of that value. */
static double mean_rise(const struct arch *arch, struct duration memory, double length_us)
{
    double lengths = 1e3 * length_us / duration_ns(memory, arch->sm.clock_hz);
    return lengths > 0 ? 1 + expm1(-lengths) / lengths : 0;
}

double tensor_clock_share(const struct arch *arch, double activity, double length_us)
{
    const struct arch_clock *config = &arch->clock;
    if (config->is_pinned)
        return 1;
    return 1 - tensor_clock_loss(config, activity * mean_rise(arch, config->sag_time, length_us),
                                 activity * mean_rise(arch, config->droop_time, length_us));
}
