#include "archs/limit_notes.h"

#include "archs/power.h"
#include "archs/stock.h"
#include "archs/values.h"

static const double NOTICEABLE_RATIO = 1.005;
static const double NOTED_SHARE = 1 / 3.0; /* of the time */

static bool note_estimated_keys(const struct card *card, struct result *result)
{
    double *bound_us = calloc(parameter_count, sizeof *bound_us), summed_us = 0;
    for (size_t i = 0; bound_us && i < result->kernels.count; i++) {
        const struct kernel_result *kernel = &result->kernels.items[i];
        struct error unknown;
        const struct parameter *parameter = kernel->limiter_key ? parameter_find(kernel->limiter_key, &unknown) : NULL;
        summed_us += kernel->time_us;
        if (parameter)
            bound_us[parameter - parameters] += kernel->time_us;
    }
    bool is_noted = bound_us;
    for (size_t i = 0; is_noted && i < parameter_count; i++)
        if (bound_us[i] > NOTED_SHARE * summed_us && card_footing(card, &parameters[i]) != FOOTING_OWN)
            is_noted = result_add_note(result, "The time hangs on %s, which is only an estimate on this card.",
                                       parameters[i].key);
    free(bound_us);
    return is_noted;
}

static bool note_static_power(const struct arch *arch, struct result *result)
{
    double static_w = limited_static_watts(arch, arch->stock.point.clock_hz);
    bool is_limited = false;
    for (size_t i = 0; i < result->kernels.count; i++) {
        const struct kernel_result *kernel = &result->kernels.items[i];
        is_limited |= kernel->is_power_limited || kernel->sustained_us > NOTICEABLE_RATIO * kernel->time_us;
    }
    if (!is_limited || static_w <= NOTICEABLE_RATIO * arch->power.active_w)
        return true;
    return result_add_note(result,
                           "With more SMs or cache, static power is %.0f W in place of %.0f W. That leaves less of "
                           "power.limit (%.0f W) for work, so a long run's clock falls further; raise the limit too.",
                           static_w, arch->power.active_w, arch->power.limit_w);
}

static bool note_unmet_limit(const struct arch *arch, struct result *result)
{
    double most_w = 0;
    FOR_EACH (kernel, &result->kernels)
        most_w = kernel_watts(kernel) > most_w ? kernel_watts(kernel) : most_w;
    return arch->clock.is_pinned || most_w <= NOTICEABLE_RATIO * arch->power.limit_w ||
           result_add_note(result,
                           "The card cannot stay within power.limit (%.0f W): at its lowest clock it draws %.0f W.",
                           arch->power.limit_w, most_w);
}

bool note_limits(const struct card *card, struct result *result)
{
    return note_estimated_keys(card, result) && note_static_power(&card->arch, result) &&
           note_unmet_limit(&card->arch, result);
}
