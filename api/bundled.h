/* What the bundled clients, the command line and `validate`, need beyond include/warpclock.h. It is not installed, and
 * the shared library does not export it. The handles stay opaque. */
#ifndef API_BUNDLED_H
#define API_BUNDLED_H

#include "archs/card.h"
#include "common/cache_state.h"
#include "common/result.h"
#include "include/warpclock.h"
#include "sim/profile.h"
#include "traces/reader.h"

enum { MAX_THREADS = 1024 };

/* The values of the option "cache", by enum cache_start, and then NULL. */
extern const char *const api_cache_names[];

/* A GPU with a copy of the card, whose `origins` may be NULL if it is not known where the values came from. */
wc_gpu *api_gpu_of(const struct card *card, wc_error *error);

/* A handle for a trace that is open already. Closing the handle leaves the trace open. */
wc_trace *api_trace_borrow(struct trace *trace, wc_error *error);

/* Each may be NULL. The last three watch a replay, as in sim/sim.h. */
struct api_hooks {
    bool (*keeps_kernel)(void *context, const char *mangled_name); /* as well as the option "kernel" */
    void (*block_ended)(void *context, uint32_t operation, uint64_t block, unsigned sm, double start_us, double end_us);
    void (*kernel_profiled)(void *context, uint32_t operation, const struct instruction_profile *instructions,
                            uint32_t count);
    void (*warp_issued)(void *context, struct issue_event event);
    void *context;
};

void api_options_set_hooks(wc_options *options, struct api_hooks hooks);

/* From the first call on, the options remember launches' results from one prediction to the next, all on one card. The
 * operations before `first_timed` only warm the caches. False when memory ran out. */
bool api_options_time_from(wc_options *options, uint32_t first_timed);

/* Moves a prediction's figures into `figures`, which then needs result_free, and frees the handle. If `result` is NULL,
 * this fails with `cause`. */
bool api_take_result(wc_result *result, const wc_error *cause, struct result *figures, struct error *error);

#endif
