/* Times launches by replay. The caller says which launch starts when, and asks for the next one to end. Times are in
 * nanoseconds from the program's start. */
#ifndef SIM_SIM_H
#define SIM_SIM_H

#include "archs/arch.h"
#include "common/cache_state.h"
#include "common/extent.h"
#include "common/result.h"
#include "sim/profile.h"
#include "sim/repeats.h"
#include "traces/reader.h"

#include <stdatomic.h>

struct sim_options {
    enum cache_start cache;
    uint32_t threads; /* the most to use; 0 means 1. Results do not depend on it */
    bool is_fast;     /* time repeated launches and steady waves once, and only pass over the rest */
    /* Called now and then with the share of warp instructions replayed. May be NULL. */
    void (*report_progress)(void *context, double done);
    /* Once this is set, the run ends early, with the launches that have ended. May be NULL. */
    const atomic_bool *is_interrupted;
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

/* All of it must outlive the simulator. */
struct sim_setup {
    struct trace *trace;
    const struct arch *arch;
    const struct sim_options *options;
    const struct kin *kin;                /* by operation */
    struct kernel_result *const *entries; /* by operation: where a launch's result goes; NULL if it is not chosen */
    struct result *result;                /* for notes */
};

struct simulator;

struct simulator *sim_create(struct sim_setup setup, struct error *error);
void sim_free(struct simulator *sim);

bool sim_is_idle(const struct simulator *sim);
bool sim_has_room(const struct simulator *sim); /* on each GPU, for one more kernel */

struct launch_request {
    uint32_t operation;
    double ready_ns;
    bool has_rivals; /* other operations are ready too, and may come to run beside it */
};

/* With --fast a launch may end at once, with an earlier one's result: `*is_done` then says so. */
bool sim_start_launch(struct simulator *sim, struct launch_request request, bool *is_done, struct error *error);

struct launch_end {
    uint32_t operation;
    double start_ns, end_ns;
};

/* Runs until a launch ends, and fills in its entry. The simulator must not be idle. */
bool sim_run_to_next_end(struct simulator *sim, struct launch_end *ended, struct error *error);

/* What is not replayed still leaves lines in L2: a copy, a traced launch that was not chosen, and an untraced repeat,
 * whose entry is filled in. The first two give false when memory ran out. */
bool sim_pass_copy(struct simulator *sim, struct copy_residue residue);
bool sim_pass_launch(struct simulator *sim, uint32_t operation);
void sim_pass_repeat(struct simulator *sim, uint32_t operation);

/* For a launch whose entry has an earlier one's result. The GPU's clock stands still meanwhile, and L2 stays as it is.
 */
void sim_skip_launch(struct simulator *sim, uint32_t operation);

/* For work that is known only by the memory that it touches, such as a library call: how much of an extent a GPU's L2
 * holds, from 0 to 1; and a pass over extents, which leaves them there. The GPU must have room for a kernel. */
double sim_cached_share(struct simulator *sim, uint32_t device, const struct extent *extent);
void sim_pass_extents(struct simulator *sim, uint32_t device, const struct extent *extents, size_t count);

/* Whether a launch that was not chosen could not be passed, as when this GPU cannot run it. */
bool sim_lacks_lines(const struct simulator *sim);

/* Around a pass over the program that only warms the caches, and that observers do not see. The next pass has its time
 * 0 at this one's `end_ns`. */
void sim_begin_warming(struct simulator *sim);
void sim_end_warming(struct simulator *sim, double end_ns);

#endif
