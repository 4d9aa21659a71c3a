#include "sim/gpu/slowdowns.h"

#include "common/order.h"
#include "sim/memory/cache.h"
#include "traces/format.h"

enum { MOST_SECTORS = 1 << 18 }; /* that are looked at in a block */
#define KEPT_SHARE 0.5           /* of one partition; other data passes through as well */
#define BUSY_SHARE 0.4           /* of the time, for the average slice; the busiest then sets the pace */
#define STRAGGLING_SHARE 0.8     /* of the time; if the average SM is done sooner, a few blocks are left */

struct sector_list {
    uint64_t *items; /* room for MOST_SECTORS */
    size_t count;
};

/* Neighbouring lanes that share a sector read it once. */
static void add_sectors(struct sector_list *sectors, const struct address_set *addresses)
{
    uint64_t previous = UINT64_MAX;
    for (uint32_t lanes = addresses->mask; lanes && sectors->count < MOST_SECTORS; lanes &= lanes - 1) {
        uint64_t address = addresses->base + (uint64_t)addresses->pattern->offsets_bytes[lowest_bit(lanes)];
        if (address / SECTOR_BYTES != previous)
            sectors->items[sectors->count++] = previous = address / SECTOR_BYTES;
    }
}

static void list_loads(struct sector_list *sectors, const struct program *program, struct warp_cursor *cursor)
{
    struct operands operands;
    for (struct run run; sectors->count < MOST_SECTORS && cursor_next_run(cursor, &run);)
        for (const struct op *op = program->ops + run.first; op < program->ops + run.first + run.count; op++) {
            if (!(op->flags & OP_RECORDED))
                continue;
            operands.addresses[0].mask = 0;
            cursor_next_operands(cursor, &operands);
            if (operands.mask && op->class == CLASS_LOAD && op->space == SPACE_GLOBAL)
                add_sectors(sectors, &operands.addresses[0]);
        }
}

/* The bytes of the sectors that are in the list more than once. */
static uint64_t repeated_bytes(struct sector_list *sectors)
{
    const uint64_t *items = sectors->items;
    uint64_t count = 0;
    array_sort(sectors, compare_u64s);
    for (size_t i = 1; i < sectors->count; i++)
        count += items[i] == items[i - 1] && (i == 1 || items[i] != items[i - 2]);
    return count * SECTOR_BYTES;
}

/* By the grid's middle block. */
static bool find_reread_bytes(const struct sizing_request *request, const struct launch *launch, uint64_t *bytes,
                              struct error *error)
{
    struct sector_list sectors = {malloc(MOST_SECTORS * sizeof *sectors.items), 0};
    if (!sectors.items)
        return fail_out_of_memory(error);
    struct launch_reader *reader = launch_open(request->trace, request->operation, error);
    struct block_trace *block = reader ? launch_read_block(reader, dimensions_volume(launch->grid) / 2, error) : NULL;
    bool is_read = block;
    for (unsigned warp = 0; is_read && warp < warps_of_block(launch->block); warp++)
        list_loads(&sectors, request->program, block_warp(block, warp));
    *bytes = repeated_bytes(&sectors);
    block_release(block);
    launch_close(reader);
    free(sectors.items);
    return is_read;
}

static bool may_have_added_sms(const struct arch *traced, const struct arch *target)
{
    struct gpc_layout layout = gpc_layout_of(target);
    return gpcs_are_even(&layout) || target->sm.count > traced->sm.count;
}

bool note_crowded_l2(struct sizing_request request, struct result *result, struct error *error)
{
    const struct launch *launch = &trace_summary(request.trace)->operations[request.operation].launch;
    const struct arch *arch = request.target;
    uint64_t blocks = dimensions_volume(launch->grid), blocks_per_sm = request.occupancy->blocks_per_sm, block_bytes;
    if (!may_have_added_sms(request.traced, arch) ||
        blocks <= blocks_per_sm * min_u64(arch->sm.count, request.traced->sm.count))
        return true;
    if (!find_reread_bytes(&request, launch, &block_bytes, error))
        return false;
    double bytes = (double)block_bytes * (double)min_u64(blocks, blocks_per_sm * arch->sm.count);
    bool fits_l1 = block_bytes * blocks_per_sm <= arch->l1.cache.size_bytes / 2;
    return fits_l1 || bytes <= KEPT_SHARE * (double)arch->l2.cache.size_bytes / arch->l2.partitions ||
           result_add_note(result, "A kernel's blocks read their data again, and those that run at once have more of "
                                   "it than L2 is sure to keep. More SMs run more at once, and so can be slower.") ||
           fail_out_of_memory(error);
}

static bool is_bound_by_local_stores(const struct arch *arch, struct ended_launch launch)
{
    const uint64_t *counts = launch.tally->counts;
    return 2 * counts[COUNTER_L1_LOCAL_STORE_SECTORS] > counts[COUNTER_L2_WRITE_SECTORS] &&
           launch.tally->l2_write_ns / arch->l2.slices > BUSY_SHARE * launch.busy_ns;
}

bool note_placement(const struct arch *traced, const struct arch *target, struct ended_launch launch,
                    struct result *result)
{
    if (!may_have_added_sms(traced, target))
        return true;
    if (is_bound_by_local_stores(target, launch))
        return result_add_note(result,
                               "A kernel is bound by its stores to local memory, whose addresses follow the "
                               "SM. Another count spreads them differently over L2's slices, and can be slower.");
    bool is_set_by_few = launch.sm_share < (launch.had_waits ? 1 : STRAGGLING_SHARE);
    return !is_set_by_few ||
           result_add_note(result,
                           "A few blocks set a kernel's time, so it matters which share an SM and on which side "
                           "of L2 they lie. Another count of SMs places them anew, and can be slower.");
}
