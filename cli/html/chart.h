/* Charts in inline SVG: fit the scales to the data, begin, draw, end. */
#ifndef CLI_HTML_CHART_H
#define CLI_HTML_CHART_H

#include "common/units.h"

#include <stdio.h>

/* The last is grey, for the rest. */
enum { SERIES_COLOURS = 8, SERIES_GREY = SERIES_COLOURS - 1 };

/* Starts with no range. A linear one always shows 0. */
struct scale {
    const char *title;
    bool is_logarithmic;
    bool is_signed;                           /* linear, and as far below 0 as above it */
    bool has_own_ticks;                       /* which the caller draws with chart_x_tick */
    struct short_text (*format)(double tick); /* NULL for plain numbers */
    double least, most, step;
};

struct short_text format_time_tick(double us);
void scale_fit(struct scale *scale, double value);

struct chart {
    FILE *page;
    struct scale x, y;
    double last_tick_end;
};

struct xy {
    double x, y;
};

void chart_begin(struct chart *chart, const char *description);
void chart_end(const struct chart *chart);

/* From left to right. A label that would touch the one before is left out. */
void chart_x_tick(struct chart *chart, double x, const char *label);

/* A negative series is a dashed guide. What lies outside the scales is drawn at their edge. */
void chart_line(const struct chart *chart, const struct xy *points, size_t count, int series);
void chart_dot(const struct chart *chart, struct xy point, int series, const char *tooltip);

/* Ends just above the point. */
void chart_label(const struct chart *chart, struct xy point, const char *text);

void legend_begin(FILE *page);
void legend_entry(FILE *page, int series, const char *text);
void legend_end(FILE *page);

#endif
