#include "model/entry.h"

#include "common/text.h"
#include "common/units.h"
#include "model/scaling.h"

#include <math.h>
#include <string.h>

enum { SECTOR_BYTES = 32 };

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

static void set_counters(const struct arch *arch, const struct estimate *estimate, struct kernel_result *kernel)
{
    const struct work *work = &estimate->plan.kernels[estimate->plan.main];
    double *counters = kernel->counters;
    counters[COUNTER_CYCLES] = (double)kernel->cycles;
    counters[COUNTER_TENSOR_ACTIVE] = 100 * estimate->bounds_us[LIMITER_TENSOR] / estimate->time_us;
    counters[COUNTER_WAVES] = work->blocks / work->blocks_per_sm / arch->sm.count;
    counters[COUNTER_L2_READ_SECTORS] = ceil(estimate->l2_read_bytes / SECTOR_BYTES);
    counters[COUNTER_L2_WRITE_SECTORS] = ceil(estimate->l2_written_bytes / SECTOR_BYTES);
    counters[COUNTER_DRAM_READ_BYTES] = round(estimate->dram_read_bytes);
    counters[COUNTER_DRAM_WRITE_BYTES] = round(estimate->dram_written_bytes);
}

bool kernel_from_estimate(const struct arch *arch, const struct op *op, const struct estimate *estimate,
                          struct kernel_result *kernel)
{
    struct op_amounts amounts = op_amounts(op);
    kernel->method = "model";
    kernel->time_us = estimate->time_us;
    kernel->clock_mhz = estimate->clock_hz / 1e6;
    kernel->cycles = (uint64_t)fmin(estimate->time_us * kernel->clock_mhz, 0x1p63);
    kernel->sustained_us = estimate->sustained_us;
    kernel->energy_j = estimate->energy_j;
    memcpy(kernel->energy_parts_j, estimate->energy_parts_j, sizeof kernel->energy_parts_j);
    kernel->limiter = estimate->limiter;
    kernel->limiter_key = estimate->limiter_key;
    memcpy(kernel->bounds_us, estimate->bounds_us, sizeof kernel->bounds_us);
    set_counters(arch, estimate, kernel);
    kernel->op = (struct op_result){.text = strdup(op_describe(op).text),
                                    .plan = describe_plan(arch, &estimate->plan),
                                    .flops = amounts.flops,
                                    .bytes = amounts_bytes(amounts),
                                    .peak_flops_per_s = estimate->peak_flops_per_s,
                                    .roofline_us = estimate->roofline_us,
                                    .tail_us = estimate->tail_us,
                                    .overhead_us = estimate->overhead_us,
                                    .is_power_limited = estimate->is_power_limited};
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
