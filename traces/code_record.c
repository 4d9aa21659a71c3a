#include "traces/code_record.h"

#include "traces/format.h"

enum column {
    COLUMN_MNEMONIC,
    COLUMN_FORM,
    COLUMN_OFFSET,
    COLUMN_CONTROL,
    COLUMN_DESTINATIONS,
    COLUMN_SOURCES,
    COLUMN_CONSTANT,
    COLUMN_LINE,
    COLUMN_TEXT,
    COLUMN_COUNT
};

enum { SLOT_COUNT = 3, CONSTANT_BANKS = 32, MNEMONIC_BUCKETS = 4096 };

static bool ranges_fit(const struct register_range *ranges, unsigned count)
{
    static const unsigned file_sizes[] = {[REGISTERS_VECTOR] = 256,
                                          [REGISTERS_UNIFORM] = 64,
                                          [REGISTERS_PREDICATE] = 8,
                                          [REGISTERS_UNIFORM_PREDICATE] = 8};
    for (const struct register_range *range = ranges; range < ranges + count; range++)
        if (range->file >= COUNT_OF(file_sizes) || range->count == 0 ||
            (unsigned)range->first + range->count > file_sizes[range->file] ||
            (range->slot >= SLOT_COUNT && range->slot != NO_SLOT))
            return false;
    return true;
}

static bool is_scoreboard(unsigned number)
{
    return number < SCOREBOARD_COUNT || number == NO_SCOREBOARD;
}

static const char *instruction_fault(const struct instruction *instruction, uint32_t file_count)
{
    const struct control *control = &instruction->control;
    if (!instruction->mnemonic)
        return "no mnemonic";
    if (instruction->destination_count > MAX_DESTINATIONS || instruction->source_count > MAX_SOURCES ||
        instruction->address_set_count > MAX_ADDRESS_SETS || instruction->value_count > MAX_VALUES)
        return "too many operands";
    if (!ranges_fit(instruction->destinations, instruction->destination_count) ||
        !ranges_fit(instruction->sources, instruction->source_count))
        return "a register that does not exist";
    if (!is_scoreboard(control->write_scoreboard) || !is_scoreboard(control->read_scoreboard) ||
        control->wait_mask >> SCOREBOARD_COUNT)
        return "a scoreboard that does not exist";
    if (instruction->constant_bank >= CONSTANT_BANKS && instruction->constant_bank != NO_CONSTANT_BANK)
        return "a constant bank that does not exist";
    return instruction->line && instruction->file >= file_count ? "a source file that is not listed" : NULL;
}

const char *code_fault(const struct code *code, uint32_t *instruction)
{
    *instruction = 0;
    if (!code->name)
        return "no name";
    if (code->instruction_count == 0 || code->instruction_count > LIMIT_INSTRUCTIONS)
        return "no instructions, or over 1,048,576";
    for (uint32_t i = 0; i < code->file_count; i++)
        if (!code->files[i])
            return "a source file with no name";
    for (; *instruction < code->instruction_count; ++*instruction) {
        const char *fault = instruction_fault(&code->instructions[*instruction], code->file_count);
        if (fault)
            return fault;
    }
    return NULL;
}

struct encoder {
    struct sink columns[COLUMN_COUNT];
    struct {
        const char *text;
        uint32_t number;
    } mnemonics[MNEMONIC_BUCKETS];
    uint32_t mnemonic_count;
};

/* A mnemonic that lost its bucket is simply spelt out again. */
static void put_mnemonic(struct encoder *encoder, const char *mnemonic)
{
    struct sink *column = &encoder->columns[COLUMN_MNEMONIC];
    size_t bucket = hash_bytes(mnemonic, strlen(mnemonic)) % MNEMONIC_BUCKETS;
    if (encoder->mnemonics[bucket].text && strcmp(encoder->mnemonics[bucket].text, mnemonic) == 0) {
        put_varint(column, encoder->mnemonics[bucket].number);
        return;
    }
    encoder->mnemonics[bucket].text = mnemonic;
    encoder->mnemonics[bucket].number = ++encoder->mnemonic_count;
    put_varint(column, 0);
    put_string(column, mnemonic);
}

static void put_ranges(struct sink *form, struct sink *firsts, const struct register_range *ranges, unsigned count)
{
    put_byte(form, count);
    for (const struct register_range *range = ranges; range < ranges + count; range++) {
        put_varint(form, (unsigned)range->count << 4 | (range->slot & 3U) << 2 | range->file);
        put_byte(firsts, range->first);
    }
}

static void put_instruction(struct sink *columns, const struct instruction *now, const struct instruction *before)
{
    struct sink *form = &columns[COLUMN_FORM];
    put_varint(form, now->flags);
    put_byte(form, (unsigned)now->value_count << 2 | now->address_set_count);
    put_ranges(form, &columns[COLUMN_DESTINATIONS], now->destinations, now->destination_count);
    put_ranges(form, &columns[COLUMN_SOURCES], now->sources, now->source_count);
    put_byte(form, now->constant_bank);
    put_varint(&columns[COLUMN_OFFSET], (uint32_t)(now->offset_bytes - before->offset_bytes));
    const struct control *control = &now->control;
    put_varint(&columns[COLUMN_CONTROL], (unsigned)control->stall_cycles << 1 | control->yields);
    put_byte(&columns[COLUMN_CONTROL], (unsigned)control->read_scoreboard << 3 | control->write_scoreboard);
    put_varint(&columns[COLUMN_CONTROL], (unsigned)control->reuse_mask << SCOREBOARD_COUNT | control->wait_mask);
    put_varint(&columns[COLUMN_CONSTANT], now->constant_offset_bytes);
    put_varint(&columns[COLUMN_CONSTANT], now->immediates[0]);
    put_varint(&columns[COLUMN_CONSTANT], now->immediates[1]);
    put_varint(&columns[COLUMN_LINE], now->line);
    if (now->line)
        put_varint(&columns[COLUMN_LINE], now->file);
}

static void put_hash(struct sink *content, const struct source_hash *hash)
{
    size_t bytes = hash->is_known ? sizeof hash->bytes : 0;
    put_varint(content, bytes);
    put_bytes(content, hash->bytes, bytes);
}

void code_encode(const struct code *code, bool with_listing, struct sink *content)
{
    struct encoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder) {
        content->failed = true;
        return;
    }
    const struct instruction *before = &(struct instruction){0};
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        const struct instruction *now = &code->instructions[i];
        put_mnemonic(encoder, now->mnemonic);
        put_instruction(encoder->columns, now, before);
        put_string(&encoder->columns[COLUMN_TEXT], with_listing ? now->text : NULL);
        before = now;
    }
    put_string(content, code->name);
    put_varint(content, code->target_sm);
    put_varint(content, code->has_control_bits);
    put_varint(content, code->file_count);
    for (uint32_t i = 0; i < code->file_count; i++)
        put_string(content, code->files[i]);
    put_varint(content, code->instruction_count);
    for (unsigned i = 0; i < COLUMN_COUNT; i++) {
        put_section(content, &encoder->columns[i]);
        array_free(&encoder->columns[i]);
    }
    for (uint32_t i = 0; code->file_hashes && i < code->file_count; i++)
        put_hash(content, &code->file_hashes[i]);
    free(encoder);
}

static const char *get_mnemonic(struct stored_code *stored, struct source *column)
{
    uint32_t number = get_at_most(column, stored->mnemonics.count);
    if (number)
        return stored->mnemonics.items[number - 1];
    const char *mnemonic = get_string(column);
    return array_push(&stored->mnemonics, mnemonic) ? mnemonic : NULL;
}

static uint8_t get_ranges(struct source *form, struct source *firsts, struct register_range *ranges, unsigned limit)
{
    uint8_t count = (uint8_t)get_at_most(form, limit);
    for (unsigned i = 0; i < count; i++) {
        uint32_t packed = get_at_most(form, 0xfff);
        uint8_t slot = packed >> 2 & 3;
        ranges[i] = (struct register_range){.file = packed & 3,
                                            .first = get_byte(firsts),
                                            .count = (uint8_t)(packed >> 4),
                                            .slot = slot < SLOT_COUNT ? slot : NO_SLOT};
    }
    return count;
}

static struct control get_control(struct source *column)
{
    uint32_t stall = get_at_most(column, 0x1ff);
    uint8_t scoreboards = get_byte(column);
    uint32_t masks = get_at_most(column, 0x3fff);
    return (struct control){.stall_cycles = (uint8_t)(stall >> 1),
                            .yields = stall & 1,
                            .write_scoreboard = scoreboards & 7,
                            .read_scoreboard = scoreboards >> 3,
                            .wait_mask = masks % (1U << SCOREBOARD_COUNT),
                            .reuse_mask = (uint8_t)(masks >> SCOREBOARD_COUNT)};
}

static void get_instruction(struct source *columns, struct instruction *now)
{
    struct source *form = &columns[COLUMN_FORM];
    now->flags = get_at_most(form, UINT32_MAX);
    uint8_t counts = get_byte(form);
    now->address_set_count = counts & 3;
    now->value_count = counts >> 2;
    now->destination_count = get_ranges(form, &columns[COLUMN_DESTINATIONS], now->destinations, MAX_DESTINATIONS);
    now->source_count = get_ranges(form, &columns[COLUMN_SOURCES], now->sources, MAX_SOURCES);
    now->constant_bank = get_byte(form);
    now->offset_bytes += get_at_most(&columns[COLUMN_OFFSET], UINT32_MAX);
    now->control = get_control(&columns[COLUMN_CONTROL]);
    now->constant_offset_bytes = get_at_most(&columns[COLUMN_CONSTANT], UINT32_MAX);
    now->immediates[0] = get_at_most(&columns[COLUMN_CONSTANT], UINT32_MAX);
    now->immediates[1] = get_at_most(&columns[COLUMN_CONSTANT], UINT32_MAX);
    now->line = get_at_most(&columns[COLUMN_LINE], UINT32_MAX);
    now->file = now->line ? get_at_most(&columns[COLUMN_LINE], UINT32_MAX) : 0;
    now->text = get_string(&columns[COLUMN_TEXT]);
}

static bool get_instructions(struct stored_code *stored, struct source *source, uint32_t count)
{
    struct source columns[COLUMN_COUNT];
    for (unsigned i = 0; i < COLUMN_COUNT; i++)
        columns[i] = get_section(source);
    uint32_t offset_bytes = 0;
    for (uint32_t i = 0; i < count && !columns[COLUMN_FORM].failed; i++) {
        struct instruction now = {.mnemonic = get_mnemonic(stored, &columns[COLUMN_MNEMONIC]),
                                  .offset_bytes = offset_bytes};
        get_instruction(columns, &now);
        offset_bytes = now.offset_bytes;
        if (!array_push(&stored->instructions, now))
            return false;
    }
    for (unsigned i = 0; i < COLUMN_COUNT; i++)
        if (columns[i].failed)
            return false;
    return true;
}

static bool get_hashes(struct stored_code *stored, struct source *source)
{
    for (uint32_t i = 0; i < stored->code.file_count; i++) {
        struct source section = get_section(source);
        struct source_hash hash = {.is_known = source_left(&section) == sizeof hash.bytes};
        if (hash.is_known)
            memcpy(hash.bytes, section.at, sizeof hash.bytes);
        if (source->failed || !array_push(&stored->file_hashes, hash))
            return false;
    }
    stored->code.file_hashes = stored->file_hashes.items;
    return true;
}

bool code_decode(struct stored_code *stored)
{
    struct source source = source_of(&stored->content);
    struct code *code = &stored->code;
    code->name = get_string(&source);
    code->target_sm = get_at_most(&source, UINT32_MAX);
    code->has_control_bits = get_varint(&source) & 1;
    code->file_count = get_at_most(&source, LIMIT_INSTRUCTIONS);
    for (uint32_t i = 0; i < code->file_count; i++)
        if (!array_push(&stored->files, get_string(&source)))
            return false;
    code->files = stored->files.items;
    code->instruction_count = get_at_most(&source, LIMIT_INSTRUCTIONS);
    if (!get_instructions(stored, &source, code->instruction_count))
        return false;
    code->instructions = stored->instructions.items;
    if (source_left(&source) && !get_hashes(stored, &source))
        return false;
    uint32_t culprit;
    return !code_fault(code, &culprit);
}

void stored_code_free(struct stored_code *stored)
{
    if (!stored)
        return;
    array_free(&stored->content);
    array_free(&stored->instructions);
    array_free(&stored->files);
    array_free(&stored->file_hashes);
    array_free(&stored->mnemonics);
    free(stored);
}
