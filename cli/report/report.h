/* Prints predictions, one for each GPU or sweep point, as tables, JSON or CSV. */
#ifndef CLI_REPORT_REPORT_H
#define CLI_REPORT_REPORT_H

#include "archs/card.h"
#include "archs/parameters.h"
#include "cli/input.h"
#include "common/result.h"
#include "sim/profile.h"
#include "traces/reader.h"

enum { MAX_LOGGED_BLOCKS = 200000, PIPELINE_CYCLES = 100 };

struct block_span {
    uint32_t operation, sm;
    uint64_t block;
    double start_us, end_us;
};

/* Summed over the launches of one kernel's code. */
struct code_profile {
    uint32_t code_id, launches;
    struct instruction_profile *instructions;
};

struct prediction {
    const struct card *card;
    const struct trace_summary *trace; /* what was replayed, or NULL */
    const char *device;                /* without a trace: what the measured times are from, or NULL */
    const struct input *input;         /* where that came from, or NULL */
    struct result result;
    char *failure; /* why there is no result, or NULL */
    bool is_done;
    ARRAY(struct block_span) blocks; /* for a timeline: the first that ended */
    ARRAY(struct code_profile) profiles;
    ARRAY(struct issue_event) issues; /* for a pipeline diagram */
};

struct report {
    const struct prediction *predictions;
    size_t count;
    bool wants_details; /* the long form of every launch, however many there are */
    bool wants_lines;   /* stalls by source line */
    /* Of a sweep. The last key changes fastest, and each pass over all of them has one GPU and one input. */
    const struct parameter *const *varied;
    size_t varied_count;
    bool is_sensitivity;           /* each GPU and input comes unchanged first, and then with one nudge at a time */
    bool is_diff;                  /* of two predictions, both with a result */
    const struct report *l2_sweep; /* of the first result, for a miss-ratio curve; or NULL */
};

void report_print(const struct report *report, enum output_format format);

/* Drops any result, and marks it done. */
void prediction_fail(struct prediction *prediction, const char *reason);
void prediction_free(struct prediction *prediction);

#endif
