/* Barriers in shared memory that count arrivals and bytes, and flip their phase when both reach zero. */
#include "sim/sm/accesses.h"
#include "sim/sm/warp.h"

#include <string.h>

struct mbarrier *mbarrier_at(const struct block *block, uint64_t address)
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
        struct mbarrier fresh = {.offset_bytes = address % (1U << SHARED_RANK_SHIFT),
                                 .expected = arrivals,
                                 .pending = arrivals,
                                 .phase = operands->values[MBARRIER_FIRST_PHASE] % 2};
        struct mbarrier *old = mbarrier_at(warp->block, address);
        if (old) {
            fresh.waiting_warps = old->waiting_warps;
            memcpy(fresh.scoreboard_masks, old->scoreboard_masks, sizeof fresh.scoreboard_masks);
            *old = fresh;
        } else {
            sm->is_out_of_memory |= !array_push(&warp->block->mbarriers, fresh);
        }
    }
}

static void answer_waiters(struct sm *sm, struct mbarrier *mbarrier, uint64_t cycle)
{
    FOR_EACH_BIT (slot, mbarrier->waiting_warps) {
        FOR_EACH_BIT (scoreboard, mbarrier->scoreboard_masks[slot])
            scoreboard_resolve(sm, &sm->warps[slot], scoreboard, cycle, COUNTER_STALL_LONG_SCOREBOARD);
        mbarrier->scoreboard_masks[slot] = 0;
    }
    mbarrier->waiting_warps = 0;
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
    mbarrier->phase++;
    mbarrier->pending += mbarrier->expected;
    mbarrier->flip_cycle = mbarrier->last_change_cycle;
    answer_waiters(block->sm, mbarrier, mbarrier->flip_cycle + block->sm->timing->arch->shared.mbarrier_cycles);
}

bool mbarriers_give_up(struct sm *sm, uint64_t cycle)
{
    bool had_waiters = false;
    for (struct block *block = sm->blocks; block < sm->blocks + MAX_WARPS_PER_SM; block++)
        for (size_t i = 0; block->trace && i < block->mbarriers.count; i++) {
            had_waiters |= block->mbarriers.items[i].waiting_warps != 0;
            answer_waiters(sm, &block->mbarriers.items[i], cycle);
        }
    return had_waiters;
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
        uint32_t number = ticket_open(sm, warp, ticket);
        ticket_await_all(sm, number, warp->tally, sm->cycle);
        ticket_close(sm, number, sm->cycle + sm->timing->arch->shared.mbarrier_cycles);
    }
}

/* A kernel waits by testing the mbarrier's phase in a loop. A test that failed in the trace only costs its latency
 * here. The one that passed stands for the whole wait: its result comes when the phase ends. That blocks only its
 * scoreboard and not its warp, since kernels test early and use the answer later. */
void mbarrier_wait(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    uint32_t other_lanes = operands->addresses[0].mask;
    uint64_t address = 0;
    if (other_lanes)
        take_equal_lanes(&operands->addresses[0], &other_lanes, &address);
    /* Lanes that look at different mbarriers have their own parities, of which a trace holds one. */
    struct mbarrier *mbarrier = other_lanes ? NULL : mbarrier_at(warp->block, address);
    if (!mbarrier || !operands->values[MBARRIER_PASSED])
        return;
    unsigned scoreboard = (unsigned)min_u64(warp->op->write_scoreboard, INTERNAL_SCOREBOARD);
    warp_await_internal(warp);
    if (mbarrier->phase % 2 != operands->values[MBARRIER_PARITY] % 2) {
        scoreboard_extend(warp, scoreboard, mbarrier->flip_cycle + sm->timing->arch->shared.mbarrier_cycles,
                          COUNTER_STALL_LONG_SCOREBOARD);
        return;
    }
    bool shows_phase_before = mbarrier->flip_cycle > sm->cycle;
    if (shows_phase_before || mbarrier->scoreboard_masks[warp->slot] >> scoreboard & 1)
        return;
    mbarrier->waiting_warps |= slot_bit(warp);
    mbarrier->scoreboard_masks[warp->slot] |= (uint8_t)(1U << scoreboard);
    warp->wait_kind = WAIT_MBARRIER;
    warp->wait_subject = mbarrier->offset_bytes;
    scoreboard_add_pending(warp, scoreboard);
}
