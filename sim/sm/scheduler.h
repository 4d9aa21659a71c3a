/* The warp scheduler of a sub-core: in each cycle it picks one of the warps that are ready. How it picks is a policy,
 * which is a function and a row in scheduler.c. Sets of warps are masks, with a bit for each warp slot of the SM. */
#ifndef SIM_SM_SCHEDULER_H
#define SIM_SM_SCHEDULER_H

#include "archs/arch.h"
#include "common/bits.h"
#include "common/error.h"

/* What a policy may look at, by warp slot. */
struct issue_history {
    uint64_t warp_order[MAX_WARPS_PER_SM];   /* higher for a warp that started later */
    uint32_t block_order[MAX_WARPS_PER_SM];  /* likewise for its block */
    uint64_t issue_cycles[MAX_WARPS_PER_SM]; /* when it last issued */
};

struct scheduler_policy {
    const char *name;
    bool is_greedy; /* stays with the last warp while that is ready and does not yield, without asking `pick` */
    /* `ready` has a bit for each of at least two warps of one sub-core, whose `last` warp may be among them. */
    unsigned (*pick)(uint64_t ready, unsigned last, const struct issue_history *history);
};

const struct scheduler_policy *scheduler_named(const char *name, struct error *error);

struct warp_scheduler {
    uint64_t warps;        /* the slots that belong to this sub-core */
    uint64_t open_cycle;   /* from when it can issue again, after a register bank conflict or a busy half of a pipe */
    uint64_t greedy_warps; /* those that it may stay with: all, or none if the policy is not greedy */
    uint64_t kept_warp;    /* the one that it stays with for now, if any */
    uint32_t last_slot;
};

/* Gives the slot of the warp that issues. `ready` is not empty. */
static inline unsigned scheduler_pick(const struct warp_scheduler *scheduler, const struct scheduler_policy *policy,
                                      const struct issue_history *history, uint64_t ready)
{
    uint64_t choices = ready & scheduler->kept_warp ? scheduler->kept_warp : ready;
    return is_one_bit(choices) ? lowest_bit(choices) : policy->pick(ready, scheduler->last_slot, history);
}

/* An instruction that `yields` is the compiler's hint to go on with another warp. */
static inline void scheduler_note_issue(struct warp_scheduler *scheduler, struct issue_history *history, unsigned slot,
                                        bool yields, uint64_t cycle)
{
    scheduler->last_slot = slot;
    scheduler->kept_warp = yields ? 0 : bit_of(slot) & scheduler->greedy_warps;
    history->issue_cycles[slot] = cycle;
}

unsigned pick_as_hardware(uint64_t ready, unsigned last, const struct issue_history *history);
unsigned pick_youngest(uint64_t ready, unsigned last, const struct issue_history *history);
unsigned pick_oldest(uint64_t ready, unsigned last, const struct issue_history *history);
unsigned pick_least_recent(uint64_t ready, unsigned last, const struct issue_history *history);
unsigned pick_next_in_turn(uint64_t ready, unsigned last, const struct issue_history *history);
unsigned pick_in_two_levels(uint64_t ready, unsigned last, const struct issue_history *history);

#endif
