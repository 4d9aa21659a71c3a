/* A warp's scoreboards, and its way from one instruction to the next.
 *
 * An instruction whose latency varies names a scoreboard, and a later one that needs its result names the same one to
 * wait for. Here a scoreboard is the cycle at which it clears. While a request is on its way that cycle is not known
 * yet: the scoreboard is then "pending", and a warp that waits for it is "parked". A warp that waits for a known cycle
 * "sleeps" until then, and after that it is "ready" until the scheduler picks it. */
#ifndef SIM_SM_WARP_H
#define SIM_SM_WARP_H

#include "sim/sm/sm.h"

static inline uint64_t slot_bit(const struct warp *warp)
{
    return bit_of(warp->slot);
}

/* Notes that the warp could not issue for so many cycles, and why. */
static inline void count_stall(struct warp *warp, enum counter stall, uint64_t cycles)
{
    warp->tally->counts[stall] += cycles;
    if (warp->grid->observer)
        observe_stall(warp, stall, cycles);
}

/* `cycle` must lie in the quantum, after the one being issued. */
static inline void warps_wake_in_quantum(struct sm *sm, uint64_t warps, uint64_t cycle)
{
    wheel_add(&sm->workspace->wheel, warps, cycle - sm->start_cycle);
}

/* The warp is ready to issue from `cycle` on. */
static inline void warp_wake_at(struct sm *sm, struct warp *warp, uint64_t cycle)
{
    sm->warps_by_pipe[warp->op->pipe] |= slot_bit(warp);
    if (cycle < sm->end_cycle) {
        warps_wake_in_quantum(sm, slot_bit(warp), cycle);
        return;
    }
    sm->sleeping_warps |= slot_bit(warp);
    sm->wake_cycles[warp->slot] = cycle;
    sm->next_wake_cycle = min_u64(sm->next_wake_cycle, cycle);
}

/* The scoreboard does not clear before `cycle`; a wait for it counts as `stall`. */
static inline void scoreboard_extend(struct warp *warp, unsigned scoreboard, uint64_t cycle, enum counter stall)
{
    if (cycle > warp->scoreboard_cycles[scoreboard]) {
        warp->scoreboard_cycles[scoreboard] = cycle;
        warp->scoreboard_stalls[scoreboard] = (uint8_t)stall;
    }
}

/* The scoreboard also waits for a result whose time is not known yet. scoreboard_resolve gives that time later. */
static inline void scoreboard_add_pending(struct warp *warp, unsigned scoreboard)
{
    warp->pending_counts[scoreboard]++;
    warp->pending_mask |= 1U << scoreboard;
}

void scoreboard_resolve(struct sm *sm, struct warp *warp, unsigned scoreboard, uint64_t cycle, enum counter stall);

/* The warp's next instruction also waits for the internal scoreboard. */
static inline void warp_await_internal(struct warp *warp)
{
    warp->extra_wait_mask |= 1U << INTERNAL_SCOREBOARD;
}

/* The warp's next instruction waits until `cycle`. */
static inline void warp_stall_until(struct warp *warp, uint64_t cycle, enum counter stall)
{
    warp_await_internal(warp);
    scoreboard_extend(warp, INTERNAL_SCOREBOARD, cycle, stall);
}

/* The warp's next instruction waits until something else calls warp_resume. */
void warp_suspend(struct warp *warp, enum wait_kind kind, uint64_t subject);
void warps_resume(struct sm *sm, uint64_t warps, uint64_t cycle);

/* A trace gives a warp's path as runs of consecutive instructions. This moves a warp whose run is used up to its next
 * one, which may cost a jump, or ends it. */
void warp_next_run(struct sm *sm, struct warp *warp);

/* Wakes the warp when its op can issue, or parks it while that time is not known. */
void warp_schedule(struct sm *sm, struct warp *warp);

/* execute.c: hands the warp's op to its unit. `start_cycle` is when it enters its pipe. */
void execute(struct sm *sm, struct warp *warp, uint64_t start_cycle);

/* blocks.c: starts the warps of the blocks that were placed since the last quantum. */
void blocks_begin(struct sm *sm);

/* blocks.c: frees a warp that is done at `cycle`. With a block's last warp, the block ends too. */
void block_release_warp(struct sm *sm, struct warp *warp, uint64_t cycle);

#endif
