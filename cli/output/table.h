/* Aligned tables: `struct table table = {.alignment = "lrr"};`, then the cells in reading order, then table_print. */
#ifndef CLI_OUTPUT_TABLE_H
#define CLI_OUTPUT_TABLE_H

#include "common/array.h"

#include <stdio.h>

struct table {
    const char *alignment; /* a letter per column: l for left, r for right */
    int indent;
    ARRAY(char *) cells;
};

/* Control characters are escaped. */
void table_cell(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Several cells, separated by '|': for headings. */
void table_cells(struct table *table, const char *cells);

/* Leaves the rest of a started row empty. A full row ends by itself. */
void table_end_row(struct table *table);

/* Leaves out columns that are wholly empty, and frees the cells. */
void table_print(struct table *table, FILE *stream);
void table_free(struct table *table);

#endif
