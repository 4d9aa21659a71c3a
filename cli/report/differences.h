/* What differs between two predictions, for a diff's table, JSON and page. */
#ifndef CLI_REPORT_DIFFERENCES_H
#define CLI_REPORT_DIFFERENCES_H

#include "cli/report/explain.h"
#include "cli/report/report.h"

enum difference_kind {
    DIFFERENCE_TOTAL,
    DIFFERENCE_BOUND,
    DIFFERENCE_STALL,
    DIFFERENCE_OPERATOR,
    DIFFERENCE_MODULE,
    DIFFERENCE_KERNEL,
    DIFFERENCE_KIND_COUNT
};

extern const struct difference_kind_row {
    const char *name; /* in JSON */
    const char *heading;
} difference_kinds[DIFFERENCE_KIND_COUNT];

struct measure {
    const char *unit; /* in JSON */
    struct short_text (*format)(double value);
};

struct difference {
    enum difference_kind kind;
    char *label;
    const struct measure *measure;
    double a, b; /* NAN for a kernel that the side lacks */
};

/* By kind. The time and the energy are always there. */
struct difference_list {
    ARRAY(struct difference) rows;
};

struct difference_list differences_of(const struct result *a, const struct result *b);
void difference_list_free(struct difference_list *list);

/* "-" for NAN. */
struct short_text format_side(const struct difference *row, double value);

/* "-12.5%", "4.1x", or "" if either side has nothing. */
struct short_text format_change(const struct difference *row);

/* "B is 6.79 times as fast as A" */
struct sentence describe_speed(const struct prediction *side_a, const struct prediction *side_b);

/* "t.wct on t4, with l2.size=2 MiB, limited by DRAM bandwidth". A new string. */
char *describe_side(const struct prediction *side);

#endif
