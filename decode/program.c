#include "decode/program.h"

#include "common/target.h"
#include "traces/operands.h"

#include <math.h>
#include <string.h>

enum { CODE_LINES = 1 << 16, CODE_SLOTS = 1 << 12, WGMMA_ROW_BYTES = 32, DATA_PATH_BYTES = 128 };
enum { USUAL_MMA_MULTIPLIES = 16 * 8 * 16 };
enum { COMPILED_LATENCY_CYCLES = 4 };
#define FIRST_CODE_LINE 0xe0000000U

struct decoder {
    const struct arch *arch;
    const struct code *code;
    struct result *result;
    struct error *error;
};

static uint32_t ticks_of(double cycles)
{
    return (uint32_t)lround(fmin(cycles, UINT16_MAX) * TICKS_PER_CYCLE);
}

static void use_pipe(struct op *op, enum pipe pipe, const struct arch_pipe *config, const struct arch *arch,
                     unsigned passes)
{
    op->pipe = (uint8_t)pipe;
    op->hold_ticks = ticks_of((double)passes * WARP_LANES * arch->sm.sub_cores / config->lanes);
    op->latency_cycles = (uint16_t)config->latency_cycles;
}

static bool is_native(const struct decoder *decoder)
{
    return decoder->code->has_control_bits && decoder->code->target_sm == decoder->arch->target_sm;
}

/* Where FP32 has more lanes than IMAD, it can use the others meanwhile. */
static enum pipe imad_pipe(const struct arch *arch)
{
    return arch->pipes.imad.lanes < arch->pipes.fp32.lanes ? PIPE_IMAD : PIPE_FP32;
}

static enum pipe memory_pipe(const struct opcode *opcode)
{
    bool is_far = opcode->space != SPACE_NONE && opcode->space != SPACE_SHARED;
    return is_far || opcode->class == CLASS_TEXTURE ? PIPE_GLOBAL : PIPE_SHARED;
}

static void choose_pipe(struct op *op, const struct opcode *opcode, const struct arch *arch)
{
    const struct arch_pipes *pipes = &arch->pipes;
    switch (opcode->class) {
    case CLASS_ALU:
        use_pipe(op, pipes->alu_shares_fp32 ? PIPE_FP32 : PIPE_ALU, &pipes->alu, arch, 1);
        return;
    case CLASS_FP32:
        use_pipe(op, PIPE_FP32, &pipes->fp32, arch, 1);
        return;
    case CLASS_IMAD:
        use_pipe(op, imad_pipe(arch), &pipes->imad, arch, opcode->passes);
        return;
    case CLASS_DOT:
        use_pipe(op, pipes->dp4a_lanes < pipes->fp32.lanes ? PIPE_IMAD : PIPE_FP32,
                 &(struct arch_pipe){pipes->dp4a_lanes, pipes->imad.latency_cycles}, arch, 1);
        return;
    case CLASS_FP16:
        use_pipe(op, PIPE_FP16, &pipes->fp16, arch, 1);
        return;
    case CLASS_FP64:
        use_pipe(op, PIPE_FP64, &pipes->fp64, arch, 1);
        return;
    case CLASS_SFU:
        use_pipe(op, PIPE_SFU, &pipes->sfu, arch, 1);
        return;
    case CLASS_CONVERT:
        use_pipe(op, PIPE_SFU, &pipes->convert, arch, 1);
        return;
    case CLASS_CONVERT64:
        use_pipe(op, PIPE_SFU, &pipes->convert64, arch, 1);
        return;
    case CLASS_UNIFORM:
        use_pipe(op, PIPE_UNIFORM, &pipes->uniform, arch, 1);
        return;
    case CLASS_SPECIAL_REGISTER:
        op->pipe = PIPE_SPECIAL;
        op->hold_ticks = pipes->special_register_interval_cycles * TICKS_PER_CYCLE;
        op->latency_cycles = (uint16_t)pipes->special_register_cycles;
        return;
    case CLASS_CALL:
    case CLASS_RECONVERGE:
    case CLASS_BRANCH:
        op->pipe = PIPE_BRANCH;
        op->hold_ticks = pipes->branch_interval_cycles * TICKS_PER_CYCLE;
        return;
    case CLASS_CONSTANT_LOAD:
        op->pipe = PIPE_CONSTANT;
        op->hold_ticks = arch->fetch.constant_interval_cycles * TICKS_PER_CYCLE;
        op->latency_cycles = (uint16_t)arch->fetch.constant_cycles;
        return;
    default:
        if (class_has(opcode->class, TRAIT_MEMORY_QUEUE))
            op->pipe = (uint8_t)memory_pipe(opcode);
        return;
    }
}

static uint32_t tensor_rate(const struct arch_tensor *tensor, enum tensor_type type)
{
    const uint32_t rates[] = {
        [TENSOR_FP16] = tensor->fp16, [TENSOR_FP16_FP32_SUM] = tensor->fp16_fp32_sum,
        [TENSOR_BF16] = tensor->bf16, [TENSOR_TF32] = tensor->tf32,
        [TENSOR_FP8] = tensor->fp8,   [TENSOR_INT8] = tensor->int8,
        [TENSOR_FP64] = tensor->fp64,
    };
    return rates[type];
}

/* A type that the tensor cores lack runs as FP16 where that is as wide, and else on the ordinary lanes. */
static bool lower_mma(struct op *op, const struct opcode *opcode, const char *mnemonic, const struct decoder *decoder)
{
    const struct arch *arch = decoder->arch;
    bool is_fp64 = opcode->tensor_type == TENSOR_FP64;
    bool runs_as_fp16 = arch->tensor.fp16_fp32_sum && !is_fp64 && opcode->tensor_type != TENSOR_TF32;
    uint32_t rate = runs_as_fp16 ? arch->tensor.fp16_fp32_sum
                    : is_fp64    ? arch->pipes.fp64.lanes
                                 : arch->pipes.fp32.lanes;
    op->pipe = runs_as_fp16 ? PIPE_TENSOR : is_fp64 ? PIPE_FP64 : PIPE_FP32;
    op->hold_ticks = ticks_of((double)opcode->m * opcode->n * opcode->k * arch->sm.sub_cores / rate);
    return result_add_note(decoder->result, "This GPU has no %s, so its multiply-adds run at the rate of the %s.",
                           mnemonic,
                           runs_as_fp16 ? "FP16 tensor cores"
                           : is_fp64    ? "FP64 lanes"
                                        : "FP32 lanes") ||
           fail_out_of_memory(decoder->error);
}

/* What warp-level mma loses of the peak is a fixed time for each instruction, so small shapes lose more. */
static double mma_cycles(const struct opcode *opcode, double rate, const struct arch *arch)
{
    double cycles = (double)opcode->m * opcode->n * opcode->k * arch->sm.sub_cores / rate;
    if (opcode->tensor_type == TENSOR_FP64)
        return fmax(cycles, arch->tensor.fp64_least_cycles);
    double usual_cycles = (double)USUAL_MMA_MULTIPLIES * arch->sm.sub_cores / fmax(arch->tensor.fp16, rate / 2);
    return cycles + usual_cycles * (1 / arch->tensor.mma_efficiency - 1);
}

static bool decode_mma(struct op *op, const struct opcode *opcode, const char *mnemonic, const struct decoder *decoder)
{
    const struct arch *arch = decoder->arch;
    double rate = tensor_rate(&arch->tensor, opcode->tensor_type);
    if (rate > 0) {
        op->pipe = PIPE_TENSOR;
        op->hold_ticks = ticks_of(mma_cycles(opcode, rate, arch));
        if (opcode->tensor_type != TENSOR_FP64)
            op->amount = (uint16_t)ticks_of((double)opcode->m * opcode->n * opcode->k * arch->sm.sub_cores / rate);
    } else if (!lower_mma(op, opcode, mnemonic, decoder)) {
        return false;
    }
    op->latency_cycles = (uint16_t)min_u64(UINT16_MAX, arch->tensor.latency_cycles + op->hold_ticks / TICKS_PER_CYCLE);
    return true;
}

static bool takes_a_from_registers(const struct instruction *instruction)
{
    for (unsigned i = 0; i < instruction->source_count; i++) {
        const struct register_range *source = &instruction->sources[i];
        if (source->file == REGISTERS_VECTOR && source->first != instruction->destinations[0].first)
            return true;
    }
    return false;
}

/* The four warps each hold their own tensor core, for as long as the multiply-adds or the operands take. */
static void decode_wgmma(struct op *op, const struct opcode *opcode, const struct instruction *instruction,
                         const struct arch *arch)
{
    uint32_t rate = (uint32_t)max_u64(1, tensor_rate(&arch->tensor, opcode->tensor_type));
    uint32_t rows = opcode->n + (takes_a_from_registers(instruction) ? 0 : opcode->m);
    op->amount = (uint16_t)(rows * WGMMA_ROW_BYTES / DATA_PATH_BYTES);
    op->pipe = PIPE_TENSOR;
    op->hold_ticks = ticks_of(fmax((double)opcode->m * opcode->n * opcode->k / rate, op->amount));
    op->slack_ticks = (arch->tensor.wgmma_queue_depth - 1) * op->hold_ticks;
    op->latency_cycles =
        (uint16_t)(arch->tensor.wgmma_latency_cycles + (rows > opcode->n ? arch->shared.latency_cycles : 0));
}

static const char *missing_unit(enum opcode_class class, const struct arch *arch)
{
    if (class == CLASS_WGMMA && !arch->tensor.has_wgmma)
        return "warpgroup mma";
    return class_has(class, TRAIT_BULK_COPY) && !arch->tma.is_present ? "a tensor memory accelerator" : NULL;
}

static uint16_t flags_of(const struct instruction *instruction, const struct opcode *opcode, uint32_t index)
{
    uint32_t given = instruction->flags;
    bool reads_constant = instruction->constant_bank != NO_CONSTANT_BANK && !(given & INSTRUCTION_RECORDED);
    return (uint16_t)((given & INSTRUCTION_RECORDED ? OP_RECORDED : 0) | (given & INSTRUCTION_POLLS ? OP_POLLS : 0) |
                      (given & INSTRUCTION_SIGNALS ? OP_SIGNALS : 0) |
                      (given & INSTRUCTION_COMMITS_GROUP ? OP_COMMITS_GROUP : 0) |
                      (index % OPS_PER_LINE ? 0 : OP_STARTS_LINE) | (reads_constant ? OP_READS_CONSTANT : 0) |
                      (opcode->skips_l1 ? OP_SKIPS_L1 : 0) | (opcode->fetches_line ? OP_FETCHES_LINE : 0) |
                      (opcode->merges_lanes ? OP_MERGES_LANES : 0) | (opcode->is_float ? OP_IS_FLOAT : 0) |
                      (opcode->multicasts ? OP_MULTICASTS : 0) |
                      (instruction->value_count > BULK_PLAIN_VALUE_COUNT ? OP_USES_TENSOR_MAP : 0));
}

static uint8_t scoreboard_or_none(uint8_t scoreboard)
{
    return scoreboard < SCOREBOARD_COUNT ? scoreboard : NO_SCOREBOARD;
}

static void copy_control(struct op *op, const struct control *control)
{
    op->stall_cycles = (uint16_t)max_u64(control->stall_cycles, control->yields ? 2 : 1);
    op->flags |= control->yields ? OP_YIELDS : 0;
    op->wait_mask = control->wait_mask & ((1U << SCOREBOARD_COUNT) - 1);
    op->write_scoreboard = scoreboard_or_none(control->write_scoreboard);
    op->read_scoreboard = scoreboard_or_none(control->read_scoreboard);
}

static bool note_stand_ins(const struct opcode *opcode, const struct decoder *decoder)
{
    decoder->result->unknown_opcodes += !opcode->is_known;
    return opcode->class != CLASS_TEXTURE ||
           result_add_note(decoder->result, "Texture and surface accesses are timed as hits in L1.");
}

/* What this GPU's compiler would use in place of an instruction that it lacks, or has only for compatibility. */
static struct opcode opcode_on(const struct arch *arch, const struct instruction *instruction)
{
    struct opcode opcode = opcode_of(instruction->mnemonic);
    bool sets_constant = instruction->source_count == !!(instruction->flags & INSTRUCTION_GUARDED);
    if (opcode.class == CLASS_FP16 && sets_constant && arch->pipes.fp16.lanes < arch->pipes.imad.lanes)
        opcode.class = CLASS_ALU;
    if (opcode.class == CLASS_DOT && !arch->pipes.dp4a_lanes) {
        opcode.class = CLASS_IMAD;
        opcode.passes = DP4A_PRODUCTS;
    }
    return opcode;
}

static bool decode_op(struct op *op, uint32_t index, const struct decoder *decoder)
{
    static const struct control no_control = {.write_scoreboard = NO_SCOREBOARD, .read_scoreboard = NO_SCOREBOARD};
    const struct instruction *instruction = &decoder->code->instructions[index];
    struct opcode opcode = opcode_on(decoder->arch, instruction);
    const char *missing = missing_unit(opcode.class, decoder->arch);
    if (missing)
        return fail(
            decoder->error,
            "it uses %s, which needs %s that %s lacks; `warpclock model gemm` and the like predict operators instead",
            instruction->mnemonic, missing, decoder->arch->name);
    bool sets_registers = opcode.class == CLASS_SET_REGISTERS;
    *op = (struct op){
        .flags = flags_of(instruction, &opcode, index),
        .amount = (uint16_t)instruction->immediates[sets_registers ? 0 : 1],
        .constant_line = (uint16_t)(instruction->constant_offset_bytes / CONSTANT_LINE_BYTES),
        .constant_bank = instruction->constant_bank,
        .class = (uint8_t)opcode.class,
        .space = (uint8_t)opcode.space,
        .access_bytes = opcode.access_bytes,
        .counted_scoreboard = (uint8_t)(instruction->immediates[0] % SCOREBOARD_COUNT),
    };
    copy_control(op, decoder->code->has_control_bits ? &instruction->control : &no_control);
    choose_pipe(op, &opcode, decoder->arch);
    if (opcode.class == CLASS_FP16 && decoder->arch->pipes.fp16_in_halves && is_native(decoder)) {
        op->pipe = opcode.uses_tensor_core ? PIPE_TENSOR : imad_pipe(decoder->arch);
        op->hold_ticks *= 2;
    }
    if (decoder->arch->l1.cache.is_bypassed ||
        (!decoder->arch->l1.caches_global && opcode.space == SPACE_GLOBAL && !opcode.is_read_only))
        op->flags |= OP_SKIPS_L1;
    if (opcode.class == CLASS_WGMMA)
        decode_wgmma(op, &opcode, instruction, decoder->arch);
    if (opcode.class == CLASS_MMA && !decode_mma(op, &opcode, instruction->mnemonic, decoder))
        return false;
    return note_stand_ins(&opcode, decoder) || fail_out_of_memory(decoder->error);
}

/* Only commits are kept apart as groups. A counted wait for anything else waits for all of it. */
static void resolve_counted_waits(struct program *program)
{
    struct op *end = program->ops + program->code->instruction_count;
    uint32_t committing = program->code->has_control_bits ? 0 : UINT32_MAX;
    for (const struct op *op = program->ops; op < end; op++)
        committing |= op->class == CLASS_COMMIT_COPIES ? 1U << op->write_scoreboard | 1U << op->read_scoreboard : 0;
    for (struct op *op = program->ops; op < end; op++)
        if (op->class == CLASS_WAIT_COUNT && (!op->amount || !(committing >> op->counted_scoreboard & 1)))
            op->wait_mask |= 1U << op->counted_scoreboard;
}

static bool has_fma_halves(const struct arch *arch)
{
    return arch->pipes.fp32.lanes == WARP_LANES * arch->sm.sub_cores &&
           2 * arch->pipes.imad.lanes == arch->pipes.fp32.lanes;
}

static void mark_units(struct program *program, const struct arch *arch)
{
    program->scoreboard_mask = 1U << INTERNAL_SCOREBOARD | 1U << DRAIN_SCOREBOARD;
    for (struct op *op = program->ops; op < program->ops + program->code->instruction_count; op++) {
        bool is_scoreboarded = op->write_scoreboard != NO_SCOREBOARD || op->read_scoreboard != NO_SCOREBOARD;
        if (is_scoreboarded || !class_has(op->class, TRAIT_ONLY_HOLDS_PIPE) || op->flags & OP_RECORDED)
            op->flags |= OP_NEEDS_UNIT;
        if (op->class == CLASS_MMA && op[1].class == CLASS_MMA &&
            target_has(arch->target_sm, TARGET_MMA_NEEDS_TWO_WARPS))
            op->stall_cycles = (uint16_t)max_u64(op->stall_cycles, op->hold_ticks / TICKS_PER_CYCLE + 1);
        if (has_fma_halves(arch) && (op->class == CLASS_FP32 || op->class == CLASS_IMAD || op->class == CLASS_DOT)) {
            op->flags |= OP_USES_FMA_HALF;
            op->slack_ticks = op->class == CLASS_FP32 ? 0 : 2 * op->hold_ticks;
        }
        if (is_scoreboarded && op->class != CLASS_WGMMA)
            op->slack_ticks = arch->pipes.queue_depth * op->hold_ticks;
        op->stall_cycles += (uint16_t)(op->class == CLASS_CALL         ? arch->sm.call_cycles
                                       : op->class == CLASS_RECONVERGE ? arch->sm.divergence_cycles
                                                                       : 0);
        program->uses_tensor_cores |= op->class == CLASS_WGMMA || (op->class == CLASS_MMA && op->amount);
        program->scoreboard_mask |= 1U << op->write_scoreboard | 1U << op->read_scoreboard;
    }
}

/* Stall counts have the latency of FP32 and integer work built in, which is the same on every target that has them. */
static bool has_compiled_latencies(const struct arch_pipes *pipes)
{
    return pipes->fp32.latency_cycles == COMPILED_LATENCY_CYCLES &&
           pipes->alu.latency_cycles == COMPILED_LATENCY_CYCLES &&
           pipes->imad.latency_cycles == COMPILED_LATENCY_CYCLES;
}

static bool note_other_target(const struct decoder *decoder)
{
    const struct code *code = decoder->code;
    return code->target_sm == decoder->arch->target_sm ||
           result_add_note(
               decoder->result,
               "The code was compiled for sm_%u, another target%s: %sthis GPU's compiler might choose other "
               "code.",
               code->target_sm, target_is_known(code->target_sm) ? "" : ", which is unknown to warpclock",
               code->has_control_bits ? "its stall counts are worked out again from registers, and " : "");
}

static bool retime(struct program *program, const struct decoder *decoder)
{
    const struct code *code = program->code;
    if (is_native(decoder) && has_compiled_latencies(&decoder->arch->pipes))
        return true;
    if (!code->has_control_bits)
        assign_scoreboards(program);
    derive_stalls(program, decoder->arch);
    if (is_native(decoder))
        return result_add_note(decoder->result, "The pipes' latencies are not those that the code was compiled for, so "
                                                "its stall counts are worked out again from registers.") ||
               fail_out_of_memory(decoder->error);
    bool is_noted =
        note_other_target(decoder) &&
        (code->has_control_bits ||
         result_add_note(decoder->result, "The trace has no control bits, so dependences come from registers."));
    return is_noted || fail_out_of_memory(decoder->error);
}

bool program_decode(struct program *program, const struct code *code, uint32_t code_id, const struct arch *arch,
                    struct result *result, struct error *error)
{
    struct decoder decoder = {arch, code, result, error};
    program->code = code;
    program->first_line = FIRST_CODE_LINE + code_id % CODE_SLOTS * CODE_LINES;
    /* One more, since a warp looks at the op after its last. */
    program->ops = calloc(code->instruction_count + (size_t)1, sizeof *program->ops);
    if (!program->ops)
        return fail_out_of_memory(error);
    for (uint32_t i = 0; i < code->instruction_count; i++)
        if (!decode_op(&program->ops[i], i, &decoder))
            return false;
    if (!retime(program, &decoder))
        return false;
    count_bank_reads(program, arch);
    resolve_counted_waits(program);
    mark_units(program, arch);
    return true;
}

void program_free(struct program *program)
{
    free(program->ops);
    *program = (struct program){0};
}
