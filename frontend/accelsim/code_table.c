#include "frontend/accelsim/code_table.h"

#include "common/text.h"
#include "frontend/accelsim/fields.h"
#include "frontend/sass/code.h"
#include "traces/format.h"
#include "traces/operands.h"

#include <string.h>

enum { MAX_LAYERS = 1024, TEXT_BYTES = 256 };

/* A line as the listing would have it, so that the rules for register widths apply to it. */
struct rebuilt {
    struct sass_instruction sass;
    struct sass_operand operands[SASS_MAX_OPERANDS];
    char mnemonic[TEXT_BYTES], text[TEXT_BYTES];
    unsigned listed_count;
};

static const struct sass_operand TRUE_PREDICATE = {.kind = SASS_PREDICATE, .number = SASS_PT};

static void add_operand(struct rebuilt *rebuilt, struct sass_operand operand)
{
    if (rebuilt->sass.operand_count < SASS_MAX_OPERANDS)
        rebuilt->operands[rebuilt->sass.operand_count++] = operand;
}

static void add_register(struct rebuilt *rebuilt, const char *name, bool is_address)
{
    bool is_uniform = *name == 'U', is_predicate = name[is_uniform] == 'P';
    uint64_t number = strtoull(name + strcspn(name, "0123456789 "), NULL, 10);
    uint8_t none = is_predicate ? SASS_PT : is_uniform ? SASS_URZ : SASS_RZ;
    struct sass_operand operand = {.number = (uint8_t)min_u64(number, none), .descriptor = SASS_URZ};
    if (is_predicate) {
        operand.kind = is_uniform ? SASS_UNIFORM_PREDICATE : SASS_PREDICATE;
    } else if (is_address) {
        operand.kind = SASS_ADDRESS;
        operand.base = is_uniform ? SASS_RZ : operand.number;
        operand.uniform = is_uniform ? operand.number : SASS_URZ;
    } else {
        operand.kind = is_uniform ? SASS_UNIFORM : SASS_REGISTER;
    }
    add_operand(rebuilt, operand);
    text_append(rebuilt->text, sizeof rebuilt->text, is_address ? "%s[%.*s]" : "%s%.*s",
                rebuilt->listed_count++ ? ", " : " ", (int)field_bytes(name), name);
}

/* Predicates are not listed. Leading ones make the rules see a result that the tracer took for the first source. */
static void add_operands(struct rebuilt *rebuilt, const char *at)
{
    uint64_t destination_count = 0, source_count = 0;
    take_decimal(&at, &destination_count);
    for (uint64_t i = 0; i < destination_count; i++, skip_field(&at))
        add_register(rebuilt, at, false);
    for (unsigned i = 0; !destination_count && i < 2; i++)
        add_operand(rebuilt, TRUE_PREDICATE);
    skip_field(&at);
    take_decimal(&at, &source_count);
    const struct opcode_info *info = rebuilt->sass.info;
    bool has_address = info->record == RECORD_ADDRESS && info->class != CLASS_CONTROL;
    unsigned first_address = !destination_count && sass_may_be_global(&rebuilt->sass, CLASS_ATOMIC);
    unsigned address_count = info->class == CLASS_ASYNC_COPY ? 2 : has_address;
    for (unsigned i = 0; i < source_count; i++, skip_field(&at))
        add_register(rebuilt, at, i >= first_address && i < first_address + address_count);
}

static void rebuild(struct rebuilt *rebuilt, const char *spelling, uint64_t immediate)
{
    const char *mnemonic = spelling;
    uint64_t destination_count = 0;
    for (take_decimal(&mnemonic, &destination_count); destination_count; destination_count--)
        skip_field(&mnemonic);
    text_append(rebuilt->mnemonic, TEXT_BYTES, "%.*s", (int)field_bytes(mnemonic), mnemonic);
    text_append(rebuilt->text, TEXT_BYTES, "%s", rebuilt->mnemonic);
    rebuilt->sass = (struct sass_instruction){.text = rebuilt->text,
                                              .mnemonic = rebuilt->mnemonic,
                                              .info = opcode_info_of(rebuilt->mnemonic),
                                              .guard = TRUE_PREDICATE,
                                              .operands = rebuilt->operands};
    add_operands(rebuilt, spelling);
    bool needs_immediate = sass_has_flag(&rebuilt->sass, OPCODE_KEEPS_INTEGER);
    add_operand(rebuilt, needs_immediate ? (struct sass_operand){.kind = SASS_INTEGER, .value = (int64_t)immediate}
                                         : TRUE_PREDICATE);
}

/* The files lack what a constant load, a remote store and a sleep would record, and do not show a wgmma's guard. */
static void set_recording(struct instruction *instruction, const struct opcode_info *info, struct opcode opcode,
                          const struct trace_line *line)
{
    instruction->flags = line->commits_group ? INSTRUCTION_COMMITS_GROUP : 0;
    instruction->address_set_count = instruction->value_count = 0;
    bool has_addresses = opcode.space != SPACE_NONE && opcode.class != CLASS_REMOTE_STORE;
    if (has_addresses || opcode.class == CLASS_WGMMA || info->record == RECORD_BARRIER || info->record == RECORD_EXIT)
        sass_mark_recorded(instruction, info->record);
}

static const struct control NO_CONTROL = {.write_scoreboard = NO_SCOREBOARD, .read_scoreboard = NO_SCOREBOARD};

static void count_registers(struct code_table *table, const struct instruction *instruction)
{
    for (unsigned i = 0; i < instruction->destination_count; i++) {
        const struct register_range *range = &instruction->destinations[i];
        if (range->file == REGISTERS_VECTOR)
            table->registers_used = (uint32_t)max_u64(table->registers_used, range->first + range->count);
    }
}

static bool describe(struct seen_instruction *seen, const struct trace_line *line)
{
    seen->spelling = strndup(line->spelling, line->spelling_bytes);
    if (!seen->spelling)
        return false;
    struct rebuilt rebuilt = {0};
    rebuild(&rebuilt, seen->spelling, line->immediates[0]);
    struct instruction *instruction = &seen->instruction;
    sass_describe(&rebuilt.sass, instruction);
    seen->opcode = opcode_of(rebuilt.mnemonic);
    set_recording(instruction, rebuilt.sass.info, seen->opcode, line);
    instruction->control = NO_CONTROL;
    instruction->line = line->source_line;
    instruction->mnemonic = strdup(rebuilt.mnemonic);
    instruction->text = strdup(rebuilt.text);
    return instruction->mnemonic && instruction->text;
}

bool code_table_find(struct code_table *table, const struct trace_line *line, const struct text_file *file,
                     uint32_t *id, struct error *error)
{
    uint32_t layer = 0;
    uint64_t place = line->pc;
    for (const uint32_t *known; (known = hash_map_find(&table->ids, &place)); place += UINT64_C(1) << 32, layer++) {
        const char *spelling = table->seen.items[*known].spelling;
        if (!strncmp(spelling, line->spelling, line->spelling_bytes) && !spelling[line->spelling_bytes]) {
            *id = *known;
            return true;
        }
    }
    /* Half the format's limit, since a gap may be added before each. */
    if (table->seen.count == LIMIT_INSTRUCTIONS / 2 || layer == MAX_LAYERS)
        return fail_in(file, error, "over 524,288 different instructions, or 1,024 at one PC; trace a smaller kernel");
    *id = (uint32_t)table->seen.count;
    uint32_t *added = array_push(&table->seen, (struct seen_instruction){.pc = line->pc, .layer = layer})
                          ? hash_map_insert(&table->ids, &place)
                          : NULL;
    if (!added)
        return fail_out_of_memory(error);
    *added = *id;
    if (!describe(&table->seen.items[*id], line))
        return fail_out_of_memory(error);
    count_registers(table, &table->seen.items[*id].instruction);
    return true;
}

static int compare_places(const void *a, const void *b)
{
    const struct seen_instruction *first = *(struct seen_instruction *const *)a;
    const struct seen_instruction *second = *(struct seen_instruction *const *)b;
    return first->layer != second->layer ? (int)first->layer - (int)second->layer : (int)first->pc - (int)second->pc;
}

/* Stands for code that no warp ran, so that a branch over it is still a jump. */
static bool add_gap(struct code_table *table, uint32_t offset_bytes)
{
    return array_push(&table->instructions, (struct instruction){.mnemonic = "NOP",
                                                                 .text = "(never ran)",
                                                                 .offset_bytes = offset_bytes,
                                                                 .control = NO_CONTROL,
                                                                 .constant_bank = NO_CONSTANT_BANK});
}

static bool lay_out(struct code_table *table, struct seen_instruction **order)
{
    uint32_t layer_start_bytes = 0, end_bytes = 0;
    for (size_t i = 0; i < table->seen.count; i++) {
        struct seen_instruction *seen = order[i];
        if (i && seen->layer != order[i - 1]->layer)
            layer_start_bytes = end_bytes + SASS_INSTRUCTION_BYTES;
        seen->instruction.offset_bytes = layer_start_bytes + seen->pc;
        if (i && seen->instruction.offset_bytes > end_bytes && !add_gap(table, end_bytes))
            return false;
        end_bytes = seen->instruction.offset_bytes + SASS_INSTRUCTION_BYTES;
        seen->index = (uint32_t)table->instructions.count;
        if (!array_push(&table->instructions, seen->instruction))
            return false;
    }
    return table->instructions.count || add_gap(table, 0);
}

bool code_table_finish(struct code_table *table, struct code *code, struct error *error)
{
    static const char *const files[] = {"(unnamed source)"};
    struct seen_instruction **order = calloc(table->seen.count + 1, sizeof(struct seen_instruction *));
    if (!order)
        return fail_out_of_memory(error);
    for (size_t i = 0; i < table->seen.count; i++) {
        order[i] = &table->seen.items[i];
        code->file_count |= order[i]->instruction.line != 0;
    }
    qsort(order, table->seen.count, sizeof(struct seen_instruction *), compare_places);
    bool is_laid_out = lay_out(table, order);
    free(order);
    code->files = files;
    code->instructions = table->instructions.items;
    code->instruction_count = (uint32_t)table->instructions.count;
    return is_laid_out || fail_out_of_memory(error);
}

void code_table_free(struct code_table *table)
{
    for (size_t i = 0; i < table->seen.count; i++) {
        free(table->seen.items[i].spelling);
        free((char *)table->seen.items[i].instruction.mnemonic);
        free((char *)table->seen.items[i].instruction.text);
    }
    array_free(&table->seen);
    array_free(&table->instructions);
    hash_map_free(&table->ids);
}
