/* As many blocks are open at a time as the GPU holds. They take turns, in which each warp goes on by the same share of
 * its length, so accesses come in about their real order. A long launch is followed only for a while. */
#include "model/trace/traffic.h"

#include "archs/limiter_key.h"
#include "common/divisor.h"
#include "model/trace/sampler.h"

#include <math.h>

/* A step is an instruction or a line. */
enum { TURN_INSTRUCTIONS = 32, MOST_STEPS = 12000000, MOST_SLICES = 1024, WAITING_WRITES = 64 };

struct open_warp {
    struct warp_cursor *cursor;
    uint32_t next, end;
    uint64_t done_instructions;
};

struct open_block {
    struct block_trace *trace; /* NULL while the place is free */
    uint64_t turn, turns;
};

struct slice_load {
    double lookup_ns, write_ns, atomic_ns;
};

struct follower {
    struct sampler *sampler;
    struct sampled_caches *caches;
    const struct launch *launch;
    const struct program *program;
    uint32_t *next_recorded; /* for each instruction, the first from there on that has operands in the trace */
    struct open_block *blocks;
    struct open_warp *warps;
    uint32_t warps_per_block, sm, slot;
    uint64_t instructions, lines, longest_block;
    /* Stores that wait in an SM's port go with an earlier one to their line. These are the last ones. */
    struct waiting_write {
        uint64_t line, number;
    } waiting[WAITING_WRITES];
    uint64_t writes;
    struct divisor slice_count;
    struct memory_traffic posted; /* what is counted for every line */
    struct slice_load slices[MOST_SLICES];
    double integer_atomic_ns, float_atomic_ns;
};

static void load_slice(struct follower *follower, const struct op *op, const struct line_access *access,
                       unsigned operations)
{
    const struct arch *arch = follower->sampler->arch;
    const struct arch_l2 *l2 = &arch->l2;
    uint32_t stretch =
        line_number(access->line * LINE_BYTES) >> lowest_bit(max_u64(1, l2->interleave_bytes / LINE_BYTES));
    struct slice_load *slice = &follower->slices[spread_evenly(stretch, follower->slice_count)];
    double *parts = follower->posted.parts, sectors = count_bits(access->sectors);
    double sent_bytes = (access->use == USE_WRITE ? sectors : operations) * SECTOR_BYTES;
    parts[access->use == USE_WRITE ? TRAFFIC_L2_WRITTEN_BYTES : TRAFFIC_L2_ATOMIC_BYTES] += sent_bytes;
    parts[TRAFFIC_OUTBOUND_CYCLES] +=
        fmax(1 / arch->interconnect.sm_requests_per_cycle, sent_bytes / arch->interconnect.sm_write_bytes_per_cycle);
    slice->lookup_ns += 1e9 / l2->requests_per_s;
    if (access->use == USE_WRITE) { /* its address takes as long as a sector */
        slice->write_ns += (sectors + 1) / (LINE_SECTORS + 1) * LINE_BYTES * l2->slices * 1e9 / l2->write_bytes_per_s;
        return;
    }
    /* Floating-point additions to one sector cannot overlap. */
    double unit_ns = operations * duration_ns(l2->atomic_interval, arch->sm.clock_hz) *
                     (op->access_bytes > WORD_BYTES ? l2->wide_atomic_ratio : 1);
    double chain_ns = op->flags & OP_IS_FLOAT
                          ? ceil(operations / sectors) * duration_ns(l2->float_atomic_interval, arch->sm.clock_hz)
                          : 0;
    slice->atomic_ns += fmax(unit_ns, chain_ns);
    *(chain_ns > unit_ns ? &follower->float_atomic_ns : &follower->integer_atomic_ns) += fmax(unit_ns, chain_ns);
}

static bool merges_with_waiting_write(struct follower *follower, uint64_t line)
{
    struct waiting_write *waiting = &follower->waiting[mix_bits(line) % WAITING_WRITES];
    if (++follower->writes - waiting->number <= follower->sampler->arch->l1.merged_writes && waiting->line == line)
        return true;
    *waiting = (struct waiting_write){line, follower->writes};
    return false;
}

static void follow_line(struct follower *follower, const struct op *op, struct line_access access, unsigned operations)
{
    follower->lines++;
    bool merges =
        op->class == CLASS_STORE && op->space != SPACE_LOCAL && merges_with_waiting_write(follower, access.line);
    if (access.use >= USE_WRITE && !merges)
        load_slice(follower, op, &access, operations);
    sampled_caches_access(follower->caches, access);
}

static struct line_access access_of(const struct follower *follower, const struct op *op)
{
    bool is_write = op->class == CLASS_STORE || op->class == CLASS_BULK_STORE;
    bool is_atomic = op_is_atomic(op) || op->class == CLASS_BULK_REDUCTION;
    bool skips_l1 = op->flags & OP_SKIPS_L1 || op->class == CLASS_PREFETCH || class_has(op->class, TRAIT_BULK_COPY);
    return (struct line_access){.sm = follower->sm,
                                .use = is_write    ? USE_WRITE
                                       : is_atomic ? USE_ATOMIC
                                       : skips_l1  ? USE_READ_PAST_L1
                                                   : USE_READ,
                                .fetches_line = op->flags & OP_FETCHES_LINE};
}

static void follow_lanes(struct follower *follower, const struct op *op, const struct address_set *addresses)
{
    enum address_space space = op->class == CLASS_ASYNC_COPY ? SPACE_GLOBAL : space_of(op, addresses->base);
    if (space == SPACE_SHARED || op->class == CLASS_CONSTANT_LOAD || !addresses->mask)
        return;
    uint64_t address = space == SPACE_LOCAL
                           ? local_address(follower->launch, follower->sm, follower->slot, addresses->base)
                           : addresses->base;
    const struct coalesced *coalesced = coalesce(&follower->sampler->coalescer, follower->sampler->serial, addresses,
                                                 l1_access_kind(op, space == SPACE_LOCAL), op->access_bytes);
    struct line_access access = access_of(follower, op);
    for (const struct coalesced_line *line = coalesced->lines; line < coalesced->lines + coalesced->line_count;
         line++) {
        access.line = address / LINE_BYTES + (uint64_t)line->distance_lines;
        access.words = line->words;
        access.sectors = line->sectors;
        follow_line(follower, op, access, line->operations);
    }
}

static void follow_range(struct follower *follower, const struct op *op, struct line_access access,
                         struct tensor_range range)
{
    for (uint64_t at = range.address, end = at + range.bytes, bytes; at < end; at += bytes) {
        bytes = min_u64(end - at, LINE_BYTES - at % LINE_BYTES);
        access.line = at / LINE_BYTES;
        access.words = words_of_range(at % LINE_BYTES, (uint32_t)bytes);
        access.sectors = sectors_touched(access.words);
        follow_line(follower, op, access, count_bits(access.sectors));
    }
}

static void follow_bulk_copy(struct follower *follower, const struct op *op, const struct operands *operands)
{
    struct tensor_layout layout;
    if (op->flags & OP_MULTICASTS && !operands->values[BULK_MULTICAST])
        return;
    struct bulk_walk walk =
        bulk_walk_begin(follower->sampler->arch, bulk_layout_in(follower->launch, op, operands, &layout), operands);
    struct line_access access = access_of(follower, op);
    access.fetches_line = walk.fetches_lines;
    for (struct tensor_range range; bulk_walk_next(&walk, &range);)
        follow_range(follower, op, access, range);
}

static void follow_warp(struct follower *follower, struct open_warp *warp, uint64_t until_instructions)
{
    for (struct run run; warp->done_instructions < until_instructions;) {
        if (warp->next == warp->end) {
            if (!cursor_next_run(warp->cursor, &run))
                return;
            warp->next = run.first;
            warp->end = run.first + run.count;
        }
        uint32_t index = follower->next_recorded[warp->next], next = (uint32_t)min_u64(index + 1, warp->end);
        warp->done_instructions += next - warp->next;
        follower->instructions += next - warp->next;
        warp->next = next;
        if (index >= warp->end)
            continue;
        const struct op *op = &follower->program->ops[index];
        struct operands operands = {0};
        cursor_next_operands(warp->cursor, &operands);
        if (operands.mask && class_has(op->class, TRAIT_LANE_ADDRESSES))
            follow_lanes(follower, op, &operands.addresses[0]);
        else if (operands.mask && class_has(op->class, TRAIT_BULK_COPY))
            follow_bulk_copy(follower, op, &operands);
    }
}

static bool open_block(struct follower *follower, struct launch_reader *reader, uint64_t index, uint64_t place,
                       struct error *error)
{
    struct block_trace *trace = launch_read_block(reader, index, error);
    uint64_t longest = 1, all = 0;
    for (uint32_t i = 0; trace && i < follower->warps_per_block; i++) {
        follower->warps[place * follower->warps_per_block + i] = (struct open_warp){.cursor = block_warp(trace, i)};
        longest = max_u64(longest, block_warp_instructions(trace, i));
        all += block_warp_instructions(trace, i);
    }
    follower->longest_block = max_u64(follower->longest_block, all);
    follower->blocks[place] = (struct open_block){trace, .turns = divide_up(longest, TURN_INSTRUCTIONS)};
    return trace;
}

/* True if the block has ended. */
static bool take_turn(struct follower *follower, uint64_t place)
{
    struct open_block *block = &follower->blocks[place];
    uint32_t sm_count = follower->sampler->arch->sm.count, count = follower->warps_per_block;
    double share = (double)++block->turn / (double)block->turns;
    follower->sm = (uint32_t)(place % sm_count);
    follower->writes += follower->sampler->arch->l1.merged_writes;
    for (uint32_t i = 0; i < count; i++) {
        follower->slot = (uint32_t)(place / sm_count) * count + i;
        follow_warp(follower, &follower->warps[place * count + i],
                    (uint64_t)(share * (double)block_warp_instructions(block->trace, i)));
    }
    if (block->turn < block->turns)
        return false;
    block_release(block->trace);
    block->trace = NULL;
    return true;
}

struct progress {
    struct memory_traffic traffic;
    double instructions;
};

static struct progress progress_of(const struct follower *follower)
{
    struct progress progress = {sampled_caches_traffic(follower->caches), (double)follower->instructions};
    double *parts = progress.traffic.parts;
    for (enum traffic_part part = 0; part < TRAFFIC_PART_COUNT; part++)
        parts[part] += follower->posted.parts[part];
    for (const struct slice_load *slice = follower->slices; slice < follower->slices + MOST_SLICES; slice++) {
        parts[TRAFFIC_LOOKUP_NS] = fmax(parts[TRAFFIC_LOOKUP_NS], slice->lookup_ns);
        parts[TRAFFIC_WRITE_NS] = fmax(parts[TRAFFIC_WRITE_NS], slice->write_ns);
        parts[TRAFFIC_ATOMIC_NS] = fmax(parts[TRAFFIC_ATOMIC_NS], slice->atomic_ns);
    }
    return progress;
}

/* What was not followed goes on as the second half of the rest did, when the first misses were over. L2 can keep only
 * so much of what is written. */
static struct memory_traffic whole_traffic(const struct arch *arch, struct progress half, struct progress end,
                                           double instructions)
{
    struct memory_traffic whole = end.traffic;
    if (instructions <= end.instructions || end.instructions == 0)
        return whole;
    if (half.instructions >= end.instructions)
        half = (struct progress){0};
    double halves = (instructions - end.instructions) / (end.instructions - half.instructions), *parts = whole.parts;
    for (enum traffic_part part = 0; part < TRAFFIC_PART_COUNT; part++)
        parts[part] += halves * (end.traffic.parts[part] - half.traffic.parts[part]);
    double kept_bytes = (double)arch->l2.cache.size_bytes / arch->l2.partitions;
    parts[TRAFFIC_DRAM_WRITTEN_BYTES] =
        fmax(parts[TRAFFIC_DRAM_WRITTEN_BYTES], parts[TRAFFIC_DIRTIED_BYTES] - kept_bytes);
    return whole;
}

static bool follow_blocks(struct follower *follower, struct launch_reader *reader, uint64_t place_count,
                          struct progress *half, struct error *error)
{
    uint64_t next = 0, end = dimensions_volume(follower->launch->grid), ended = 0;
    while (ended < end && follower->instructions + follower->lines < MOST_STEPS) {
        for (uint64_t place = 0; place < place_count; place++) {
            if (!follower->blocks[place].trace && next < end && !open_block(follower, reader, next++, place, error))
                return false;
            ended += follower->blocks[place].trace && take_turn(follower, place);
        }
        if (!half->instructions && (follower->instructions + follower->lines > MOST_STEPS / 2 ||
                                    follower->instructions > follower->launch->warp_instructions / 2))
            *half = progress_of(follower);
    }
    return launch_stayed_intact(reader, error);
}

static uint32_t *find_recorded(const struct program *program)
{
    uint32_t count = program->code->instruction_count, *next = malloc((count + (size_t)1) * sizeof *next);
    for (uint32_t i = count + 1; next && i--;)
        next[i] = i == count || program->ops[i].flags & OP_RECORDED ? i : next[i + 1];
    return next;
}

bool follow_traffic(struct sampler *sampler, struct sampled_caches *caches, struct trace *trace, uint32_t operation,
                    const struct program *program, const struct launch_sample *sample, struct launch_traffic *outcome,
                    struct error *error)
{
    const struct arch *arch = sampler->arch;
    const struct launch *launch = &trace_summary(trace)->operations[operation].launch;
    const struct occupancy *occupancy = &sample->occupancy;
    uint64_t place_count =
        min_u64((uint64_t)occupancy->blocks_per_sm * arch->sm.count, dimensions_volume(launch->grid));
    struct follower follower = {sampler,
                                caches,
                                launch,
                                program,
                                find_recorded(program),
                                .blocks = calloc(place_count, sizeof *follower.blocks),
                                .warps = calloc(place_count * occupancy->warps_per_block, sizeof *follower.warps),
                                .warps_per_block = occupancy->warps_per_block,
                                .slice_count = divisor_of((uint32_t)min_u64(arch->l2.slices, MOST_SLICES))};
    bool has_room = (follower.next_recorded && follower.blocks && follower.warps) || fail_out_of_memory(error);
    struct launch_reader *reader = has_room ? launch_open(trace, operation, error) : NULL;
    struct progress half = {0};
    sampler->serial++;
    sampled_caches_begin_launch(caches, l1_bytes_beside(&arch->l1, occupancy->carveout_bytes));
    bool ok = reader && follow_blocks(&follower, reader, place_count, &half, error);
    *outcome = (struct launch_traffic){whole_traffic(arch, half, progress_of(&follower), sample->instructions),
                                       (double)follower.longest_block,
                                       KEY_OF_LONGEST({follower.integer_atomic_ns, "l2.atomic_interval"},
                                                      {follower.float_atomic_ns, "l2.float_atomic_interval"})};
    for (uint64_t place = 0; follower.blocks && place < place_count; place++)
        block_release(follower.blocks[place].trace);
    launch_close(reader);
    free(follower.next_recorded);
    free(follower.blocks);
    free(follower.warps);
    return ok;
}
