#include "validate/table_row.h"

#include "common/text.h"
#include "common/units.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char NAME_LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

bool table_for_each_row(const char *path, bool (*take)(const struct table_row *row, void *context), void *context,
                        struct error *error)
{
    struct table_row row = {.path = path, .error = error};
    bool is_good = csv_table_read(path, &row.table, error);
    for (; is_good && row.index < row.table.row_count; row.index++)
        is_good = take(&row, context);
    csv_table_free(&row.table);
    return is_good;
}

const char *row_field(const struct table_row *row, const char *heading)
{
    const char *text = csv_table_field(&row->table, row->index, heading);
    return text ? text : "";
}

bool row_refuse(const struct table_row *row, const char *heading, const char *wanted)
{
    if (!csv_table_field(&row->table, row->index, heading))
        return fail(row->error, "%s has no column '%s'; docs/validation.md describes the file", row->path, heading);
    return fail(row->error, "%s:%zu: %s is '%s', not %s; mend the file", row->path,
                row->table.row_numbers.items[row->index], heading, row_field(row, heading), wanted);
}

bool row_number(const struct table_row *row, const char *heading, double *number)
{
    return parse_quantity(row_field(row, heading), DIMENSION_NONE, number) || row_refuse(row, heading, "a number");
}

bool row_time_us(const struct table_row *row, double *time_us)
{
    return row_number(row, "time_us", time_us) && (*time_us > 0 || row_refuse(row, "time_us", "above 0"));
}

bool row_name(const struct table_row *row, const char *heading, char name[CASE_NAME_BYTES])
{
    const char *text = row_field(row, heading);
    if (!*text || strlen(text) >= CASE_NAME_BYTES || text[strspn(text, NAME_LETTERS)])
        return row_refuse(row, heading, "a short name of letters, digits, '_' and '-'");
    snprintf(name, CASE_NAME_BYTES, "%s", text);
    return true;
}

bool find_files(const char *folder, const char *pattern, glob_t *files)
{
    char escaped[2 * PATH_MAX] = "";
    for (; *folder; folder++)
        text_append(escaped, sizeof escaped, "%s%c", strchr("*?[\\", *folder) ? "\\" : "", *folder);
    text_append(escaped, sizeof escaped, "/%s", pattern);
    *files = (glob_t){0};
    return glob(escaped, 0, NULL, files) == 0;
}
