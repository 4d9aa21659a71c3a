/* Collects the fields that libcsv finds. */
#include "common/csv_table.h"

#include "common/numbers.h"

#include <csv.h>
#include <errno.h>
#include <string.h>

enum { MAX_FILE_MIB = 64 };

struct reading {
    const char *path;
    struct csv_table *table;
    struct error *error;
    bool is_good;
};

static void take_field(void *text, size_t bytes, void *context)
{
    struct reading *reading = context;
    char *field = strndup(text ? text : "", bytes);
    if (field && array_push(&reading->table->fields, field))
        return;
    free(field);
    reading->is_good = fail_out_of_memory(reading->error);
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    struct reading *reading = context;
    struct csv_table *table = reading->table;
    if (table->column_count == 0)
        table->column_count = table->fields.count;
    else
        table->row_count++;
    if (reading->is_good && table->fields.count != (table->row_count + 1) * table->column_count)
        reading->is_good = fail(reading->error, "%s: row %zu does not have %zu fields like the headings; mend the file",
                                reading->path, table->row_count + 1, table->column_count);
}

static bool parse(FILE *file, struct csv_parser *parser, struct reading *reading)
{
    char buffer[16 * KIB];
    bool is_csv = true;
    size_t total = 0;
    for (size_t bytes; is_csv && reading->is_good && (bytes = fread(buffer, 1, sizeof buffer, file));) {
        total += bytes;
        if (total > MAX_FILE_MIB * MIB)
            return fail(reading->error, "%s is larger than %d MiB; split it", reading->path, MAX_FILE_MIB);
        is_csv = csv_parse(parser, buffer, bytes, take_field, end_row, reading) == bytes;
    }
    if (ferror(file))
        return fail(reading->error, "cannot read %s: %s; check the path", reading->path, strerror(errno));
    if (!is_csv || csv_fini(parser, take_field, end_row, reading) != 0)
        return fail(reading->error, "%s: row %zu has a stray quote; mend the file", reading->path,
                    reading->table->row_count + 1 + (reading->table->column_count > 0));
    return reading->is_good;
}

bool csv_table_read(const char *path, struct csv_table *table, struct error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail(error, "cannot read %s: %s; check the path", path, strerror(errno));
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    bool is_read = parse(file, &parser, &(struct reading){path, table, error, true});
    csv_free(&parser);
    fclose(file);
    return is_read;
}

void csv_table_free(struct csv_table *table)
{
    for (size_t i = 0; i < table->fields.count; i++)
        free(table->fields.items[i]);
    array_free(&table->fields);
    *table = (struct csv_table){0};
}

const char *csv_table_field(const struct csv_table *table, size_t row, const char *heading)
{
    for (size_t column = 0; column < table->column_count; column++)
        if (!strcmp(table->fields.items[column], heading))
            return table->fields.items[(row + 1) * table->column_count + column];
    return NULL;
}
