#include "model/shapes.h"

#include "common/numbers.h"
#include "common/text.h"
#include "common/units.h"

#include <csv.h>
#include <ctype.h>
#include <errno.h>
#include <string.h>

enum { MAX_COLUMNS = 128, MAX_FILE_MIB = 16 };

struct cell {
    char text[ARCH_TEXT_BYTES];
};

struct reading {
    const char *path;
    struct shape_list *list;
    struct error *error;
    bool failed;
    size_t row, column, heading_count;
    struct cell headings[MAX_COLUMNS], cells[MAX_COLUMNS];
};

static void take_cell(void *text, size_t bytes, void *context)
{
    struct reading *reading = context;
    const char *start = text ? text : "";
    for (; bytes && isspace((unsigned char)*start); bytes--)
        start++;
    while (bytes && isspace((unsigned char)start[bytes - 1]))
        bytes--;
    if (reading->column < MAX_COLUMNS)
        snprintf(reading->cells[reading->column++].text, sizeof(struct cell), "%.*s", (int)bytes, start);
}

static bool is_known_heading(const char *heading)
{
    static const char *const others[] = {"op", "gpu", "source", "time_us", "flops", "bytes"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (!strcmp(heading, others[i]))
            return true;
    return op_is_key(heading);
}

/* Names them as they were typed, which is how `cells` still has them. */
static void list_ignored_columns(const struct reading *reading)
{
    char *names = reading->list->ignored_columns;
    size_t capacity = sizeof reading->list->ignored_columns;
    *names = '\0';
    for (size_t i = 0; i < reading->heading_count; i++) {
        const char *typed = reading->cells[i].text;
        if (!*typed || is_known_heading(reading->headings[i].text))
            continue;
        if (strlen(names) + strlen(typed) + sizeof ", '' and more" > capacity) {
            text_append(names, capacity, " and more");
            return;
        }
        text_append(names, capacity, "%s'%s'", *names ? ", " : "", typed);
    }
}

/* The headings are the first row that has the column "op"; what comes before is a title. */
static bool take_headings(struct reading *reading)
{
    bool has_op = false;
    memcpy(reading->headings, reading->cells, reading->column * sizeof(struct cell));
    for (size_t i = 0; i < reading->column; i++) {
        char *heading = reading->headings[i].text;
        for (char *letter = heading; *letter; letter++)
            *letter = *letter == ' ' ? '_' : (char)tolower((unsigned char)*letter);
        has_op |= !strcmp(heading, "op");
    }
    if (!has_op)
        return true;
    reading->heading_count = reading->column;
    list_ignored_columns(reading);
    for (size_t i = 0; i < reading->column; i++)
        for (size_t before = 0; before < i; before++)
            if (op_is_key(reading->headings[i].text) &&
                !strcmp(reading->headings[i].text, reading->headings[before].text))
                return fail(reading->error, "two columns are headed %s; remove one", reading->headings[i].text);
    return true;
}

/* Sizes are whole, so a mark before each three digits can only group them ("4,096", "4.096", "4 096"), and any other
 * comma is a decimal one. But "1.000" may also be 1, and stays as it is. */
static void simplify_number(char *text)
{
    static const char *const marks[] = {",", ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99"};
    static const char digits[] = "0123456789";
    size_t lead = strspn(text, digits);
    for (size_t i = 0; i < COUNT_OF(marks) && lead >= 1 && lead <= 3 && *text != '0'; i++) {
        char whole[sizeof(struct cell)] = "";
        const char *rest = text + lead;
        text_append(whole, sizeof whole, "%.*s", (int)lead, text);
        for (size_t mark = strlen(marks[i]); text_starts_with(rest, marks[i]) && strspn(rest + mark, digits) == 3;
             rest += mark + 3)
            text_append(whole, sizeof whole, "%.3s", rest + mark);
        bool has_only_zero_cents =
            (*rest == '.' || *rest == ',') && *rest != *marks[i] && !rest[1 + strspn(rest + 1, "0")];
        if (rest > text + lead && (!*rest || has_only_zero_cents)) {
            snprintf(text, sizeof(struct cell), "%s", whole);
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

static void take_remark(struct shape *shape, const char *heading, char *text)
{
    if (!strcmp(heading, "gpu"))
        snprintf(shape->gpu, sizeof shape->gpu, "%s", text);
    else if (!strcmp(heading, "source"))
        snprintf(shape->source, sizeof shape->source, "%s", text);
    else if (!strcmp(heading, "time_us")) {
        char *comma = strchr(text, ',');
        if (comma && !strchr(text, '.'))
            *comma = '.';
        if (!parse_quantity(text, DIMENSION_NONE, &shape->measured_us))
            shape->measured_us = 0;
    }
}

static bool take_shape(struct reading *reading)
{
    struct op_setting settings[MAX_COLUMNS];
    struct shape shape = {.row = reading->row};
    const char *name = "";
    size_t count = 0;
    for (size_t i = 0; i < reading->column; i++) {
        const char *heading = i < reading->heading_count ? reading->headings[i].text : NULL;
        char *text = reading->cells[i].text;
        if (is_blank(text))
            continue;
        if (!heading)
            return fail(reading->error, "'%s' has no heading; add one, or quote cells that hold the separator", text);
        if (!strcmp(heading, "op")) {
            name = text;
        } else if (op_is_key(heading)) {
            if (is_ambiguous(text))
                return fail(reading->error, "%s is '%s', which may be thousands or not; write only its digits", heading,
                            text);
            simplify_number(text);
            settings[count++] = (struct op_setting){heading, text};
        } else {
            take_remark(&shape, heading, text);
        }
    }
    if ((!*name && !count) || !strcasecmp(name, "op"))
        return true;
    return op_parse(name, settings, count, true, &shape.op, reading->error) &&
           (array_push(&reading->list->shapes, shape) || fail_out_of_memory(reading->error));
}

static void end_row(int terminator, void *context)
{
    struct reading *reading = context;
    bool is_second_half_of_crlf = terminator == CSV_LF && reading->column == 0 && reading->cells[0].text[0] == '\r';
    reading->row += !is_second_half_of_crlf;
    if (!reading->failed && !(reading->heading_count ? take_shape(reading) : take_headings(reading))) {
        struct error cause = *reading->error;
        reading->failed = !fail(reading->error, "%s, row %zu: %s", reading->path, reading->row, cause.message);
    }
    reading->column = 0;
    reading->cells[0].text[0] = terminator == CSV_CR ? '\r' : '\0';
}

static bool parse(struct reading *reading, const char *text, size_t bytes, char separator)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    reading->row = reading->column = 0;
    bool is_csv = csv_parse(&parser, text, bytes, take_cell, end_row, reading) == bytes &&
                  csv_fini(&parser, take_cell, end_row, reading) == 0;
    csv_free(&parser);
    return !reading->failed && (is_csv || fail(reading->error, "%s, row %zu: a quote is never closed; mend it",
                                               reading->path, reading->row + 1));
}

/* The separator is the one that gives a column "op". */
static bool parse_with_any_separator(struct reading *reading, const char *text, size_t bytes)
{
    if (memchr(text, '\0', bytes))
        return fail(reading->error, "%s is not UTF-8 text; save it as CSV UTF-8", reading->path);
    size_t mark_bytes = bytes >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0, before = reading->list->shapes.count;
    for (const char *separator = ",;\t|"; *separator && !reading->heading_count; separator++)
        if (!parse(reading, text + mark_bytes, bytes - mark_bytes, *separator) && reading->heading_count)
            return false;
    if (!reading->heading_count)
        return fail(reading->error, "%s has no column headed op; start it with headings such as op,dtype,m,n,k",
                    reading->path);
    return reading->list->shapes.count > before ||
           fail(reading->error, "%s has headings but no rows; add a row for each operator", reading->path);
}

bool shapes_read(const char *path, struct shape_list *list, struct error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail(error, "cannot read %s: %s; check the path", path, strerror(errno));
    struct reading *reading = calloc(1, sizeof *reading);
    char *text = malloc(MAX_FILE_MIB * MIB + 1);
    size_t bytes = reading && text ? fread(text, 1, MAX_FILE_MIB * MIB + 1, file) : 0;
    bool is_read;
    if (!reading || !text) {
        is_read = fail_out_of_memory(error);
    } else if (ferror(file)) {
        is_read = fail(error, "cannot read %s: %s; check the path", path, strerror(errno));
    } else if (bytes > MAX_FILE_MIB * MIB) {
        is_read = fail(error, "%s is larger than %d MiB; split it", path, MAX_FILE_MIB);
    } else {
        *reading = (struct reading){.path = path, .list = list, .error = error};
        is_read = parse_with_any_separator(reading, text, bytes);
    }
    fclose(file);
    free(text);
    free(reading);
    return is_read;
}
