/* Writes CSV: `struct csv_row row = {.stream = stdout};`, then the fields, then csv_end_row, and so on. */
#ifndef CLI_OUTPUT_CSV_H
#define CLI_OUTPUT_CSV_H

#include <stdbool.h>
#include <stdio.h>

struct csv_row {
    FILE *stream;
    bool is_started;
};

/* Text that a spreadsheet would run as a formula gets a leading apostrophe. NULL is an empty field. */
void csv_text(struct csv_row *row, const char *text);

/* Several fields, separated by commas, that need no quotes: for headings. */
void csv_headings(struct csv_row *row, const char *headings);

/* A number that is not finite is an empty field. */
void csv_number(struct csv_row *row, double number);
void csv_end_row(struct csv_row *row);

#endif
