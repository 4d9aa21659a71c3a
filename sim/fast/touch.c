/* L1 is taken to write through and not to prefetch. Where it does otherwise and that matters, the pass disagrees with
 * the replay, and nothing is skipped. */
#include "sim/fast/touch.h"

#include "sim/sm/accesses.h"

static const struct coalesced *coalesce_touched(const struct touch *touch, const struct op *op,
                                                const struct address_set *addresses, enum access_kind kind)
{
    return coalesce(&touch->gpu->workspaces->coalescer, touch->kernel->grid.serial, addresses, kind, op->access_bytes);
}

/* Does to a global address what the plan asks. Gives whether the access goes on to the caches. */
static bool follow_plan(const struct touch *touch, const struct op *op, uint64_t *address)
{
    ptrdiff_t instruction = op - touch->kernel->grid.program->ops;
    uint64_t *lowest = touch->plan.lowest_addresses;
    if (touch->plan.steps_bytes)
        *address += (uint64_t)touch->plan.steps_bytes[instruction] * touch->plan.steps;
    if (lowest)
        lowest[instruction] = min_u64(lowest[instruction], *address);
    return !lowest;
}

/* Makes sectors of a line valid, unless the line is absent and may not be allocated. Gives those that were already. */
static uint8_t fill_l1(struct cache *l1, uint32_t number, uint8_t sectors, bool allocates)
{
    uint32_t first_set = cache_set_of(l1, number);
    uint8_t hits = 0;
    while (sectors) {
        uint8_t part = cache_take_part(l1, &sectors);
        uint32_t set = first_set + cache_part_of(l1, part);
        struct cache_line *line = cache_find(l1, set, number);
        if (!line && !allocates)
            continue;
        line = line ? line : cache_allocate(l1, set, number, NULL);
        hits |= line->valid & part;
        line->valid |= part;
    }
    return hits;
}

/* Leaves in the request the sectors that L2 is asked for. */
static void pass_l1(struct touch *touch, const struct op *op, struct request *request)
{
    const struct arch_l1 *config = &touch->gpu->arch->l1;
    struct cache *l1 = touch->l1;
    if (op->flags & OP_SKIPS_L1)
        return;
    /* What is stored to global memory is seldom read again from L1, and leaving it out makes a pass quicker. */
    if (request->kind == REQUEST_WRITE && op->space == SPACE_LOCAL && !l1->writes_evict)
        fill_l1(l1, request->line, cache_whole_sectors(l1, request->sectors), l1->allocates_on_write);
    if (request->kind != REQUEST_READ)
        return;
    uint8_t wanted = l1->widened[widen_sectors(request->sectors, config->fetch_bytes)];
    uint8_t hits = config->cache.is_ideal ? wanted : fill_l1(l1, request->line, wanted, true);
    touch->tally.counts[COUNTER_L1_HITS] += count_bits(hits & request->sectors);
    request->sectors = wanted & ~hits;
}

static void touch_lines(struct touch *touch, const struct op *op, const struct coalesced *coalesced, uint64_t address)
{
    struct request request = {.tally = &touch->tally,
                              .kind = (uint8_t)request_kind_of(op),
                              .is_wide = op->access_bytes > WORD_BYTES,
                              .is_float = op->flags & OP_IS_FLOAT,
                              .fetches_line = op->flags & OP_FETCHES_LINE};
    touch->work.amounts[DEMAND_BANK_PASSES] += (double)max_u64(coalesced->passes, coalesced->tag_passes);
    for (const struct coalesced_line *line = coalesced->lines; line < coalesced->lines + coalesced->line_count;
         line++) {
        request.line = line_number(address + (uint64_t)line->distance_lines * LINE_BYTES);
        request.words = line->words;
        request.sectors = line->sectors;
        request.repeats = line->operations ? line->operations : 1;
        pass_l1(touch, op, &request);
        if (request.sectors)
            untimed_send(touch->l2, touch->sm->port.partition, &request);
    }
}

static void touch_addresses(struct touch *touch, const struct op *op, struct address_set *addresses)
{
    enum address_space space = op->class == CLASS_ASYNC_COPY ? SPACE_GLOBAL : space_of(op, addresses->base);
    bool is_atomic = op->class == CLASS_ATOMIC || op->class == CLASS_REDUCTION;
    if (op->class == CLASS_CONSTANT_LOAD || space == SPACE_SHARED) {
        enum access_kind kind = space == SPACE_SHARED ? shared_kind(op) : ACCESS_CONSTANT;
        touch->work.amounts[DEMAND_BANK_PASSES] += coalesce_touched(touch, op, addresses, kind)->passes;
    } else if (space == SPACE_LOCAL) {
        if (touch->plan.lowest_addresses)
            return;
        touch_lines(touch, op, coalesce_touched(touch, op, addresses, ACCESS_LOCAL),
                    local_address(touch->kernel->grid.launch, touch->sm->index, touch->slot, addresses->base));
    } else if (follow_plan(touch, op, &addresses->base)) {
        touch_lines(touch, op, coalesce_touched(touch, op, addresses, is_atomic ? ACCESS_GLOBAL_ATOMIC : ACCESS_GLOBAL),
                    addresses->base);
    }
}

static void touch_bulk(struct touch *touch, const struct op *op, const struct operands *operands)
{
    if (op->flags & OP_MULTICASTS && !operands->values[BULK_MULTICAST])
        return;
    struct bulk_walk walk =
        bulk_walk_begin(touch->gpu->arch, bulk_layout(&touch->kernel->grid, op, operands), operands);
    struct request request = {
        .tally = &touch->tally, .kind = (uint8_t)request_kind_of(op), .fetches_line = walk.fetches_lines};
    for (struct tensor_range range; bulk_walk_next(&walk, &range) && follow_plan(touch, op, &range.address);)
        for (uint64_t address = range.address, end = address + range.bytes; address < end;) {
            address += request_first_line(&request, address, end);
            untimed_send(touch->l2, touch->sm->port.partition, &request);
        }
}

void touch_memory(struct touch *touch, const struct op *op, struct warp_cursor *cursor)
{
    static const struct operands nothing; /* whatever the trace leaves out reads as no lanes and zeros */
    struct operands operands = nothing;
    cursor_next_operands(cursor, &operands);
    if (!operands.mask)
        return;
    if (class_has(op->class, TRAIT_LANE_ADDRESSES) && operands.addresses[0].mask)
        touch_addresses(touch, op, &operands.addresses[0]);
    else if (class_has(op->class, TRAIT_BULK_COPY))
        touch_bulk(touch, op, &operands);
    else if (op->class == CLASS_SLEEP)
        touch->work.amounts[DEMAND_SLEEP_NS] += operands.values[0];
}
