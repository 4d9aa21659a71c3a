/* Finds and walks CSV files of measurements. A bad field is reported with its file and line. */
#ifndef VALIDATE_TABLE_ROW_H
#define VALIDATE_TABLE_ROW_H

#include "common/csv_table.h"

#include <glob.h>

enum { CASE_NAME_BYTES = 96 };

struct table_row {
    const char *path;
    struct csv_table table;
    size_t index;
    struct error *error;
};

/* Stops at the first row for which `take` fails. */
bool table_for_each_row(const char *path, bool (*take)(const struct table_row *row, void *context), void *context,
                        struct error *error);

/* Empty if there is no such column. */
const char *row_field(const struct table_row *row, const char *heading);

/* Fails with "HEADING is '...', not WANTED". */
bool row_refuse(const struct table_row *row, const char *heading, const char *wanted);

bool row_number(const struct table_row *row, const char *heading, double *number);
bool row_time_us(const struct table_row *row, double *time_us);

/* A name that may become part of a path. */
bool row_name(const struct table_row *row, const char *heading, char name[CASE_NAME_BYTES]);

/* False if nothing matches. `files` always needs globfree. */
bool find_files(const char *folder, const char *pattern, glob_t *files);

#endif
