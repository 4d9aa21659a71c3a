/* The rows of a CSV file as a program or a spreadsheet saves it: with commas, semicolons, tabs or bars, any line
 * ending, blank rows, and a title above the headings. */
#ifndef COMMON_CSV_ROWS_H
#define COMMON_CSV_ROWS_H

#include "common/error.h"

#include <stddef.h>

enum { CSV_MAX_COLUMNS = 256 };

/* Its cells have no spaces around them and no line breaks, may be changed, and last until the next row. */
struct csv_row {
    size_t number; /* as a spreadsheet counts */
    char separator;
    size_t count;
    char *cells[CSV_MAX_COLUMNS];
};

struct csv_reader {
    const char *key_heading; /* tells the headings from a title; with NULL, they are the first row of several cells */
    bool (*take_headings)(const struct csv_row *row, void *context, struct error *error);
    bool (*take_row)(const struct csv_row *row, void *context, struct error *error);
    void *context;
};

/* An error of a callback ends the reading, and gets the path and the row's number before it. */
bool csv_rows_read(const char *path, const struct csv_reader *reader, struct error *error);

#endif
