/* Where warps wait for each other: the barriers of a block and of a cluster, and a block's pool of registers. */
#include "sim/sm/warp.h"

static void release_if_complete(struct sm *sm, const struct block *block, struct barrier *barrier)
{
    uint32_t running_threads = block->running_warps * WARP_LANES;
    uint32_t expected = barrier->expected_threads ? barrier->expected_threads : running_threads;
    /* A barrier for all threads of the block does not wait for warps that have ended, even if it names their number. */
    bool has_all_that_run = count_bits(barrier->waiting_warps) == block->running_warps &&
                            expected == block->grid->occupancy.warps_per_block * WARP_LANES;
    if (!barrier->arrived_threads || (barrier->arrived_threads < expected && !has_all_that_run))
        return;
    uint64_t waiting = barrier->waiting_warps;
    uint64_t cycle = max_u64(barrier->last_cycle, sm->cycle) + sm->timing->arch->sm.barrier_cycles;
    *barrier = (struct barrier){0};
    warps_resume(sm, waiting, cycle);
}

void barrier_arrive(struct sm *sm, struct warp *warp, bool waits)
{
    struct barrier *barrier = &warp->block->barriers[warp->barrier_id];
    warp->barrier_lanes = 0;
    warp->block->used_barriers |= 1U << warp->barrier_id;
    sm->barrier_unit.free_cycle =
        max_u64(sm->barrier_unit.free_cycle, sm->cycle) + sm->timing->arch->sm.barrier_cycles_per_warp;
    barrier->last_cycle = sm->barrier_unit.free_cycle;
    barrier->arrived_threads += WARP_LANES;
    barrier->expected_threads = warp->barrier_threads;
    if (waits) {
        barrier->waiting_warps |= slot_bit(warp);
        warp_suspend(warp, WAIT_BARRIER, warp->barrier_id);
    }
    release_if_complete(sm, warp->block, barrier);
}

/* A diverged warp reaches a barrier in several runs, and arrives only once. So where a run ends at the barrier, its
 * lanes are noted, and the warp arrives when they are next to run (take_run in warp.c). */
void barrier_reach(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    bool waits = warp->op->class == CLASS_BARRIER;
    warp->barrier_id = operands->values[BARRIER_ID] % BARRIER_COUNT;
    warp->barrier_threads = operands->values[BARRIER_THREADS];
    if (waits && warp->op + 1 == warp->run_end)
        warp->barrier_lanes |= warp->active_mask;
    else
        barrier_arrive(sm, warp, waits);
}

static void grant_registers(struct sm *sm, struct block *block)
{
    FOR_EACH_BIT (slot, block->register_waiting_warps) {
        struct warp *warp = &sm->warps[slot];
        if (block->spare_registers < warp->wanted_registers - warp->registers)
            continue;
        block->spare_registers -= warp->wanted_registers - warp->registers;
        block->register_waiting_warps &= ~slot_bit(warp);
        warp->registers = warp->wanted_registers;
        warp_resume(sm, warp, sm->cycle + sm->timing->arch->sm.barrier_cycles);
    }
}

/* setmaxnreg: the warp gives registers to its block's pool, or waits until it can take more from there. */
void registers_set(struct sm *sm, struct warp *warp, uint16_t registers)
{
    struct block *block = warp->block;
    if (registers <= warp->registers) {
        block->spare_registers += warp->registers - registers;
        warp->registers = registers;
    } else {
        warp->wanted_registers = registers;
        block->register_waiting_warps |= slot_bit(warp);
        warp_suspend(warp, WAIT_REGISTERS, registers);
    }
    grant_registers(sm, block);
}

/* A warp that ends gives up its registers, and no barrier waits for it any longer. */
void barrier_leave(struct sm *sm, struct warp *warp)
{
    struct block *block = warp->block;
    block->running_warps--;
    FOR_EACH_BIT (id, block->used_barriers)
        release_if_complete(sm, block, &block->barriers[id]);
    registers_set(sm, warp, 0);
    if (block->cluster)
        sm_post(sm, (struct message){.kind = MESSAGE_CLUSTER_LEAVE,
                                     .block = block,
                                     .cycle = sm->cycle,
                                     .count = warp->cluster_arrivals});
}

/* A launch with no cluster has only its block to wait for. */
void cluster_arrive(struct sm *sm, struct warp *warp)
{
    struct block *block = warp->block;
    warp->cluster_arrivals++;
    if (block->cluster) {
        sm_post(sm, (struct message){.kind = MESSAGE_CLUSTER_ARRIVE,
                                     .block = block,
                                     .cycle = sm->cycle,
                                     .count = warp->cluster_arrivals});
    } else if (++block->cluster_arrived_warps >= block->running_warps) {
        block->cluster_arrived_warps = 0;
        cluster_barrier_release(block, sm->cycle + sm->timing->arch->sm.barrier_cycles);
    }
}

void cluster_wait(struct warp *warp)
{
    struct block *block = warp->block;
    if (block->cluster_phase >= warp->cluster_arrivals) {
        warp_stall_until(warp, block->cluster_cycle, COUNTER_STALL_BARRIER);
        return;
    }
    block->cluster_waiting_warps |= slot_bit(warp);
    warp_suspend(warp, WAIT_CLUSTER, 0);
}

void cluster_barrier_release(struct block *block, uint64_t cycle)
{
    uint64_t waiting = block->cluster_waiting_warps;
    block->cluster_phase++;
    block->cluster_cycle = cycle;
    block->cluster_waiting_warps = 0;
    warps_resume(block->sm, waiting, cycle);
}
