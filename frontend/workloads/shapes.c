#include "frontend/workloads/shapes.h"

#include "common/csv_rows.h"
#include "common/text.h"
#include "common/units.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { NUMBER_BYTES = 64 };

struct heading {
    char text[ARCH_TEXT_BYTES]; /* in lower case, with underscores for spaces */
    bool is_key;
};

struct reading {
    struct shape_list *list;
    size_t heading_count;
    struct heading headings[CSV_MAX_COLUMNS];
};

static bool is_known_heading(const char *heading)
{
    static const char *const others[] = {"op", "gpu", "source", "time_us", "flops", "bytes"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (!strcmp(heading, others[i]))
            return true;
    return op_is_key(heading);
}

/* Names them as they were typed. */
static void list_ignored_columns(const struct reading *reading, const struct csv_row *row)
{
    char *names = reading->list->ignored_columns;
    size_t capacity = sizeof reading->list->ignored_columns;
    *names = '\0';
    for (size_t i = 0; i < reading->heading_count; i++) {
        const char *typed = row->cells[i];
        if (!*typed || is_known_heading(reading->headings[i].text))
            continue;
        if (strlen(names) + strlen(typed) + sizeof ", '' and more" > capacity) {
            text_append(names, capacity, " and more");
            return;
        }
        text_append(names, capacity, "%s'%s'", *names ? ", " : "", typed);
    }
}

static bool take_headings(const struct csv_row *row, void *context, struct error *error)
{
    struct reading *reading = context;
    reading->heading_count = row->count;
    for (size_t i = 0; i < row->count; i++) {
        struct heading *heading = &reading->headings[i];
        snprintf(heading->text, sizeof heading->text, "%s", row->cells[i]);
        for (char *letter = heading->text; *letter; letter++)
            *letter = *letter == ' ' ? '_' : (char)tolower((unsigned char)*letter);
        heading->is_key = op_is_key(heading->text);
        for (size_t before = 0; before < i; before++)
            if ((heading->is_key || !strcmp(heading->text, "op")) &&
                !strcmp(heading->text, reading->headings[before].text))
                return fail(error, "two columns are headed %s; remove one", heading->text);
    }
    list_ignored_columns(reading, row);
    return true;
}

/* Sizes are whole, so a mark before each three digits can only group them ("4,096", "4.096", "4 096"), and any other
 * comma is a decimal one. But "1.000" may also be 1, and stays as it is. */
static void simplify_number(char *text)
{
    static const char *const marks[] = {",", ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99"};
    static const char digits[] = "0123456789";
    size_t lead = strspn(text, digits), length = strlen(text);
    if (lead == length || length >= NUMBER_BYTES)
        return;
    for (size_t i = 0; i < COUNT_OF(marks) && lead >= 1 && lead <= 3 && *text != '0'; i++) {
        char whole[NUMBER_BYTES] = "";
        const char *rest = text + lead;
        text_append(whole, sizeof whole, "%.*s", (int)lead, text);
        for (size_t mark = strlen(marks[i]); text_starts_with(rest, marks[i]) && strspn(rest + mark, digits) == 3;
             rest += mark + 3)
            text_append(whole, sizeof whole, "%.3s", rest + mark);
        bool has_only_zero_cents =
            (*rest == '.' || *rest == ',') && *rest != *marks[i] && !rest[1 + strspn(rest + 1, "0")];
        if (rest > text + lead && (!*rest || has_only_zero_cents)) {
            snprintf(text, length + 1, "%s", whole);
            return;
        }
    }
    if (lead && text[lead] == ',')
        text[lead] = '.';
}

static bool is_blank(const char *text)
{
    return !*text || !strcmp(text, "-") || !strcasecmp(text, "nan") || !strcasecmp(text, "na") ||
           !strcasecmp(text, "n/a");
}

static bool is_ambiguous(const char *text)
{
    size_t lead = strspn(text, "0123456789");
    return lead >= 1 && lead <= 3 && *text != '0' && !strcmp(text + lead, ".000");
}

/* "1,500.25", "1.500,25" or "1 500,25"; 0 if it is no number. Where commas part the cells, "1,500" has no decimals. */
static double parse_time_us(const char *text, char separator)
{
    const char *comma = strrchr(text, ','), *point = strrchr(text, '.');
    bool groups = comma && separator == ',' && strlen(comma + 1) == 3 && *text != '0';
    char decimal_mark = comma && !groups && (!point || comma > point) ? ',' : '.', plain[NUMBER_BYTES] = "";
    for (size_t length = 0; *text && length + 1 < sizeof plain; text++)
        if (*text == decimal_mark || (isascii(*text) && !strchr(",. '", *text)))
            plain[length++] = *text == decimal_mark ? '.' : *text;
    double time_us;
    return parse_quantity(plain, DIMENSION_NONE, &time_us) ? time_us : 0;
}

static void take_remark(struct shape *shape, const char *heading, const char *text, char separator)
{
    if (!strcmp(heading, "gpu"))
        snprintf(shape->gpu, sizeof shape->gpu, "%s", text);
    else if (!strcmp(heading, "source"))
        snprintf(shape->source, sizeof shape->source, "%s", text);
    else if (!strcmp(heading, "time_us"))
        shape->measured_us = parse_time_us(text, separator);
}

static bool take_shape(const struct csv_row *row, void *context, struct error *error)
{
    struct reading *reading = context;
    struct op_setting settings[CSV_MAX_COLUMNS];
    struct shape shape = {.row = row->number};
    const char *name = "";
    size_t count = 0;
    for (size_t i = 0; i < row->count; i++) {
        const struct heading *heading = &reading->headings[i];
        char *text = row->cells[i];
        if (is_blank(text))
            continue;
        if (i >= reading->heading_count)
            return fail(error, "'%.60s' has no heading; add one, or quote cells that hold the separator", text);
        if (heading->is_key && is_ambiguous(text))
            return fail(error, "%s is '%s', which may be thousands or not; write only its digits", heading->text, text);
        if (heading->is_key) {
            simplify_number(text);
            settings[count++] = (struct op_setting){heading->text, text};
        } else if (!strcmp(heading->text, "op")) {
            name = text;
        } else {
            take_remark(&shape, heading->text, text, row->separator);
        }
    }
    if ((!*name && !count) || !strcasecmp(name, "op"))
        return true;
    return op_parse(name, settings, count, true, &shape.op, error) &&
           (array_push(&reading->list->shapes, shape) || fail_out_of_memory(error));
}

bool shapes_read(const char *path, struct shape_list *list, struct error *error)
{
    struct reading reading = {.list = list};
    size_t before = list->shapes.count;
    return csv_rows_read(path, &(struct csv_reader){"op", take_headings, take_shape, &reading}, error) &&
           (list->shapes.count > before ||
            fail(error, "%s has headings but no rows; add a row for each operator", path));
}
