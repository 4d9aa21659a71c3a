#include "archs/values.h"

#include "common/numbers.h"
#include "common/text.h"
#include "common/units.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct type_row {
    enum dimension dimension;
    bool is_whole, is_list;
    bool is_quoted; /* in a file */
    const char *expected;
};

static const struct type_row types[] = {
    [PARAMETER_TEXT] = {.is_quoted = true, .expected = "a text of 1 to 63 bytes"},
    [PARAMETER_FLAG] = {.expected = "true or false"},
    [PARAMETER_COUNT] = {.is_whole = true, .expected = "a whole number"},
    [PARAMETER_CYCLES] = {DIMENSION_CYCLES, .is_whole = true, .expected = "a whole number of cycles"},
    [PARAMETER_REAL] = {.expected = "a number with no unit"},
    [PARAMETER_BYTES] = {DIMENSION_BYTES, .is_whole = true, .is_quoted = true,
                         .expected = "a size such as \"128 KiB\" or \"50 MiB\""},
    [PARAMETER_FREQUENCY] = {DIMENSION_FREQUENCY, .is_quoted = true, .expected = "a frequency such as \"1980 MHz\""},
    [PARAMETER_BANDWIDTH] = {DIMENSION_BANDWIDTH, .is_quoted = true,
                             .expected = "bytes a second, such as \"900 GB/s\" or \"3.35 TB/s\""},
    [PARAMETER_DURATION] = {.is_quoted = true, .expected = "\"300 cycles\", \"150 ns\" or \"130 cycles + 70 ns\""},
    [PARAMETER_COUNT_LIST] = {.is_whole = true,
                              .is_list = true,
                              .expected = "1 to 32 whole numbers, separated by commas"},
    [PARAMETER_BYTES_LIST] = {DIMENSION_BYTES, .is_whole = true, .is_list = true, .is_quoted = true,
                              .expected = "1 to 32 sizes such as \"64 KiB\", separated by commas"},
};

const struct parameter *parameter_find(const char *key, struct error *error)
{
    int first_letter = tolower((unsigned char)*key); /* loading a card looks up hundreds of keys */
    for (size_t i = 0; i < parameter_count; i++)
        if (*parameters[i].key == first_letter && !strcasecmp(parameters[i].key, key))
            return &parameters[i];
    struct nearest nearest = {.word = key};
    for (size_t i = 0; i < parameter_count; i++)
        nearest_consider(&nearest, parameters[i].key);
    if (nearest.best)
        error_set(error, "unknown key '%.100s'; did you mean %s?", key, nearest.best);
    else
        error_set(error, "unknown key '%.100s'; 'warpclock archs --parameters' lists the keys", key);
    return NULL;
}

struct value_text parameter_format_range(const struct parameter *parameter)
{
    struct value_text range = {""};
    const struct type_row *type = &types[parameter->type];
    if (parameter->type == PARAMETER_TEXT || parameter->type == PARAMETER_FLAG) {
        text_append(range.text, sizeof range.text, "%s", parameter->type == PARAMETER_TEXT ? "text" : type->expected);
        return range;
    }
    enum dimension of_min = parameter->type == PARAMETER_CYCLES ? DIMENSION_NONE : type->dimension;
    text_append(range.text, sizeof range.text, "%s to %s%s%s", format_quantity(parameter->min, of_min).text,
                format_quantity(parameter->max, type->dimension).text,
                parameter->type == PARAMETER_DURATION ? " cycles or ns" : "", type->is_list ? " each" : "");
    return range;
}

static bool refuse_form(const struct parameter *parameter, const char *text, struct error *error)
{
    return fail(error, "%s cannot be '%.100s'; give %s", parameter->key, text, types[parameter->type].expected);
}

static bool refuse_range(const struct parameter *parameter, const char *shown, struct error *error)
{
    return fail(error, "%s is %.100s, which is out of range; give %s", parameter->key, shown,
                parameter_format_range(parameter).text);
}

static bool parse_number(const struct parameter *parameter, const char *text, double *number, struct error *error)
{
    const struct type_row *type = &types[parameter->type];
    if (!parse_quantity(text, type->dimension, number))
        return refuse_form(parameter, text, error);
    if (type->dimension == DIMENSION_BYTES)
        *number = round(*number);
    if (type->is_whole && *number != floor(*number))
        return refuse_form(parameter, text, error);
    return (*number >= parameter->min && *number <= parameter->max) ||
           refuse_range(parameter, format_quantity(*number, type->dimension).text, error);
}

static bool parse_list(const struct parameter *parameter, const char *text, struct number_list *list,
                       struct error *error)
{
    struct number_list parsed = {0};
    const char *at = text;
    do {
        char item[64] = "";
        double number;
        size_t length = strcspn(at, ",");
        if (parsed.count == ARCH_LIST_ITEMS || length >= sizeof item)
            return refuse_form(parameter, text, error);
        memcpy(item, at, length);
        if (!parse_number(parameter, item, &number, error))
            return false;
        parsed.items[parsed.count++] = (uint64_t)number;
        at += length;
    } while (*at++);
    *list = parsed;
    return true;
}

static bool parse_flag(const char *text, bool *flag)
{
    static const char *const spellings[][2] = {{"false", "true"}, {"no", "yes"}, {"off", "on"}, {"0", "1"}};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        for (int value = 0; value < 2; value++)
            if (!strcasecmp(text, spellings[i][value])) {
                *flag = value;
                return true;
            }
    return false;
}

static bool parse_duration_in_range(const struct parameter *parameter, const char *text, struct duration *duration,
                                    struct error *error)
{
    struct duration parsed;
    if (!parse_duration(text, &parsed.cycles, &parsed.ns))
        return refuse_form(parameter, text, error);
    double sum = parsed.cycles + parsed.ns;
    if (parsed.cycles < 0 || parsed.ns < 0 || sum < parameter->min || sum > parameter->max)
        return refuse_range(parameter, text, error);
    *duration = parsed;
    return true;
}

bool parameter_parse(const struct parameter *parameter, const char *text, struct arch *arch, struct error *error)
{
    void *field = (char *)arch + parameter->offset;
    if (parameter->type == PARAMETER_TEXT) {
        if (!*text || strlen(text) >= ARCH_TEXT_BYTES)
            return refuse_form(parameter, text, error);
        strncpy(field, text, ARCH_TEXT_BYTES);
        return true;
    }
    if (parameter->type == PARAMETER_FLAG)
        return parse_flag(text, field) || refuse_form(parameter, text, error);
    if (parameter->type == PARAMETER_DURATION)
        return parse_duration_in_range(parameter, text, field, error);
    if (types[parameter->type].is_list)
        return parse_list(parameter, text, field, error);
    double number;
    if (!parse_number(parameter, text, &number, error))
        return false;
    if (parameter->type == PARAMETER_BYTES)
        *(uint64_t *)field = (uint64_t)number;
    else if (types[parameter->type].is_whole)
        *(uint32_t *)field = (uint32_t)number;
    else
        *(double *)field = number;
    return true;
}

#define append(value, ...) text_append((value)->text, sizeof((value)->text), __VA_ARGS__)

static void append_text(struct value_text *value, const char *text, bool is_for_file)
{
    for (; *text; text++) {
        bool needs_escape = is_for_file && ((unsigned char)*text < ' ' || *text == '"' || *text == '\\');
        append(value, needs_escape ? "\\x%02x" : "%c", *text);
    }
}

static void append_duration(struct value_text *value, const struct duration *duration)
{
    bool has_cycles = duration->cycles > 0 || duration->ns == 0;
    if (has_cycles)
        append(value, "%s", format_quantity(duration->cycles, DIMENSION_CYCLES).text);
    if (duration->ns > 0)
        append(value, "%s%s", has_cycles ? " + " : "", format_quantity(duration->ns, DIMENSION_TIME).text);
}

static double number_in(const struct parameter *parameter, const void *field)
{
    if (parameter->type == PARAMETER_BYTES)
        return (double)*(const uint64_t *)field;
    return types[parameter->type].is_whole ? *(const uint32_t *)field : *(const double *)field;
}

static struct value_text format(const struct parameter *parameter, const struct arch *arch, bool is_for_file)
{
    const void *field = (const char *)arch + parameter->offset;
    const struct type_row *type = &types[parameter->type];
    const char *quote = is_for_file && type->is_quoted ? "\"" : "";
    enum dimension dimension = is_for_file && !type->is_quoted ? DIMENSION_NONE : type->dimension;
    struct value_text value = {""};
    append(&value, "%s%s", is_for_file && type->is_list ? "[" : "", quote);
    if (parameter->type == PARAMETER_TEXT) {
        append_text(&value, field, is_for_file);
    } else if (parameter->type == PARAMETER_FLAG) {
        append(&value, "%s", *(const bool *)field ? "true" : "false");
    } else if (parameter->type == PARAMETER_DURATION) {
        append_duration(&value, field);
    } else if (type->is_list) {
        const struct number_list *list = field;
        for (uint32_t i = 0; i < list->count; i++) {
            if (i)
                append(&value, "%s, %s", quote, quote);
            append(&value, "%s", format_quantity((double)list->items[i], dimension).text);
        }
    } else {
        append(&value, "%s", format_quantity(number_in(parameter, field), dimension).text);
    }
    append(&value, "%s%s", quote, is_for_file && type->is_list ? "]" : "");
    return value;
}

struct value_text parameter_format(const struct parameter *parameter, const struct arch *arch)
{
    return format(parameter, arch, false);
}

struct value_text parameter_format_for_file(const struct parameter *parameter, const struct arch *arch)
{
    return format(parameter, arch, true);
}

bool parameter_is_quantity(const struct parameter *parameter)
{
    return parameter->type != PARAMETER_TEXT && parameter->type != PARAMETER_FLAG && !types[parameter->type].is_list;
}

double parameter_number(const struct parameter *parameter, const struct arch *arch)
{
    const void *field = (const char *)arch + parameter->offset;
    if (parameter->type == PARAMETER_DURATION)
        return duration_cycles(*(const struct duration *)field, arch->sm.clock_hz);
    return number_in(parameter, field);
}

static double to_four_digits(double number)
{
    char digits[32] = "";
    text_append(digits, sizeof digits, "%.4g", number);
    return strtod(digits, NULL);
}

/* A size rounds to a binary unit of at most a hundredth of it. */
static double rounded(const struct parameter *parameter, double number)
{
    if (parameter->type == PARAMETER_BYTES) {
        double unit = number >= 100 * MIB ? MIB : number >= 100 * KIB ? KIB : 1;
        return round(number / unit) * unit;
    }
    return types[parameter->type].is_whole ? round(number) : to_four_digits(number);
}

struct value_text parameter_blend(const struct parameter *parameter, const struct arch *a, double weight_of_a,
                                  const struct arch *b, double weight_of_b)
{
    const void *in_a = (const char *)a + parameter->offset, *in_b = (const char *)b + parameter->offset;
    struct value_text value = {""};
    if (parameter->type == PARAMETER_DURATION) {
        const struct duration *first = in_a, *second = in_b;
        append_duration(&value,
                        &(struct duration){to_four_digits(weight_of_a * first->cycles + weight_of_b * second->cycles),
                                           to_four_digits(weight_of_a * first->ns + weight_of_b * second->ns)});
        return value;
    }
    double number = weight_of_a * number_in(parameter, in_a) + weight_of_b * number_in(parameter, in_b);
    append(&value, "%s", format_quantity(rounded(parameter, number), types[parameter->type].dimension).text);
    return value;
}
