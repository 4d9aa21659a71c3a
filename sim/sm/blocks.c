/* A block's life on an SM, from the start of its first warp to the end of its last. */
#include "sim/sm/host_prefetch.h"
#include "sim/sm/warp.h"

#include <string.h>

/* The scoreboards and commit groups that the slot's last warp left all lie in the past, so they need no clearing. */
static void begin_warp(struct sm *sm, struct block *block, unsigned number, uint64_t cycle)
{
    struct grid *grid = block->grid;
    struct warp *warp = &sm->warps[block->slots[number]];
    warp->op = NULL;
    warp->ready_cycle = warp->start_cycle = cycle;
    warp->grid = grid;
    warp->tally = &grid->tallies[sm->group];
    warp->block = block;
    warp->cursor = block_warp(block->trace, number);
    warp->number = (uint8_t)number;
    warp->registers = (uint16_t)(grid->occupancy.registers_per_warp / WARP_LANES);
    warp->has_ended = false;
    if (grid->observer)
        warp->record = (struct warp_record){.next_cycle = cycle};
    warp->barrier_lanes = warp->cluster_arrivals = warp->commits = warp->wgmma_commits = 0;
    sm->history.warp_order[warp->slot] = sm->started_warps++;
    sm->history.block_order[warp->slot] = sm->started_blocks;
    sm->history.issue_cycles[warp->slot] = cycle - MAX_QUANTUM_CYCLES;
    warp_next_run(sm, warp);
    if (warp->op->flags & OP_READS_CONSTANT)
        fetch_constant(sm, warp, warp->op->constant_line, INTERNAL_SCOREBOARD);
    warp_schedule(sm, warp);
}

/* A kernel finds L1 and the constant cache empty, unless it joins one that is running. */
static void prepare_for_grid(struct sm *sm)
{
    const struct arch_l1 *l1 = &sm->timing->arch->l1;
    sm->l1.size_bytes = l1_bytes_beside(l1, sm->resources.carveout_bytes);
    cache_reset(&sm->l1.cache, sm->l1.size_bytes);
    uint64_t lines = l1->caches_global ? (uint64_t)sm->l1.cache.sets * cache_lines_per_set(&sm->l1.cache) : UINT32_MAX;
    port_limit_misses(&sm->port, (uint32_t)min_u64(l1->misses_in_flight, lines));
    fetch_forget_constants(sm);
    sm->tma.maps_cycle = NEVER;
}

static void begin_block(struct sm *sm, struct block *block)
{
    uint32_t warp_count = block->grid->occupancy.warps_per_block;
    double interval_cycles = sm->timing->arch->launch.warp_interval_cycles;
    prefetch_block(sm, block);
    memset(&block->end_cycle, 0, sizeof *block - offsetof(struct block, end_cycle));
    block->running_warps = block->unfinished_warps = warp_count;
    block->mbarriers.count = 0;
    sm->started_blocks++;
    for (unsigned number = 0; number < warp_count; number++)
        begin_warp(sm, block, number, block->start_cycle + (uint64_t)(number * interval_cycles));
}

void blocks_begin(struct sm *sm)
{
    struct sm_resources *resources = &sm->resources;
    if (resources->is_for_new_grid)
        prepare_for_grid(sm);
    for (uint32_t i = 0; i < resources->placed_count; i++)
        begin_block(sm, &sm->blocks[resources->placed[i]]);
    resources->is_for_new_grid = false;
    resources->placed_count = 0;
}

void block_release_warp(struct sm *sm, struct warp *warp, uint64_t cycle)
{
    struct block *block = warp->block;
    const struct occupancy *needs = &block->grid->occupancy;
    warp->tally->warp_cycles += cycle - warp->start_cycle;
    block->end_cycle = max_u64(block->end_cycle, cycle);
    warp->block = NULL;
    if (--block->unfinished_warps)
        return;
    block->allocation.cycle = block->end_cycle + sm->timing->block_cycles +
                              (uint64_t)(needs->warps_per_block * sm->timing->arch->launch.warp_release_cycles);
    resources_release(sm, block->allocation);
    l1_end_block(sm, block, warp->tally);
    sm_post(sm, (struct message){.kind = MESSAGE_BLOCK_END, .block = block, .cycle = block->end_cycle});
}
