#include "model/entry.h"

#include "common/text.h"
#include "common/units.h"
#include "model/scaling.h"

#include <math.h>
#include <string.h>

static char *describe_plan(const struct arch *arch, const struct plan *plan)
{
    const struct work *work = &plan->kernels[plan->main];
    char text[256] = "";
    text_append(text, sizeof text, "%s", plan->algorithm);
    if (plan->tile_rows)
        text_append(text, sizeof text, ", tiles of %.0f x %.0f", plan->tile_rows, plan->tile_columns);
    if (plan->splits > 1)
        text_append(text, sizeof text, ", split %.0f ways", plan->splits);
    if (!arch->baseline.threads)
        text_append(text, sizeof text, ": %s blocks in %.2f waves", format_count(work->blocks).text,
                    work->blocks / work->blocks_per_sm / arch->sm.count);
    if (plan->count > 1)
        text_append(text, sizeof text, ", and %u more kernel%s", plan->count - 1, plan->count > 2 ? "s" : "");
    return strdup(text);
}

bool kernel_from_estimate(const struct arch *arch, const struct op *op, const struct estimate *estimate,
                          struct kernel_result *kernel)
{
    *kernel = estimate->kernel;
    kernel->op.text = strdup(op_describe(op).text);
    kernel->op.plan = describe_plan(arch, &estimate->plan);
    return kernel->op.text && kernel->op.plan;
}

/* Where its products take longer than its tensors, they are the bound. */
void kernel_make_bound(const struct arch *arch, enum data_type dtype, double least_flops, struct kernel_result *kernel)
{
    double peak_flops_per_s = 2 * peak_multiply_adds_per_s(arch, dtype);
    double math_us = 1e6 * least_flops / peak_flops_per_s, ratio = fmax(1, math_us / kernel->time_us);
    kernel->method = "bounded";
    kernel->op.flops = least_flops;
    kernel->op.peak_flops_per_s = peak_flops_per_s;
    kernel->op.roofline_us = fmax(kernel->op.roofline_us, math_us);
    if (ratio == 1)
        return;
    struct multiplier unit = multiplier_for(arch, dtype);
    kernel->limiter = unit.per_cycle > 0 ? unit.pipe : LIMITER_FP32;
    kernel->limiter_key = NULL;
    kernel->time_us = kernel->bounds_us[kernel->limiter] = math_us;
    kernel->counters[COUNTER_CYCLES] = (double)(kernel->cycles = (uint64_t)fmin(math_us * kernel->clock_mhz, 0x1p63));
    kernel->sustained_us *= ratio;
    kernel->energy_j *= ratio;
    for (enum energy_part part = 0; part < ENERGY_PART_COUNT; part++)
        kernel->energy_parts_j[part] *= ratio;
}
