/* One input on one GPU: its result or its failure, and what every report asks about it. */
#ifndef CLI_PREDICTION_H
#define CLI_PREDICTION_H

#include "archs/card.h"
#include "archs/values.h"
#include "cli/input.h"
#include "common/result.h"
#include "results/caveats.h"
#include "sim/profile.h"

enum { MAX_LOGGED_BLOCKS = 200000, PIPELINE_CYCLES = 100, BYTES_PER_SECTOR = 32 };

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
    const struct input *input;
    const struct trace_summary *trace; /* NULL for operators, and for a program that left no trace */
    const char *nudged_part;           /* in a sensitivity study: "DRAM bandwidth"; or NULL */
    struct result result;
    struct group *totals; /* of the result's kernels, if those were dropped to save memory; or NULL */
    char *failure;        /* why there is no result, or NULL */
    bool is_done;
    ARRAY(struct block_span) blocks; /* for a timeline: the first that ended */
    ARRAY(struct code_profile) profiles;
    ARRAY(struct issue_event) issues; /* for a pipeline diagram */
    uint64_t issuing_cycles;          /* with those: from the first issue on SM 0 to the last */
};

/* Drops any result, and marks it done. */
void prediction_fail(struct prediction *prediction, const char *reason);
void prediction_free(struct prediction *prediction);

/* Whether formulas gave the result, with no launch replayed. */
bool is_modelled(const struct prediction *prediction);

/* These are NULL where the prediction has no trace, or the trace has no such thing to say. */
const struct launch *launch_of(const struct prediction *prediction, const struct kernel_result *kernel);
const struct code *code_of(const struct prediction *prediction, const struct kernel_result *kernel);
const char *untraced_reason_of(const struct prediction *prediction, const struct kernel_result *kernel);
const char *incomplete_reason_of(const struct prediction *prediction);

/* Over all launches. NAN if `whole` is 0. */
double counter_percent(const struct result *result, enum counter part, enum counter whole);

/* "NVIDIA H100 SXM", or for a trace of several GPUs, "2 x NVIDIA H100 SXM". */
struct value_text describe_gpus(const struct prediction *prediction);

/* The GPU that the measured times are from, or "". */
const char *measured_device(const struct prediction *prediction);

/* False unless the times are known to be from the predicted GPU: otherwise a gap is no error. */
bool measures_same_gpu(const struct prediction *prediction);

#endif
