/* The rules are those of the CUDA Toolkit's occupancy calculator. */
#include "archs/occupancy.h"

#include "common/counters.h"
#include "common/numbers.h"
#include "common/target.h"

#include <inttypes.h>

/* Before Volta, the driver knows cache preferences but no percentages. */
enum { GP100_SM = 60, GP10X_REGISTER_PARTS = 4 };

int occupancy_carveout_percent(const struct arch *arch, int wished_percent, enum cache_preference preference)
{
    static const int percents[] = {[PREFER_NOTHING] = -1, [PREFER_SHARED] = 100, [PREFER_L1] = 0, [PREFER_EQUAL] = 50};
    return wished_percent >= 0 && target_has(arch->target_sm, TARGET_CARVEOUT_PERCENTAGES) ? wished_percent
                                                                                           : percents[preference];
}

/* The driver rounds a wish up to a size that the hardware has. */
static uint64_t carveout_holding(const struct arch_shared *shared, uint64_t bytes)
{
    for (uint32_t i = 0; i < shared->carveouts_bytes.count; i++)
        if (shared->carveouts_bytes.items[i] >= bytes)
            return min_u64(shared->carveouts_bytes.items[i], shared->size_bytes);
    return shared->size_bytes;
}

/* If a block does not fit the wish, the driver takes the next size that holds it or, before Volta, the largest. */
static uint64_t offered_shared_bytes(const struct arch *arch, uint64_t block_bytes, int carveout_percent)
{
    const struct arch_shared *shared = &arch->shared;
    if (carveout_percent < 0)
        return shared->size_bytes;
    uint64_t wished_bytes = carveout_holding(shared, shared->size_bytes * (uint64_t)carveout_percent / 100);
    if (wished_bytes >= block_bytes)
        return wished_bytes;
    return target_has(arch->target_sm, TARGET_CARVEOUT_PERCENTAGES) ? carveout_holding(shared, block_bytes)
                                                                    : shared->size_bytes;
}

static uint64_t default_carveout(const struct arch *arch, const struct occupancy *occupancy)
{
    uint64_t block_bytes = occupancy->shared_bytes_per_block;
    uint64_t spare_bytes =
        min_u64(2 * occupancy->blocks_per_sm * block_bytes + (block_bytes <= arch->shared.reserved_bytes),
                arch->sm.max_blocks * block_bytes);
    return carveout_holding(&arch->shared, max_u64(occupancy->blocks_per_sm * block_bytes,
                                                   min_u64(spare_bytes, arch->shared.spare_carveout_bytes)));
}

/* A warp's registers come from one part of the file, so what is left over in each part is lost. */
static uint32_t blocks_in_register_parts(const struct arch_sm *sm, uint32_t parts, const struct occupancy *occupancy)
{
    return sm->registers / parts / occupancy->registers_per_warp * parts / occupancy->warps_per_block;
}

/* The driver refuses a block on GP100 if it would not fit the other Pascal chips, whose file has more parts. */
static uint32_t blocks_by_registers(const struct arch *arch, const struct occupancy *occupancy)
{
    if (!occupancy->registers_per_warp)
        return arch->sm.max_blocks;
    if (arch->target_sm == GP100_SM && !blocks_in_register_parts(&arch->sm, GP10X_REGISTER_PARTS, occupancy))
        return 0;
    return blocks_in_register_parts(&arch->sm, arch->sm.register_parts, occupancy);
}

static bool check_demand(const struct arch *arch, struct block_demand demand, struct error *error)
{
    uint64_t max_threads = min_u64(arch->sm.max_threads_per_block, (uint64_t)arch->sm.max_warps * WARP_LANES);
    if (!demand.threads || demand.threads > max_threads)
        return fail(error, "a block has %" PRIu32 " threads, and %s allows 1 to %" PRIu64 "; use another block size",
                    demand.threads, arch->name, max_threads);
    if (demand.registers_per_thread > arch->sm.max_registers_per_thread)
        return fail(error,
                    "a thread needs %" PRIu32 " registers, and %s allows %" PRIu32 "; compile with -maxrregcount",
                    demand.registers_per_thread, arch->name, arch->sm.max_registers_per_thread);
    return true;
}

static bool check_fit(const struct arch *arch, struct block_demand demand, const struct occupancy *occupancy,
                      struct error *error)
{
    if (demand.shared_bytes > arch->shared.max_per_block_bytes || !occupancy->limit_shared) {
        uint64_t usable_bytes = arch->shared.size_bytes - min_u64(arch->shared.size_bytes, arch->shared.reserved_bytes);
        return fail(error,
                    "a block needs %" PRIu64 " B of shared memory, and %s allows %" PRIu64
                    " B; use smaller tiles or a GPU with more",
                    demand.shared_bytes, arch->name, min_u64(arch->shared.max_per_block_bytes, usable_bytes));
    }
    if (!occupancy->limit_registers)
        return fail(error,
                    "%" PRIu32 " threads of %" PRIu32 " registers do not fit the %" PRIu32
                    " registers of an SM of %s; use smaller blocks",
                    demand.threads, demand.registers_per_thread, arch->sm.registers, arch->name);
    if (!occupancy->limit_barriers)
        return fail(error, "a block needs %" PRIu32 " barriers, and an SM of %s has %" PRIu32 "; raise sm.barriers",
                    demand.barriers, arch->name, arch->sm.barriers);
    return true;
}

bool occupancy_of(const struct arch *arch, struct block_demand demand, int carveout_percent,
                  struct occupancy *occupancy, struct error *error)
{
    const struct arch_sm *sm = &arch->sm;
    const struct arch_shared *shared = &arch->shared;
    if (!check_demand(arch, demand, error))
        return false;
    uint64_t block_bytes = round_up(demand.shared_bytes + shared->reserved_bytes, shared->unit_bytes);
    uint64_t offered_bytes = offered_shared_bytes(arch, block_bytes, carveout_percent);
    uint32_t barriers = sm->barriers ? demand.barriers : 0;
    *occupancy = (struct occupancy){
        .warps_per_block = (uint32_t)divide_up(demand.threads, WARP_LANES),
        .registers_per_warp = (uint32_t)round_up(demand.registers_per_thread * WARP_LANES, sm->register_unit),
        .shared_bytes_per_block = block_bytes,
        .barriers_per_block = barriers,
        .limit_blocks = sm->max_blocks,
        .limit_barriers = barriers ? sm->barriers / barriers : sm->max_blocks,
        .limit_shared = block_bytes ? (uint32_t)(offered_bytes / block_bytes) : sm->max_blocks,
    };
    occupancy->limit_warps = sm->max_warps / occupancy->warps_per_block;
    occupancy->limit_registers = blocks_by_registers(arch, occupancy);
    uint64_t by_slots = min_u64(min_u64(occupancy->limit_blocks, occupancy->limit_warps), occupancy->limit_barriers);
    occupancy->blocks_per_sm =
        (uint32_t)min_u64(by_slots, min_u64(occupancy->limit_registers, occupancy->limit_shared));
    occupancy->carveout_bytes = carveout_percent >= 0 ? offered_bytes : default_carveout(arch, occupancy);
    return check_fit(arch, demand, occupancy, error);
}

uint64_t occupancy_dynamic_shared_bytes(const struct arch *arch, uint64_t static_bytes, int carveout_percent,
                                        uint32_t blocks)
{
    const struct arch_shared *shared = &arch->shared;
    uint64_t bytes = shared->max_per_block_bytes;
    if (blocks > 1) {
        uint64_t offered_bytes = offered_shared_bytes(arch, max_u64(static_bytes, 1), carveout_percent);
        bytes = min_u64(bytes, offered_bytes / blocks / shared->unit_bytes * shared->unit_bytes);
    }
    return bytes - min_u64(bytes, static_bytes);
}

void occupancy_counters(const struct arch *arch, const struct occupancy *occupancy, double blocks, double *counters)
{
    counters[COUNTER_LIMIT_BLOCKS] = occupancy->limit_blocks;
    counters[COUNTER_LIMIT_REGISTERS] = occupancy->limit_registers;
    /* Nsight Compute counts within the carve-out, which the driver makes only as large as the other limits need. */
    uint64_t block_bytes = occupancy->shared_bytes_per_block;
    counters[COUNTER_LIMIT_SHARED] =
        (uint32_t)(block_bytes ? occupancy->carveout_bytes / block_bytes : occupancy->limit_shared);
    counters[COUNTER_LIMIT_WARPS] = occupancy->limit_warps;
    counters[COUNTER_LIMIT_BARRIERS] = occupancy->limit_barriers;
    counters[COUNTER_CARVEOUT] = (double)occupancy->carveout_bytes;
    counters[COUNTER_WAVES] = blocks / ((double)occupancy->blocks_per_sm * arch->sm.count);
    counters[COUNTER_POSSIBLE_OCCUPANCY] =
        100.0 * occupancy->blocks_per_sm * occupancy->warps_per_block / arch->sm.max_warps;
}
