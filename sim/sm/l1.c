/* The contents of L1: which sectors of a load hit, and what becomes of a store. On the cards as they are built, it
 * fetches only the sectors asked for, and writes through. Start reading at l1_load and l1_store. */
#include "sim/sm/cache_read.h"
#include "sim/sm/host_prefetch.h"

static inline uint32_t line_of(const struct l1_access *access, const struct coalesced_line *line)
{
    return line_number(access->address + (uint64_t)line->distance_lines * LINE_BYTES);
}

static inline struct request request_for(const struct l1_access *access, const struct coalesced_line *line,
                                         enum request_kind kind)
{
    return (struct request){.cycle = access->cycle,
                            .tally = access->tally,
                            .line = line_of(access, line),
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
    const struct coalesced *coalesced = access->coalesced;
    for (unsigned i = 0; i < coalesced->line_count; i++) {
        struct request request = request_for(access, &coalesced->lines[i], kind);
        access->tally->counts[COUNTER_L1_SECTORS] += max_u64(count_bits(request.sectors), request.repeats);
        sm_send(sm, QUEUE_L1, &request);
    }
}

static void write_back(struct sm *sm, uint32_t number, struct cache_line *line, struct tally *tally, uint64_t cycle)
{
    struct request request = {.cycle = cycle,
                              .tally = tally,
                              .line = number,
                              .words = line->written_words,
                              .ticket = NO_TICKET,
                              .set = NO_SET,
                              .kind = REQUEST_WRITE,
                              .sectors = sectors_touched(line->written_words),
                              .repeats = 1};
    line->written_words = 0;
    sm_send(sm, QUEUE_L1, &request);
}

struct cache_line *l1_allocate(struct sm *sm, uint32_t set, uint32_t number, const struct request *cause)
{
    struct victims victims;
    struct cache_line *line = cache_allocate(&sm->l1.cache, set, number, &victims);
    for (uint32_t i = 0; i < victims.count; i++)
        write_back(sm, victims.numbers[i], &victims.lines[i], cause->tally, cause->cycle);
    return line;
}

void l1_flush(struct sm *sm, struct tally *tally, uint64_t cycle)
{
    struct cache *cache = &sm->l1.cache;
    for (uint32_t set = 0; sm->l1.has_dirty_lines && set < cache->sets; set++)
        for (uint32_t place = 0; place < cache_lines_per_set(cache); place++) {
            uint32_t number = cache_number_at(cache, set, place);
            struct cache_line *line = &cache_lines(cache, set)[place];
            if (number != NO_LINE && line->written_words)
                write_back(sm, number, line, tally, cycle);
        }
    sm->l1.has_dirty_lines = false;
}

void l1_end_block(struct sm *sm, const struct block *block, struct tally *tally)
{
    if (!sm->l1.has_dirty_lines)
        return;
    for (const struct warp *warp = sm->warps; warp < sm->warps + MAX_WARPS_PER_SM; warp++)
        if (warp->block && warp->grid == block->grid)
            return;
    l1_flush(sm, tally, max_u64(block->end_cycle, data_path_free_cycle(&sm->data_path)));
}

/* The prefetcher, which asks for what follows a miss. It leaves alone what is there already, so that this does not
 * count as used. */
static void prefetch_after(struct sm *sm, struct request request, struct line_part missed)
{
    struct cache *cache = &sm->l1.cache;
    request.ticket = NO_TICKET;
    for (uint32_t step = 0; step < cache->prefetch_parts; step++) {
        struct line_part part = cache_part_ahead(cache, missed, step);
        if (part.number == NO_LINE)
            return;
        struct cache_read read = read_of(cache, QUEUE_L1, part);
        const struct cache_line *line = cache_peek(cache, read.set, part.number);
        read.part.sectors = line ? part.sectors & ~line->valid : part.sectors;
        if (read.part.sectors)
            read_through(sm, &request, read);
    }
}

/* For an L1 with short lines or a prefetcher: each short line is a lookup of its own. Gives the sectors that hit. */
__attribute__((noinline)) static uint8_t load_in_parts(struct sm *sm, const struct request *common,
                                                       struct line_part whole)
{
    struct cache *cache = &sm->l1.cache;
    uint8_t hits = 0, last_missed = 0;
    for (uint8_t left = whole.sectors; left;) {
        struct line_part part = {whole.number, cache_take_part(cache, &left)};
        hits |= read_through(sm, common, read_of(cache, QUEUE_L1, part));
        last_missed = part.sectors & ~hits ? part.sectors & ~hits : last_missed;
    }
    if (last_missed)
        prefetch_after(sm, *common, (struct line_part){whole.number, last_missed});
    return hits;
}

/* The sets of an access's lines. They are worked out a few lines ahead, so that the host's cache can fetch them. */
struct access_sets {
    uint32_t items[MAX_ACCESS_LINES];
    unsigned count;
};

static inline uint32_t set_at(const struct sm *sm, const struct l1_access *access, struct access_sets *sets,
                              unsigned index)
{
    const struct coalesced *coalesced = access->coalesced;
    for (; sets->count < coalesced->line_count && sets->count <= index + SETS_AHEAD; sets->count++) {
        sets->items[sets->count] = cache_set_of(&sm->l1.cache, line_of(access, &coalesced->lines[sets->count]));
        cache_prefetch(&sm->l1.cache, sets->items[sets->count]);
    }
    return sets->items[index];
}

/* Gives how many sectors hit. */
static uint64_t load_lines(struct sm *sm, const struct l1_access *access)
{
    const struct coalesced *coalesced = access->coalesced;
    const struct request common = request_for(access, coalesced->lines, REQUEST_READ);
    uint64_t fetch_bytes = sm->timing->arch->l1.fetch_bytes, hit_count = 0;
    struct access_sets sets;
    sets.count = 0;
    for (unsigned i = 0; i < coalesced->line_count; i++) {
        const struct coalesced_line *line = &coalesced->lines[i];
        struct line_part part = {line_of(access, line),
                                 sm->l1.cache.widened[widen_sectors(line->sectors, fetch_bytes)]};
        struct cache_read read = {&sm->l1.cache, QUEUE_L1, set_at(sm, access, &sets, i), part};
        uint8_t hits = sm->l1.cache.is_one_lookup ? read_through(sm, &common, read) : load_in_parts(sm, &common, part);
        hit_count += count_bits(hits & line->sectors);
    }
    return hit_count;
}

void l1_load(struct sm *sm, const struct l1_access *access)
{
    const struct coalesced *coalesced = access->coalesced;
    uint64_t *counts = access->tally->counts;
    if (access->op->flags & OP_SKIPS_L1) {
        l1_pass_on(sm, access, REQUEST_READ);
        return;
    }
    counts[COUNTER_L1_SECTORS] += coalesced->sector_count;
    counts[COUNTER_L1_HITS] += sm->timing->arch->l1.cache.is_ideal ? coalesced->sector_count : load_lines(sm, access);
}

/* Writes the sectors of one part of a line. What L1 keeps for a later write-back is taken out of the request. */
static void store_part(struct sm *sm, struct request *request, uint32_t first_set, uint8_t sectors, bool skips_l1)
{
    struct cache *cache = &sm->l1.cache;
    uint32_t set = first_set + cache_part_of(cache, sectors);
    struct cache_line *line = cache_find(cache, set, request->line);
    if (line)
        request->tally->counts[COUNTER_L1_HITS] += count_bits(line->valid & sectors);
    else if (cache->allocates_on_write && !skips_l1)
        line = allocate_line(sm, cache, set, request->line, request);
    else
        return;
    if (cache->writes_evict) {
        line->valid &= (uint8_t)~cache->widened[sectors];
    } else if (cache->passes_writes || skips_l1) {
        line->valid |= cache_whole_sectors(cache, sectors);
    } else {
        line->written_words |= request->words & words_of_sectors(sectors);
        line->valid |= cache_whole_sectors(cache, sectors_covered(line->written_words));
        request->words &= ~words_of_sectors(sectors);
        request->sectors &= (uint8_t)~sectors;
        sm->l1.has_dirty_lines = true;
    }
}

void l1_store(struct sm *sm, const struct l1_access *access)
{
    const struct coalesced *coalesced = access->coalesced;
    access->tally->counts[COUNTER_L1_SECTORS] += coalesced->sector_count;
    struct access_sets sets;
    sets.count = 0;
    for (unsigned i = 0; i < coalesced->line_count; i++) {
        uint32_t first_set = set_at(sm, access, &sets, i);
        struct request request = request_for(access, &coalesced->lines[i], REQUEST_WRITE);
        for (uint8_t left = request.sectors; left;)
            store_part(sm, &request, first_set, cache_take_part(&sm->l1.cache, &left), access->op->flags & OP_SKIPS_L1);
        if (request.sectors)
            sm_send(sm, QUEUE_L1, &request);
    }
}
