/* libcsv finds the cells. The separator is the one that gives headings soonest. */
#include "common/csv_rows.h"

#include "common/array.h"
#include "common/numbers.h"
#include "common/whole_text.h"

#include <csv.h>
#include <ctype.h>
#include <stdio.h>

enum { MAX_FILE_BYTES = 16 * MIB, MAX_ROWS = 100000, STEP_BYTES = 64 * KIB };

struct reading {
    const struct csv_reader *reader;
    struct error *error;
    bool only_seeks_headings, failed, follows_cr;
    size_t headings_row; /* 0 until they are found */
    size_t heading_count;
    struct csv_parser parser;
    struct csv_row row;
    size_t filled_count, taken_rows;
    char *storage, *next_cell; /* as large as the file, which no row outgrows */
};

static void take_cell(void *text, size_t bytes, void *context)
{
    struct reading *reading = context;
    const char *start = text ? text : "";
    for (; bytes && isspace((unsigned char)*start); bytes--)
        start++;
    while (bytes && isspace((unsigned char)start[bytes - 1]))
        bytes--;
    reading->filled_count += bytes > 0;
    if (reading->row.count < CSV_MAX_COLUMNS) {
        reading->row.cells[reading->row.count++] = reading->next_cell;
        for (size_t i = 0; i < bytes; i++)
            *reading->next_cell++ = isspace((unsigned char)start[i]) ? ' ' : start[i];
        *reading->next_cell++ = '\0';
    } else if (bytes && !reading->failed && !reading->only_seeks_headings) {
        reading->failed = !fail(reading->error, "over %d columns; remove some", CSV_MAX_COLUMNS);
    }
}

static bool is_headings(const struct reading *reading)
{
    const char *key = reading->reader->key_heading;
    for (size_t i = 0; key && i < reading->row.count; i++)
        if (!strcasecmp(reading->row.cells[i], key))
            return true;
    return !key && reading->filled_count > 1;
}

/* A title may hold any quotes. Below the headings a stray one would swallow the rows after it. */
static bool pass_on(struct reading *reading, bool has_line_end)
{
    const struct csv_reader *reader = reading->reader;
    if (!reading->headings_row) {
        if (!is_headings(reading))
            return true;
        reading->headings_row = reading->row.number;
        reading->heading_count = reading->filled_count;
        csv_set_opts(&reading->parser, CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI);
        return !reading->only_seeks_headings && reader->take_headings(&reading->row, reader->context, reading->error);
    }
    if (++reading->taken_rows > MAX_ROWS)
        return fail(reading->error, "over 100,000 rows; split the file");
    if (!has_line_end && reading->row.count < reading->heading_count)
        return fail(reading->error,
                    "the file ends after %zu of %zu cells, as if cut short; if it is whole, add a line end",
                    reading->row.count, reading->heading_count);
    return reader->take_row(&reading->row, reader->context, reading->error);
}

static void end_row(int terminator, void *context)
{
    struct reading *reading = context;
    bool is_second_half_of_crlf = reading->follows_cr && terminator == CSV_LF && !reading->row.count;
    reading->failed = reading->failed || (reading->filled_count && !pass_on(reading, terminator != EOF));
    reading->row.number += !reading->failed && !is_second_half_of_crlf;
    reading->row.count = reading->filled_count = 0;
    reading->next_cell = reading->storage;
    reading->follows_cr = terminator == CSV_CR;
}

/* In steps, so as to give up soon after a fault. Headings must lie in the first. */
static void parse(struct reading *reading, const char *text, char separator)
{
    struct csv_parser *parser = &reading->parser;
    csv_init(parser, CSV_REPALL_NL);
    csv_set_delim(parser, (unsigned char)separator);
    reading->row.separator = separator;
    do {
        size_t bytes = strnlen(text, STEP_BYTES);
        csv_parse(parser, text, bytes, take_cell, end_row, reading);
        text += bytes;
    } while (*text && reading->headings_row && !reading->failed && !csv_error(parser));
    if (!*text && !csv_error(parser))
        csv_fini(parser, take_cell, end_row, reading);
    if (!reading->failed && csv_error(parser) == CSV_EPARSE)
        error_set(reading->error,
                  "a quote is stray or never closed; put quotes around the cell, and double those in it");
    else if (!reading->failed && csv_error(parser))
        (void)fail_out_of_memory(reading->error);
    reading->failed |= csv_error(parser) != CSV_SUCCESS;
    csv_free(parser);
}

/* 0 if none gives headings. */
static char find_separator(const struct reading *blank, const char *text)
{
    char best = 0;
    size_t best_row = SIZE_MAX;
    for (const char *separator = ",;\t|"; *separator; separator++) {
        struct reading trial = *blank;
        trial.only_seeks_headings = true;
        parse(&trial, text, *separator);
        if (trial.headings_row && trial.headings_row < best_row) {
            best = *separator;
            best_row = trial.headings_row;
        }
    }
    return best;
}

static bool read_rows(struct reading *reading, const char *path, const char *text)
{
    const char *key = reading->reader->key_heading;
    char separator = find_separator(reading, text);
    if (!separator && key)
        return fail(reading->error, "%s has no column headed %s; start it with a row of headings that has one", path,
                    key);
    if (!separator)
        return fail(reading->error, "%s has no row of headings; give a CSV table", path);
    parse(reading, text, separator);
    return !reading->failed || fail_within(reading->error, "%s, row %zu", path, reading->row.number);
}

bool csv_rows_read(const char *path, const struct csv_reader *reader, struct error *error)
{
    char *text;
    if (!whole_text_read(path, MAX_FILE_BYTES, "a CSV table", &text, error))
        return false;
    char *storage = malloc(strlen(text) + 1);
    struct reading reading = {reader, error, .row.number = 1, .storage = storage, .next_cell = storage};
    bool is_read = storage ? read_rows(&reading, path, text) : fail_out_of_memory(error);
    free(storage);
    free(text);
    return is_read;
}
