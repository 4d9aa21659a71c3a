/* A CSV file with a row of headings, read whole. */
#ifndef COMMON_CSV_TABLE_H
#define COMMON_CSV_TABLE_H

#include "common/array.h"
#include "common/error.h"

#include <stdint.h>

struct csv_table {
    size_t column_count, row_count; /* without the headings */
    ARRAY(char) text;               /* every field, with its terminator */
    ARRAY(uint32_t) offsets;        /* of the fields in reading order, headings first */
    ARRAY(size_t) row_numbers;      /* as a spreadsheet counts, for messages */
};

/* Every row must be as long as the headings. `table` starts zeroed, and needs csv_table_free even after a failure. */
bool csv_table_read(const char *path, struct csv_table *table, struct error *error);
void csv_table_free(struct csv_table *table);

/* NULL if there is no such column, in any letter case. */
const char *csv_table_field(const struct csv_table *table, size_t row, const char *heading);

#endif
