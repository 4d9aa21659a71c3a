#include "cli/html/page.h"

#include "cli/output/terminal.h"
#include "common/version.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

extern const char page_style[]; /* style.css */

static void write_escaped(FILE *page, const char *text)
{
    char *printable = escape_text(text);
    for (const char *at = printable; *at; at++) {
        if (strchr("<>&\"'", *at))
            fprintf(page, "&#%d;", *at);
        else
            fputc(*at, page);
    }
    free(printable);
}

static void write_conversion(FILE *page, const char *conversion, size_t bytes, va_list *arguments)
{
    char format[16] = "";
    memcpy(format, conversion, bytes < sizeof format ? bytes : sizeof format - 1);
    char kind = conversion[bytes - 1];
    if (kind == '%') {
        fputc('%', page);
    } else if (kind == 's') {
        write_escaped(page, va_arg(*arguments, const char *));
    } else if (kind == 'f' || kind == 'g') {
        double number = va_arg(*arguments, double);
        fprintf(page, format, isfinite(number) ? number : 0);
    } else if (strchr(format, 'z')) {
        size_t count = va_arg(*arguments, size_t);
        fprintf(page, format, count);
    } else {
        fprintf(page, format, va_arg(*arguments, unsigned));
    }
}

void markup(FILE *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    while (*format) {
        size_t bytes = *format == '%' ? 2 + strcspn(format + 1, "sduxfg%") : strcspn(format, "%");
        if (*format == '%')
            write_conversion(page, format, bytes, &arguments);
        else
            fwrite(format, 1, bytes, page);
        format += bytes;
    }
    va_end(arguments);
}

void page_begin(FILE *page, const char *subject, const char *title)
{
    markup(page,
           "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>\n"
           "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
           "<meta name='viewport' content='width=device-width, initial-scale=1'>\n<title>%s</title>\n",
           title);
    fprintf(page, "<style>\n%s</style></head><body>\n", page_style);
    markup(page, "<header><p class='soft'>%s</p>\n<h1>%s</h1>\n", subject, title);
}

void page_end_header(FILE *page)
{
    fputs("</header><main>\n", page);
}

void page_end(FILE *page)
{
    fputs("</main><footer>Made by warpclock " WARPCLOCK_VERSION
          ". Times are predictions unless they are called measured."
          "</footer>\n</body></html>\n",
          page);
}

void write_tiles(FILE *page, const struct tile *tiles, size_t count)
{
    fputs("<div class='tiles'>\n", page);
    for (const struct tile *tile = tiles; tile < tiles + count; tile++)
        if (*tile->value.text)
            markup(page, "<div class='tile'><small>%s</small><b>%s</b><small>%s</small></div>\n", tile->label,
                   tile->value.text, tile->remark.text);
    fputs("</div>\n", page);
}

struct short_text brief(const char *format, ...)
{
    struct short_text text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.text, sizeof text.text, format, arguments);
    va_end(arguments);
    return text;
}

void panels_begin(FILE *page)
{
    fputs("<div class='panels'>\n", page);
}

void panels_end(FILE *page)
{
    fputs("</div>\n", page);
}

void panel_begin(FILE *page, const char *heading)
{
    markup(page, "<section class='panel'><h3>%s</h3>\n", heading);
}

void panel_end(FILE *page)
{
    fputs("</section>\n", page);
}

void table_begin(FILE *page, const char *style, const char *headings)
{
    markup(page, "<div class='scroll'><table class='%s'><tr>", style);
    char *copy = allocated(strdup(headings)), *rest = copy;
    for (const char *heading; (heading = strsep(&rest, "|"));)
        markup(page, "<th class='%s'>%s</th>", *heading == '<' ? "text" : "", heading + (*heading == '<'));
    fputs("\n", page);
    free(copy);
}

void table_end(FILE *page)
{
    fputs("</table></div>\n", page);
}

void write_track(FILE *page, double percent, int series)
{
    markup(page, "<span class='track'><i style='width:%.1f%%;--series:var(--s%d)'></i></span>",
           fmin(fmax(percent, 0), 100), series);
}

void bar_cell(FILE *page, double percent, int series)
{
    fputs("<td class='share'>", page);
    write_track(page, percent, series);
    fputs("</td>", page);
}

void bar_row(FILE *page, const char *label, const char *hint, double percent, const char *value, bool is_marked)
{
    markup(page, "<div class='bar %s'><span>%s <small>%s</small></span><b>%s</b>", is_marked ? "marked" : "", label,
           hint ? hint : "", value);
    write_track(page, percent, 0);
    fputs("</div>\n", page);
}
