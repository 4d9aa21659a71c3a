/* What the analytic model says of an operator: its plan, its place on the roofline, and its other terms. */
#include "cli/report/operator.h"

#include "cli/report/parts.h"
#include "common/text.h"

static bool is_operator(const struct kernel_result *kernel)
{
    return kernel->op.text || kernel_is_scaled(kernel);
}

bool result_is_of_operators(const struct result *result)
{
    for (size_t i = 0; i < result->kernels.count; i++)
        if (!is_operator(&result->kernels.items[i]))
            return false;
    return result->kernels.count;
}

struct short_text format_activity(const struct group *group, bool is_of_operators)
{
    struct short_text text = {""};
    if (is_of_operators && group->time_us > 2 * group->scaled_us)
        text_append(text.text, sizeof text.text, "%.1f", group->flops / (group->time_us - group->scaled_us) / 1e6);
    else if (group_occupancy(group) > 0)
        text = format_percent(group_occupancy(group));
    return text;
}

struct short_text format_dram_rate(const struct group *group, double time_us)
{
    struct short_text text = {""};
    if (time_us > 2 * group->scaled_us)
        text_append(text.text, sizeof text.text, "%.0f", group->dram_bytes / (time_us - group->scaled_us) / 1e3);
    return text;
}

static void add_roofline_row(struct table *table, const struct kernel_result *kernel, const struct arch *arch)
{
    const struct op_result *op = &kernel->op;
    double intensity = op->flops / op->bytes, ridge = op->peak_flops_per_s / arch->dram.bandwidth_bytes_per_s;
    table_cell(table, "Work");
    table_cell(table, "%.4g GFLOP at %.4g TFLOP/s (%.0f%% of the peak), on tensors of %s", op->flops / 1e9,
               op->flops / kernel->time_us / 1e6, percent_of(op->flops / kernel->time_us * 1e6, op->peak_flops_per_s),
               format_bytes(op->bytes).text);
    table_cell(table, "Roofline");
    table_cell(table, "%s: %.4g FLOP a byte, %s the ridge at %.4g, so %s-bound", format_time(op->roofline_us).text,
               intensity, intensity < ridge ? "below" : "above", ridge, intensity < ridge ? "memory" : "compute");
}

void add_operator_rows(struct table *table, const struct kernel_result *kernel, const struct arch *arch)
{
    const struct op_result *op = &kernel->op;
    const double *counters = kernel->counters;
    if (kernel->range || kernel->is_call) {
        table_cell(table, "Operator");
        table_cell(table, "%s", op->text);
    }
    table_cell(table, "Plan");
    table_cell(table, "%s", op->plan);
    add_roofline_row(table, kernel, arch);
    table_cell(table, "Traffic");
    table_cell(table, "L2 %s read and %s written; DRAM %s read and %s written",
               format_bytes(counters[COUNTER_L2_READ_SECTORS] * BYTES_PER_SECTOR).text,
               format_bytes(counters[COUNTER_L2_WRITE_SECTORS] * BYTES_PER_SECTOR).text,
               format_bytes(counters[COUNTER_DRAM_READ_BYTES]).text,
               format_bytes(counters[COUNTER_DRAM_WRITE_BYTES]).text);
    table_cell(table, "Tail");
    table_cell(table, "%s, in a last wave that leaves SMs idle", format_time(op->tail_us).text);
    if (kernel->is_power_limited) {
        table_cell(table, "Clock");
        table_cell(table, "lowered to %.0f MHz by the limit of %.0f W", kernel->clock_mhz, arch->power.limit_w);
    }
    if (op->overhead_us > 0) {
        table_cell(table, "Overhead");
        table_cell(table, "%s of the time is its timing method's", format_time(op->overhead_us).text);
    }
}
