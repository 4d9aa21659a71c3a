#include "calibrate/readings.h"

#include "common/csv_table.h"
#include "common/order.h"

#include <math.h>
#include <string.h>

enum { MAX_ROW_VALUES = 4096 };

static bool parse_values(struct reading *reading, const char *path, size_t row_number, struct error *error)
{
    for (char *at = reading->text, *end; *(at += strspn(at, " ")); at = end) {
        double value = strtod(at, &end);
        if (end == at || reading->values.count == MAX_ROW_VALUES)
            return fail(error, "%s:%zu: the value is not a list of at most %d numbers; mend the file", path, row_number,
                        MAX_ROW_VALUES);
        if (!array_push(&reading->values, value))
            return fail_out_of_memory(error);
    }
    return true;
}

static bool take_row(const struct csv_table *table, size_t row, const char *path, struct readings *readings,
                     struct error *error)
{
    const char *name = csv_table_field(table, row, "name"), *value = csv_table_field(table, row, "value"),
               *unit = csv_table_field(table, row, "unit");
    if (!name || !value)
        return fail(error, "%s has no columns name and value; give a file that 'calibrate --save' wrote", path);
    if (!array_push(&readings->rows, (struct reading){0}))
        return fail_out_of_memory(error);
    struct reading *reading = &readings->rows.items[readings->rows.count - 1];
    reading->name = strdup(name);
    reading->text = strdup(value);
    if (!reading->name || !reading->text)
        return fail_out_of_memory(error);
    return (unit && !strcmp(unit, "text")) || parse_values(reading, path, table->row_numbers.items[row], error);
}

bool readings_load(const char *path, struct readings *readings, struct error *error)
{
    struct csv_table table = {0};
    bool ok = csv_table_read(path, &table, error);
    for (size_t row = 0; ok && row < table.row_count; row++)
        ok = take_row(&table, row, path, readings, error);
    csv_table_free(&table);
    return ok;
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

double reading_quantile(const struct reading *row, double share)
{
    double sorted[MAX_ROW_VALUES];
    if (!row->values.count)
        return NAN;
    memcpy(sorted, row->values.items, row->values.count * sizeof *sorted);
    qsort(sorted, row->values.count, sizeof *sorted, compare_doubles);
    return sorted[lround(share * (double)(row->values.count - 1))];
}
