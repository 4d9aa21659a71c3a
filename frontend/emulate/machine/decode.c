#include "frontend/emulate/machine/decode.h"

#include "common/text.h"
#include "frontend/emulate/machine/driver_bank.h"
#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/modifiers.h"
#include "frontend/sass/widths.h"
#include "traces/mnemonic.h"

#include <fenv.h>
#include <string.h>

static void stop_as_unsupported(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    warp_fault(
        warp, FAULT_UNSUPPORTED, lowest_bit(mask),
        "the emulator does not support the instruction `%s`; trace this program on a GPU with `warpclock capture`",
        op->sass->text);
}

static void stop_past_the_end(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    (void)op;
    warp_fault(warp, FAULT_ILLEGAL_ADDRESS, lowest_bit(mask), "ran past the end of the kernel's code");
}

static void execute_rounded(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    fesetround(modes[op->rounding]);
    op->rounded(warp, op, mask);
    fesetround(FE_TONEAREST);
}

static uint16_t vector_row(unsigned number, uint16_t absent_row)
{
    return number == SASS_RZ ? absent_row : (uint16_t)(VECTOR_ROW + number);
}

static uint16_t uniform_row(unsigned number, uint16_t absent_row)
{
    return number == SASS_URZ ? absent_row : (uint16_t)(UNIFORM_ROW + number);
}

/* Other names, such as those of special registers, are left to the form. */
static uint16_t row_of(const struct sass_operand *operand, uint16_t absent_row)
{
    if (operand->kind == SASS_REGISTER)
        return vector_row(operand->number, absent_row);
    if (operand->kind == SASS_UNIFORM || operand->kind == SASS_DESCRIPTOR)
        return uniform_row(operand->number, absent_row);
    if (text_starts_with(operand->word, "Rpc"))
        return RETURN_ROW + text_ends_with(operand->word, "HI");
    char *end = NULL;
    unsigned long number = operand->word[0] == 'B' ? strtoul(operand->word + 1, &end, 10) : 0;
    return end && !*end && number < RETURN_ROW - JOIN_ROW ? (uint16_t)(JOIN_ROW + number) : absent_row;
}

static uint8_t predicate_of(const struct sass_operand *operand)
{
    return operand->number + (operand->kind == SASS_UNIFORM_PREDICATE ? UNIFORM_PREDICATES : 0);
}

static struct condition condition_of(const struct sass_operand *operand)
{
    struct condition condition = {.flip = operand->negated ? ALL_LANES : 0, .is_sign = !sass_is_predicate(operand)};
    condition.row = condition.is_sign ? row_of(operand, ZERO_ROW) : 0;
    condition.predicate = condition.is_sign ? 0 : predicate_of(operand);
    return condition;
}

static bool read_selector(const char *suffix, uint8_t *selector)
{
    static const char *const selectors[] = {"", "B0", "B1", "B2", "B3", "H0", "H1", "H0_H0", "H1_H1", "H0_NH1", "F32"};
    static const char *const implied[] = {"H1_H0", "ROW", "COL", "24", "28"};
    for (size_t i = 0; i < COUNT_OF(selectors) + COUNT_OF(implied); i++) {
        if (strcmp(suffix, i < COUNT_OF(selectors) ? selectors[i] : implied[i - COUNT_OF(selectors)]) == 0) {
            *selector = i < COUNT_OF(selectors) ? (uint8_t)i : SELECT_WHOLE;
            return true;
        }
    }
    return false;
}

static void set_immediate(struct source *source, const struct sass_instruction *sass,
                          const struct sass_operand *operand)
{
    bool is_real = operand->kind == SASS_REAL;
    source->immediate[1] = (uint32_t)(is_real ? sass_bits(sass, 32, 32) : (uint64_t)operand->value);
    source->immediate[2] = (uint32_t)((uint64_t)operand->value >> 32);
    source->scalar = (const uint8_t *)&source->immediate[1];
    source->pair_offset = is_real ? -(int8_t)sizeof(uint32_t) : 0;
}

static bool is_readable(struct machine_program *program, const struct sass_operand *constant, unsigned bytes)
{
    uint64_t offset_bytes = (uint16_t)constant->value;
    return offset_bytes + bytes <= program->banks[constant->number].bytes &&
           (constant->number != 0 || driver_bank_note_read(program, (uint32_t)offset_bytes));
}

static bool add_source(struct machine_op *op, struct machine_program *program, const struct sass_operand *operand,
                       unsigned bytes)
{
    if (op->source_count == MAX_OP_SOURCES)
        return false;
    struct source *source = &op->sources[op->source_count++];
    *source = (struct source){.row = row_of(operand, ZERO_ROW),
                              .negated = operand->negated,
                              .inverted = operand->inverted,
                              .absolute = operand->absolute};
    if (operand->kind == SASS_INTEGER || operand->kind == SASS_REAL) {
        set_immediate(source, op->sass, operand);
    } else if (operand->kind == SASS_CONSTANT) {
        if (!is_readable(program, operand, bytes))
            return false;
        source->scalar = program->banks[operand->number].data + (uint16_t)operand->value;
    }
    return operand->kind == SASS_NAME || operand->kind == SASS_DESCRIPTOR ||
           read_selector(operand->word, &source->selector);
}

static struct address address_of(const struct sass_instruction *sass, const struct sass_operand *operand)
{
    bool is_wide = operand->kind == SASS_ADDRESS && sass_address_is_wide(sass, operand);
    return (struct address){
        .offset_bytes = operand->value,
        .base_row = vector_row(operand->base, ZERO_ROW),
        .uniform_row = uniform_row(operand->uniform, ZERO_ROW),
        .scale = operand->scale,
        .bank = operand->number,
        .is_wide = is_wide,
        .has_wide_base = is_wide && operand->base_bits != 32,
    };
}

static void read_results(struct machine_op *op, unsigned count)
{
    unsigned predicate_count = 0;
    for (const struct sass_operand *operand = op->sass->operands; operand < op->sass->operands + count; operand++) {
        if (!sass_is_predicate(operand)) {
            op->result_row = row_of(operand, SINK_ROW);
            op->is_uniform_result = operand->kind == SASS_UNIFORM;
        } else if (predicate_count < COUNT_OF(op->predicate_results)) {
            op->predicate_results[predicate_count++] =
                operand->number == SASS_PT ? SINK_PREDICATE : predicate_of(operand);
        }
    }
}

static bool read_operands(struct machine_op *op, struct machine_program *program)
{
    const struct sass_instruction *sass = op->sass;
    unsigned result_count = sass_is(sass, "BMOV RPCMOV") ? 1 : sass_destination_count(sass);
    struct sass_widths widths = sass_widths(sass);
    bool loads_constant = sass->info->record == RECORD_CONSTANT_INDEX;
    unsigned address_count = 0;
    read_results(op, result_count);
    for (unsigned i = result_count; i < sass->operand_count; i++) {
        const struct sass_operand *operand = &sass->operands[i];
        bool is_constant = operand->kind == SASS_CONSTANT;
        bool is_indexed = is_constant && (operand->base != SASS_RZ || operand->uniform != SASS_URZ);
        if (is_constant &&
            (operand->number >= CONSTANT_BANKS || operand->descriptor != SASS_URZ || is_indexed > loads_constant))
            return false;
        if (sass_is_predicate(operand) || strcmp(operand->word, "SIGN") == 0) {
            if (op->condition_count < MAX_OP_CONDITIONS)
                op->conditions[op->condition_count++] = condition_of(operand);
        } else if (operand->kind == SASS_ADDRESS || is_indexed) {
            op->addresses[address_count++ > 0] = address_of(sass, operand);
        } else if (operand->kind == SASS_REAL && i > 0 && operand[-1].kind == SASS_REAL) {
            continue; /* the second half of a packed immediate */
        } else if (!add_source(op, program, operand,
                               loads_constant ? op->access_bytes
                                              : sizeof(uint32_t) * widths.sources[op->source_count])) {
            return false;
        }
    }
    return true;
}

/* Copies have two sides, and their handlers choose the space of each. */
static enum address_space space_of(const struct opcode_info *info)
{
    if (info->record == RECORD_MBARRIER)
        return SPACE_SHARED;
    return info->record == RECORD_ADDRESS && info->space != SPACE_NONE ? info->space : SPACE_GENERIC;
}

static uint8_t activity_of(const struct machine_op *op, bool polls)
{
    if (polls || sass_has_modifier(op->sass, "PHASECHK"))
        return ACTIVITY_LOOK;
    const struct opcode_info *info = op->sass->info;
    if (info->class == CLASS_SLEEP)
        return ACTIVITY_SLEEP;
    if (info->class == CLASS_LOAD && info->space == SPACE_SHARED)
        return ACTIVITY_SHARED_READ;
    bool only_reads =
        info->class == CLASS_LOAD || info->class == CLASS_PREFETCH || info->record == RECORD_CONSTANT_INDEX;
    return op->is_recorded && !only_reads ? ACTIVITY_PROGRESS : 0;
}

static void note_interaction(struct machine_op *op, struct machine_program *program, uint32_t index)
{
    const struct sass_instruction *sass = op->sass;
    bool returns_old_value = sass_may_be_global(sass, CLASS_ATOMIC) && op->result_row != SINK_ROW;
    bool sees_other_blocks = sass_may_be_global(sass, CLASS_LOAD) && sass_has_modifier(sass, "GPU SYS") &&
                             sass_has_modifier(sass, "STRONG MMIO");
    bool polls = program->code.instructions[index].flags & INSTRUCTION_POLLS;
    op->activity = activity_of(op, polls);
    op->takes_turn = returns_old_value && sass_has_modifier(sass, "ADD INC DEC") && !type_is_real(op->types[0]);
    op->interacts = returns_old_value || sees_other_blocks || polls;
    program->blocks_interact |= op->interacts;
}

static void note_registers(struct machine_program *program, const struct instruction *instruction)
{
    for (const struct register_range *range = instruction->sources;
         range < instruction->sources + instruction->source_count; range++) {
        unsigned end = (unsigned)range->first + range->count;
        if (range->file == REGISTERS_VECTOR)
            program->vector_rows = (uint16_t)max_u64(program->vector_rows, min_u64(end, SASS_RZ));
        else if (range->file == REGISTERS_UNIFORM)
            program->uniform_rows = (uint16_t)max_u64(program->uniform_rows, min_u64(end, SASS_URZ));
    }
}

static void decode(struct machine_op *op, struct machine_program *program, uint32_t index)
{
    const struct sass_instruction *sass = &program->listing.instructions[index];
    const struct form *form = form_of(sass);
    *op = (struct machine_op){
        .execute = form ? form->execute : NULL,
        .guard = condition_of(&sass->guard),
        .predicate_results = {SINK_PREDICATE, SINK_PREDICATE},
        .result_row = SINK_ROW,
        .variant = form ? form->variant : 0,
        .space = (uint8_t)space_of(sass->info),
        .access_bytes = (uint8_t)mnemonic_access_bytes(sass->mnemonic),
        .sass = sass,
    };
    for (unsigned i = 0; i < MAX_OP_CONDITIONS; i++)
        op->conditions[i] = (struct condition){.flip = ALL_LANES, .predicate = SASS_PT};
    read_modifiers(sass, op);
    if (!form || !read_operands(op, program) || (form->prepare && !form->prepare(op, program))) {
        op->execute = stop_as_unsupported;
        op->ends_run = true;
        return;
    }
    if (form->quick && op->execute == form->execute && form->is_plain(op))
        op->execute = form->quick;
    if ((form->traits & ROUNDS_ON_HOST) && op->rounding != ROUND_NEAREST) {
        op->rounded = op->execute;
        op->execute = execute_rounded;
    }
    op->is_recorded = program->code.instructions[index].flags & INSTRUCTION_RECORDED;
    op->ends_run |= (form->traits & ENDS_RUN) || op->is_recorded;
    note_interaction(op, program, index);
    if (op->space == SPACE_LOCAL && op->addresses[0].base_row == STACK_POINTER_ROW && op->addresses[0].offset_bytes < 0)
        program->red_zone_bytes = (uint32_t)max_u64(program->red_zone_bytes, (uint64_t)-op->addresses[0].offset_bytes);
}

bool decode_program(struct machine_program *program, struct error *error)
{
    uint32_t count = program->listing.count;
    program->ops = calloc((size_t)count + 1, sizeof *program->ops);
    if (!program->ops)
        return fail_out_of_memory(error);
    for (uint32_t i = 0; i < count; i++) {
        decode(&program->ops[i], program, i);
        note_registers(program, &program->code.instructions[i]);
    }
    program->ops[count] = (struct machine_op){stop_past_the_end, .guard.predicate = SASS_PT, .ends_run = true};
    return true;
}
