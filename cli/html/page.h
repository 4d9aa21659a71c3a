/* The frame of a page, and the pieces that all its sections use. */
#ifndef CLI_HTML_PAGE_H
#define CLI_HTML_PAGE_H

#include <stdbool.h>
#include <stdio.h>

/* Like fprintf, but every %s is escaped, so that only the format can make markup. It takes s, d, u, zu, f and g. */
void markup(FILE *page, const char *format, ...) __attribute__((format(printf, 2, 3)));

void page_begin(FILE *page, const char *title);
void page_end(FILE *page);

/* Panels flow side by side where there is room. */
void panels_begin(FILE *page);
void panels_end(FILE *page);
void panel_begin(FILE *page, const char *heading);
void panel_end(FILE *page);

/* `headings` are separated by '|'. One that starts with '<' is of a column of text, and the others of numbers. */
void table_begin(FILE *page, const char *headings);
void table_end(FILE *page);

/* A label, a bar of 0 to 100 percent, and a value. `hint` may be NULL. */
void bar_row(FILE *page, const char *label, const char *hint, double percent, const char *value, bool is_marked);

#endif
