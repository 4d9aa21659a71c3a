/* Does the compiler's work for code that has no control bits, or those of another GPU. It reads the code in order. */
#include "common/numbers.h"
#include "decode/program.h"

enum { FILE_REGISTERS = 256, REGISTER_COUNT = 4 * FILE_REGISTERS, FIRST_SPARE_SCOREBOARD = 8, LOOP_REACH = 4096 };

static unsigned register_at(const struct register_range *range, unsigned offset)
{
    return range->file % 4U * FILE_REGISTERS + (range->first + offset) % FILE_REGISTERS;
}

#define FOR_REGISTERS(number, ranges, range_count)                                                 \
    for (const struct register_range *range = (ranges); range < (ranges) + (range_count); range++) \
        for (unsigned offset = 0, (number) = register_at(range, 0); offset < range->count;         \
             (number) = register_at(range, ++offset))

static bool names_register(const struct register_range *ranges, unsigned count, unsigned wanted)
{
    FOR_REGISTERS(number, ranges, count)
    if (number == wanted)
        return true;
    return false;
}

/* A result that nothing after it reads must be for a loop's next turn, so the readers before it wait for it. */
static void carry_round_loop(struct program *program, uint32_t producer, unsigned number)
{
    for (uint32_t i = producer; i-- > 0 && producer - i < LOOP_REACH;) {
        const struct instruction *instruction = &program->code->instructions[i];
        if (names_register(instruction->destinations, instruction->destination_count, number))
            return;
        if (names_register(instruction->sources, instruction->source_count, number))
            program->ops[i].wait_mask |= 1U << program->ops[producer].write_scoreboard;
    }
}

struct pending {
    uint32_t scoreboard_mask, producer;
    bool is_unread;
};

static void overwrite(struct program *program, struct pending *pending, unsigned number, uint32_t index)
{
    struct op *op = &program->ops[index];
    bool is_slow = op->write_scoreboard != NO_SCOREBOARD;
    bool is_guarded = program->code->instructions[index].flags & INSTRUCTION_GUARDED;
    if (pending->is_unread)
        carry_round_loop(program, pending->producer, number);
    pending->scoreboard_mask = (is_guarded ? pending->scoreboard_mask : 0) | (is_slow ? 1U << op->write_scoreboard : 0);
    pending->producer = index;
    pending->is_unread = is_slow;
}

void assign_scoreboards(struct program *program)
{
    struct pending registers[REGISTER_COUNT] = {{0}};
    unsigned assigned = 0;
    for (uint32_t i = 0; i < program->code->instruction_count; i++) {
        const struct instruction *instruction = &program->code->instructions[i];
        struct op *op = &program->ops[i];
        FOR_REGISTERS(number, instruction->sources, instruction->source_count)
        {
            op->wait_mask |= registers[number].scoreboard_mask;
            registers[number].is_unread = false;
        }
        if (op->class == CLASS_COMMIT_COPIES)
            op->write_scoreboard = 0;
        else if (instruction->destination_count && !class_has(op->class, TRAIT_FIXED_LATENCY))
            op->write_scoreboard = FIRST_SPARE_SCOREBOARD + assigned++ % (MAX_SCOREBOARDS - FIRST_SPARE_SCOREBOARD);
        FOR_REGISTERS(number, instruction->destinations, instruction->destination_count)
        overwrite(program, &registers[number], number, i);
    }
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        if (registers[number].is_unread)
            carry_round_loop(program, registers[number].producer, number);
}

/* Two instructions issue together if the second needs nothing of the first, and neither is in another pair. */
static void pair_ops(struct program *program)
{
    for (uint32_t i = 1; i < program->code->instruction_count; i++) {
        const struct instruction *first = &program->code->instructions[i - 1], *second = first + 1;
        struct op *op = &program->ops[i - 1];
        bool is_free = op->stall_cycles == 1 && !op[1].wait_mask && op->pipe != PIPE_BRANCH;
        FOR_REGISTERS(number, second->sources, second->source_count)
        is_free = is_free && !names_register(first->destinations, first->destination_count, number);
        op->flags |= is_free ? OP_PAIRS : 0;
        i += is_free;
    }
}

/* A guard is the first source. It is read before the others, so it must be ready sooner. */
static const struct register_range *guard_of(const struct instruction *instruction)
{
    bool is_guarded = instruction->flags & INSTRUCTION_GUARDED && instruction->source_count;
    return is_guarded && instruction->sources[0].file >= REGISTERS_PREDICATE ? instruction->sources : NULL;
}

void derive_stalls(struct program *program, const struct arch *arch)
{
    uint64_t ready_cycles[REGISTER_COUNT] = {0}, guard_cycles[REGISTER_COUNT] = {0};
    uint64_t pipe_ticks[PIPE_COUNT] = {0}, last_cycle = 0;
    for (uint32_t i = 0; i < program->code->instruction_count; i++) {
        const struct instruction *instruction = &program->code->instructions[i];
        struct op *op = &program->ops[i];
        uint64_t cycle = last_cycle + 1;
        FOR_REGISTERS(number, instruction->sources, instruction->source_count)
        cycle = max_u64(cycle, ready_cycles[number]);
        if (guard_of(instruction))
            cycle = max_u64(cycle, guard_cycles[register_at(guard_of(instruction), 0)]);
        if (i)
            op[-1].stall_cycles = (uint16_t)min_u64(cycle - last_cycle, UINT16_MAX);
        op->stall_cycles = 1;
        /* Waiting for a pipe is no stall count, but it does bring results nearer. */
        bool is_fixed = op->write_scoreboard == NO_SCOREBOARD && op->class != CLASS_WGMMA;
        if (is_fixed) {
            cycle = max_u64(cycle, pipe_ticks[op->pipe] / TICKS_PER_CYCLE);
            pipe_ticks[op->pipe] = cycle * TICKS_PER_CYCLE + op->hold_ticks;
        }
        FOR_REGISTERS(number, instruction->destinations, instruction->destination_count)
        {
            ready_cycles[number] = is_fixed ? cycle + op->latency_cycles : 0;
            guard_cycles[number] = is_fixed ? cycle + arch->pipes.guard_cycles : 0;
        }
        last_cycle = cycle;
    }
    if (arch->sm.issue_width > 1)
        pair_ops(program);
}
