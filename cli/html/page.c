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

void page_begin(FILE *page, const char *title)
{
    markup(page,
           "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>\n"
           "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
           "<meta name='viewport' content='width=device-width, initial-scale=1'>\n<title>%s</title>\n",
           title);
    fprintf(page, "<style>\n%s</style></head><body>\n", page_style);
    markup(page, "<h1>%s</h1>\n", title);
}

void page_end(FILE *page)
{
    fputs("<footer>Made by warpclock " WARPCLOCK_VERSION ". Times are predictions unless they are called measured."
          "</footer>\n</body></html>\n",
          page);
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

void table_begin(FILE *page, const char *headings)
{
    fputs("<div class='scroll'><table><tr>", page);
    char *copy = allocated(strdup(headings)), *rest = copy;
    for (const char *heading; (heading = strsep(&rest, "|"));)
        markup(page, "<th class='%s'>%s</th>", *heading == '<' ? "text" : "", heading + (*heading == '<'));
    fputs("</tr>\n", page);
    free(copy);
}

void table_end(FILE *page)
{
    fputs("</table></div>\n", page);
}

void bar_row(FILE *page, const char *label, const char *hint, double percent, const char *value, bool is_marked)
{
    markup(page,
           "<div class='bar %s'><span>%s<small>%s</small></span><span class='track'><i style='width:%.1f%%'></i></span>"
           "<span>%s</span></div>\n",
           is_marked ? "marked" : "", label, hint ? hint : "", fmin(fmax(percent, 0), 100), value);
}
