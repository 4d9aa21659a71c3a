/* Splits nvdisasm's lines into instructions, and answers questions about one. */
#include "frontend/sass/listing.h"

#include "common/array.h"
#include "frontend/sass/operand.h"
#include "traces/mnemonic.h"

#include <string.h>

struct parser {
    char *next_string;
    ARRAY(struct sass_operand) operands;
};

static const char *keep(struct parser *parser, const char *text, size_t length)
{
    char *copy = parser->next_string;
    memcpy(copy, text, length);
    copy[length] = '\0';
    parser->next_string += length + 1;
    return copy;
}

static bool parse_instruction(struct parser *parser, const char *text, size_t length, struct sass_instruction *to)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    const char *at = to->text = keep(parser, text, length);
    if (at[0] == '@' && at[1])
        at = sass_parse_operand(at + 1, &to->guard);
    at += strspn(at, " ");
    to->mnemonic = keep(parser, at, strcspn(at, " "));
    at += strlen(to->mnemonic);
    for (at += strspn(at, ", "); *at && *at != '(' && to->operand_count < SASS_MAX_OPERANDS; at += strspn(at, ", ")) {
        struct sass_operand operand;
        at = sass_parse_operand(at, &operand);
        if (!array_push(&parser->operands, operand))
            return false;
        to->operand_count++;
    }
    return true;
}

/* The text of a line that starts with an offset in a comment, or NULL. */
static const char *instruction_text(const char *line, size_t *offset_bytes)
{
    line += strspn(line, " \t");
    if (strncmp(line, "/*", 2) != 0)
        return NULL;
    char *end = NULL;
    *offset_bytes = strtoull(line + 2, &end, 16);
    return strncmp(end, "*/", 2) == 0 ? end + 2 + strspn(end + 2, " \t") : NULL;
}

static bool parse_lines(struct parser *parser, const char *text, struct sass_listing *listing, struct error *error)
{
    size_t next = 0;
    for (const char *line = text; *line; line += *line == '\n') {
        size_t offset_bytes = 0;
        const char *body = instruction_text(line, &offset_bytes);
        size_t index = offset_bytes / SASS_INSTRUCTION_BYTES;
        if (body && index >= next && index < listing->count) {
            if (!parse_instruction(parser, body, strcspn(body, ";\n"), &listing->instructions[index]))
                return fail_out_of_memory(error);
            next = index + 1;
        }
        line = strchrnul(body ? body : line, '\n');
    }
    return next > 0 || listing->count == 0 || fail(error, "nvdisasm listed no code; use one as new as the compiler");
}

bool sass_parse_listing(const char *text, const uint8_t *code, size_t bytes, uint32_t target_sm,
                        struct sass_listing *listing, struct error *error)
{
    size_t count = bytes / SASS_INSTRUCTION_BYTES;
    *listing = (struct sass_listing){.target_sm = target_sm, .count = (uint32_t)count};
    listing->instructions = calloc(count + 1, sizeof *listing->instructions);
    listing->strings = malloc(2 * strlen(text) + 1); /* the text and the mnemonic */
    struct parser parser = {.next_string = listing->strings};
    bool done = listing->instructions && listing->strings && array_reserve(&parser.operands, count + 1)
                    ? parse_lines(&parser, text, listing, error)
                    : fail_out_of_memory(error);
    listing->operands = parser.operands.items;
    if (!done) {
        sass_listing_free(listing);
        return false;
    }
    const struct sass_operand *operands = listing->operands;
    for (size_t i = 0; i < count; i++) {
        struct sass_instruction *instruction = &listing->instructions[i];
        instruction->offset_bytes = (uint32_t)(i * SASS_INSTRUCTION_BYTES);
        instruction->operands = operands;
        operands += instruction->operand_count;
        if (code)
            memcpy(instruction->bits, code + instruction->offset_bytes, SASS_INSTRUCTION_BYTES);
        if (!instruction->text) /* nvdisasm leaves out a few encodings without a word */
            instruction->text = instruction->mnemonic = "UNKNOWN";
        instruction->info = opcode_info_of(instruction->mnemonic);
        if (!sass_is_predicate(&instruction->guard))
            instruction->guard = (struct sass_operand){.kind = SASS_PREDICATE, .number = SASS_PT};
    }
    return true;
}

void sass_listing_free(struct sass_listing *listing)
{
    free(listing->instructions);
    free(listing->strings);
    free(listing->operands);
    *listing = (struct sass_listing){0};
}

uint64_t sass_bits(const struct sass_instruction *instruction, unsigned first, unsigned count)
{
    unsigned __int128 whole = (unsigned __int128)instruction->bits[1] << 64 | instruction->bits[0];
    return (uint64_t)(whole >> first) & (count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX);
}

bool sass_is(const struct sass_instruction *instruction, const char *words)
{
    return mnemonic_starts_with(instruction->mnemonic, words);
}

bool sass_has_modifier(const struct sass_instruction *instruction, const char *words)
{
    return mnemonic_has_modifier(instruction->mnemonic, words);
}

const struct sass_operand *sass_address(const struct sass_instruction *instruction, unsigned index)
{
    for (size_t i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == SASS_ADDRESS && index-- == 0)
            return &instruction->operands[i];
    return NULL;
}

bool sass_address_is_wide(const struct sass_instruction *instruction, const struct sass_operand *address)
{
    bool is_shared_side = instruction->info->class == CLASS_ASYNC_COPY && address == sass_address(instruction, 0);
    return sass_has_modifier(instruction, "E") && !is_shared_side;
}

bool sass_target(const struct sass_instruction *instruction, int64_t *offset_bytes)
{
    bool is_relative = sass_is(instruction, "BRA BSSY LEPC") ||
                       (sass_is(instruction, "CALL WARPSYNC") && sass_has_modifier(instruction, "REL COLLECTIVE"));
    if (!is_relative || instruction->operand_count == 0)
        return false;
    const struct sass_operand *last = &instruction->operands[instruction->operand_count - 1];
    *offset_bytes = last->value;
    return last->kind == SASS_INTEGER;
}
