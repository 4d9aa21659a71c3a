/* Makes many predictions at once, each on a thread with a trace reader of its own. */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "cli/prediction.h"
#include "common/names.h"

// clang-format off
#define THREADS_OPTION {.name = "threads", .value = "N", .help = "use at most this many cores; the results are the same"}
#define BATCH_OPTIONS \
    {.name = "cache", .value = "STATE", .help = "caches at the start: program (the default), warm or cold"}, \
    {.name = "kernel", .value = "REGEX", .help = "keep only the kernels whose mangled or demangled name has it"}, \
    {.name = "fast", .help = "simulate repeated launches once, and only the ends of long steady ones"}, \
    THREADS_OPTION
#define STRICT_OPTION {.name = "strict", .help = "exit with status 1 on a partial or scaled total, or an unknown opcode"}
#define OPS_OPTION {.name = "ops", .help = "predict a PyTorch program's library calls as operators: see docs/model.md"}
// clang-format on

/* Starts zeroed, and always needs batch_options_free. */
struct batch_options {
    int cache; /* enum cache_start */
    const char *kernel_pattern;
    struct name_filter filter;
    uint64_t threads;
    bool is_fast;
    bool models_operators; /* --ops */
    bool is_modelled;      /* formulas time every launch */
    struct observations {
        bool blocks, profiles, issues;
        uint64_t first_issue_cycle; /* counted from the first issue on SM 0 */
    } observes;
    /* Called for one prediction at a time, as each ends. May be NULL. */
    void (*finished)(void *context, struct prediction *prediction);
    void *context;
};

/* A failure is wrong usage. */
bool batch_options_read(const struct arguments *arguments, struct batch_options *options, struct error *error);
void batch_options_free(struct batch_options *options);

/* Fails if --kernel leaves nothing. */
bool batch_check_filter(const struct batch_options *options, const struct trace_summary *summary, struct error *error);

/* Gives a result or a failure to each prediction that is not done. Each needs its card and its input. Ctrl-C ends it
 * early: those that it cuts short have `was_interrupted`, and are not passed to `finished`. */
void batch_run(const struct batch_options *options, struct prediction *predictions, size_t count);
void batch_interrupt(int signal_number);
bool batch_was_interrupted(void);

#endif
