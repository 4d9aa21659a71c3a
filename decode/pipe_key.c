#include "decode/pipe_key.h"

#include "archs/limiter_key.h"
#include "archs/values.h"

static bool counts_towards(const struct op *op, enum limiter limiter)
{
    static const enum limiter limiters[PIPE_COUNT] = {
        [PIPE_FP32] = LIMITER_FP32,    [PIPE_IMAD] = LIMITER_INTEGER, [PIPE_ALU] = LIMITER_INTEGER,
        [PIPE_FP16] = LIMITER_FP16,    [PIPE_FP64] = LIMITER_FP64,    [PIPE_SFU] = LIMITER_SFU,
        [PIPE_TENSOR] = LIMITER_TENSOR};
    return limiters[op->pipe] == limiter;
}

static const char *tensor_key(const struct arch *arch, const struct op *op, const char *mnemonic)
{
    static const char *const keys[] = {[TENSOR_FP16] = "tensor.fp16", [TENSOR_FP16_FP32_SUM] = "tensor.fp16_fp32_sum",
                                       [TENSOR_BF16] = "tensor.bf16", [TENSOR_TF32] = "tensor.tf32",
                                       [TENSOR_FP8] = "tensor.fp8",   [TENSOR_INT8] = "tensor.int8",
                                       [TENSOR_FP64] = "tensor.fp64"};
    if (op->pipe != PIPE_TENSOR)
        return op->pipe == PIPE_FP64 ? "pipes.fp64.lanes" : "pipes.fp32.lanes";
    struct opcode opcode = opcode_of(mnemonic);
    struct error unknown;
    double rate = parameter_number(parameter_find(keys[opcode.tensor_type], &unknown), arch);
    if (rate == 0)
        return keys[TENSOR_FP16_FP32_SUM];
    /* An instruction's operands, or its least time, can hold the pipe for as long as its multiply-adds do. */
    double multiply_adds = (double)opcode.m * opcode.n * opcode.k;
    bool is_fixed = op->class == CLASS_WGMMA
                        ? multiply_adds / rate <= op->amount
                        : opcode.tensor_type == TENSOR_FP64 &&
                              multiply_adds * arch->sm.sub_cores / rate <= arch->tensor.fp64_least_cycles;
    return is_fixed ? CLOCK_KEY : keys[opcode.tensor_type];
}

const char *pipe_key(const struct arch *arch, const struct program *program, enum limiter limiter,
                     const double class_ticks[CLASS_COUNT])
{
    static const char *const keys[CLASS_COUNT] = {[CLASS_ALU] = "pipes.alu.lanes",
                                                  [CLASS_FP32] = "pipes.fp32.lanes",
                                                  [CLASS_IMAD] = "pipes.imad.lanes",
                                                  [CLASS_DOT] = "pipes.dp4a_lanes",
                                                  [CLASS_FP16] = "pipes.fp16.lanes",
                                                  [CLASS_FP64] = "pipes.fp64.lanes",
                                                  [CLASS_CONVERT] = "pipes.convert.lanes",
                                                  [CLASS_SFU] = "pipes.sfu.lanes",
                                                  [CLASS_CONVERT64] = "pipes.convert64.lanes"};
    const struct op *busiest = NULL;
    for (const struct op *op = program->ops; op < program->ops + program->code->instruction_count; op++)
        if (counts_towards(op, limiter) && (!busiest || class_ticks[op->class] > class_ticks[busiest->class]))
            busiest = op;
    if (!busiest)
        return NULL;
    if (busiest->class == CLASS_MMA || busiest->class == CLASS_WGMMA)
        return tensor_key(arch, busiest, program->code->instructions[busiest - program->ops].mnemonic);
    return keys[busiest->class];
}
