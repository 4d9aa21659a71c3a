/* A block keeps its warp slots, registers, barriers and shared memory until its last warp has ended. */
#include "sim/sm/units.h"

#include <string.h>

static uint64_t low_bits(uint32_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

void room_init(struct room *room, const struct arch *arch)
{
    room->free_slots = low_bits(arch->sm.max_warps);
    room->free_blocks = low_bits(arch->sm.max_blocks);
    for (uint32_t part = 0; part < arch->sm.register_parts; part++)
        room->free_registers[part] = arch->sm.registers / arch->sm.register_parts;
}

static bool is_empty(const struct sm *sm)
{
    return sm->room.free_blocks == low_bits(sm->timing->arch->sm.max_blocks);
}

/* The carve-out changes only while the SM is empty. */
static bool has_room(const struct sm *sm, const struct occupancy *needs)
{
    const struct room *room = &sm->room;
    if (is_empty(sm))
        return true;
    if (!room->free_blocks || count_bits(room->free_slots) < needs->warps_per_block ||
        room->used_shared_bytes + needs->shared_bytes_per_block > room->carveout_bytes ||
        room->used_barriers + needs->barriers_per_block > sm->timing->arch->sm.barriers)
        return false;
    uint32_t warps = 0;
    for (uint32_t part = 0; part < sm->timing->arch->sm.register_parts; part++)
        warps += room->free_registers[part] / (uint32_t)max_u64(1, needs->registers_per_warp);
    return warps >= needs->warps_per_block;
}

static void apply_release(struct room *room, const struct release *release)
{
    room->free_blocks |= UINT64_C(1) << release->block;
    room->free_slots |= release->slots;
    for (unsigned part = 0; part < MAX_REGISTER_PARTS; part++)
        room->free_registers[part] += release->registers[part];
    room->used_shared_bytes -= release->shared_bytes;
    room->used_barriers -= release->barriers;
    room->cycle = max_u64(room->cycle, release->cycle);
}

uint64_t sm_room_cycle(struct sm *sm, const struct grid *grid, uint64_t start_cycle, uint64_t end_cycle)
{
    struct room *room = &sm->room;
    while (room->releases.count) {
        const struct release *next = &room->releases.items[room->releases.count - 1];
        if (next->cycle >= end_cycle || (next->cycle > start_cycle && has_room(sm, &grid->occupancy)))
            break;
        apply_release(room, next);
        room->releases.count--;
    }
    return has_room(sm, &grid->occupancy) ? room->cycle : NEVER;
}

uint64_t sm_next_room_cycle(const struct sm *sm)
{
    const struct room *room = &sm->room;
    uint64_t cycle = room->releases.count ? room->releases.items[room->releases.count - 1].cycle : NEVER;
    return room->cycle >= sm->end_cycle ? min_u64(cycle, room->cycle) : cycle;
}

static void add_release(struct sm *sm, struct release release)
{
    struct room *room = &sm->room;
    if (!array_push(&room->releases, release)) {
        sm->is_out_of_memory = true;
        return;
    }
    size_t place = room->releases.count - 1;
    for (; place > 0 && room->releases.items[place - 1].cycle <= release.cycle; place--)
        room->releases.items[place] = room->releases.items[place - 1];
    room->releases.items[place] = release;
}

void room_release_warp(struct sm *sm, struct warp *warp, uint64_t cycle)
{
    struct block *block = warp->block;
    const struct occupancy *needs = &block->grid->occupancy;
    warp->tally->warp_cycles += cycle - warp->start_cycle;
    block->end_cycle = max_u64(block->end_cycle, cycle);
    warp->block = NULL;
    if (--block->unfinished_warps)
        return;
    block->holdings.cycle = block->end_cycle + sm->timing->block_cycles +
                            (uint64_t)(needs->warps_per_block * sm->timing->arch->launch.warp_release_cycles);
    add_release(sm, block->holdings);
    l1_end_block(sm, block, warp->tally);
    sm_post(sm, (struct message){.kind = MESSAGE_BLOCK_END, .block = block, .cycle = block->end_cycle});
}

/* Warps go round the sub-cores, and to an emptier one first. */
static unsigned take_slot(struct sm *sm)
{
    struct room *room = &sm->room;
    uint32_t count = sm->timing->arch->sm.sub_cores, best = room->next_sub_core;
    for (uint32_t i = 1, other = best; i < count; i++) {
        other = other + 1 == count ? 0 : other + 1;
        if (count_bits(room->free_slots & sm->sub_cores[other].warps) >
            count_bits(room->free_slots & sm->sub_cores[best].warps))
            best = other;
    }
    room->next_sub_core = best + 1 == count ? 0 : best + 1;
    unsigned slot = lowest_bit(room->free_slots & sm->sub_cores[best].warps);
    room->free_slots &= ~(UINT64_C(1) << slot);
    return slot;
}

static uint8_t take_registers(struct sm *sm, uint32_t registers)
{
    uint32_t *free_registers = sm->room.free_registers;
    uint8_t best = 0;
    for (uint8_t part = 1; part < sm->timing->arch->sm.register_parts; part++)
        best = free_registers[part] > free_registers[best] ? part : best;
    free_registers[best] -= registers;
    return best;
}

/* The scoreboards and groups of a slot's last warp are all in the past, so they stay. */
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
    sm->history.birth_ranks[warp->slot] = sm->warp_births++;
    sm->history.block_ranks[warp->slot] = sm->block_births;
    sm->history.issue_cycles[warp->slot] = cycle - MAX_QUANTUM_CYCLES;
    warp_next_run(sm, warp);
    if (warp->op->flags & OP_READS_CONSTANT)
        fetch_constant(sm, warp, warp->op->constant_line, HOLD_SCOREBOARD);
    warp_schedule(sm, warp);
}

/* A kernel finds L1 and the constant cache empty, unless it joins one that is running. */
static void prepare_for_grid(struct sm *sm)
{
    const struct arch_l1 *l1 = &sm->timing->arch->l1;
    sm->l1_bytes = l1_bytes_beside(l1, sm->room.carveout_bytes);
    cache_reset(&sm->l1, sm->l1_bytes);
    uint64_t lines = l1->caches_global ? (uint64_t)sm->l1.sets * cache_lines_per_set(&sm->l1) : UINT32_MAX;
    port_limit_misses(&sm->port, (uint32_t)min_u64(l1->misses_in_flight, lines));
    fetch_forget_constants(sm);
    sm->descriptor_cycle = NEVER;
}

static void begin_block(struct sm *sm, struct block *block)
{
    uint32_t warp_count = block->grid->occupancy.warps_per_block;
    double interval_cycles = sm->timing->arch->launch.warp_interval_cycles;
    for (unsigned number = 0; number < warp_count; number++)
        prefetch_warp(&sm->warps[block->slots[number]]);
    block_prefetch(block->trace);
    memset(&block->end_cycle, 0, sizeof *block - offsetof(struct block, end_cycle));
    block->running_warps = block->unfinished_warps = warp_count;
    block->mbarriers.count = 0;
    sm->block_births++;
    for (unsigned number = 0; number < warp_count; number++)
        begin_warp(sm, block, number, block->start_cycle + (uint64_t)(number * interval_cycles));
}

void room_begin_blocks(struct sm *sm)
{
    struct room *room = &sm->room;
    if (room->is_for_new_grid)
        prepare_for_grid(sm);
    for (uint32_t i = 0; i < room->placed_count; i++)
        begin_block(sm, &sm->blocks[room->placed[i]]);
    room->is_for_new_grid = false;
    room->placed_count = 0;
}

static void take_holdings(struct sm *sm, struct block *block, const struct occupancy *needs)
{
    struct room *room = &sm->room;
    block->holdings = (struct release){.shared_bytes = (uint32_t)needs->shared_bytes_per_block,
                                       .barriers = needs->barriers_per_block,
                                       .block = (uint32_t)(block - sm->blocks)};
    room->free_blocks &= room->free_blocks - 1;
    room->used_shared_bytes += needs->shared_bytes_per_block;
    room->used_barriers += needs->barriers_per_block;
    for (unsigned number = 0; number < needs->warps_per_block; number++) {
        block->slots[number] = (uint8_t)take_slot(sm);
        block->holdings.slots |= UINT64_C(1) << block->slots[number];
        block->holdings.registers[take_registers(sm, needs->registers_per_warp)] += needs->registers_per_warp;
    }
}

/* Blocks are placed by one thread, so this does only what the next placing depends on. */
struct block *sm_place_block(struct sm *sm, struct block_start start)
{
    struct room *room = &sm->room;
    const struct occupancy *needs = &start.grid->occupancy;
    if (room->last_grid != start.grid->serial && is_empty(sm)) {
        room->is_for_new_grid = true;
        room->carveout_bytes = needs->carveout_bytes;
    }
    room->last_grid = start.grid->serial;
    room->placed[room->placed_count++] = (uint8_t)lowest_bit(room->free_blocks);
    struct block *block = &sm->blocks[lowest_bit(room->free_blocks)];
    block->sm = sm;
    block->grid = start.grid;
    block->trace = start.trace;
    block->cluster = start.cluster;
    block->index = start.index;
    block->start_cycle = start.cycle;
    block->rank = start.rank;
    take_holdings(sm, block, needs);
    room->cycle =
        start.cycle + max_u64(sm->timing->block_interval_cycles,
                              (uint64_t)(needs->warps_per_block * sm->timing->arch->launch.warp_interval_cycles));
    return block;
}
