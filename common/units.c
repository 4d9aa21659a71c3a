#include "common/units.h"

#include "common/array.h"
#include "common/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

struct unit {
    enum dimension dimension;
    double scale;
    const char *name;    /* for printing; NULL if it is only read */
    const char *aliases; /* each between spaces; two spaces admit a bare number */
};

/* Rising within a dimension. */
static const struct unit units[] = {
    {DIMENSION_NONE, 1, "", "  "},
    {DIMENSION_BYTES, 1, "B", "  B byte bytes "},
    {DIMENSION_BYTES, 0x1p10, "KiB", " KiB KB K "},
    {DIMENSION_BYTES, 0x1p20, "MiB", " MiB MB M "},
    {DIMENSION_BYTES, 0x1p30, "GiB", " GiB GB G "},
    {DIMENSION_BYTES, 0x1p40, "TiB", " TiB TB T "},
    {DIMENSION_FREQUENCY, 1, "Hz", " Hz "},
    {DIMENSION_FREQUENCY, 1e3, "kHz", " kHz "},
    {DIMENSION_FREQUENCY, 1e6, "MHz", " MHz "},
    {DIMENSION_FREQUENCY, 1e9, NULL, " GHz "},
    {DIMENSION_BANDWIDTH, 1, "B/s", " B/s "},
    {DIMENSION_BANDWIDTH, 1e3, NULL, " kB/s "},
    {DIMENSION_BANDWIDTH, 1e6, "MB/s", " MB/s MBps "},
    {DIMENSION_BANDWIDTH, 1e9, "GB/s", " GB/s GBps "},
    {DIMENSION_BANDWIDTH, 1e12, NULL, " TB/s TBps "},
    {DIMENSION_BANDWIDTH, 0x1p20, NULL, " MiB/s "},
    {DIMENSION_BANDWIDTH, 0x1p30, NULL, " GiB/s "},
    {DIMENSION_BANDWIDTH, 0x1p40, NULL, " TiB/s "},
    {DIMENSION_CYCLES, 1, "cycles", "  cycles cycle "},
    {DIMENSION_TIME, 1, "ns", " ns "},
    {DIMENSION_TIME, 1e3, "us", " us \u00b5s \u03bcs "},
    {DIMENSION_TIME, 1e6, "ms", " ms "},
    {DIMENSION_TIME, 1e9, "s", " s "},
};

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* Reads a number and its unit, and returns what follows them, or NULL. */
static const char *read_term(const char *text, enum dimension dimension, double *value)
{
    char *number_end;
    double number = strtod(text, &number_end);
    if (number_end == text)
        return NULL;
    const char *name = skip_spaces(number_end);
    size_t length = strcspn(name, " \t+");
    char word[16] = "";
    text_append(word, sizeof word, " %.*s ", (int)length, name);
    /* Gb/s and Gbps are bits, the unit of a memory pin: reading them as bytes would be wrong by eight. */
    if (dimension == DIMENSION_BANDWIDTH && isupper((unsigned char)name[0]) && name[1] == 'b')
        return NULL;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (units[i].dimension == dimension && strcasestr(units[i].aliases, word)) {
            *value = number * units[i].scale;
            return isfinite(*value) ? skip_spaces(name + length) : NULL;
        }
    return NULL;
}

bool parse_quantity(const char *text, enum dimension dimension, double *value)
{
    const char *rest = read_term(text, dimension, value);
    return rest && !*rest;
}

bool parse_duration(const char *text, double *cycles, double *ns)
{
    *cycles = *ns = 0;
    do {
        double amount;
        const char *after_cycles = read_term(text, DIMENSION_CYCLES, &amount);
        text = after_cycles ? after_cycles : read_term(text, DIMENSION_TIME, &amount);
        if (!text || (*text && *text != '+'))
            return false;
        *(after_cycles ? cycles : ns) += amount;
    } while (*text++);
    return true;
}

struct short_text format_plain(double number)
{
    struct short_text plain;
    bool is_whole = number == floor(number) && fabs(number) < 1e19;
    snprintf(plain.text, sizeof plain.text, is_whole ? "%.0f" : "%.10g", number);
    return plain;
}

struct short_text format_quantity(double value, enum dimension dimension)
{
    const struct unit *best = NULL;
    for (const struct unit *unit = units; unit < units + COUNT_OF(units); unit++) {
        bool stays_exact = dimension != DIMENSION_BYTES || fmod(value, unit->scale / 4) == 0;
        if (unit->dimension == dimension && unit->name && (!best || (value >= unit->scale && stays_exact)))
            best = unit;
    }
    struct short_text quantity = format_plain(best ? value / best->scale : value);
    if (best && *best->name)
        text_append(quantity.text, sizeof quantity.text, " %s", best->name);
    return quantity;
}

/* `names` are units that rise by a thousand, and end with NULL. */
static struct short_text format_rounded(double value, int digits, const char *const *names)
{
    for (; names[1] && value >= 1000 - 0.5 * pow(10, 3 - digits); names++)
        value /= 1000;
    int decimals = digits - 1 - (value >= 10) - (value >= 100);
    struct short_text rounded;
    snprintf(rounded.text, sizeof rounded.text, "%.*f %s", strcmp(*names, "B") ? decimals : 0, value, *names);
    return rounded;
}

struct short_text format_bytes(double bytes)
{
    return format_rounded(bytes, 3, (const char *const[]){"B", "kB", "MB", "GB", "TB", NULL});
}

struct short_text format_time(double us)
{
    return format_rounded(us, 4, (const char *const[]){"us", "ms", "s", NULL});
}

struct short_text format_count(double count)
{
    struct short_text plain = format_plain(round(count)), grouped = {""};
    size_t length = strlen(plain.text);
    for (size_t i = 0; i < length; i++) {
        bool starts_group = i && (length - i) % 3 == 0 && isdigit((unsigned char)plain.text[i - 1]);
        text_append(grouped.text, sizeof grouped.text, "%s%c", starts_group ? "," : "", plain.text[i]);
    }
    return grouped;
}
