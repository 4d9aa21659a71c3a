/* Stands in front of a warp's recorder and takes timing out of its waits: a waiting loop keeps only the turns that made
 * progress, with the number of writes that it awaited. It takes the same calls as the recorder. */
#ifndef FRONTEND_WAITS_FILTER_H
#define FRONTEND_WAITS_FILTER_H

#include "common/array.h"
#include "frontend/waits/joins.h"
#include "frontend/waits/signals.h"

/* A run in which only the last instruction may be recorded. */
struct wait_step {
    struct run run;
    uint64_t time;
    struct lane_operands operands;
};

typedef ARRAY(struct wait_step) wait_steps;

/* Start with `{plan, recorder, signals}`. */
struct wait_filter {
    const struct wait_plan *plan;
    struct warp_recorder *recorder;
    struct signal_log *signals; /* the launch's; needed only if plan->polls_memory */

    struct run rest;       /* what is left of the current run */
    wait_steps turns;      /* the loop's previous turn while its fate is open, then the current one */
    size_t previous_steps; /* how many of those are the previous turn */
    wait_steps look;       /* a failed look at an mbarrier, and what has followed it */
    size_t detour_start;   /* in `look`; 0 until the warp has branched away */
    bool is_in_detour, detour_passed;
    struct joins joins;
    bool lacked_memory;
};

void wait_filter_run(struct wait_filter *filter, struct run run);

/* `time` matters only for INSTRUCTION_POLLS: it is when the read ended, on the clock of signal_log_add. Adding the
 * INSTRUCTION_SIGNALS writes to the log is the caller's job. */
void wait_filter_operands(struct wait_filter *filter, const struct lane_operands *operands, uint64_t time);

/* Both, for a run in which only the last instruction may be recorded. `operands` is NULL if it is not. */
void wait_filter_whole_run(struct wait_filter *filter, struct run run, const struct lane_operands *operands,
                           uint64_t time);

/* Passes on what is held and ends the recorder. False if memory ran out on the way. */
bool wait_filter_end(struct wait_filter *filter);

/* For a launch that is being discarded. */
void wait_filter_free(struct wait_filter *filter);

#endif
