#include "model/steps.h"

#include "archs/ideal.h"
#include "common/numbers.h"
#include "common/units.h"
#include "model/entry.h"

#include <math.h>
#include <string.h>

enum { MAX_MEMO_ENTRIES = 2048 };

/* A model repeats few operators many times, and wording an entry takes longer than copying it. */
struct memo_entry {
    struct op op;
    struct kernel_result kernel; /* has no method while the entry is empty */
    uint32_t kernel_count;
};

struct step_model {
    const struct arch *arch, *recorded_on;
    enum cache_start cache;
    bool is_program; /* and not a list of operators that each stand alone */
    size_t memo_count;
    struct memo_entry memo[];
};

struct step_model *step_model_create(const struct workload *workload, const struct arch *arch, enum cache_start cache)
{
    size_t memo_count = min_u64(2 * workload->steps.count + 1, MAX_MEMO_ENTRIES);
    struct step_model *model = calloc(1, sizeof *model + memo_count * sizeof *model->memo);
    if (model)
        *model = (struct step_model){arch, workload->recorded_on, cache, workload->is_eager, .memo_count = memo_count};
    return model;
}

void step_model_free(struct step_model *model)
{
    for (size_t i = 0; model && i < model->memo_count; i++)
        kernel_result_free(&model->memo[i].kernel);
    free(model);
}

static struct op on_card(const struct arch *arch, struct op op)
{
    if (op.dtype == TYPE_FP32 && op.allows_tf32 && arch->tensor.tf32)
        op.dtype = TYPE_TF32;
    return op;
}

/* Valid until the next call. NULL on a failure. */
static const struct memo_entry *entry_for(struct step_model *model, const struct op *op, struct error *error)
{
    struct op_amounts amounts = op_amounts(op);
    uint64_t hash =
        mix_bits((uint64_t)fmod(amounts.flops + 3 * amounts.input_bytes + op->m + 5 * op->filters, 0x1p62)) + op->kind;
    struct memo_entry *entry = &model->memo[hash % model->memo_count];
    if (entry->kernel.method && ops_equal(&entry->op, op))
        return entry;
    kernel_result_free(&entry->kernel);
    *entry = (struct memo_entry){.op = *op};
    struct estimate estimate;
    if (model->is_program
            ? !estimate_op_in_program(model->arch, &fitted_constants, op, model->cache, NULL, &estimate, error)
            : !estimate_op(model->arch, &fitted_constants, op, model->cache, &estimate, error))
        return NULL;
    entry->kernel_count = estimate.plan.count;
    if (kernel_from_estimate(model->arch, op, &estimate, &entry->kernel))
        return entry;
    entry->kernel.method = NULL;
    (void)fail_out_of_memory(error);
    return NULL;
}

bool step_model_time(struct step_model *model, const struct step *step, struct kernel_result *prediction,
                     uint32_t *kernel_count, struct error *error)
{
    *kernel_count = 1;
    if (step->kind == STEP_RECORDED) {
        struct arch in_effect = arch_with_ideals(model->arch);
        kernel_from_record(&step->recorded, model->recorded_on, &in_effect, prediction);
        return true;
    }
    struct op op = on_card(model->arch, step->op);
    const struct memo_entry *entry = entry_for(model, &op, error);
    if (!entry)
        return false;
    *kernel_count = entry->kernel_count;
    *prediction = entry->kernel;
    prediction->op.text = strdup(entry->kernel.op.text);
    prediction->op.plan = strdup(entry->kernel.op.plan);
    if (step->kind == STEP_BOUND)
        kernel_make_bound(model->arch, step->op.dtype, step->least_flops, prediction);
    return (prediction->op.text && prediction->op.plan) || fail_out_of_memory(error);
}

bool note_timing_method(const struct op *op, struct result *result)
{
    static const char *const overheads[] = {
        [TIMING_GRAPH] = "timing=graph adds the gap between a graph's kernels; for attention, also a serving stack's "
                         "cache store. Products go round six copies of their tensors.",
        [TIMING_EVENTS] = "timing=events adds the host's dispatch, which lies between two CUDA events on an idle GPU.",
        [TIMING_HOST_LOOP] = "timing=host-loop adds the gap between launches, or the host's time if that is longer.",
        [TIMING_PROFILER] = "timing=profiler adds nothing: it is the sum of the kernels' durations."};
    return !op->timing || result_add_note(result, "%s", overheads[op->timing]);
}

static bool can_fuse(const struct step *before, const struct step *step)
{
    return before->kind == STEP_OPERATOR && step->kind == STEP_OPERATOR && before->op.kind == OP_ELEMENTWISE &&
           step->op.kind == OP_ELEMENTWISE && before->range == step->range &&
           before->op.rows * before->op.cols == step->op.rows * step->op.cols && step->op.read_bytes > 0;
}

/* Each step of a chain takes the result of the one before in registers. Profiles do not say which tensors are the
 * same, nor which are needed later, so this is the most that fusion can save. */
bool note_fusion(struct step_model *model, const struct workload *workload, struct result *result)
{
    const struct step *steps = workload->steps.items;
    size_t saved_kernels = 0;
    struct error ignored;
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
        const struct memo_entry *entry = end > first + 1 ? entry_for(model, &fused, &ignored) : NULL;
        result->fusion_saving_us += entry ? fmax(0, apart_us - entry->kernel.time_us) : 0;
        saved_kernels += end - first - 1;
    }
    return !saved_kernels ||
           result_add_note(result,
                           "Fusing neighbouring elementwise operators would save up to %s (%.0f%%) and %zu launches.",
                           format_time(result->fusion_saving_us).text, 100 * result->fusion_saving_us / result->time_us,
                           saved_kernels);
}
