/* Cycles that each instruction needs from each register bank, with and without the reuse cache. */
#include "common/numbers.h"
#include "decode/program.h"

#include <string.h>

enum { MAX_BANKS = 4, SLOT_COUNT = 3, NO_REGISTER = 255 };

static uint32_t pack_cycles(const unsigned reads[MAX_BANKS], uint32_t ports)
{
    uint32_t packed = 0;
    for (unsigned bank = 0; bank < MAX_BANKS; bank++)
        packed |= (uint32_t)divide_up(reads[bank], ports) << 8 * bank;
    return packed;
}

/* A register that an instruction names twice is read once. */
static bool was_named_before(const struct instruction *instruction, unsigned index)
{
    for (unsigned i = 0; i < index; i++)
        if (instruction->sources[i].file == REGISTERS_VECTOR &&
            instruction->sources[i].first == instruction->sources[index].first)
            return true;
    return false;
}

static void count_reads(struct op *op, const struct instruction *instruction, uint8_t kept[SLOT_COUNT][MAX_BANKS],
                        const struct arch_sm *sm)
{
    unsigned reads[2][MAX_BANKS] = {{0}};
    for (unsigned i = 0; i < instruction->source_count; i++) {
        const struct register_range *source = &instruction->sources[i];
        bool is_accumulator = op->class == CLASS_MMA && source->slot == SLOT_COUNT - 1; /* read later, in gaps */
        if (source->file != REGISTERS_VECTOR || source->slot >= SLOT_COUNT || is_accumulator)
            continue;
        bool is_new = !was_named_before(instruction, i);
        for (unsigned number = source->first; number < source->first + min_u64(source->count, 4); number++) {
            unsigned bank = number % sm->register_banks;
            reads[0][bank] += is_new;
            reads[1][bank] += is_new && kept[source->slot][bank] != source->first;
        }
        bool is_kept = instruction->control.reuse_mask >> source->slot & 1;
        for (unsigned number = source->first; number < source->first + min_u64(source->count, 4); number++)
            kept[source->slot][number % sm->register_banks] = is_kept ? source->first : NO_REGISTER;
    }
    op->bank_reads[0] = pack_cycles(reads[0], sm->register_ports);
    op->bank_reads[1] = pack_cycles(reads[1], sm->register_ports);
}

/* Another target's compiler would place registers for its own banks, so foreign code has no conflicts. */
void count_bank_reads(struct program *program, const struct arch *arch)
{
    const struct code *code = program->code;
    if (!code->has_control_bits || code->target_sm != arch->target_sm)
        return;
    uint8_t kept[SLOT_COUNT][MAX_BANKS];
    memset(kept, NO_REGISTER, sizeof kept);
    for (uint32_t i = 0; i < code->instruction_count; i++)
        if (class_has(program->ops[i].class, TRAIT_READS_AT_ISSUE))
            count_reads(&program->ops[i], &code->instructions[i], kept, &arch->sm);
}
