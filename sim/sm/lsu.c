/* The load/store unit. Start reading at lsu_access, and then lsu_take_data_path. */
#include "sim/sm/accesses.h"
#include "sim/sm/warp.h"

#include <math.h>

/* The scheduler may send another memory instruction once the oldest one in the queue has left it. */
static void reopen_queue(const struct sm *sm, struct sub_core *sub_core)
{
    uint64_t cycle = sub_core->memory_queue.leave_cycles[sub_core->memory_queue.oldest];
    sub_core->pipes.open_cycles[PIPE_SHARED] = cycle;
    sub_core->pipes.open_cycles[PIPE_GLOBAL] = max_u64(cycle, sm->data_path.global_open_cycle);
}

/* Back-pressure: once more requests wait at the port than it can send in a quantum, global accesses cannot issue. */
void lsu_check_backlog(struct sm *sm)
{
    const struct request_queue *queue = &sm->port.queues[QUEUE_L1];
    if (queue->tail - queue->sent < sm->timing->backlog_limit)
        return;
    sm->data_path.global_open_cycle = sm->end_cycle;
    for (struct sub_core *sub_core = sm->sub_cores; sub_core < sm->sub_cores + MAX_SUB_CORES; sub_core++)
        reopen_queue(sm, sub_core);
}

/* Books the data path for `hold_ticks`, and gives the tick at which that starts. The turn is booked at issue, even if
 * the op then waits in its queue, since other sub-cores would use the gap. While a wgmma reads its operands over the
 * path, only a share of it is left, and the turn takes longer. */
static uint64_t book_data_path(struct sm *sm, uint64_t hold_ticks)
{
    struct data_path *path = &sm->data_path;
    uint64_t start_tick = max_u64(path->free_tick, sm->cycle * TICKS_PER_CYCLE);
    if (start_tick < sm->tensor.until_cycle * TICKS_PER_CYCLE) {
        double share_left = fmax(1 - sm->tensor.share, sm->timing->arch->l1.share_beside_wgmma);
        hold_ticks = (uint64_t)((double)hold_ticks / share_left);
    }
    path->free_tick = start_tick + hold_ticks;
    return start_tick;
}

/* An instruction leaves its queue when its addresses can be worked out and the path is its own. Gives that cycle. */
static uint64_t leave_queue(struct sm *sm, struct sub_core *sub_core, uint64_t path_cycle)
{
    const struct arch_l1 *config = &sm->timing->arch->l1;
    struct memory_queue *queue = &sub_core->memory_queue;
    uint64_t address_cycle = max_u64(sm->cycle, queue->address_cycle), leave_cycle = max_u64(address_cycle, path_cycle);
    queue->address_cycle = address_cycle + config->address_cycles;
    queue->leave_cycles[queue->oldest] = leave_cycle;
    queue->oldest = queue->oldest + 1 == config->queue_depth ? 0 : queue->oldest + 1;
    reopen_queue(sm, sub_core);
    return leave_cycle;
}

uint64_t lsu_take_data_path(struct sm *sm, struct warp *warp, uint64_t hold_ticks, enum sm_cause cause)
{
    const struct arch *arch = sm->timing->arch;
    bool is_global = warp->op->pipe == PIPE_GLOBAL;
    /* Some GPUs cannot start accesses in every cycle, however short they are. */
    uint64_t least_cycles = is_global ? arch->l1.least_cycles : arch->shared.least_cycles;
    if (least_cycles > 1 && hold_ticks <= least_cycles * TICKS_PER_CYCLE)
        cause = is_global ? CAUSE_L1_INTERVAL : CAUSE_SHARED_INTERVAL;
    hold_ticks = hold_ticks ? max_u64(hold_ticks, least_cycles * TICKS_PER_CYCLE) : 0;
    warp->tally->l1_ticks += hold_ticks;
    warp->tally->cause_ticks[cause] += hold_ticks;

    uint64_t start_tick = book_data_path(sm, hold_ticks);
    uint64_t cycle = leave_queue(sm, &sm->sub_cores[warp->sub_core], start_tick / TICKS_PER_CYCLE);
    /* Its source registers may be overwritten soon after it has left the queue. */
    scoreboard_extend(warp, warp->op->read_scoreboard, cycle + arch->l1.source_read_cycles,
                      is_global ? COUNTER_STALL_LONG_SCOREBOARD : COUNTER_STALL_SHORT_SCOREBOARD);
    return cycle;
}

void lsu_fixed_latency(struct sm *sm, struct warp *warp, uint32_t latency_cycles, enum counter stall)
{
    scoreboard_extend(warp, warp->op->write_scoreboard,
                      lsu_take_data_path(sm, warp, TICKS_PER_CYCLE, CAUSE_FIXED) + latency_cycles, stall);
}

/* An instruction whose lanes are all switched off still takes its turn. */
static void pass_without_lanes(struct sm *sm, struct warp *warp)
{
    lsu_fixed_latency(sm, warp, sm->timing->arch->l1.source_read_cycles, COUNTER_STALL_SHORT_SCOREBOARD);
}

void lsu_store_remote(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    if (!operands->mask || !operands->addresses[0].mask) {
        pass_without_lanes(sm, warp);
        return;
    }
    uint64_t done_cycle = shared_access(sm, warp, &operands->addresses[0]), address;
    for (uint32_t lanes = operands->addresses[1].mask; lanes;) {
        uint32_t count = take_equal_lanes(&operands->addresses[1], &lanes, &address);
        struct mbarrier_change change = {(uint32_t)address, 0, -(int32_t)(count * warp->op->access_bytes)};
        /* The mbarrier changes when the data arrives, and does not wait for the way back. */
        mbarrier_send(warp->block, change,
                      done_cycle - (is_remote(warp->block, address) ? sm->timing->cluster_way_cycles : 0));
    }
}

void lsu_access(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    const struct address_set *addresses = &operands->addresses[0];
    if (!operands->mask || !addresses->mask) {
        pass_without_lanes(sm, warp);
        return;
    }
    enum address_space space = space_of(warp->op, addresses->base);
    if (space == SPACE_SHARED) {
        shared_access(sm, warp, addresses);
        return;
    }
    l1_look_up(sm, warp, addresses, space == SPACE_LOCAL, 0);
    if (warp->op->flags & (OP_POLLS | OP_SIGNALS))
        report_polling(sm, warp, operands);
    else if (warp->op->class == CLASS_ATOMIC)
        count_claim(warp, addresses);
}

/* Data that bypasses L1 crosses the path once, into shared memory. Data that L1 keeps crosses it twice. */
void lsu_copy_async(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    const struct address_set *source = &operands->addresses[0], *destination = &operands->addresses[1];
    uint64_t passes = 0;
    if (operands->mask && destination->mask) {
        const struct coalesced *coalesced = coalesce_for(sm, warp, destination, ACCESS_SHARED_STORE);
        bool is_bypass = warp->op->flags & OP_SKIPS_L1 && source->mask;
        passes = coalesced->passes - (is_bypass ? coalesced->ideal_passes : 0U);
    }
    if (operands->mask && source->mask)
        l1_look_up(sm, warp, source, false, passes);
    else
        lsu_take_data_path(sm, warp, passes * TICKS_PER_CYCLE, CAUSE_FIXED);
}
