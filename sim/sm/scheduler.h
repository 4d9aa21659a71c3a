/* Warp schedulers. Each is a file and a row in scheduler.c. */
#ifndef SIM_SM_SCHEDULER_H
#define SIM_SM_SCHEDULER_H

#include "archs/arch.h"
#include "common/error.h"

/* What a scheduler may look at, by warp slot. */
struct issue_history {
    uint64_t birth_ranks[MAX_WARPS_PER_SM]; /* higher for a warp that started later */
    uint32_t block_ranks[MAX_WARPS_PER_SM]; /* likewise for its block */
    uint64_t issue_cycles[MAX_WARPS_PER_SM];
};

struct scheduler {
    const char *name;
    bool is_greedy; /* stays with the last warp while that is ready and does not yield, without asking `pick` */
    /* `ready` has a bit for each of at least two warps of one sub-core, whose `last` warp may be among them. */
    unsigned (*pick)(uint64_t ready, unsigned last, const struct issue_history *history);
};

const struct scheduler *scheduler_named(const char *name, struct error *error);

unsigned pick_as_hardware(uint64_t ready, unsigned last, const struct issue_history *history);
unsigned pick_youngest(uint64_t ready, unsigned last, const struct issue_history *history);
unsigned pick_oldest(uint64_t ready, unsigned last, const struct issue_history *history);
unsigned pick_least_recent(uint64_t ready, unsigned last, const struct issue_history *history);
unsigned pick_next_in_turn(uint64_t ready, unsigned last, const struct issue_history *history);
unsigned pick_in_two_levels(uint64_t ready, unsigned last, const struct issue_history *history);

#endif
