#include "predict/coverage.h"

#include "common/names.h"

#include <string.h>

enum { NAME_BYTES = 80 };

/* Sums over launches, in each unit that may be known of those that have no time. */
struct weights {
    double launches, warp_instructions, measured_ns;
    bool lacks_instructions, lacks_measurement;
};

static void weigh(struct weights *weights, const struct operation *operation)
{
    weights->launches++;
    weights->warp_instructions += (double)operation->launch.warp_instructions * operation->launch.weight;
    weights->measured_ns += operation->measured_ns;
    weights->lacks_instructions |= operation->launch.untraced_reason != NULL;
    weights->lacks_measurement |= !(operation->measured_ns > 0);
}

/* Of an untraced launch that was not measured, only its existence is known, so its share is a guess. */
static struct shortfall shortfall_of(struct weights missing, struct weights all)
{
    if (missing.launches == 0)
        return (struct shortfall){0};
    if (!all.lacks_measurement)
        return (struct shortfall){.missing = missing.measured_ns / all.measured_ns};
    if (!missing.lacks_instructions && all.warp_instructions > 0)
        return (struct shortfall){.missing = missing.warp_instructions / all.warp_instructions};
    return (struct shortfall){.missing = missing.launches / all.launches, .is_open = true};
}

static bool note_untraced(struct result *result, const struct launch *launch)
{
    char *name = name_shortened(launch->name, NAME_BYTES);
    bool is_noted = name && result_add_note(result, "%s was not traced (%s), so the totals lack its time.", name,
                                            launch->untraced_reason);
    free(name);
    return is_noted;
}

static bool drop_unfinished(const struct timeline *timeline, struct result *result)
{
    size_t launches = result->kernels.count, kept = 0;
    for (size_t i = 0; i < launches; i++) {
        struct kernel_result *kernel = &result->kernels.items[i];
        if (timeline->entries[kernel->operation].takes_time)
            result->kernels.items[kept++] = *kernel;
        else
            kernel_result_free(kernel);
    }
    result->kernels.count = kept;
    kept = 0;
    for (size_t i = 0; i < result->copies.count; i++)
        if (timeline->entries[result->copies.items[i].operation].takes_time)
            result->copies.items[kept++] = result->copies.items[i];
    result->copies.count = kept;
    return result_add_note(result, "The run was interrupted, so the totals hold only %zu of %zu launches.",
                           result->kernels.count, launches);
}

bool account_for_launches(const struct timeline *timeline, struct result *result)
{
    const struct trace_summary *summary = timeline->summary;
    struct weights missing = {0}, all = {0};
    for (size_t i = 0; i < result->kernels.count; i++) {
        uint32_t index = result->kernels.items[i].operation;
        const struct operation *operation = &summary->operations[index];
        weigh(&all, operation);
        if (timeline->entries[index].takes_time)
            continue;
        weigh(&missing, operation);
        if (!result->was_interrupted && operation->launch.untraced_reason && !note_untraced(result, &operation->launch))
            return false;
    }
    result->shortfall = shortfall_of(missing, all);
    result->shortfall.is_open |= summary->incomplete_reason != NULL;
    if (summary->incomplete_reason &&
        !result_add_note(result, "The trace is incomplete (%s), so it holds only the start of the program.",
                         summary->incomplete_reason))
        return false;
    return !result->was_interrupted || drop_unfinished(timeline, result);
}

void weigh_by_method(struct result *result)
{
    double all_us = 0, bounded_us = 0, scaled_us = 0;
    FOR_EACH (kernel, &result->kernels) {
        all_us += kernel->time_us;
        bounded_us += strcmp(kernel->method, "bounded") ? 0 : kernel->time_us;
        scaled_us += kernel_is_scaled(kernel) ? kernel->time_us : 0;
    }
    struct shortfall *shortfall = &result->shortfall;
    shortfall->bounded = all_us > 0 ? (1 - shortfall->missing) * bounded_us / all_us : 0;
    shortfall->scaled = all_us > 0 ? (1 - shortfall->missing) * scaled_us / all_us : 0;
}
