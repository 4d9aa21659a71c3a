/* A range reads "aten::mm, seq = 4, op_id = 9, sizes = [[64, 32], [32, 16]], ...". It gives shapes alone, so the data
 * type, a convolution's stride and attention's mask come from the multiply-adds that the kernels executed. */
#include "model/trace/operators.h"

#include "common/text.h"
#include "model/aten/rules.h"
#include "model/entry.h"
#include "model/estimate.h"
#include "traces/opcode_table.h"
#include "traces/operation_record.h"
#include "traces/survey.h"

#include <math.h>
#include <string.h>

enum { RANGE_ARGUMENTS = 16 };

/* Below this share of the unmasked work, attention is causal. */
static const double CAUSAL_SHARE = 0.8;

struct range {
    const struct rule *rule;
    size_t length; /* of the nested ranges' text, to the end of this one */
    const char *sizes;
};

struct executed {
    double most; /* multiply-adds, of the main launch */
    uint32_t main;
    enum data_type dtype;
};

/* The outer call of attention is always there, but a gradient has only its back end's. */
static bool is_back_end(const struct rule *rule)
{
    bool is_gradient = text_starts_with(rule->name, "_scaled_dot") && text_ends_with(rule->name, "_backward");
    return *rule->name == '_' && strstr(rule->name, "attention") && !is_gradient;
}

/* Products, convolutions and attention. Layers that hold several operators are left to those. */
static const struct rule *library_rule(const char *name, size_t length)
{
    const struct rule *const tables[] = {product_rules, convolution_rules, attention_rules};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct rule *rule = tables[i]; rule->name; rule++)
            if (strlen(rule->name) == length && !strncmp(name, rule->name, length))
                return is_back_end(rule) ? NULL : rule;
    return NULL;
}

/* The innermost range that has such a rule. */
static struct range find_range(const char *text)
{
    struct range found = {0};
    for (const char *at = text; at && *at; at += strcspn(at, "/"), at += *at == '/') {
        const char *sizes = strstr(at, ", sizes = [");
        size_t length = strcspn(at, "/");
        if (!sizes || sizes >= at + length || !text_starts_with(at, "aten::"))
            continue;
        const char *name = at + strlen("aten::");
        const struct rule *rule = library_rule(name, strcspn(name, ","));
        if (rule)
            found = (struct range){rule, (size_t)(at + length - text), sizes + strlen(", sizes = [")};
    }
    return found;
}

static void read_sizes(const char *at, const char *signature, struct call *call)
{
    for (; *at == '[' && call->count < RANGE_ARGUMENTS; at += strspn(at, ", ")) {
        struct argument *argument = &call->arguments[call->count++];
        char *end = (char *)at + 1;
        while (*end >= '0' && *end <= '9' && argument->rank < MAX_RANK) {
            argument->sizes[argument->rank++] = strtod(end, &end);
            end += strspn(end, ", ");
        }
        argument->element = argument->rank ? ELEMENT_FP32 : ELEMENT_NONE;
        at = end + (*end == ']');
    }
    /* A tensor with no dimensions looks like a number. */
    for (size_t i = 0; i < call->count && signature[i] && signature[i] != '|'; i++)
        if (signature[i] == 'T')
            call->arguments[i].element = ELEMENT_FP32;
}

static bool add_executed(struct trace *trace, uint32_t index, struct executed *executed, struct error *error)
{
    static const enum data_type types[] = {[TENSOR_FP16] = TYPE_FP16, [TENSOR_FP16_FP32_SUM] = TYPE_FP16,
                                           [TENSOR_BF16] = TYPE_BF16, [TENSOR_TF32] = TYPE_TF32,
                                           [TENSOR_FP8] = TYPE_FP8,   [TENSOR_INT8] = TYPE_INT8,
                                           [TENSOR_FP64] = TYPE_FP64};
    const struct code *code = trace_code(trace, trace_summary(trace)->operations[index].launch.code_id, error);
    struct execution_count *counts = code ? calloc(code->instruction_count, sizeof *counts) : NULL;
    bool ok = code && (counts || fail_out_of_memory(error)) && launch_survey(trace, index, counts, error);
    double by_type[TYPE_COUNT] = {0};
    for (uint32_t i = 0; ok && i < code->instruction_count; i++) {
        const char *mnemonic = code->instructions[i].mnemonic;
        struct opcode opcode = opcode_of(mnemonic);
        if (opcode.class == CLASS_MMA || opcode.class == CLASS_WGMMA)
            by_type[types[opcode.tensor_type]] +=
                (double)counts[i].warps * opcode.m * opcode.n * opcode.k / (opcode.class == CLASS_WGMMA ? 4 : 1);
        else if (opcode_info_of(mnemonic)->flop == 2 && opcode.class != CLASS_FP16)
            by_type[opcode.class == CLASS_FP64 ? TYPE_FP64 : TYPE_FP32] += (double)counts[i].lanes;
    }
    for (enum data_type dtype = 0; dtype < TYPE_COUNT; dtype++)
        if (by_type[dtype] > executed->most)
            *executed = (struct executed){.most = by_type[dtype], .main = index, .dtype = dtype};
    free(counts);
    return ok;
}

static void infer_settings(struct op *op, const struct call *call, const struct executed *executed)
{
    double share = 2 * executed->most / op_amounts(op).flops;
    if (ATTENTION_KINDS >> op->kind & 1) {
        op->causal = share < CAUSAL_SHARE;
        op->top_left = op->causal && op->seq_q != op->seq_kv;
    } else if (op_is_convolution(op->kind)) {
        /* A gradient's first argument has the output's shape. Few channels are padded to eight. */
        bool is_flat = op->height == 1;
        double spread =
            op->kind == OP_CONV
                ? fmax(1, 8 / op->channels) / share
                : op->height * op->width /
                      (tensor_size(&call->arguments[0], -1) * (is_flat ? 1 : tensor_size(&call->arguments[0], -2)));
        op->stride_w = fmin(op->width, fmax(1, round(is_flat ? spread : sqrt(spread))));
        op->stride_h = is_flat ? 1 : op->stride_w;
        op->is_channels_last = true;
    }
}

struct library_call {
    bool is_found;
    struct op op;
    uint32_t main_launch;
};

/* The launches from `first` to `end` lie in one range, which may be no operator after all. */
static bool find_call(struct trace *trace, struct range range, uint32_t first, uint32_t end, struct library_call *found,
                      struct error *error)
{
    const struct operation *operations = trace_summary(trace)->operations;
    struct executed executed = {.main = first};
    for (uint32_t i = first; i < end; i++)
        if (operation_is_traced(&operations[i]) && !add_executed(trace, i, &executed, error))
            return false;
    struct call *call = calloc(1, sizeof *call + RANGE_ARGUMENTS * sizeof(struct argument));
    if (!call)
        return fail_out_of_memory(error);
    read_sizes(range.sizes, range.rule->signature, call);
    struct translation translation = {
        .call = call, .rule = range.rule, .dtype = &executed.dtype, .infers_settings = true};
    translate(&translation);
    /* One operator cannot stand for the unequal groups of a grouped product. */
    bool is_whole = translation.count == 1 || (translation.count && translation.ops[0].kind != OP_GEMM);
    *found = (struct library_call){is_whole && executed.most > 0, translation.ops[0], executed.main};
    if (found->is_found)
        infer_settings(&found->op, call, &executed);
    free(call);
    return true;
}

/* Ranges carry a number of their own, so equal text is one call. */
static uint32_t end_of_range(const struct trace_summary *summary, uint32_t first, size_t length)
{
    uint32_t end = first + 1;
    while (end < summary->operation_count && summary->operations[end].range &&
           !strncmp(summary->operations[end].range, summary->operations[first].range, length))
        end++;
    return end;
}

bool model_operators(struct trace *trace, const struct arch *arch, enum cache_start cache,
                     struct kernel_result *kernels, struct result *result, struct error *error)
{
    const struct trace_summary *summary = trace_summary(trace);
    size_t found = 0;
    for (uint32_t first = 0, end; first < summary->operation_count; first = end) {
        struct range range = find_range(summary->operations[first].range);
        end = range.rule ? end_of_range(summary, first, range.length) : first + 1;
        struct library_call call = {0};
        if (range.rule && !find_call(trace, range, first, end, &call, error))
            return false;
        if (!call.is_found)
            continue;
        struct estimate estimate;
        if (!estimate_op_in_program(arch, &fitted_constants, &call.op, cache, NULL, &estimate, error))
            return false;
        for (uint32_t i = first; i < end; i++)
            kernels[i] = (struct kernel_result){.method = "model", .limiter = LIMITER_LAUNCH};
        if (!kernel_from_estimate(arch, &call.op, &estimate, &kernels[call.main_launch]))
            return fail_out_of_memory(error);
        found++;
    }
    if (!found)
        return fail(error, "--ops found no product, convolution or attention with shapes; capture the program inside "
                           "torch.autograd.profiler.emit_nvtx(record_shapes=True)");
    return result_add_note(result,
                           "%zu library calls are predicted as operators, with channels last; their types, strides and "
                           "masks are inferred from the kernels, and each call's time stands with its main kernel.",
                           found) ||
           fail_out_of_memory(error);
}
