/* Barriers in shared memory that count arrivals and bytes, and flip their phase when both reach zero. */
#include "sim/sm/units.h"

static struct mbarrier *mbarrier_at(const struct block *block, uint64_t address)
{
    uint32_t offset_bytes = address % (1U << SHARED_RANK_SHIFT);
    for (size_t i = 0; i < block->mbarriers.count; i++)
        if (block->mbarriers.items[i].offset_bytes == offset_bytes)
            return &block->mbarriers.items[i];
    return NULL;
}

void mbarrier_init(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    uint32_t arrivals = operands->values[MBARRIER_ARRIVALS];
    for (uint32_t lanes = operands->addresses[0].mask; lanes;) {
        uint64_t address;
        take_equal_lanes(&operands->addresses[0], &lanes, &address);
        struct mbarrier fresh = {
            .offset_bytes = address % (1U << SHARED_RANK_SHIFT), .expected = arrivals, .pending = arrivals};
        struct mbarrier *old = mbarrier_at(warp->block, address);
        if (old) {
            fresh.waiting_warps = old->waiting_warps;
            *old = fresh;
        } else {
            sm->is_out_of_memory |= !array_push(&warp->block->mbarriers, fresh);
        }
    }
}

void mbarrier_apply(struct block *block, struct mbarrier_change change, uint64_t cycle)
{
    struct mbarrier *mbarrier = mbarrier_at(block, change.address);
    if (!mbarrier)
        return;
    mbarrier->pending -= change.arrivals;
    mbarrier->pending_bytes += change.bytes;
    mbarrier->last_change_cycle = max_u64(mbarrier->last_change_cycle, cycle);
    if (mbarrier->pending > 0 || mbarrier->pending_bytes)
        return;
    uint64_t waiting = mbarrier->waiting_warps;
    mbarrier->phase++;
    mbarrier->pending += mbarrier->expected;
    mbarrier->flip_cycle = mbarrier->last_change_cycle;
    mbarrier->waiting_warps = 0;
    warps_resume(block->sm, waiting, mbarrier->flip_cycle + block->sm->timing->arch->shared.mbarrier_cycles);
}

void mbarrier_send(struct block *sender, struct mbarrier_change change, uint64_t cycle)
{
    if (is_remote(sender, change.address))
        sm_post(sender->sm,
                (struct message){.kind = MESSAGE_MBARRIER, .block = sender, .cycle = cycle, .change = change});
    else
        mbarrier_apply(sender, change, cycle);
}

static struct mbarrier_change take_change(const struct operands *operands, uint32_t *lanes)
{
    uint64_t address;
    uint32_t count = take_equal_lanes(&operands->addresses[0], lanes, &address);
    return (struct mbarrier_change){(uint32_t)address, count * operands->values[MBARRIER_ARRIVALS],
                                    (int32_t)(count * operands->values[MBARRIER_BYTES])};
}

void mbarrier_arrive(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    for (uint32_t lanes = operands->addresses[0].mask; lanes;) {
        struct mbarrier_change change = take_change(operands, &lanes);
        uint32_t way_cycles = is_remote(warp->block, change.address) ? sm->timing->cluster_way_cycles : 0;
        mbarrier_send(warp->block, change, sm->cycle + sm->timing->arch->shared.mbarrier_cycles + way_cycles);
    }
}

void mbarrier_arrive_after_copies(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    for (uint32_t lanes = operands->addresses[0].mask; lanes;) {
        struct ticket ticket = {.kind = TICKET_MBARRIER, .change = take_change(operands, &lanes)};
        struct request request = {
            .kind = REQUEST_AWAIT_ALL, .cycle = sm->cycle, .tally = &warp->grid->tally, .set = NO_SET};
        request.ticket = ticket_open(sm, warp, ticket);
        sm_send(sm, QUEUE_L1, &request);
        ticket_close(sm, request.ticket, sm->cycle + sm->timing->arch->shared.mbarrier_cycles);
    }
}

/* A look that failed in the trace only costs its latency: the one that passed does the waiting. */
void mbarrier_wait(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    struct mbarrier *mbarrier = mbarrier_at(warp->block, operands->addresses[0].base);
    if (!mbarrier || !operands->values[MBARRIER_PASSED])
        return;
    bool has_flipped = mbarrier->phase % 2 != operands->values[MBARRIER_PARITY] % 2;
    if (has_flipped) {
        scoreboard_extend(warp, warp->op->write_scoreboard,
                          mbarrier->flip_cycle + sm->timing->arch->shared.mbarrier_cycles,
                          COUNTER_STALL_LONG_SCOREBOARD);
        if (mbarrier->flip_cycle > sm->cycle)
            warp_hold_until(warp, mbarrier->flip_cycle, COUNTER_STALL_LONG_SCOREBOARD);
    } else if (mbarrier->flip_cycle <= sm->cycle) { /* else the phase before still shows, and that passes */
        mbarrier->waiting_warps |= slot_bit(warp);
        warp_hold(warp, WAIT_MBARRIER, mbarrier->offset_bytes);
    }
}
