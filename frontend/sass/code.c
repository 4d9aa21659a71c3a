/* Describes SASS instructions in the trace's terms. */
#include "frontend/sass/code.h"

#include "frontend/sass/widths.h"
#include "traces/operands.h"

#include <string.h>

enum { SLOT_COUNT = 3 };

static struct control read_control(const struct sass_instruction *from)
{
    return (struct control){
        .stall_cycles = (uint8_t)sass_bits(from, 105, 4),
        .yields = sass_bits(from, 109, 1) == 0,
        .write_scoreboard = (uint8_t)sass_bits(from, 110, 3),
        .read_scoreboard = (uint8_t)sass_bits(from, 113, 3),
        .wait_mask = (uint8_t)sass_bits(from, 116, 6),
        .reuse_mask = (uint8_t)sass_bits(from, 122, 4),
    };
}

static void add_range(struct instruction *to, bool is_written, struct register_range range)
{
    static const uint8_t ends[] = {[REGISTERS_VECTOR] = SASS_RZ,
                                   [REGISTERS_UNIFORM] = SASS_URZ,
                                   [REGISTERS_PREDICATE] = SASS_PT,
                                   [REGISTERS_UNIFORM_PREDICATE] = SASS_PT};
    if (range.first >= ends[range.file] || range.count == 0)
        return;
    range.count = (uint8_t)min_u64(range.count, ends[range.file] - range.first);
    if (range.file != REGISTERS_VECTOR || range.slot >= SLOT_COUNT)
        range.slot = NO_SLOT;
    if (is_written && to->destination_count < MAX_DESTINATIONS)
        to->destinations[to->destination_count++] = range;
    else if (!is_written && to->source_count < MAX_SOURCES)
        to->sources[to->source_count++] = range;
}

static void add_uniform_source(struct instruction *to, uint8_t first, unsigned count)
{
    add_range(to, false, (struct register_range){REGISTERS_UNIFORM, first, (uint8_t)count, NO_SLOT});
}

/* PR and UPR stand for the predicates that the last operand's bits choose. */
static void add_predicate_set(const struct sass_instruction *from, const char *name, bool is_written,
                              struct instruction *to)
{
    const struct sass_operand *last = &from->operands[from->operand_count - 1];
    unsigned mask = (last->kind == SASS_INTEGER ? (unsigned)last->value : ~0U) & ((1U << SASS_PT) - 1);
    if (mask == 0)
        return;
    unsigned first = lowest_bit(mask);
    unsigned end = 32 - (unsigned)__builtin_clz(mask);
    uint8_t file = name[0] == 'U' ? REGISTERS_UNIFORM_PREDICATE : REGISTERS_PREDICATE;
    add_range(to, is_written, (struct register_range){file, (uint8_t)first, (uint8_t)(end - first), NO_SLOT});
}

static unsigned address_uniform_count(const struct sass_instruction *from, const struct sass_operand *address)
{
    /* A tensor copy's first operand holds the shared address, the mbarrier unless it stores, and the coordinates. */
    if (from->info->record == RECORD_TENSOR_COPY && address == sass_address(from, 0)) {
        const char *rank = strpbrk(from->mnemonic, "12345");
        bool reads = from->info->class == CLASS_BULK_LOAD || from->info->class == CLASS_BULK_PREFETCH;
        return (reads ? 2 : 1) + (rank ? (unsigned)(*rank - '0') : 1);
    }
    return sass_address_is_wide(from, address) || sass_has_flag(from, OPCODE_UNIFORM_PAIRS) ? 2 : 1;
}

static void add_indexed(const struct sass_instruction *from, const struct sass_operand *operand, uint8_t slot,
                        struct instruction *to)
{
    bool is_address = operand->kind == SASS_ADDRESS;
    bool is_pair =
        operand->base_bits == 64 || (is_address && !operand->base_bits && sass_address_is_wide(from, operand));
    add_range(to, false, (struct register_range){REGISTERS_VECTOR, operand->base, is_pair ? 2 : 1, slot});
    add_uniform_source(to, operand->uniform, is_address ? address_uniform_count(from, operand) : 1);
    add_uniform_source(to, operand->descriptor, 2);
    if (!is_address) {
        to->constant_bank = operand->number;
        to->constant_offset_bytes = (uint32_t)operand->value & 0xffff;
    }
}

static void add_operand(const struct sass_instruction *from, const struct sass_operand *operand, bool is_written,
                        struct register_range range, struct instruction *to)
{
    static const uint8_t files[] = {[SASS_REGISTER] = REGISTERS_VECTOR,
                                    [SASS_UNIFORM] = REGISTERS_UNIFORM,
                                    [SASS_PREDICATE] = REGISTERS_PREDICATE,
                                    [SASS_UNIFORM_PREDICATE] = REGISTERS_UNIFORM_PREDICATE};
    if (operand->kind < COUNT_OF(files))
        add_range(to, is_written,
                  (struct register_range){files[operand->kind], operand->number, range.count, range.slot});
    else if (operand->kind == SASS_ADDRESS || operand->kind == SASS_CONSTANT)
        add_indexed(from, operand, range.slot, to);
    else if (operand->kind == SASS_DESCRIPTOR)
        add_uniform_source(to, operand->number, from->info->class == CLASS_WGMMA ? 4 : 2);
    else if (strcmp(operand->word, "PR") == 0 || strcmp(operand->word, "UPR") == 0)
        add_predicate_set(from, operand->word, is_written, to);
}

/* Sources fill slots a, b and c in order, but some opcodes leave one out. */
static uint8_t slot_of(const struct sass_instruction *from, unsigned position, unsigned source_count)
{
    if (from->info->class == CLASS_WGMMA && from->operand_count > 1 && from->operands[1].kind != SASS_REGISTER)
        return (uint8_t)(position + 1);
    if (source_count == 1 && from->info->slots == SLOTS_LONE_IN_B)
        return 1;
    if (position == 1 && from->info->slots == SLOTS_SECOND_IN_C)
        return 2;
    return from->info->slots == SLOTS_ALL_IN_A ? 0 : (uint8_t)position;
}

static void add_operands(const struct sass_instruction *from, struct instruction *to)
{
    unsigned destination_count = sass_destination_count(from);
    struct sass_widths widths = sass_widths(from);
    unsigned source_count = 0;
    for (unsigned i = destination_count; i < from->operand_count; i++)
        source_count += !sass_is_predicate(&from->operands[i]);
    unsigned written = 0;
    unsigned read = 0;
    for (unsigned i = 0; i < from->operand_count; i++) {
        struct register_range range = {.count = 1, .slot = NO_SLOT};
        bool is_predicate = sass_is_predicate(&from->operands[i]);
        if (!is_predicate && i < destination_count) {
            range.count = widths.destinations[written++ > 0];
        } else if (!is_predicate) {
            range.slot = slot_of(from, read, source_count);
            range.count = widths.sources[read++];
        }
        add_operand(from, &from->operands[i], i < destination_count, range, to);
    }
}

static void add_immediates(const struct sass_instruction *from, struct instruction *to)
{
    if (!sass_has_flag(from, OPCODE_KEEPS_INTEGER))
        return;
    enum opcode_class class = opcode_of(from->mnemonic).class;
    bool is_wait = class == CLASS_WAIT_COUNT || class == CLASS_WGMMA_WAIT;
    if (!is_wait && class != CLASS_SET_REGISTERS)
        return;
    to->immediates[0] = class == CLASS_WAIT_COUNT ? NO_SCOREBOARD : 0;
    for (unsigned i = 0; i < from->operand_count; i++) {
        const struct sass_operand *operand = &from->operands[i];
        if (operand->kind == SASS_INTEGER)
            to->immediates[is_wait] = (uint32_t)operand->value;
        else if (strncmp(operand->word, "SB", 2) == 0)
            to->immediates[0] = (uint32_t)strtoul(operand->word + 2, NULL, 10);
        else if (operand->word[0] == '{') /* scoreboards that must reach 0, as those of the wait mask must */
            for (const char *at = operand->word; *at; at++)
                to->control.wait_mask |= *at >= '0' && *at < '0' + SCOREBOARD_COUNT ? 1U << (*at - '0') : 0;
    }
}

/* A constant load is recorded only if a register indexes it, and an opcode that can take an address only if it does. */
static bool is_recorded(const struct sass_instruction *from)
{
    switch (from->info->record) {
    case RECORD_NOTHING:
        return false;
    case RECORD_CONSTANT_INDEX:
        return from->operand_count >= 2 && (from->operands[1].base != SASS_RZ || from->operands[1].uniform != SASS_URZ);
    case RECORD_BARRIER:
    case RECORD_SLEEP:
    case RECORD_EXIT:
        return true;
    default:
        return sass_address(from, 0);
    }
}

void sass_mark_recorded(struct instruction *instruction, enum opcode_record record)
{
    static const struct {
        uint8_t address_set_count, value_count;
    } sizes[RECORD_KIND_COUNT] = {
        [RECORD_ADDRESS] = {1, 0},
        [RECORD_CONSTANT_INDEX] = {1, 0},
        [RECORD_TWO_ADDRESSES] = {2, 0},
        [RECORD_MBARRIER] = {1, MBARRIER_VALUE_COUNT},
        [RECORD_TENSOR_COPY] = {0, BULK_TENSOR_VALUE_COUNT},
        [RECORD_BULK_COPY] = {1, BULK_PLAIN_VALUE_COUNT},
        [RECORD_BARRIER] = {0, BARRIER_VALUE_COUNT},
        [RECORD_SLEEP] = {0, 1},
    };
    instruction->flags |= INSTRUCTION_RECORDED;
    instruction->address_set_count = sizes[record].address_set_count;
    instruction->value_count = sizes[record].value_count;
}

static void set_recording(const struct sass_instruction *from, struct instruction *to)
{
    if (is_recorded(from))
        sass_mark_recorded(to, from->info->record);
    if (from->info->class == CLASS_WGMMA) {
        to->flags |= to->flags & INSTRUCTION_GUARDED ? INSTRUCTION_RECORDED : 0;
        to->flags |= strstr(from->text, "gsb") ? INSTRUCTION_COMMITS_GROUP : 0;
    }
}

void sass_describe(const struct sass_instruction *from, struct instruction *to)
{
    *to = (struct instruction){
        .mnemonic = from->mnemonic,
        .text = from->text,
        .offset_bytes = from->offset_bytes,
        .flags = from->guard.number != SASS_PT || from->guard.negated ? INSTRUCTION_GUARDED : 0,
        .control = read_control(from),
        .constant_bank = NO_CONSTANT_BANK,
    };
    add_operand(from, &from->guard, false, (struct register_range){.count = 1, .slot = NO_SLOT}, to);
    add_operands(from, to);
    add_immediates(from, to);
    set_recording(from, to);
}

bool sass_code_build(const char *name, const struct sass_listing *listing, const struct sass_lines *lines,
                     struct sass_code *code, struct error *error)
{
    *code = (struct sass_code){.instructions = calloc((size_t)listing->count + 1, sizeof *code->instructions)};
    if (!code->instructions)
        return fail_out_of_memory(error);
    for (size_t i = 0; i < listing->count; i++) {
        sass_describe(&listing->instructions[i], &code->instructions[i]);
        if (lines && i < lines->lines.count) {
            code->instructions[i].file = lines->lines.items[i].file;
            code->instructions[i].line = lines->lines.items[i].line;
        }
    }
    code->code = (struct code){
        .name = name,
        .target_sm = listing->target_sm,
        .has_control_bits = true,
        .instruction_count = listing->count,
        .instructions = code->instructions,
        .file_count = lines ? (uint32_t)lines->files.count : 0,
        .files = lines ? (const char *const *)lines->files.items : NULL,
    };
    return true;
}

void sass_code_free(struct sass_code *code)
{
    free(code->instructions);
    *code = (struct sass_code){0};
}
