/* A warp's scoreboards, and its way from one instruction to the next. */
#ifndef SIM_SM_WARP_H
#define SIM_SM_WARP_H

#include "sim/sm/sm.h"

static inline uint64_t slot_bit(const struct warp *warp)
{
    return UINT64_C(1) << warp->slot;
}

static inline void prefetch_warp(const struct warp *warp)
{
    host_prefetch(warp);
    host_prefetch(warp->scoreboard_cycles);
    host_prefetch(&warp->block);
}

static inline void count_stall(struct warp *warp, enum counter stall, uint64_t cycles)
{
    warp->tally->counts[stall] += cycles;
    if (warp->grid->observer)
        observe_stall(warp, stall, cycles);
}

/* `cycle` must lie in the quantum, after the one being issued. */
static inline void wheel_add(struct sm *sm, uint64_t warps, uint64_t cycle)
{
    uint64_t offset = cycle - sm->start_cycle;
    sm->workspace->wheel[offset] |= warps;
    sm->workspace->wheel_marks[offset / 64] |= UINT64_C(1) << offset % 64;
}

static inline void warp_wake_at(struct sm *sm, struct warp *warp, uint64_t cycle)
{
    sm->pipe_wanters[warp->op->pipe] |= slot_bit(warp);
    if (cycle < sm->end_cycle) {
        wheel_add(sm, slot_bit(warp), cycle);
        return;
    }
    sm->later_warps |= slot_bit(warp);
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

/* It does not clear before a matching scoreboard_close either. */
static inline void scoreboard_open(struct warp *warp, unsigned scoreboard)
{
    warp->unknown_counts[scoreboard]++;
    warp->unknown_mask |= 1U << scoreboard;
}

void scoreboard_close(struct sm *sm, struct warp *warp, unsigned scoreboard, uint64_t cycle, enum counter stall);

/* The warp's next instruction waits until `cycle`. */
static inline void warp_hold_until(struct warp *warp, uint64_t cycle, enum counter stall)
{
    warp->hold_mask |= 1U << HOLD_SCOREBOARD;
    scoreboard_extend(warp, HOLD_SCOREBOARD, cycle, stall);
}

/* It waits until warp_resume. */
void warp_hold(struct warp *warp, enum wait_kind kind, uint64_t subject);
void warps_resume(struct sm *sm, uint64_t warps, uint64_t cycle);

/* Moves a warp whose run is used up to its next run, or ends it. It charges the jump. */
void warp_next_run(struct sm *sm, struct warp *warp);

/* Wakes the warp when its op can issue, or parks it while that time is not known. */
void warp_schedule(struct sm *sm, struct warp *warp);

void sm_post(struct sm *sm, struct message message);

#endif
