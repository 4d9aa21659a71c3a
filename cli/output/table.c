#include "cli/output/table.h"

#include "cli/output/terminal.h"
#include "common/numbers.h"

#include <stdarg.h>
#include <string.h>

enum { COLUMN_GAP = 2 };

void table_cell(struct table *table, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    char *escaped = escape_text(allocated(length < 0 ? NULL : text));
    free(text);
    push_or_exit(&table->cells, escaped);
}

void table_cells(struct table *table, const char *cells)
{
    do {
        int length = (int)strcspn(cells, "|");
        table_cell(table, "%.*s", length, cells);
        cells += length;
    } while (*cells++);
}

void table_end_row(struct table *table)
{
    while (table->cells.count % strlen(table->alignment))
        table_cell(table, "%s", "");
}

static size_t count_characters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

/* Spaces are owed until text follows them, so that no line ends in one. */
static void print_row(const struct table *table, char *const *cells, const size_t *widths, FILE *stream)
{
    size_t owed_spaces = (size_t)table->indent;
    for (size_t column = 0; table->alignment[column]; column++) {
        size_t padding = widths[column] - count_characters(cells[column]);
        size_t before = table->alignment[column] == 'r' ? padding : 0;
        owed_spaces += before;
        if (*cells[column]) {
            fprintf(stream, "%*s%s", (int)owed_spaces, "", cells[column]);
            owed_spaces = 0;
        }
        owed_spaces += widths[column] ? padding - before + COLUMN_GAP : 0;
    }
    fputc('\n', stream);
}

void table_print(struct table *table, FILE *stream)
{
    table_end_row(table);
    size_t columns = strlen(table->alignment);
    size_t *widths = allocated(calloc(columns, sizeof *widths));
    for (size_t i = 0; i < table->cells.count; i++)
        widths[i % columns] = max_u64(widths[i % columns], count_characters(table->cells.items[i]));
    for (size_t i = 0; i < table->cells.count; i += columns)
        print_row(table, &table->cells.items[i], widths, stream);
    table_free(table);
    free(widths);
}

void table_free(struct table *table)
{
    array_free_all(&table->cells);
}
