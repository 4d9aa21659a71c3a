/* Turns a kernel's lines into runs and operands. A line's mask comes after its predicate, so the active lanes are
 * worked out for each stretch of code between branches. */
#include "frontend/accelsim/kernel.h"

#include "common/text.h"
#include "traces/format.h"

#include <inttypes.h>
#include <string.h>

enum { STRETCH_STEPS = 256, TURN_STEPS = 32, MAX_MISSING_WARPS = 1 << 20, OLDEST_TARGET = 20, USUAL_TARGET = 70 };
#define WINDOW_BYTES (16 * MIB)

struct step {
    struct execution execution;
    struct execution shared_side; /* of an LDGSTS, where the file has it */
};

struct replay {
    const struct imported_kernel *kernel;
    struct warp_recorder *recorder;
    uint32_t rank; /* of the block in its cluster */
    uint32_t active_mask;
    uint32_t next_index, branch_mask; /* what the last stretch ended with */
    uint64_t lowest_local, highest_local;
    uint64_t missing_warps, unfinished_warps;
    unsigned step_count;
    struct step steps[STRETCH_STEPS];
    unsigned
        turn_count; /* a look at an mbarrier and what has followed it, while that may be a turn of a waiting loop */
    struct execution turn[TURN_STEPS];
};

static const struct seen_instruction *seen_in(const struct replay *replay, const struct execution *execution)
{
    return &replay->kernel->table.seen.items[execution->id];
}

static bool is_in_window(uint64_t address, uint64_t base, uint64_t block_count)
{
    return base && address - base < block_count * WINDOW_BYTES;
}

static uint64_t local_offset(struct replay *replay, uint64_t address)
{
    uint64_t offset = address % WINDOW_BYTES;
    replay->lowest_local = min_u64(replay->lowest_local, offset);
    replay->highest_local = max_u64(replay->highest_local, offset);
    return offset;
}

/* With the rank of the block that owns it. Only where `may_be_remote` is that taken from the address. */
static uint32_t shared_address(const struct replay *replay, uint64_t address, bool may_be_remote)
{
    uint64_t base = replay->kernel->header.shared_base;
    uint64_t rank = (address >= base ? address - base : address) / WINDOW_BYTES;
    if (!may_be_remote || rank >= dimensions_volume(replay->kernel->cluster))
        rank = replay->rank;
    return (uint32_t)(rank << SHARED_RANK_SHIFT | address % WINDOW_BYTES);
}

static uint64_t translate(struct replay *replay, const struct seen_instruction *seen, uint64_t address)
{
    const struct kernel_header *header = &replay->kernel->header;
    enum address_space space = seen->opcode.space;
    if (space == SPACE_SHARED)
        return shared_address(
            replay, address, seen->opcode.class == CLASS_MBARRIER_ARRIVE && strstr(seen->instruction.mnemonic, ".RED"));
    if (space == SPACE_LOCAL)
        return local_offset(replay, address);
    if (space != SPACE_GENERIC)
        return address;
    if (is_in_window(address, header->local_base, 1) && !is_in_window(address, header->shared_base, 1))
        return GENERIC_LOCAL_BASE + local_offset(replay, address - header->local_base);
    if (is_in_window(address, header->shared_base, dimensions_volume(replay->kernel->cluster)))
        return GENERIC_SHARED_BASE + shared_address(replay, address - header->shared_base, true);
    return address;
}

static void set_addresses(struct replay *replay, const struct step *step, struct lane_operands *operands)
{
    const struct execution *execution = &step->execution;
    const struct seen_instruction *seen = seen_in(replay, execution);
    unsigned taken = 0;
    for (uint32_t mask = execution->mask; mask && taken < execution->address_count; mask &= mask - 1, taken++) {
        unsigned lane = lowest_bit(mask);
        operands->addresses[0][lane] = translate(replay, seen, execution->addresses[taken]);
        if (seen->opcode.class != CLASS_ASYNC_COPY)
            continue;
        bool is_listed = taken < step->shared_side.address_count;
        operands->addresses[1][lane] = shared_address(
            replay, is_listed ? step->shared_side.addresses[taken] : lane * seen->opcode.access_bytes, false);
    }
}

static void set_bulk_values(const struct replay *replay, const struct execution *execution, uint32_t *values)
{
    bool takes_map = !seen_in(replay, execution)->instruction.address_set_count;
    if (values[BULK_MBARRIER])
        values[BULK_MBARRIER] =
            shared_address(replay, values[BULK_MBARRIER], execution->addresses[0] == GENERIC_SHARED_BASE);
    if (takes_map)
        values[BULK_COORDINATES] =
            box_coordinate(&replay->kernel->boxes.maps.items[values[BULK_TENSOR_MAP]], execution->addresses[0]);
}

static void record_operands(struct replay *replay, const struct step *step)
{
    const struct execution *execution = &step->execution;
    const struct seen_instruction *seen = seen_in(replay, execution);
    enum opcode_class class = seen->opcode.class;
    struct lane_operands operands = {.mask = execution->mask};
    memcpy(operands.values, execution->values, execution->value_count * sizeof *execution->values);
    if (seen->instruction.address_set_count && execution->address_count < count_bits(execution->mask))
        operands.mask = execution->address_count ? 1U << lowest_bit(execution->mask) : 0;
    if (class_has(class, TRAIT_BULK_COPY)) {
        if (execution->value_count)
            set_bulk_values(replay, execution, operands.values);
        else
            operands.mask = 0;
    } else if ((class == CLASS_BARRIER || class == CLASS_BARRIER_ARRIVE) && !replay->kernel->has_named_barriers) {
        operands = (struct lane_operands){.mask = class == CLASS_BARRIER ? execution->mask : 0};
    } else if (class == CLASS_MBARRIER_WAIT && !replay->kernel->has_mbarrier_waits) {
        operands.values[MBARRIER_PASSED] = 0;
    } else if (class == CLASS_MBARRIER_ARRIVE && operands.mask && replay->kernel->has_remote_stores &&
               !replay->kernel->sees_bytes_land[mbarrier_place(execution->addresses[0])]) {
        operands.values[MBARRIER_BYTES] = 0;
    }
    operands.address_masks[0] = operands.address_masks[1] = operands.mask;
    set_addresses(replay, step, &operands);
    recorder_operands(replay->recorder, seen->index, &operands);
}

/* Those that the last branch sent here, unless the stretch shows others. */
static uint32_t active_lanes(const struct replay *replay, uint32_t first)
{
    uint32_t shown = 0;
    for (unsigned i = 0; i < replay->step_count; i++)
        shown |= replay->steps[i].execution.mask;
    uint32_t sent = first == replay->next_index ? replay->active_mask & ~replay->branch_mask : replay->branch_mask;
    if (sent && !(shown & ~sent))
        return sent;
    return shown ? shown : replay->active_mask;
}

static void end_stretch(struct replay *replay)
{
    if (!replay->step_count)
        return;
    uint32_t first = seen_in(replay, &replay->steps[0].execution)->index;
    replay->active_mask = active_lanes(replay, first);
    recorder_run(replay->recorder, (struct run){first, replay->step_count, replay->active_mask});
    for (unsigned i = 0; i < replay->step_count; i++)
        if (seen_in(replay, &replay->steps[i].execution)->instruction.flags & INSTRUCTION_RECORDED)
            record_operands(replay, &replay->steps[i]);
    const struct execution *last = &replay->steps[replay->step_count - 1].execution;
    replay->branch_mask = class_has(seen_in(replay, last)->opcode.class, TRAIT_BRANCHES) ? last->mask : 0;
    replay->next_index = first + replay->step_count;
    replay->step_count = 0;
}

static void add_execution(struct replay *replay, const struct execution *execution)
{
    const struct seen_instruction *seen = seen_in(replay, execution);
    if (replay->step_count) {
        struct step *last = &replay->steps[replay->step_count - 1];
        const struct seen_instruction *before = seen_in(replay, &last->execution);
        /* An LDGSTS may have two lines: the shared address, then the global one. */
        if (seen == before && seen->opcode.class == CLASS_ASYNC_COPY && execution->mask == last->execution.mask) {
            *last = (struct step){*execution, last->execution};
            return;
        }
        if (seen->index != before->index + 1 || class_has(before->opcode.class, TRAIT_BRANCHES) ||
            replay->step_count == STRETCH_STEPS)
            end_stretch(replay);
    }
    struct step *step = &replay->steps[replay->step_count++];
    step->execution = *execution;
    step->shared_side.address_count = 0;
}

static void release_turn(struct replay *replay)
{
    for (unsigned i = 0; i < replay->turn_count; i++)
        add_execution(replay, &replay->turn[i]);
    replay->turn_count = 0;
}

static bool looks_alike(const struct execution *a, const struct execution *b)
{
    return a->addresses[0] == b->addresses[0] && a->values[MBARRIER_PARITY] == b->values[MBARRIER_PARITY];
}

/* How often a warp looked at an mbarrier depends on the tracer's slowness, so only a loop's last turn is kept. That
 * look passed, whatever its kind. */
static void drop_waiting_turns(struct replay *replay, struct execution *execution)
{
    const struct seen_instruction *seen = seen_in(replay, execution);
    bool is_look = seen->opcode.class == CLASS_MBARRIER_WAIT && execution->mask && replay->kernel->has_mbarrier_waits;
    bool looks_again = is_look && replay->turn_count && looks_alike(replay->turn, execution);
    for (unsigned i = 0; looks_again && i < replay->turn_count; i++) {
        if (replay->turn[i].id == execution->id && replay->turn[i].mask == execution->mask) {
            execution->values[MBARRIER_PASSED] = 1;
            replay->turn_count = i;
        }
    }
    bool only_computes =
        (class_has(seen->opcode.class, TRAIT_ONLY_HOLDS_PIPE) && !(seen->instruction.flags & INSTRUCTION_RECORDED)) ||
        seen->opcode.class == CLASS_SLEEP || !execution->mask;
    if (!(only_computes || looks_again) || replay->turn_count == TURN_STEPS)
        release_turn(replay);
    if (is_look || replay->turn_count)
        replay->turn[replay->turn_count++] = *execution;
    else
        add_execution(replay, execution);
}

static uint32_t rank_in_cluster(const struct imported_kernel *kernel, uint64_t block_index)
{
    struct dimensions grid = kernel->header.grid, cluster = kernel->cluster;
    uint64_t x = block_index % grid.x, y = block_index / grid.x % grid.y, z = block_index / grid.x / grid.y;
    return (uint32_t)((z % cluster.z * cluster.y + y % cluster.y) * cluster.x + x % cluster.x);
}

static bool record_warp(struct replay *replay, struct launch_writer *launch, uint32_t warp_index, struct error *error)
{
    struct dimensions block = replay->kernel->header.block;
    unsigned warp = warp_index % warps_of_block(block);
    uint64_t threads = dimensions_volume(block) - warp * WARP_LANES;
    replay->recorder = recorder_begin(launch, warp_index / warps_of_block(block), warp);
    replay->active_mask = threads < WARP_LANES ? (1U << threads) - 1 : ALL_LANES;
    replay->next_index = replay->branch_mask = 0;
    replay->rank = rank_in_cluster(replay->kernel, warp_index / warps_of_block(block));
    struct execution execution;
    for (bool is_found = true; is_found;) {
        if (!spool_next(replay->kernel->spool, warp_index, &execution, &is_found, error))
            return false;
        if (is_found)
            drop_waiting_turns(replay, &execution);
    }
    release_turn(replay);
    const struct seen_instruction *last =
        replay->step_count ? seen_in(replay, &replay->steps[replay->step_count - 1].execution) : NULL;
    replay->missing_warps += !last;
    replay->unfinished_warps += last && !text_starts_with(last->instruction.mnemonic, "EXIT");
    end_stretch(replay);
    recorder_end(replay->recorder);
    return true;
}

static bool record_warps(struct replay *replay, struct launch_writer *launch, struct error *error)
{
    const struct imported_kernel *kernel = replay->kernel;
    uint64_t warp_count = dimensions_volume(kernel->header.grid) * warps_of_block(kernel->header.block);
    if (warp_count > kernel->line_count + MAX_MISSING_WARPS)
        return fail(error, "%s: the grid has %" PRIu64 " warps, but the file only %" PRIu64 " lines; mend '-grid dim'",
                    kernel->path, warp_count, kernel->line_count);
    for (uint64_t i = 0; i < warp_count; i++)
        if (!record_warp(replay, launch, (uint32_t)i, error))
            return false;
    if (replay->missing_warps)
        accelsim_note(kernel->notes, NOTE_MISSING_WORK, "%s has no lines for %" PRIu64 " of its %" PRIu64 " warps",
                      kernel->path, replay->missing_warps, warp_count);
    /* Nothing else tells that a raw file lost its last lines. */
    if (replay->unfinished_warps && !kernel->is_grouped)
        accelsim_note(kernel->notes, NOTE_MISSING_WORK, "%s ends before %" PRIu64 " of its %" PRIu64 " warps exit",
                      kernel->path, replay->unfinished_warps, warp_count);
    return true;
}

/* Some tracers have written nonsense in these two keys. */
static void mend_header(struct imported_kernel *kernel)
{
    struct kernel_header *header = &kernel->header;
    if (header->registers_per_thread == 0 || header->registers_per_thread > LIMIT_REGISTERS) {
        accelsim_note(kernel->notes, NOTE_BAD_REGISTERS,
                      "%s: nregs is %" PRIu64 "; the %u that the code writes are used", kernel->path,
                      header->registers_per_thread, kernel->table.registers_used);
        header->registers_per_thread = max_u64(kernel->table.registers_used, 1);
    }
    if (header->target_sm < OLDEST_TARGET || header->target_sm > 999) {
        accelsim_note(kernel->notes, NOTE_BAD_TARGET, "%s: the binary version is %" PRIu64 "; it is taken as %d",
                      kernel->path, header->target_sm, USUAL_TARGET);
        header->target_sm = USUAL_TARGET;
    }
}

static uint32_t local_bytes_used(const struct replay *replay)
{
    enum { WIDEST_ACCESS_BYTES = 16 };
    if (replay->lowest_local > replay->highest_local)
        return 0;
    return (uint32_t)round_up(replay->highest_local - replay->lowest_local + 1, WIDEST_ACCESS_BYTES);
}

static bool end_launch(const struct box_table *boxes, struct launch_writer *launch, struct operation *operation,
                       struct error *error)
{
    struct tensor_map *maps = calloc(boxes->maps.count + 1, sizeof *maps);
    if (!maps) {
        launch_writer_discard(launch);
        return fail_out_of_memory(error);
    }
    for (size_t i = 0; i < boxes->maps.count; i++)
        maps[i] = box_map_encode(&boxes->maps.items[i]);
    operation->launch.tensor_maps = maps;
    operation->launch.tensor_map_count = (uint32_t)boxes->maps.count;
    bool is_ended = launch_writer_end(launch, operation, error);
    free(maps);
    return is_ended;
}

bool kernel_record(struct imported_kernel *kernel, struct trace_writer *writer, struct operation operation,
                   struct error *error)
{
    mend_header(kernel);
    const struct kernel_header *header = &kernel->header;
    struct code code = {.name = header->name, .target_sm = (uint32_t)header->target_sm};
    operation.launch = (struct launch){.name = header->name,
                                       .cluster = kernel->cluster,
                                       .barrier_count = kernel->barrier_count,
                                       .registers_per_thread = (uint32_t)header->registers_per_thread,
                                       .shared_bytes = (uint32_t)header->shared_bytes,
                                       .carveout_percent = CARVEOUT_DEFAULT,
                                       .parent = NO_OPERATION,
                                       .weight = 1};
    if (!code_table_finish(&kernel->table, &code, error) || !spool_rewind(kernel->spool, error) ||
        !trace_writer_add_code(writer, &code, &operation.launch.code_id, error))
        return false;
    struct replay *replay = calloc(1, sizeof *replay);
    if (!replay)
        return fail_out_of_memory(error);
    replay->kernel = kernel;
    replay->lowest_local = UINT64_MAX;
    struct launch_writer *launch = launch_writer_begin(writer, &code, header->grid, header->block, error);
    bool is_recorded = launch && record_warps(replay, launch, error);
    operation.launch.local_bytes_per_thread = local_bytes_used(replay);
    free(replay);
    if (is_recorded)
        return end_launch(&kernel->boxes, launch, &operation, error);
    launch_writer_discard(launch);
    return false;
}
