/* Warpgroup mma runs in the background, in order, and reads its operands over the SM's data path. */
#include "sim/sm/units.h"

#include <math.h>

enum { WARPGROUP_WARPS = 4 };
#define MAX_STRETCH 10.0 /* other accesses still get their turns when operands would fill the path */

static void take_operand_bandwidth(struct sm *sm, struct warp *warp, uint64_t end_cycle)
{
    const struct op *op = warp->op;
    double share = (double)op->amount * TICKS_PER_CYCLE / op->hold_ticks;
    sm->data_path.wgmma_stretch = 1 / fmax(1 - share, 1 / MAX_STRETCH);
    sm->data_path.wgmma_until_cycle = max_u64(sm->data_path.wgmma_until_cycle, end_cycle);
    warp->grid->tally.l1_ticks += (uint64_t)op->amount * TICKS_PER_CYCLE / WARPGROUP_WARPS;
}

/* `start_cycle` is NEVER for one whose guard is false. That one gives its time in the pipe back, but still commits. */
void wgmma_start(struct sm *sm, struct warp *warp, uint64_t start_cycle)
{
    const struct op *op = warp->op;
    uint64_t *group_cycle = &warp->wgmma_cycles[warp->wgmma_commits % WGMMA_GROUPS];
    if (start_cycle == NEVER) {
        sm->sub_cores[warp->sub_core].pipe_ticks[PIPE_TENSOR] -= op->hold_ticks;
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

void wgmma_wait(struct warp *warp)
{
    uint32_t age = warp->op->amount + 1U;
    if (age <= warp->wgmma_commits && age < WGMMA_GROUPS)
        warp_hold_until(warp, warp->wgmma_cycles[(warp->wgmma_commits - age) % WGMMA_GROUPS], COUNTER_STALL_GMMA);
}
