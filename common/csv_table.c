#include "common/csv_table.h"

#include "common/csv_rows.h"

static bool keep_fields(struct csv_table *table, const struct csv_row *row, struct error *error)
{
    for (size_t i = 0; i < row->count; i++) {
        size_t bytes = strlen(row->cells[i]) + 1;
        if (!array_push(&table->offsets, (uint32_t)table->text.count) ||
            !array_reserve(&table->text, table->text.count + bytes))
            return fail_out_of_memory(error);
        memcpy(table->text.items + table->text.count, row->cells[i], bytes);
        table->text.count += bytes;
    }
    return true;
}

static bool take_headings(const struct csv_row *row, void *context, struct error *error)
{
    struct csv_table *table = context;
    table->column_count = row->count;
    return keep_fields(table, row, error);
}

static bool take_row(const struct csv_row *row, void *context, struct error *error)
{
    struct csv_table *table = context;
    if (row->count != table->column_count)
        return fail(error, "%zu fields under %zu headings; mend the file", row->count, table->column_count);
    if (!array_push(&table->row_numbers, row->number))
        return fail_out_of_memory(error);
    table->row_count++;
    return keep_fields(table, row, error);
}

bool csv_table_read(const char *path, struct csv_table *table, struct error *error)
{
    return csv_rows_read(path, &(struct csv_reader){NULL, take_headings, take_row, table}, error);
}

void csv_table_free(struct csv_table *table)
{
    array_free(&table->text);
    array_free(&table->offsets);
    array_free(&table->row_numbers);
    *table = (struct csv_table){0};
}

const char *csv_table_field(const struct csv_table *table, size_t row, const char *heading)
{
    for (size_t column = 0; column < table->column_count; column++)
        if (!strcasecmp(table->text.items + table->offsets.items[column], heading))
            return table->text.items + table->offsets.items[(row + 1) * table->column_count + column];
    return NULL;
}
