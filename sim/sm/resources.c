/* A block keeps its warp slots, registers, barriers and shared memory until its last warp has ended. */
#include "sim/sm/warp.h"

static uint64_t low_bits(uint32_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

void resources_init(struct sm_resources *resources, const struct arch *arch)
{
    resources->free_slots = low_bits(arch->sm.max_warps);
    resources->free_blocks = low_bits(arch->sm.max_blocks);
    for (uint32_t part = 0; part < arch->sm.register_parts; part++)
        resources->free_registers[part] = arch->sm.registers / arch->sm.register_parts;
}

static bool is_empty(const struct sm *sm)
{
    return sm->resources.free_blocks == low_bits(sm->timing->arch->sm.max_blocks);
}

/* The carve-out changes only while the SM is empty. */
static bool block_fits(const struct sm *sm, const struct occupancy *needs)
{
    const struct sm_resources *resources = &sm->resources;
    if (is_empty(sm))
        return true;
    if (!resources->free_blocks || count_bits(resources->free_slots) < needs->warps_per_block ||
        resources->used_shared_bytes + needs->shared_bytes_per_block > resources->carveout_bytes ||
        resources->used_barriers + needs->barriers_per_block > sm->timing->arch->sm.barriers)
        return false;
    uint32_t warps = 0;
    for (uint32_t part = 0; part < sm->timing->arch->sm.register_parts; part++)
        warps += resources->free_registers[part] / (uint32_t)max_u64(1, needs->registers_per_warp);
    return warps >= needs->warps_per_block;
}

static void apply_release(struct sm_resources *resources, const struct allocation *release)
{
    resources->free_blocks |= UINT64_C(1) << release->block;
    resources->free_slots |= release->slots;
    for (unsigned part = 0; part < MAX_REGISTER_PARTS; part++)
        resources->free_registers[part] += release->registers[part];
    resources->used_shared_bytes -= release->shared_bytes;
    resources->used_barriers -= release->barriers;
    resources->cycle = max_u64(resources->cycle, release->cycle);
}

/* Takes back the resources of ended blocks, the earliest first, until the new block fits. */
uint64_t sm_fit_cycle(struct sm *sm, const struct grid *grid, uint64_t start_cycle, uint64_t end_cycle)
{
    struct sm_resources *resources = &sm->resources;
    while (resources->releases.count) {
        const struct allocation *next = &resources->releases.items[resources->releases.count - 1];
        if (next->cycle >= end_cycle || (next->cycle > start_cycle && block_fits(sm, &grid->occupancy)))
            break;
        apply_release(resources, next);
        resources->releases.count--;
    }
    return block_fits(sm, &grid->occupancy) ? resources->cycle : NEVER;
}

uint64_t sm_next_release_cycle(const struct sm *sm)
{
    const struct sm_resources *resources = &sm->resources;
    uint64_t cycle = resources->releases.count ? resources->releases.items[resources->releases.count - 1].cycle : NEVER;
    return resources->cycle >= sm->end_cycle ? min_u64(cycle, resources->cycle) : cycle;
}

void resources_release(struct sm *sm, struct allocation release)
{
    struct sm_resources *resources = &sm->resources;
    if (!array_push(&resources->releases, release)) {
        sm->is_out_of_memory = true;
        return;
    }
    size_t place = resources->releases.count - 1;
    for (; place > 0 && resources->releases.items[place - 1].cycle <= release.cycle; place--)
        resources->releases.items[place] = resources->releases.items[place - 1];
    resources->releases.items[place] = release;
}

/* Warps go round the sub-cores, and to an emptier one first. */
static unsigned take_slot(struct sm *sm)
{
    struct sm_resources *resources = &sm->resources;
    uint32_t count = sm->timing->arch->sm.sub_cores, best = resources->next_sub_core;
    for (uint32_t i = 1, other = best; i < count; i++) {
        other = other + 1 == count ? 0 : other + 1;
        if (count_bits(resources->free_slots & sm->sub_cores[other].scheduler.warps) >
            count_bits(resources->free_slots & sm->sub_cores[best].scheduler.warps))
            best = other;
    }
    resources->next_sub_core = best + 1 == count ? 0 : best + 1;
    unsigned slot = lowest_bit(resources->free_slots & sm->sub_cores[best].scheduler.warps);
    resources->free_slots &= ~(UINT64_C(1) << slot);
    return slot;
}

/* A warp's registers all lie in one part of the register file. Gives that part, which is the emptiest. */
static uint8_t take_registers(struct sm *sm, uint32_t registers)
{
    uint32_t *free_registers = sm->resources.free_registers;
    uint8_t best = 0;
    for (uint8_t part = 1; part < sm->timing->arch->sm.register_parts; part++)
        best = free_registers[part] > free_registers[best] ? part : best;
    free_registers[best] -= registers;
    return best;
}

static void allocate_block(struct sm *sm, struct block *block, const struct occupancy *needs)
{
    struct sm_resources *resources = &sm->resources;
    block->allocation = (struct allocation){.shared_bytes = (uint32_t)needs->shared_bytes_per_block,
                                            .barriers = needs->barriers_per_block,
                                            .block = (uint32_t)(block - sm->blocks)};
    resources->free_blocks &= ~bit_of(block->allocation.block);
    resources->used_shared_bytes += needs->shared_bytes_per_block;
    resources->used_barriers += needs->barriers_per_block;
    for (unsigned number = 0; number < needs->warps_per_block; number++) {
        block->slots[number] = (uint8_t)take_slot(sm);
        block->allocation.slots |= UINT64_C(1) << block->slots[number];
        block->allocation.registers[take_registers(sm, needs->registers_per_warp)] += needs->registers_per_warp;
    }
}

/* One of the host's threads places the blocks of all SMs. So this only takes the resources, and leaves the rest of a
 * block's start to blocks_begin, which runs on many. */
struct block *sm_place_block(struct sm *sm, struct block_start start)
{
    struct sm_resources *resources = &sm->resources;
    const struct occupancy *needs = &start.grid->occupancy;
    if (resources->last_grid != start.grid->serial && is_empty(sm)) {
        resources->is_for_new_grid = true;
        resources->carveout_bytes = needs->carveout_bytes;
    }
    resources->last_grid = start.grid->serial;
    resources->placed[resources->placed_count++] = (uint8_t)lowest_bit(resources->free_blocks);
    struct block *block = &sm->blocks[lowest_bit(resources->free_blocks)];
    block->sm = sm;
    block->grid = start.grid;
    block->trace = start.trace;
    block->cluster = start.cluster;
    block->index = start.index;
    block->start_cycle = start.cycle;
    block->rank = start.rank;
    allocate_block(sm, block, needs);
    resources->cycle =
        start.cycle + max_u64(sm->timing->block_interval_cycles,
                              (uint64_t)(needs->warps_per_block * sm->timing->arch->launch.warp_interval_cycles));
    return block;
}
