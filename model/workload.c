#include "model/workload.h"

#include "common/numbers.h"
#include "common/text.h"
#include "common/units.h"
#include "model/estimate.h"

#include <math.h>
#include <string.h>

enum { SECTOR_BYTES = 32, MAX_MEMO_ENTRIES = 2048 };

/* What Python and PyTorch's dispatcher add to each launch. */
static const double EAGER_DISPATCH_US = 6;

/* A model repeats few operators many times. */
struct memo_entry {
    bool is_set;
    struct op op;
    struct estimate estimate;
    size_t first_use; /* the index of a kernel entry that was made from it, plus 1; or 0 */
};

struct predictor {
    const struct arch *arch;
    enum cache_start cache;
    struct memo_entry *memo;
    size_t memo_count;
    struct error *error;
};

void workload_free(struct workload *workload)
{
    free(workload->omissions);
    array_free(&workload->steps);
}

static struct op on_card(const struct arch *arch, struct op op)
{
    if (op.dtype == TYPE_FP32 && op.allows_tf32 && arch->tensor.tf32)
        op.dtype = TYPE_TF32;
    return op;
}

/* Valid until the next call. */
static struct memo_entry *estimate_of(const struct predictor *predictor, const struct op *op)
{
    struct op_amounts amounts = op_amounts(op);
    uint64_t hash =
        mix_bits((uint64_t)fmod(amounts.flops + 3 * amounts.input_bytes + op->m + 5 * op->filters, 0x1p62)) + op->kind;
    struct memo_entry *entry = &predictor->memo[hash % predictor->memo_count];
    if (!entry->is_set || !ops_equal(&entry->op, op)) {
        entry->op = *op;
        entry->first_use = 0;
        entry->is_set =
            estimate_op(predictor->arch, &fitted_constants, op, predictor->cache, &entry->estimate, predictor->error);
    }
    return entry->is_set ? entry : NULL;
}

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

static bool add_step_notes(const struct arch *arch, const struct op *op, struct result *result)
{
    static const char *const overheads[] = {
        [TIMING_GRAPH] = "timing=graph adds the gap between a graph's kernels; for attention, also a serving stack's "
                         "cache store. Products go round six copies of their tensors.",
        [TIMING_EVENTS] = "timing=events adds the host's dispatch, which lies between two CUDA events on an idle GPU.",
        [TIMING_HOST_LOOP] = "timing=host-loop adds the gap between launches, or the host's time if that is longer.",
        [TIMING_PROFILER] = "timing=profiler adds nothing: it is the sum of the kernels' durations."};
    if (op->timing && !result_add_note(result, "%s", overheads[op->timing]))
        return false;
    return amounts_bytes(op_amounts(op)) <= (double)arch->dram.size_bytes ||
           result_add_note(result,
                           "An operator's tensors do not fit in the card's %s of memory; its time is as if they did.",
                           format_quantity((double)arch->dram.size_bytes, DIMENSION_BYTES).text);
}

static bool fail_at_step(const struct workload *workload, const struct step *step, struct error *error)
{
    if (step->row)
        error_prefix(error, "row %zu", step->row);
    else if (workload->is_eager)
        text_append(error->message, sizeof error->message, ", by adding dtype=TYPE");
    return false;
}

/* Appends all but the entry's name and place. Wording it takes longer than copying an earlier one. */
static bool add_kernel(const struct arch *arch, struct memo_entry *entry, struct result *result)
{
    struct kernel_result *kernel = &result->kernels.items[result->kernels.count++];
    if (!entry->first_use) {
        entry->first_use = result->kernels.count;
        *kernel = (struct kernel_result){0};
        return kernel_from_estimate(arch, &entry->op, &entry->estimate, kernel) &&
               add_step_notes(arch, &entry->op, result);
    }
    *kernel = result->kernels.items[entry->first_use - 1];
    kernel->name = kernel->range = NULL;
    kernel->op.text = strdup(kernel->op.text);
    kernel->op.plan = strdup(kernel->op.plan);
    return kernel->op.text && kernel->op.plan;
}

/* The host launches in order, and a kernel starts once it is launched and the one before has ended. */
static bool add_step(const struct predictor *predictor, const struct workload *workload, size_t index, double *host_us,
                     struct result *result)
{
    const struct arch *arch = predictor->arch;
    const struct step *step = &workload->steps.items[index];
    struct op op = on_card(arch, step->op);
    struct memo_entry *entry = estimate_of(predictor, &op);
    if (!entry)
        return fail_at_step(workload, step, predictor->error);
    if (!add_kernel(arch, entry, result))
        return fail_out_of_memory(predictor->error);
    const struct estimate *estimate = &entry->estimate;
    double gap_us = duration_ns(arch->launch.gap, arch->sm.clock_hz) / 1e3;
    struct kernel_result *kernel = &result->kernels.items[index];
    kernel->name = strdup(step->name ? step->name : kernel->op.text);
    kernel->range = step->range ? strdup(step->range) : NULL;
    kernel->operation = (uint32_t)index;
    kernel->start_us = result->span_us + (index ? gap_us : 0);
    kernel->measured_us = step->measured_us;
    double busy_us = estimate->time_us + (estimate->plan.count - 1) * gap_us;
    *host_us += estimate->plan.count * duration_ns(arch->host.launch_cost, arch->sm.clock_hz) / 1e3 +
                (workload->is_eager ? EAGER_DISPATCH_US : 0);
    result->time_us += estimate->time_us;
    result->energy_j += estimate->energy_j;
    result->span_us = kernel->start_us + busy_us;
    result->wall_us = fmax(result->wall_us + gap_us, *host_us) + busy_us;
    return kernel->name || fail_out_of_memory(predictor->error);
}

static bool can_fuse(const struct step *before, const struct step *step)
{
    return before->op.kind == OP_ELEMENTWISE && step->op.kind == OP_ELEMENTWISE && before->range == step->range &&
           before->op.rows * before->op.cols == step->op.rows * step->op.cols && step->op.read_bytes > 0;
}

/* Each step of a chain takes the result of the one before in registers. Profiles do not say which tensors are the
 * same, nor which are needed later, so this is the most that fusion can save. */
static bool note_fusion(const struct predictor *predictor, const struct workload *workload, struct result *result)
{
    const struct step *steps = workload->steps.items;
    size_t saved_kernels = 0;
    for (size_t first = 0, end; first < workload->steps.count; first = end) {
        struct op fused = steps[first].op;
        double apart_us = result->kernels.items[first].time_us;
        for (end = first + 1; end < workload->steps.count && can_fuse(&steps[end - 1], &steps[end]); end++) {
            fused.read_bytes += fmax(0, steps[end].op.read_bytes - fused.written_bytes);
            fused.written_bytes = steps[end].op.written_bytes;
            fused.vector = 0;
            apart_us += result->kernels.items[end].time_us;
        }
        const struct memo_entry *entry = end > first + 1 ? estimate_of(predictor, &fused) : NULL;
        result->fusion_saving_us += entry ? fmax(0, apart_us - entry->estimate.time_us) : 0;
        saved_kernels += end - first - 1;
    }
    return !saved_kernels ||
           result_add_note(result,
                           "Fusing neighbouring elementwise operators would save up to %s (%.0f%%) and %zu launches.",
                           format_time(result->fusion_saving_us).text, 100 * result->fusion_saving_us / result->time_us,
                           saved_kernels);
}

static bool add_notes(const struct predictor *predictor, const struct workload *workload, struct result *result)
{
    if (workload->omissions && !result_add_note(result, "%s", workload->omissions))
        return false;
    if (!workload->is_eager)
        return true;
    return note_fusion(predictor, workload, result) &&
           result_add_note(result, "The wall clock adds %.0f us of Python and dispatch for each operator, an estimate.",
                           EAGER_DISPATCH_US);
}

bool workload_predict(const struct workload *workload, const struct arch *arch, enum cache_start cache,
                      struct result *result, struct error *error)
{
    size_t memo_count = min_u64(2 * workload->steps.count + 1, MAX_MEMO_ENTRIES);
    struct predictor predictor = {arch, cache, calloc(memo_count, sizeof *predictor.memo), memo_count, error};
    bool ok = (predictor.memo && array_reserve(&result->kernels, workload->steps.count)) || fail_out_of_memory(error);
    double host_us = 0;
    for (size_t i = 0; ok && i < workload->steps.count; i++)
        ok = add_step(&predictor, workload, i, &host_us, result);
    result->is_launch_bound = result->wall_us > LAUNCH_BOUND_RATIO * result->span_us;
    ok = ok && (add_notes(&predictor, workload, result) || fail_out_of_memory(error));
    free(predictor.memo);
    return ok;
}
