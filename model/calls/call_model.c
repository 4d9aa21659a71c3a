#include "model/calls/call_model.h"

#include "common/hash_map.h"
#include "common/text.h"
#include "model/calls/parts.h"
#include "model/entry.h"

#include <math.h>

/* A model repeats few operators many times. Shares of L2 are rounded to this many steps, so that they repeat too. */
enum { SHARE_STEPS = 16 };

struct memo_key {
    struct op_text text;
    struct residency found;
};

struct timed_op {
    struct op op;
    struct kernel_result kernel;
    uint32_t kernel_count;
};

struct call_model {
    const struct arch *arch;
    struct result *result;
    double l2_bytes;
    ARRAY(struct timed_op) timed;
    HASH_MAP(struct memo_key, size_t) memo; /* a place in `timed`, plus 1 */
};

struct call_model *call_model_create(const struct arch *arch, struct result *result)
{
    struct call_model *model = malloc(sizeof *model);
    if (model)
        *model = (struct call_model){arch, result,
                                     .l2_bytes = machine_at(arch, &fitted_constants, arch->sm.clock_hz).l2_bytes};
    return model;
}

void call_model_free(struct call_model *model)
{
    if (!model)
        return;
    for (size_t i = 0; i < model->timed.count; i++)
        kernel_result_free(&model->timed.items[i].kernel);
    array_free(&model->timed);
    hash_map_free(&model->memo);
    free(model);
}

/* Valid until the next call. NULL on a failure. */
static const struct timed_op *time_op(struct call_model *model, const struct op *op, struct residency found,
                                      struct error *error)
{
    size_t *place = hash_map_insert(&model->memo, (&(struct memo_key){op_describe(op), found}));
    if (place && *place && ops_equal(&model->timed.items[*place - 1].op, op))
        return &model->timed.items[*place - 1];
    struct estimate estimate;
    if (!estimate_op_in_program(model->arch, &fitted_constants, op, CACHE_PROGRAM, &found, &estimate, error))
        return NULL;
    struct timed_op timed = {*op, .kernel_count = estimate.plan.count};
    if (place && kernel_from_estimate(model->arch, op, &estimate, &timed.kernel) && array_push(&model->timed, timed)) {
        *place = model->timed.count;
        return &model->timed.items[*place - 1];
    }
    kernel_result_free(&timed.kernel);
    (void)fail_out_of_memory(error);
    return NULL;
}

/* The share of a set of tensors that L2 holds at the start. */
static double found_share(const struct library_call *call, const double *cached, uint32_t set)
{
    double bytes = 0, found_bytes = 0;
    for (uint32_t i = 0; i < call->tensor_count; i++) {
        double tensor_bytes = set >> i & 1 ? call_tensor_stored_bytes(&call->tensors[i]) : 0;
        bytes += tensor_bytes;
        found_bytes += cached[i] * tensor_bytes;
    }
    return set ? found_bytes / bytes : 1;
}

/* Data that L2 holds at the start must also last until it is used. On average, half of what the operator brings in
 * comes before that. */
static struct residency residency_of(const struct call_model *model, const struct library_call *call,
                                     const double *cached, const struct call_part *part)
{
    struct op_amounts amounts = op_amounts(&part->op);
    struct residency found = {found_share(call, cached, part->inputs), found_share(call, cached, part->weights),
                              found_share(call, cached, part->outputs)};
    double found_bytes = found.inputs * amounts.input_bytes + found.weights * amounts.weight_bytes +
                         found.outputs * amounts.output_bytes;
    double steps = SHARE_STEPS * hit_share((found_bytes + amounts_bytes(amounts)) / 2, model->l2_bytes);
    return (struct residency){round(found.inputs * steps) / SHARE_STEPS, round(found.weights * steps) / SHARE_STEPS,
                              round(found.outputs * steps) / SHARE_STEPS};
}

/* A library that is allowed TF32 takes FP32 on a card without it, and computes BF16 there on the FP32 lanes. False when
 * memory ran out. */
static bool choose_type(const struct call_model *model, struct op *op)
{
    enum data_type asked = op->dtype;
    if (!op_multiplies_matrices(op->kind) || (asked != TYPE_TF32 && asked != TYPE_BF16) ||
        multiplier_for(model->arch, asked).per_cycle > 0)
        return true;
    struct op_amounts amounts = op_amounts(op);
    op->dtype = TYPE_FP32;
    if (asked == TYPE_TF32)
        return true;
    if (op->kind == OP_GEMM) {
        op->read_bytes = amounts.input_bytes;
        op->weight_bytes = amounts.weight_bytes;
        op->written_bytes = amounts.output_bytes;
    }
    return result_add_note(model->result, "%s cannot multiply bf16 matrices, so library calls are timed in fp32.",
                           model->arch->name);
}

static void add_scaled(double *sums, const double *values, size_t count, double times)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += times * values[i];
}

/* Adds all that is an amount. */
static void add_repeats(struct kernel_result *sum, const struct kernel_result *part, double repeats)
{
    sum->time_us += repeats * part->time_us;
    sum->op.flops += repeats * part->op.flops;
    sum->op.bytes += repeats * part->op.bytes;
    sum->op.roofline_us += repeats * part->op.roofline_us;
    sum->op.tail_us += repeats * part->op.tail_us;
    add_scaled(sum->energy_parts_j, part->energy_parts_j, ENERGY_PART_COUNT, repeats);
    add_scaled(sum->bounds_us, part->bounds_us, LIMITER_COUNT, repeats);
    add_scaled(sum->counters, part->counters, COUNTER_COUNT, repeats);
}

/* What is no amount is that of the part that takes longest. False when memory ran out. */
static bool describe_by(const struct kernel_result *longest, const struct call_parts *parts, struct kernel_result *sum)
{
    sum->method = parts->is_bound ? "bounded" : "model";
    sum->limiter = longest->limiter;
    sum->limiter_key = longest->limiter_key;
    sum->clock_mhz = sum->counters[COUNTER_CYCLES] / sum->time_us;
    sum->cycles = (uint64_t)fmin(sum->counters[COUNTER_CYCLES], 0x1p63);
    sum->counters[COUNTER_WAVES] = longest->counters[COUNTER_WAVES];
    sum->counters[COUNTER_TENSOR_ACTIVE] = 100 * sum->bounds_us[LIMITER_TENSOR] / sum->time_us;
    sum->op.peak_flops_per_s = longest->op.peak_flops_per_s;
    if (parts->count == 1)
        sum->clock_mhz = longest->clock_mhz;
    sum->op.flops = parts->is_bound ? 0 : sum->op.flops;
    sum->op.text = strdup(*parts->text.text ? parts->text.text : longest->op.text);
    sum->op.plan = *parts->text.text ? text_format("step by step, mostly %s: %s", longest->op.text, longest->op.plan)
                                     : strdup(longest->op.plan);
    return sum->op.text && sum->op.plan;
}

static bool note_roughness(const struct call_model *model, const struct library_call *call,
                           const struct call_parts *parts)
{
    if (parts->is_bound)
        return result_add_note(model->result,
                               "The model has no operator '%.40s', so such a library call takes only the time to move "
                               "its tensors.",
                               call->op);
    return !text_starts_with(call->op, "rnn") ||
           result_add_note(model->result,
                           "A recurrent layer is timed as its products and gates one after another. cuDNN runs layers "
                           "side by side, and its kernels have summed to twice as much.");
}

bool call_model_time(struct call_model *model, const struct library_call *call, const double *cached,
                     struct kernel_result *prediction, uint32_t *kernel_count, struct error *error)
{
    struct call_parts parts;
    call_parts_of(call, &parts);
    if (parts.fault)
        return fail(error, "this %.40s cannot be timed: %s; make the trace anew", call->op, parts.fault);
    double kernels = 0, longest_us = -1;
    size_t longest = 0;
    FOR_EACH (part, &parts) {
        if (!choose_type(model, &part->op))
            return fail_out_of_memory(error);
        const struct timed_op *timed = time_op(model, &part->op, residency_of(model, call, cached, part), error);
        if (!timed)
            return false;
        add_repeats(prediction, &timed->kernel, part->repeats);
        kernels += part->repeats * timed->kernel_count;
        if (part->repeats * timed->kernel.time_us > longest_us) {
            longest_us = part->repeats * timed->kernel.time_us;
            longest = (size_t)(timed - model->timed.items);
        }
    }
    *kernel_count = (uint32_t)fmin(kernels, UINT32_MAX);
    return (describe_by(&model->timed.items[longest].kernel, &parts, prediction) &&
            note_roughness(model, call, &parts)) ||
           fail_out_of_memory(error);
}
