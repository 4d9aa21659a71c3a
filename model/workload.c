#include "model/workload.h"

#include "archs/ideal.h"
#include "common/numbers.h"
#include "common/text.h"
#include "common/units.h"
#include "model/entry.h"
#include "sim/gpu/copies.h"

#include <math.h>
#include <search.h>
#include <string.h>

enum { MAX_MEMO_ENTRIES = 2048 };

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
    double host_us; /* when the host has made its calls so far */
    struct error *error;
};

bool workload_add_note(struct workload *workload, char *note)
{
    if (note && array_push(&workload->notes, note))
        return true;
    free(note);
    return false;
}

void workload_free(struct workload *workload)
{
    for (size_t i = 0; i < workload->notes.count; i++)
        free(workload->notes.items[i]);
    array_free(&workload->notes);
    free(workload->recorded_on);
    tdestroy(workload->names, free);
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

static bool note_timing(const struct op *op, struct result *result)
{
    static const char *const overheads[] = {
        [TIMING_GRAPH] = "timing=graph adds the gap between a graph's kernels; for attention, also a serving stack's "
                         "cache store. Products go round six copies of their tensors.",
        [TIMING_EVENTS] = "timing=events adds the host's dispatch, which lies between two CUDA events on an idle GPU.",
        [TIMING_HOST_LOOP] = "timing=host-loop adds the gap between launches, or the host's time if that is longer.",
        [TIMING_PROFILER] = "timing=profiler adds nothing: it is the sum of the kernels' durations."};
    return !op->timing || result_add_note(result, "%s", overheads[op->timing]);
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
        return kernel_from_estimate(arch, &entry->op, &entry->estimate, kernel) && note_timing(&entry->op, result);
    }
    *kernel = result->kernels.items[entry->first_use - 1];
    kernel->name = kernel->range = NULL;
    kernel->op.text = strdup(kernel->op.text);
    kernel->op.plan = strdup(kernel->op.plan);
    return kernel->op.text && kernel->op.plan;
}

/* Gives the number of kernels that the step launches, or 0 on a failure. */
static unsigned time_step(const struct predictor *predictor, const struct workload *workload, const struct step *step,
                          struct result *result)
{
    const struct arch *arch = predictor->arch;
    struct kernel_result *kernel = &result->kernels.items[result->kernels.count];
    if (step->kind == STEP_RECORDED) {
        struct arch in_effect = arch_with_ideals(arch);
        result->kernels.items[result->kernels.count++] = (struct kernel_result){0};
        kernel_from_record(&step->recorded, workload->recorded_on, &in_effect, kernel);
        return 1;
    }
    struct op op = on_card(arch, step->op);
    struct memo_entry *entry = estimate_of(predictor, &op);
    if (!entry)
        return fail_at_step(workload, step, predictor->error);
    if (!add_kernel(arch, entry, result))
        return fail_out_of_memory(predictor->error);
    if (step->kind == STEP_BOUND) {
        entry->first_use = entry->first_use == result->kernels.count ? 0 : entry->first_use;
        kernel_make_bound(arch, step->op.dtype, step->least_flops, kernel);
    }
    return entry->estimate.plan.count;
}

static double us_of(const struct arch *arch, struct duration duration)
{
    return duration_ns(duration, arch->sm.clock_hz) / 1e3;
}

/* The host makes its calls in order, and work starts once it is asked for and the work before has ended. Gives its
 * start if the host were never late. */
static double place_work(struct predictor *predictor, double call_us, double gap_us, double busy_us,
                         struct result *result)
{
    double start_us = result->span_us + (result->span_us > 0 ? gap_us : 0);
    predictor->host_us += call_us;
    result->span_us = start_us + busy_us;
    result->wall_us = fmax(result->wall_us + gap_us, predictor->host_us) + busy_us;
    return start_us;
}

static bool add_copy(struct predictor *predictor, const struct step *step, uint32_t index, struct result *result)
{
    const struct arch *arch = predictor->arch;
    struct operation operation = {.kind = OPERATION_COPY, .copy = step->copy};
    struct copy_span span = copy_take_turn(arch, &operation, 0, &(struct copy_engines){0});
    struct copy_result copy = {.kind = copy_kind_name(&operation),
                               .operation = index,
                               .bytes = step->copy.bytes,
                               .time_us = (span.end_ns - span.start_ns) / 1e3,
                               .measured_us = step->measured_us};
    copy.start_us = place_work(predictor, step->is_in_graph ? 0 : us_of(arch, arch->host.copy_cost),
                               us_of(arch, arch->host.engine_gap), copy.time_us, result);
    return array_push(&result->copies, copy) || fail_out_of_memory(predictor->error);
}

static bool add_step(struct predictor *predictor, const struct workload *workload, uint32_t index,
                     struct result *result)
{
    const struct arch *arch = predictor->arch;
    const struct step *step = &workload->steps.items[index];
    if (step->kind == STEP_COPY)
        return add_copy(predictor, step, index, result);
    unsigned launches = time_step(predictor, workload, step, result);
    if (!launches)
        return false;
    struct kernel_result *kernel = &result->kernels.items[result->kernels.count - 1];
    double gap_us = us_of(arch, step->is_in_graph ? arch->launch.graph_gap : arch->launch.gap);
    double call_us = launches * us_of(arch, arch->host.launch_cost) + (workload->is_eager ? EAGER_DISPATCH_US : 0);
    bool follows_in_graph = step->is_in_graph && index && step[-1].is_in_graph;
    kernel->name = strdup(step->name ? step->name : kernel->op.text);
    kernel->range = step->range ? strdup(step->range) : NULL;
    kernel->operation = index;
    kernel->measured_us = step->measured_us;
    kernel->start_us = place_work(predictor, follows_in_graph ? 0 : call_us, gap_us,
                                  kernel->time_us + (launches - 1) * gap_us, result);
    result->time_us += kernel->time_us;
    result->energy_j += kernel->energy_j;
    return kernel->name || fail_out_of_memory(predictor->error);
}

static bool can_fuse(const struct step *before, const struct step *step)
{
    return before->kind == STEP_OPERATOR && step->kind == STEP_OPERATOR && before->op.kind == OP_ELEMENTWISE &&
           step->op.kind == OP_ELEMENTWISE && before->range == step->range &&
           before->op.rows * before->op.cols == step->op.rows * step->op.cols && step->op.read_bytes > 0;
}

/* Each step of a chain takes the result of the one before in registers. Profiles do not say which tensors are the
 * same, nor which are needed later, so this is the most that fusion can save. */
static bool note_fusion(const struct predictor *predictor, const struct workload *workload, struct result *result)
{
    const struct step *steps = workload->steps.items;
    size_t saved_kernels = 0;
    const struct kernel_result *kernels = result->kernels.items;
    for (size_t first = 0, end; first < result->kernels.count; first = end) {
        struct op fused = steps[kernels[first].operation].op;
        double apart_us = kernels[first].time_us;
        for (end = first + 1; end < result->kernels.count; end++) {
            const struct step *step = &steps[kernels[end].operation];
            if (!can_fuse(step - 1, step))
                break;
            fused.read_bytes += fmax(0, step->op.read_bytes - fused.written_bytes);
            fused.written_bytes = step->op.written_bytes;
            fused.vector = 0;
            apart_us += kernels[end].time_us;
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
    struct predictor predictor = {arch, cache, calloc(memo_count, sizeof *predictor.memo), memo_count, .error = error};
    bool ok = (predictor.memo && array_reserve(&result->kernels, workload->steps.count)) || fail_out_of_memory(error);
    for (uint32_t i = 0; ok && i < workload->steps.count; i++)
        ok = add_step(&predictor, workload, i, result);
    result->is_launch_bound = result->wall_us > LAUNCH_BOUND_RATIO * result->span_us;
    ok = ok && ((workload_sum_up(workload, arch, result) && add_notes(&predictor, workload, result)) ||
                fail_out_of_memory(error));
    free(predictor.memo);
    return ok;
}
