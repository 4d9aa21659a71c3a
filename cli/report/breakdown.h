/* A PyTorch program's time by operator and by module, cut to what a reader can take in. */
#ifndef CLI_REPORT_BREAKDOWN_H
#define CLI_REPORT_BREAKDOWN_H

#include "cli/report/report.h"
#include "results/breakdown.h"

struct shown_row {
    const struct breakdown_row *row;
    const char *label; /* the end of its name that the rows above do not give */
    int indent;
};

/* One GPU's rows, and the other GPUs' breakdowns if they are few enough for a column each. Needs breakdown_view_free.
 */
struct breakdown_view {
    const struct prediction *predictions[MAX_GPU_COLUMNS];
    struct breakdown breakdowns[MAX_GPU_COLUMNS];
    size_t count;
    ARRAY(struct shown_row) rows;
    size_t hidden_count;
    double total_us; /* summed over the first GPU's launches */
    bool has_backward;
};

/* It has at most `max_rows` rows, and none with less than `least_percent` of the time. GPUs that have no kernels are
 * left out; if that is all of them, or if nothing is marked, it has no rows. */
struct breakdown_view breakdown_view_of(const struct prediction *predictions, size_t count, enum breakdown_kind kind,
                                        size_t max_rows, double least_percent);
void breakdown_view_free(struct breakdown_view *view);

/* The time of a row on one of the view's GPUs, or "-". */
struct short_text format_row_time(const struct breakdown_view *view, size_t gpu, const struct breakdown_row *row);

/* The longest rows of both kinds. Nothing for a program that is not PyTorch's. */
void print_breakdowns(const struct prediction *predictions, size_t count);

/* For --by: all the rows of one kind. */
void print_whole_breakdown(const struct report *report);
void print_csv_breakdown(const struct report *report);

#endif
