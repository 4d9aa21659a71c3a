/* The wgmma of a sub-core run in order. A warp gathers them into commit groups, and later waits for those. */
#include "sim/sm/warp.h"

/* A wgmma reads its operands over the data path for `op->amount` of its cycles, and its four warps share those reads.
 */
static void take_operand_bandwidth(struct sm *sm, struct warp *warp, uint64_t end_cycle)
{
    const struct op *op = warp->op;
    sm->tensor.share = (double)op->amount * TICKS_PER_CYCLE / op->hold_ticks;
    sm->tensor.until_cycle = max_u64(sm->tensor.until_cycle, end_cycle);
    warp->tally->l1_ticks += (uint64_t)op->amount * TICKS_PER_CYCLE / WARPGROUP_WARPS;
}

/* `start_cycle` is NEVER for one whose guard is false. That one gives its time in the pipe back, but still commits. */
void wgmma_start(struct sm *sm, struct warp *warp, uint64_t start_cycle)
{
    const struct op *op = warp->op;
    uint64_t *group_cycle = &warp->wgmma_cycles[warp->wgmma_commits % WGMMA_GROUPS];
    if (start_cycle == NEVER) {
        sm->sub_cores[warp->sub_core].pipes.free_ticks[PIPE_TENSOR] -= op->hold_ticks;
    } else {
        uint64_t end_cycle = start_cycle + op->hold_ticks / TICKS_PER_CYCLE;
        *group_cycle = end_cycle + op->latency_cycles;
        sm->activity.tensor_ticks += op->hold_ticks;
        take_operand_bandwidth(sm, warp, end_cycle);
        scoreboard_extend(warp, op->read_scoreboard, end_cycle, COUNTER_STALL_GMMA);
        scoreboard_extend(warp, op->write_scoreboard, *group_cycle, COUNTER_STALL_GMMA);
    }
    if (op->flags & OP_COMMITS_GROUP)
        warp->wgmma_cycles[++warp->wgmma_commits % WGMMA_GROUPS] = *group_cycle;
}

static void release_if_all_came(struct sm *sm, const struct warp *warp)
{
    struct warpgroup *group = &warp->block->warpgroups[warp->number / WARPGROUP_WARPS];
    uint64_t first = warp->number - warp->number % WARPGROUP_WARPS, waiting = group->waiting_warps;
    if (count_bits(waiting) + group->ended_warps <
        min_u64(WARPGROUP_WARPS, warp->grid->occupancy.warps_per_block - first))
        return;
    group->waiting_warps = 0;
    warps_resume(sm, waiting, sm->cycle + sm->timing->arch->tensor.wgmma_latency_cycles);
}

/* The four warps share each read of an operand, so they start together. Some kernels rely on that. */
void warpgroup_arrive(struct sm *sm, struct warp *warp)
{
    warp->block->warpgroups[warp->number / WARPGROUP_WARPS].waiting_warps |= slot_bit(warp);
    warp_suspend(warp, WAIT_WARPGROUP, 0);
    release_if_all_came(sm, warp);
}

void warpgroup_leave(struct sm *sm, struct warp *warp)
{
    warp->block->warpgroups[warp->number / WARPGROUP_WARPS].ended_warps++;
    release_if_all_came(sm, warp);
}

/* Waits until at most `op->amount` of the latest commit groups are still under way. */
void wgmma_wait(struct warp *warp)
{
    uint32_t age = warp->op->amount + 1U;
    if (age <= warp->wgmma_commits && age < WGMMA_GROUPS)
        warp_stall_until(warp, warp->wgmma_cycles[(warp->wgmma_commits - age) % WGMMA_GROUPS], COUNTER_STALL_GMMA);
}
