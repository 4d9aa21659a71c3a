/* Timing by replay. */
#ifndef SIM_SIM_H
#define SIM_SIM_H

#include "archs/arch.h"
#include "common/result.h"
#include "sim/profile.h"
#include "traces/reader.h"

#include <stdatomic.h>

enum cache_start {
    CACHE_PROGRAM, /* what the trace's earlier kernels and copies left */
    CACHE_WARM,    /* what one pass over all the kernels leaves */
    CACHE_COLD,    /* clean lines of other data */
};

struct sim_options {
    enum cache_start cache;
    uint32_t threads; /* the most to use; 0 means 1. Results do not depend on it */
    bool is_fast;     /* time repeated launches and steady waves once, and only pass over the rest */
    /* Launches for which this is false take no time, and only leave their lines in L2. NULL keeps all. */
    bool (*keeps_kernel)(void *context, const char *mangled_name);
    /* Called now and then with the share of warp instructions replayed. May be NULL. */
    void (*report_progress)(void *context, double done);
    /* Once this is set, the run ends early, with the launches that have ended. May be NULL. */
    const atomic_bool *is_interrupted;
    /* If this fills in the kernel and returns true, the launch is not replayed and takes kernel->time_us. May be NULL.
     */
    bool (*predicts_instead)(void *predictor, uint32_t operation, struct kernel_result *kernel);
    void *predictor;
    bool replays_nothing; /* that takes every traced launch, so no GPU need be built */
    /* May be NULL. */
    void (*block_ended)(void *context, uint32_t operation, uint64_t block, unsigned sm, double start_us, double end_us);
    /* Called as each replayed launch ends, with an item for each instruction of its code. May be NULL. */
    void (*kernel_profiled)(void *context, uint32_t operation, const struct instruction_profile *instructions,
                            uint32_t count);
    /* Called for each issue on SM 0. May be NULL. */
    void (*warp_issued)(void *context, struct issue_event event);
    void *context;
};

static inline bool sim_is_interrupted(const struct sim_options *options)
{
    return options->is_interrupted && atomic_load_explicit(options->is_interrupted, memory_order_relaxed);
}

/* `result` starts zeroed, and needs result_free even after a failure. */
bool sim_run(struct trace *trace, const struct arch *arch, const struct sim_options *options, struct result *result,
             struct error *error);

#endif
