/* L1: it fetches only the sectors asked for, and writes through. */
#include "sim/sm/units.h"

static inline struct request request_for(const struct l1_access *access, const struct footprint_line *line,
                                         enum request_kind kind)
{
    return (struct request){.cycle = access->cycle,
                            .tally = access->tally,
                            .line = line_number(access->address + (uint64_t)line->distance_lines * LINE_BYTES),
                            .words = line->words,
                            .ticket = access->ticket,
                            .set = NO_SET,
                            .kind = (uint8_t)kind,
                            .sectors = line->sectors,
                            .repeats = line->operations ? line->operations : 1,
                            .can_merge = !access->is_local,
                            .is_wide = access->op->access_bytes > WORD_BYTES,
                            .is_float = access->op->flags & OP_IS_FLOAT,
                            .fetches_line = access->op->flags & OP_FETCHES_LINE};
}

void l1_pass_on(struct sm *sm, const struct l1_access *access, enum request_kind kind)
{
    const struct footprint *footprint = access->footprint;
    for (unsigned i = 0; i < footprint->line_count; i++) {
        struct request request = request_for(access, &footprint->lines[i], kind);
        access->tally->counts[COUNTER_L1_SECTORS] += max_u64(count_bits(request.sectors), request.repeats);
        sm_send(sm, QUEUE_L1, &request);
    }
}

void l1_load(struct sm *sm, const struct l1_access *access)
{
    const struct footprint *footprint = access->footprint;
    if (access->op->flags & OP_SKIPS_L1) {
        l1_pass_on(sm, access, REQUEST_READ);
        return;
    }
    access->tally->counts[COUNTER_L1_SECTORS] += footprint->sector_count;
    for (unsigned i = 0; i < footprint->line_count; i++) {
        struct request request = request_for(access, &footprint->lines[i], REQUEST_READ);
        request.sectors = widen_sectors(request.sectors, sm->timing->arch->l1.fetch_bytes);
        uint8_t hits = read_through(sm, &sm->l1, QUEUE_L1, &request);
        access->tally->counts[COUNTER_L1_HITS] += count_bits(hits & footprint->lines[i].sectors);
    }
}

void l1_store(struct sm *sm, const struct l1_access *access)
{
    const struct footprint *footprint = access->footprint;
    bool allocates = sm->timing->arch->l1.allocates_on_write && !(access->op->flags & OP_SKIPS_L1);
    access->tally->counts[COUNTER_L1_SECTORS] += footprint->sector_count;
    for (unsigned i = 0; i < footprint->line_count; i++) {
        struct request request = request_for(access, &footprint->lines[i], REQUEST_WRITE);
        uint32_t set = cache_set_of(&sm->l1, request.line);
        struct cache_line *line = cache_find(&sm->l1, set, request.line);
        if (line)
            access->tally->counts[COUNTER_L1_HITS] += count_bits(line->valid & request.sectors);
        else if (allocates)
            line = cache_allocate(&sm->l1, set, request.line, NULL);
        if (line)
            line->valid |= request.sectors;
        sm_send(sm, QUEUE_L1, &request);
    }
}
