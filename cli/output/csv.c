#include "cli/output/csv.h"

#include "cli/output/terminal.h"
#include "common/text.h"
#include "common/units.h"

#include <csv.h>
#include <math.h>
#include <string.h>

static void start_field(struct csv_row *row)
{
    if (row->is_started)
        fputc(',', row->stream);
    row->is_started = true;
}

void csv_text(struct csv_row *row, const char *text)
{
    start_field(row);
    if (!text || !*text)
        return;
    char *escaped = escape_text(text);
    bool looks_like_formula = strspn(escaped + strspn(escaped, " "), "=+-@") > 0;
    char *field = allocated(text_format("%s%s", looks_like_formula ? "'" : "", escaped));
    if (strpbrk(field, ",;\" "))
        csv_fwrite(row->stream, field, strlen(field));
    else
        fputs(field, row->stream);
    free(field);
    free(escaped);
}

void csv_headings(struct csv_row *row, const char *headings)
{
    start_field(row);
    fputs(headings, row->stream);
}

void csv_number(struct csv_row *row, double number)
{
    start_field(row);
    if (isfinite(number))
        fputs(format_plain(number).text, row->stream);
}

void csv_end_row(struct csv_row *row)
{
    fputc('\n', row->stream);
    row->is_started = false;
}
