#include "sim/sm/warp.h"

void sm_post(struct sm *sm, struct message message)
{
    sm->is_out_of_memory |= !array_push(&sm->outbox, message);
}

void scoreboard_resolve(struct sm *sm, struct warp *warp, unsigned scoreboard, uint64_t cycle, enum counter stall)
{
    scoreboard_extend(warp, scoreboard, cycle, stall);
    if (--warp->pending_counts[scoreboard])
        return;
    warp->pending_mask &= ~(1U << scoreboard);
    if (warp->is_parked)
        warp_schedule(sm, warp);
}

void warp_suspend(struct warp *warp, enum wait_kind kind, uint64_t subject)
{
    warp_await_internal(warp);
    warp->block->sm->suspended_warps |= slot_bit(warp);
    warp->wait_kind = kind;
    warp->wait_subject = subject;
    scoreboard_add_pending(warp, INTERNAL_SCOREBOARD);
}

void warp_resume(struct sm *sm, struct warp *warp, uint64_t cycle)
{
    static const enum counter stalls[] = {
        [WAIT_MEMORY] = COUNTER_STALL_LONG_SCOREBOARD,
        [WAIT_BARRIER] = COUNTER_STALL_BARRIER,
        [WAIT_MBARRIER] = COUNTER_STALL_LONG_SCOREBOARD,
        [WAIT_CLUSTER] = COUNTER_STALL_BARRIER,
        [WAIT_REGISTERS] = COUNTER_STALL_BARRIER,
        [WAIT_WARPGROUP] = COUNTER_STALL_GMMA,
        [WAIT_POLL] = COUNTER_STALL_SLEEPING,
    };
    sm->suspended_warps &= ~slot_bit(warp);
    scoreboard_resolve(sm, warp, INTERNAL_SCOREBOARD, cycle, stalls[warp->wait_kind]);
}

void warps_resume(struct sm *sm, uint64_t warps, uint64_t cycle)
{
    FOR_EACH_BIT (slot, warps)
        warp_resume(sm, &sm->warps[slot], cycle);
}

/* A warp that has run its last instruction keeps its slot until all its scoreboards have cleared. */
static void end_warp(struct sm *sm, struct warp *warp)
{
    static const struct op nothing = {0};
    warp->op = &nothing;
    warp->has_ended = true;
    warp->extra_wait_mask = warp->grid->program->scoreboard_mask;
    barrier_leave(sm, warp);
    warpgroup_leave(sm, warp);
}

static void count_run(struct sm *sm, struct warp *warp, struct run run)
{
    const struct grid *grid = warp->grid;
    int64_t *steps =
        grid->execution_steps + sm->workspace->worker * (grid->program->code->instruction_count + (size_t)1);
    warp->tally->lane_instructions += (uint64_t)run.count * count_bits(run.active_mask);
    warp->tally->counts[COUNTER_INSTRUCTIONS] += run.count;
    sm->activity.instructions += run.count;
    steps[run.first]++;
    steps[run.first + run.count]--;
}

/* False if the trace has no further run, and the warp has ended. */
static bool take_run(struct sm *sm, struct warp *warp)
{
    struct run run;
    if (!cursor_next_run(warp->cursor, &run)) {
        end_warp(sm, warp);
        return false;
    }
    count_run(sm, warp, run);
    if (warp->barrier_lanes & run.active_mask)
        barrier_arrive(sm, warp, true);
    warp->op = warp->grid->program->ops + run.first;
    warp->run_end = warp->op + run.count;
    warp->active_mask = run.active_mask;
    return true;
}

/* A run that does not follow on from the last one costs a jump, and one with other lanes a switch between them. */
void warp_next_run(struct sm *sm, struct warp *warp)
{
    const struct arch_sm *config = &sm->timing->arch->sm;
    const struct op *next = warp->op; /* the one after the last run, or NULL at the warp's start */
    uint32_t last_mask = warp->active_mask;
    if (!take_run(sm, warp))
        return;
    if (next) {
        uint64_t added_cycles = (warp->op != next ? config->branch_cycles : 0) +
                                (warp->active_mask & ~last_mask ? config->divergence_cycles : 0);
        count_stall(warp, COUNTER_STALL_BRANCH_RESOLVING, added_cycles);
        warp->ready_cycle += added_cycles;
    }
    if (warp->op != next)
        fetch_code(sm, warp, true);
}

/* The op can issue once its stall count has ended and all its scoreboards have cleared. The wait is put down to the
 * scoreboard that clears last. */
void warp_schedule(struct sm *sm, struct warp *warp)
{
    uint32_t waits = warp->op->wait_mask | warp->extra_wait_mask;
    warp->is_parked = waits & warp->pending_mask;
    if (warp->is_parked)
        return;
    uint64_t cycle = warp->ready_cycle;
    uint64_t last = DRAIN_SCOREBOARD;
    FOR_EACH_BIT (scoreboard, waits) {
        last = warp->scoreboard_cycles[scoreboard] > cycle ? scoreboard : last;
        cycle = max_u64(cycle, warp->scoreboard_cycles[scoreboard]);
    }
    /* A warp issues in the next cycle at the earliest. Only its end may be put in the past. */
    cycle = max_u64(cycle, warp->has_ended ? 0 : sm->cycle + 1);
    warp->extra_wait_mask = 0;
    count_stall(warp, warp->has_ended ? COUNTER_STALL_DRAIN : warp->scoreboard_stalls[last], cycle - warp->ready_cycle);
    if (warp->has_ended)
        block_release_warp(sm, warp, cycle);
    else
        warp_wake_at(sm, warp, cycle);
}
