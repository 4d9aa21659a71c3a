#include "predict/step_totals.h"

#include "common/units.h"
#include "predict/coverage.h"

#include <math.h>

/* The peak that PyTorch counted was up to this many times the estimate: see docs/profiles.md. */
static const double MEMORY_MARGIN = 1.6;

/* A call that became several entries was measured as a whole. Each gets its share by predicted time. */
static void share_measured_times(const struct workload *workload, struct result *result)
{
    struct kernel_result *kernels = result->kernels.items;
    for (size_t first = 0, end; first < result->kernels.count; first = end) {
        double measured_us = kernels[first].measured_us, call_us = kernels[first].time_us;
        for (end = first + 1;
             end < result->kernels.count && workload->steps.items[kernels[end].operation].continues_call; end++)
            call_us += kernels[end].time_us;
        for (size_t i = first; i < end && end > first + 1; i++)
            kernels[i].measured_us = measured_us * kernels[i].time_us / call_us;
    }
}

/* An estimate misses tensors that wait unused, so it proves a fit only with room to spare. */
static void weigh_memory(const struct workload *workload, struct result *result)
{
    const struct workload_memory *memory = &workload->memory;
    result->peak_memory_bytes = memory->held_bytes;
    for (size_t i = 0; i < result->kernels.count && !workload->is_eager; i++)
        result->peak_memory_bytes = fmax(result->peak_memory_bytes, result->kernels.items[i].op.bytes);
    result->memory_is_bound = memory->is_bound || (memory->is_estimate && result_coverage(result) < FULL_COVERAGE);
    double enough_bytes =
        result->memory_is_bound ? 0 : result->peak_memory_bytes * (memory->is_estimate ? MEMORY_MARGIN : 1);
    bool is_proven = memory->device_bytes > 0 && (enough_bytes == 0 || memory->device_bytes < enough_bytes);
    result->enough_memory_bytes = is_proven ? memory->device_bytes : enough_bytes;
}

static bool note_memory(const struct arch *arch, const struct workload *workload, struct result *result)
{
    if (result->peak_memory_bytes <= (double)arch->dram.size_bytes)
        return true;
    return result_add_note(
        result, "Tensors of %s%s do not fit in the card's %s of memory; the time is as if they did.%s",
        workload->memory.is_estimate ? "about " : "", format_bytes(result->peak_memory_bytes).text,
        format_quantity((double)arch->dram.size_bytes, DIMENSION_BYTES).text,
        workload->memory.is_estimate ? " Each layer is taken to have weights of its own: if a loop "
                                       "uses the same ones, end each turn with the profiler's step()."
                                     : "");
}

bool sum_up_steps(const struct workload *workload, const struct arch *arch, struct result *result)
{
    share_measured_times(workload, result);
    result->shortfall = (struct shortfall){.missing = workload->missing_share, .is_open = workload->lacks_work};
    weigh_by_method(result);
    weigh_memory(workload, result);
    result->profiler_steps = workload->profiler_steps;
    for (size_t i = 0; i < workload->notes.count; i++)
        if (!result_add_note(result, "%s", workload->notes.items[i]))
            return false;
    return note_memory(arch, workload, result) &&
           (workload->profiler_steps < 2 ||
            result_add_note(result, "The totals sum the profiler's %u steps.", workload->profiler_steps));
}
