/* The frame of a page, and the pieces that all its sections use. */
#ifndef CLI_HTML_PAGE_H
#define CLI_HTML_PAGE_H

#include "common/units.h"

#include <stdio.h>

/* Like fprintf, but every %s is escaped, so that only the format can make markup. It takes s, d, u, zu, f and g. */
void markup(FILE *page, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For a figure with a few words around it. */
struct short_text brief(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The header stays open for the answer and its tiles. */
void page_begin(FILE *page, const char *subject, const char *title);
void page_end_header(FILE *page);
void page_end(FILE *page);

/* A headline figure. One with no value is left out. */
struct tile {
    const char *label;
    struct short_text value, remark;
};

void write_tiles(FILE *page, const struct tile *tiles, size_t count);

/* Panels flow side by side where there is room. */
void panels_begin(FILE *page);
void panels_end(FILE *page);
void panel_begin(FILE *page, const char *heading);
void panel_end(FILE *page);

/* `headings` are separated by '|'. One that starts with '<' is of a column of text, and the others of numbers.
 * More can be written before the first row. */
void table_begin(FILE *page, const char *style, const char *headings);
void table_end(FILE *page);

/* A bar of 0 to 100 percent in a series' colour, alone and as a cell. */
void write_track(FILE *page, double percent, int series);
void bar_cell(FILE *page, double percent, int series);

/* A label, a bar of 0 to 100 percent, and a value. `hint` may be NULL. */
void bar_row(FILE *page, const char *label, const char *hint, double percent, const char *value, bool is_marked);

#endif
