/* Prints predictions, one for each GPU or sweep point, as tables, JSON or CSV. */
#ifndef CLI_REPORT_REPORT_H
#define CLI_REPORT_REPORT_H

#include "cli/prediction.h"
#include "results/breakdown.h"

/* With more GPUs than this, a comparison has their totals only. */
enum { MAX_GPU_COLUMNS = 6 };

enum report_kind {
    REPORT_GPUS,        /* one input on each GPU */
    REPORT_GRID,        /* for each input and GPU, every combination of the varied values, the last key fastest */
    REPORT_SENSITIVITY, /* each input and GPU unchanged, and then with one nudge at a time, the best first */
    REPORT_DIFF,        /* two predictions */
};

struct varied_key {
    const struct parameter *parameter;
    size_t value_count;
};

struct report {
    enum report_kind kind;
    const struct prediction *predictions;
    size_t count;
    bool wants_details;  /* the long form of every launch, however many there are */
    bool wants_lines;    /* stalls by source line */
    bool asks_for_lines; /* by an option, so also for a PyTorch program's kernels that have no source */
    bool is_breakdown;   /* --by: all rows of `breakdown`, in place of the kernels */
    enum breakdown_kind breakdown;
    const struct varied_key *varied;
    size_t varied_count;
    const struct report *l2_sweep; /* of the first result, for a miss-ratio curve; or NULL */
};

void report_print(const struct report *report, enum output_format format);
void print_pipelines(const struct report *report, uint64_t first_cycle);

/* The first with a result, or else the last. Of several GPUs, one that ran out of memory is the last choice. */
const struct prediction *first_result(const struct report *report);

/* Whether it has all that its tables and pages need: both sides of a diff, or else any one result. If not, it fails
 * with the reason, which JSON and CSV also print, so that a script always has something to read. */
bool report_check(const struct report *report, enum output_format format, struct error *error);

#endif
