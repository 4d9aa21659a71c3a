/* The grammar of operands. Each take_ function moves the cursor only if what it looks for is there. */
#include "frontend/sass/operand.h"

#include "common/array.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool take(const char **cursor, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(*cursor, prefix, length) != 0)
        return false;
    *cursor += length;
    return true;
}

static bool take_register(const char **cursor, uint8_t *kind, uint8_t *number)
{
    static const struct {
        const char *prefix;
        char last_name; /* of the register that always reads as zero or true */
        uint8_t kind, last;
    } files[] = {
        {"R", 'Z', SASS_REGISTER, SASS_RZ},
        {"UR", 'Z', SASS_UNIFORM, SASS_URZ},
        {"P", 'T', SASS_PREDICATE, SASS_PT},
        {"UP", 'T', SASS_UNIFORM_PREDICATE, SASS_PT},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *at = *cursor;
        if (!take(&at, files[i].prefix))
            continue;
        size_t digits = strspn(at, "0123456789");
        unsigned long value = digits ? strtoul(at, NULL, 10) : files[i].last;
        size_t length = digits ? digits : (size_t)(*at == files[i].last_name);
        if (length == 0 || is_word_character(at[length]) || value > files[i].last)
            return false;
        *kind = files[i].kind;
        *number = (uint8_t)value;
        *cursor = at + length;
        return true;
    }
    return false;
}

static bool take_integer(const char **cursor, int64_t *value)
{
    const char *at = *cursor;
    bool is_negative = take(&at, "-");
    if (strncmp(at, "0x", 2) != 0)
        return false;
    char *end = NULL;
    uint64_t magnitude = strtoull(at, &end, 16);
    *value = (int64_t)(is_negative ? 0 - magnitude : magnitude);
    *cursor = end;
    return true;
}

/* Not strtod, which follows the traced program's locale. The result is close; exact bits are in the encoding. */
static bool take_real(const char **cursor, double *value)
{
    const char *at = *cursor;
    double sign = *at == '-' ? -1 : 1;
    at += *at == '-' || *at == '+';
    long double magnitude = 0;
    if (take(&at, "INF")) {
        magnitude = __builtin_inf();
    } else if (take(&at, "QNAN") || take(&at, "SNAN") || take(&at, "NAN")) {
        magnitude = __builtin_nan("");
    } else if (isdigit((unsigned char)*at)) {
        long exponent = 0;
        for (bool in_fraction = false; isdigit((unsigned char)*at) || *at == '.'; at++) {
            if (*at != '.')
                magnitude = magnitude * 10 + (*at - '0');
            exponent -= in_fraction;
            in_fraction |= *at == '.';
        }
        if (take(&at, "e")) {
            char *end = NULL;
            exponent += (int16_t)strtol(at, &end, 10);
            at = end;
        }
        magnitude *= __builtin_powil(10, (int)exponent);
    } else {
        return false;
    }
    if (is_word_character(*at))
        return false;
    *value = sign * (double)magnitude;
    *cursor = at;
    return true;
}

static void take_base_suffixes(const char **cursor, struct sass_operand *operand)
{
    while (take(cursor, ".")) {
        if (take(cursor, "64"))
            operand->base_bits = 64;
        else if (take(cursor, "U32"))
            operand->base_bits = 32;
        else if (take(cursor, "X"))
            operand->scale = (uint8_t)strtoul(*cursor, NULL, 10);
        while (is_word_character(**cursor))
            ++*cursor;
    }
}

/* What follows an opening bracket: R2.X4+UR5+0x10] */
static bool take_sum(const char **cursor, struct sass_operand *operand)
{
    do {
        uint8_t kind = 0;
        uint8_t number = 0;
        if (take_register(cursor, &kind, &number)) {
            *(kind == SASS_REGISTER ? &operand->base : &operand->uniform) = number;
            take_base_suffixes(cursor, operand);
        } else if (!take_integer(cursor, &operand->value)) {
            return false;
        }
    } while (take(cursor, "+") || **cursor == '-');
    return take(cursor, "]");
}

static bool take_bracketed(const char **cursor, struct sass_operand *operand)
{
    const char *at = *cursor;
    struct sass_operand head = *operand;
    if (take(&at, "[")) {
        operand->kind = SASS_ADDRESS;
    } else if ((take(&at, "c[") || take(&at, "cx[")) && take_sum(&at, &head) && (take(&at, "[") || take(&at, " ["))) {
        operand->kind = SASS_CONSTANT;
        operand->number = (uint8_t)head.value;
    } else if ((take(&at, "desc[") || take(&at, "gdesc[")) && take_sum(&at, &head)) {
        operand->kind = take(&at, "[") ? SASS_ADDRESS : SASS_DESCRIPTOR;
        operand->number = operand->kind == SASS_DESCRIPTOR ? head.uniform : 0;
    } else {
        return false;
    }
    operand->descriptor = head.uniform;
    if (operand->kind != SASS_DESCRIPTOR && !take_sum(&at, operand))
        return false;
    *cursor = at;
    return true;
}

static void take_suffixes(const char **cursor, struct sass_operand *operand)
{
    while (take(cursor, "|") || **cursor == '.') {
        if (take(cursor, ".reuse")) {
            operand->reused = true;
        } else if (take(cursor, ".")) {
            size_t used = strlen(operand->word);
            size_t length = strcspn(*cursor, ".|, ");
            snprintf(operand->word + used, sizeof operand->word - used, "%s%.*s", used ? "." : "", (int)length,
                     *cursor);
            *cursor += length;
        }
    }
}

static const char *take_name(const char *text, struct sass_operand *operand)
{
    size_t length = *text == '{' ? strcspn(text, "}") : strcspn(text, ", ");
    length += text[length] == '}' || length == 0;
    operand->kind = SASS_NAME;
    snprintf(operand->word, sizeof operand->word, "%.*s", (int)length, text);
    return text + length;
}

const char *sass_parse_operand(const char *text, struct sass_operand *operand)
{
    const struct sass_operand blank = {.base = SASS_RZ, .uniform = SASS_URZ, .descriptor = SASS_URZ, .scale = 1};
    const char *at = text;
    *operand = blank;
    if (take_integer(&at, &operand->value)) {
        operand->kind = SASS_INTEGER;
        return at;
    }
    if (take_real(&at, &operand->real)) {
        operand->kind = SASS_REAL;
        return at;
    }
    operand->negated = take(&at, "-") || take(&at, "!");
    operand->inverted = take(&at, "~");
    operand->absolute = take(&at, "|");
    if (take_register(&at, &operand->kind, &operand->number) || take_bracketed(&at, operand)) {
        take_suffixes(&at, operand);
        return at;
    }
    *operand = blank;
    return take_name(text, operand);
}
