#include "validate/calibration/readings.h"

#include "validate/table_row.h"

#include <math.h>
#include <string.h>

enum { MAX_ROW_VALUES = 4096 };

static bool parse_values(const struct table_row *row, struct reading *reading)
{
    for (char *at = reading->text, *end; *(at += strspn(at, " ")); at = end) {
        double value = strtod(at, &end);
        if (end == at || reading->values.count == MAX_ROW_VALUES)
            return fail(row->error, "%s:%zu: the value is not a list of at most %d numbers; mend the file", row->path,
                        row->index + 2, MAX_ROW_VALUES);
        if (!array_push(&reading->values, value))
            return fail_out_of_memory(row->error);
    }
    return true;
}

static bool take_row(const struct table_row *row, void *context)
{
    struct readings *readings = context;
    const char *name = csv_table_field(&row->table, row->index, "name");
    const char *value = csv_table_field(&row->table, row->index, "value");
    if (!name || !value)
        return fail(row->error, "%s has no columns name and value; give a file that 'calibrate --save' wrote",
                    row->path);
    if (!array_push(&readings->rows, (struct reading){0}))
        return fail_out_of_memory(row->error);
    struct reading *reading = &readings->rows.items[readings->rows.count - 1];
    reading->name = strdup(name);
    reading->text = strdup(value);
    if (!reading->name || !reading->text)
        return fail_out_of_memory(row->error);
    return !strcmp(row_field(row, "unit"), "text") || parse_values(row, reading);
}

bool readings_load(const char *path, struct readings *readings, struct error *error)
{
    return table_for_each_row(path, take_row, readings, error);
}

void readings_free(struct readings *readings)
{
    for (size_t i = 0; i < readings->rows.count; i++) {
        free(readings->rows.items[i].name);
        free(readings->rows.items[i].text);
        array_free(&readings->rows.items[i].values);
    }
    array_free(&readings->rows);
}

const struct reading *readings_find(const struct readings *readings, const char *name)
{
    static const struct reading missing = {.name = "", .text = ""};
    for (size_t i = 0; i < readings->rows.count; i++)
        if (!strcmp(readings->rows.items[i].name, name))
            return &readings->rows.items[i];
    return &missing;
}

double reading_at(const struct reading *row, int column)
{
    size_t index = column < 0 ? row->values.count - (size_t)-column : (size_t)column;
    return index < row->values.count ? row->values.items[index] : NAN;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double reading_quantile(const struct reading *row, double share)
{
    double sorted[MAX_ROW_VALUES];
    if (!row->values.count)
        return NAN;
    memcpy(sorted, row->values.items, row->values.count * sizeof *sorted);
    qsort(sorted, row->values.count, sizeof *sorted, compare_numbers);
    return sorted[lround(share * (double)(row->values.count - 1))];
}
