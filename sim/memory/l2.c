/* Every line has a home partition, which holds its writes and reads it from DRAM. An SM asks its own partition, which
 * keeps a clean copy of lines whose home is elsewhere. */
#include "sim/memory/l2.h"

#include "sim/memory/resource.h"
#include "sim/memory/untimed.h"

#include <math.h>
#include <stdlib.h>

/* A request on its way. */
struct visit {
    const struct request *request;
    struct tally *tally;
    uint32_t set, slice; /* the same in every partition */
    double now_ns, wait_ns;
};

static bool init_partition(const struct l2 *l2, struct l2_partition *partition, const struct arch_l2 *config,
                           uint8_t **storage, struct error *error)
{
    struct arch_cache part = config->cache;
    part.size_bytes /= config->partitions;
    partition->slices = calloc(l2->slices_per_partition.value, sizeof *partition->slices);
    partition->miss_free_ns = calloc((size_t)l2->slices_per_partition.value * l2->misses_in_flight + 1, sizeof(double));
    if (!partition->slices || !partition->miss_free_ns)
        return fail_out_of_memory(error);
    return cache_init(&partition->cache, "l2", &part, storage, error);
}

bool l2_init(struct l2 *l2, const struct arch *arch, uint8_t **storage, struct error *error)
{
    const struct arch_l2 *config = &arch->l2;
    if (config->slices < config->partitions)
        return fail(error, "l2.slices is %u, fewer than l2.partitions (%u); each partition needs a slice",
                    config->slices, config->partitions);
    l2->partition_count = divisor_of(config->partitions);
    l2->slices_per_partition = divisor_of(config->slices / config->partitions);
    double slices = l2->slices_per_partition.value * l2->partition_count.value;
    l2->access_bytes = max_u64(arch->dram.access_bytes, config->cache.sector_bytes);
    l2->misses_in_flight = config->misses_in_flight;
    l2->is_ideal = config->cache.is_ideal;
    l2->keeps_nothing = config->cache.is_ideal || config->cache.is_bypassed;
    l2->is_plain = l2->keeps_nothing || (config->cache.line_bytes >= LINE_BYTES && !config->cache.prefetch_lines);
    l2->request_ns = 1e9 / config->requests_per_s;
    l2->read_sector_ns = SECTOR_BYTES * slices * 1e9 / config->read_bytes_per_s;
    l2->write_sector_ns = LINE_BYTES * slices * 1e9 / config->write_bytes_per_s / (LINE_SECTORS + 1);
    l2->float_atomic_ns = duration_ns(config->float_atomic_interval, arch->sm.clock_hz);
    l2->link_sector_ns = SECTOR_BYTES * 1e9 / config->link_bytes_per_s;
    l2->atomic_ns = duration_ns(config->atomic_interval, arch->sm.clock_hz);
    l2->wide_atomic_ratio = config->wide_atomic_ratio;
    l2->byte_mask_sectors = config->byte_mask_sectors;
    l2->home_shift = lowest_bit(config->home_interleave_bytes / LINE_BYTES);
    l2->queue_ns = duration_ns(arch->dram.queue_time, arch->sm.clock_hz);
    l2_set_clock(l2, arch, arch->sm.clock_hz);

    l2->interleave_lines =
        divisor_of((uint32_t)(max_u64(config->interleave_bytes, config->cache.line_bytes) / LINE_BYTES));
    l2->partial_capacity = (uint32_t)(min_u64(config->partial_bytes, config->cache.size_bytes) / LINE_BYTES);
    l2->partial_lines = calloc(l2->partial_capacity, sizeof *l2->partial_lines);
    if (!l2->partial_lines)
        return fail_out_of_memory(error);
    for (uint32_t i = 0; i < l2->partition_count.value; i++)
        if (!init_partition(l2, &l2->partitions[i], config, storage, error))
            return false;
    return dram_init(&l2->dram, arch, error);
}

void l2_free(struct l2 *l2)
{
    for (uint32_t i = 0; i < l2->partition_count.value; i++) {
        free(l2->partitions[i].slices);
        free(l2->partitions[i].miss_free_ns);
    }
    free(l2->partial_lines);
    dram_free(&l2->dram);
}

void l2_set_clock(struct l2 *l2, const struct arch *arch, double clock_hz)
{
    l2->hit_latency_ns = duration_ns(arch->l2.cache.latency, clock_hz);
    l2->spread_ns = fmin(duration_ns(arch->l2.latency_spread, clock_hz), l2->hit_latency_ns);
    l2->far_latency_ns = duration_ns(arch->l2.far_latency, clock_hz);
    l2->atomic_latency_ns = duration_ns(arch->l2.atomic_latency, clock_hz);
    l2->miss_latency_ns = later(duration_ns(arch->dram.latency, clock_hz), l2->hit_latency_ns);
}

static uint32_t home_of(const struct l2 *l2, uint32_t line)
{
    return spread(line >> l2->home_shift, l2->partition_count);
}

static void use_slice(struct l2 *l2, struct l2_partition *partition, struct visit *visit, double data_ns)
{
    double hold_ns = later(data_ns, l2->request_ns);
    double wait_ns = resource_take(&partition->slices[visit->slice].busy_until_ns, visit->now_ns, hold_ns);
    visit->wait_ns = later(visit->wait_ns, wait_ns);
    visit->tally->l2_ns += hold_ns;
    visit->tally->cause_ns[data_ns > l2->request_ns ? CAUSE_SLICE_DATA : CAUSE_SLICE_LOOKUPS] += hold_ns;
}

/* Writes have their own way into a slice, on which the address takes as long as a sector. */
static void use_write_port(struct l2 *l2, struct l2_partition *home, struct visit *visit, unsigned sector_count)
{
    double hold_ns = (sector_count + 1) * l2->write_sector_ns;
    visit->wait_ns =
        later(visit->wait_ns, resource_take(&home->slices[visit->slice].write_until_ns, visit->now_ns, hold_ns));
    visit->tally->l2_write_ns += hold_ns;
    use_slice(l2, home, visit, 0);
}

static void use_link(struct l2 *l2, struct l2_partition *receiver, struct visit *visit, unsigned sector_count)
{
    const struct request *request = visit->request;
    bool has_mask = request->kind == REQUEST_WRITE && request->sectors & ~sectors_covered(request->words);
    double hold_ns = (1 + sector_count + has_mask * l2->byte_mask_sectors) * l2->link_sector_ns;
    visit->wait_ns = later(visit->wait_ns, resource_take(&receiver->link_until_ns, visit->now_ns, hold_ns));
    visit->tally->link_ns += hold_ns;
    visit->tally->counts[COUNTER_L2_LINK_SECTORS] += sector_count;
}

/* A slice can keep only so much waiting for DRAM. Beyond that it stands still, and its hits wait too. */
static void stall_for_dram(const struct l2 *l2, struct l2_partition *home, struct visit *visit, double dram_wait_ns)
{
    double excess_ns = dram_wait_ns - l2->queue_ns;
    if (excess_ns <= 0)
        return;
    struct l2_slice *slice = &home->slices[visit->slice];
    slice->busy_until_ns = later(slice->busy_until_ns, visit->now_ns + excess_ns);
    visit->wait_ns = later(visit->wait_ns, excess_ns);
}

/* A sector that is only partly written must be read first, to compute its error-correcting code. Gives the wait. */
static double write_back(struct l2 *l2, struct l2_partition *home, struct visit *visit, uint32_t number,
                         struct cache_line *line)
{
    uint8_t dirty = home->cache.widened[sectors_touched(line->written_words)], partial = dirty & ~line->valid;
    if (partial) {
        dram_read(&l2->dram, number, count_bits(partial), visit->now_ns, visit->tally);
        dram_close_row(&l2->dram, number); /* the write comes a round trip later */
        visit->tally->counts[COUNTER_L2_SECTORS] += count_bits(partial);
    }
    double wait_ns = dram_write(&l2->dram, number, count_bits(dirty), visit->now_ns, visit->tally);
    stall_for_dram(l2, home, visit, wait_ns);
    line->valid |= dirty;
    line->written_words = 0;
    return wait_ns;
}

static struct cache_line *passing_line(const struct l2 *l2, struct l2_partition *partition)
{
    partition->passing = (struct cache_line){.valid = l2->is_ideal ? ALL_SECTORS : 0};
    return &partition->passing;
}

static struct cache_line *line_in(struct l2 *l2, struct l2_partition *partition, struct visit *visit)
{
    struct cache_line *line = cache_find(&partition->cache, visit->set, visit->request->line);
    if (line)
        return line;
    if (l2->keeps_nothing)
        return passing_line(l2, partition);
    struct victims victims;
    line = cache_allocate(&partition->cache, visit->set, visit->request->line, &victims);
    for (uint32_t i = 0; i < victims.count; i++)
        write_back(l2, partition, visit, victims.numbers[i], &victims.lines[i]);
    return line;
}

static struct cache_line *line_to_write(struct l2 *l2, struct l2_partition *partition, struct visit *visit)
{
    if (partition->cache.allocates_on_write)
        return line_in(l2, partition, visit);
    struct cache_line *line = cache_find(&partition->cache, visit->set, visit->request->line);
    return line ? line : passing_line(l2, partition);
}

static void count_lookup(struct tally *tally, uint8_t sectors, uint8_t missing)
{
    tally->counts[COUNTER_L2_SECTORS] += count_bits(sectors);
    tally->counts[COUNTER_L2_HITS] += count_bits(sectors & ~missing);
}

static void start_fill(struct cache_line *line, uint8_t sectors, double now_ns, double ready_ns)
{
    line->filling = line->ready > now_ns ? line->filling | sectors : sectors;
    line->ready = later(line->ready, ready_ns);
    line->valid |= sectors;
}

static double answer_time(const struct l2 *l2, const struct cache_line *line, uint8_t sectors,
                          const struct visit *visit)
{
    double hit_ns = visit->now_ns + visit->wait_ns + l2->hit_latency_ns;
    return sectors & line->filling ? later(hit_ns, line->ready) : hit_ns;
}

/* A miss holds its slot for the part of its latency that a hit lacks. Gives its wait, with that for the slot. */
static double take_miss_slot(const struct l2 *l2, struct l2_partition *home, const struct visit *visit, double wait_ns)
{
    struct l2_slice *slice = &home->slices[visit->slice];
    double *free_ns = &home->miss_free_ns[(size_t)visit->slice * l2->misses_in_flight + slice->next_miss];
    slice->next_miss = (slice->next_miss + 1) % l2->misses_in_flight;
    return resource_take(free_ns, visit->now_ns + wait_ns, l2->miss_latency_ns - l2->hit_latency_ns) + wait_ns;
}

static inline void fill_from_dram(struct l2 *l2, struct l2_partition *home, struct cache_line *line, uint8_t sectors,
                                  struct visit *visit)
{
    double wait_ns = dram_read(&l2->dram, visit->request->line, count_bits(sectors), visit->now_ns, visit->tally);
    if (l2->undo) {
        line->valid |= sectors;
        return;
    }
    stall_for_dram(l2, home, visit, wait_ns);
    wait_ns = later(later(wait_ns, visit->wait_ns), dram_read_delay_ns(&l2->dram, visit->request->line, visit->now_ns));
    if (l2->misses_in_flight)
        wait_ns = take_miss_slot(l2, home, visit, wait_ns);
    start_fill(line, sectors, visit->now_ns, visit->now_ns + wait_ns + l2->miss_latency_ns);
}

static uint8_t widen_miss(const struct l2 *l2, const struct request *request, uint8_t missing)
{
    return widen_sectors(missing, request->fetches_line ? LINE_BYTES : l2->access_bytes);
}

static double read_at_home(struct l2 *l2, struct l2_partition *home, struct cache_line *line, uint8_t sectors,
                           struct visit *visit)
{
    uint8_t missing = sectors & ~line->valid;
    count_lookup(visit->tally, sectors, missing);
    if (missing) {
        uint8_t fetched = widen_miss(l2, visit->request, missing) & ~line->valid;
        l2->missed |= missing;
        fill_from_dram(l2, home, line, l2->is_plain ? fetched : fetched & cache_part_around(&home->cache, missing),
                       visit);
    }
    return answer_time(l2, line, sectors, visit);
}

static double serve_read(struct l2 *l2, struct l2_partition *near, struct l2_partition *home, struct visit *visit)
{
    uint8_t sectors = visit->request->sectors;
    /* Code and constants come through a cache that a GPC's SMs share, so their traffic is slight. */
    if (visit->request->kind != REQUEST_FETCH)
        use_slice(l2, near, visit, count_bits(sectors) * l2->read_sector_ns);
    struct cache_line *line = line_in(l2, near, visit);
    if (near == home)
        return read_at_home(l2, home, line, sectors, visit);
    uint8_t missing = sectors & ~line->valid;
    count_lookup(visit->tally, sectors, missing);
    if (missing) {
        missing = near->cache.widened[missing];
        use_link(l2, near, visit, count_bits(missing));
        use_slice(l2, home, visit, count_bits(missing) * l2->read_sector_ns);
        struct cache_line passing = {0};
        bool passes = l2->spares_home && mix_bits(visit->request->line) % 2 &&
                      !cache_peek(&home->cache, visit->set, visit->request->line);
        double home_ns = read_at_home(l2, home, passes ? &passing : line_in(l2, home, visit), missing, visit);
        start_fill(line, missing, visit->now_ns, home_ns + l2->far_latency_ns);
    }
    return answer_time(l2, line, sectors, visit);
}

/* Unless the line is kept for a later write-back, the write is done only once DRAM has taken it. */
static void write_words(struct l2 *l2, struct l2_partition *home, struct cache_line *line, struct visit *visit)
{
    const struct cache *cache = &home->cache;
    line->written_words |= visit->request->words;
    line->valid |= cache_whole_sectors(cache, sectors_covered(line->written_words));
    if ((!cache->passes_writes && line != &home->passing) || l2->is_ideal)
        return;
    double wait_ns = write_back(l2, home, visit, visit->request->line, line);
    visit->wait_ns = later(visit->wait_ns, wait_ns);
    if (cache->writes_evict)
        line->valid &= (uint8_t)~cache->widened[visit->request->sectors];
}

static void drop_other_copies(struct l2 *l2, const struct l2_partition *near, const struct l2_partition *home,
                              const struct visit *visit)
{
    for (struct l2_partition *other = l2->partitions; other < l2->partitions + l2->partition_count.value; other++) {
        struct cache_line *copy =
            other == near || other == home ? NULL : cache_find(&other->cache, visit->set, visit->request->line);
        if (copy)
            copy->valid &= (uint8_t)~other->cache.widened[visit->request->sectors];
    }
}

static bool is_partial(const struct cache_line *line)
{
    return sectors_touched(line->written_words) & ~line->valid;
}

/* Byte masks are scarce. Once they run out, the oldest such line is completed and written back. */
static void track_partial_line(struct l2 *l2, struct visit *visit)
{
    struct partial_line oldest = l2->partial_lines[l2->partial_next];
    l2->partial_lines[l2->partial_next] = (struct partial_line){visit->request->line, visit->set};
    l2->partial_next = (l2->partial_next + 1) % l2->partial_capacity;
    struct l2_partition *home = &l2->partitions[home_of(l2, oldest.number)];
    struct cache_line *line = cache_peek(&home->cache, oldest.set, oldest.number);
    if (!line || !is_partial(line))
        return;
    l2_save_set(l2, oldest.set);
    write_back(l2, home, visit, oldest.number, line);
}

static double serve_write(struct l2 *l2, struct l2_partition *near, struct l2_partition *home, struct visit *visit)
{
    const struct request *request = visit->request;
    unsigned sector_count = count_bits(request->sectors);
    if (near != home) {
        use_link(l2, home, visit, sector_count);
        if (!near->cache.writes_evict)
            line_to_write(l2, near, visit)->valid |= cache_whole_sectors(&near->cache, sectors_covered(request->words));
        count_lookup(visit->tally, request->sectors, 0);
    }
    use_write_port(l2, home, visit, sector_count);
    struct cache_line *line = line_to_write(l2, home, visit);
    bool was_partial = is_partial(line);
    write_words(l2, home, line, visit);
    if (!was_partial && is_partial(line))
        track_partial_line(l2, visit);
    count_lookup(visit->tally, request->sectors, 0);
    drop_other_copies(l2, near->cache.writes_evict ? home : near, home, visit);
    return visit->now_ns + visit->wait_ns + l2->hit_latency_ns + (near == home ? 0 : l2->far_latency_ns);
}

static void use_atomic_unit(struct l2 *l2, struct l2_partition *home, struct visit *visit)
{
    const struct request *request = visit->request;
    struct l2_slice *slice = &home->slices[visit->slice];
    double hold_ns = request->repeats * l2->atomic_ns * (request->is_wide ? l2->wide_atomic_ratio : 1);
    double done_ns = resource_take(&slice->atomic_until_ns, visit->now_ns, hold_ns) + hold_ns;
    enum l2_cause cause = CAUSE_ATOMIC_UNIT;
    if (request->is_float) {
        uint64_t key = (uint64_t)request->line << LINE_SECTORS | request->sectors;
        double chain_ns = (double)divide_up(request->repeats, count_bits(request->sectors)) * l2->float_atomic_ns;
        slice->chain_until_ns = key == slice->chain_key ? slice->chain_until_ns : 0;
        slice->chain_key = key;
        done_ns = later(done_ns, resource_take(&slice->chain_until_ns, visit->now_ns, chain_ns) + chain_ns);
        cause = chain_ns > hold_ns ? CAUSE_FLOAT_CHAIN : cause;
        hold_ns = later(hold_ns, chain_ns);
    }
    visit->wait_ns = later(visit->wait_ns, done_ns);
    size_t number = (size_t)(home - l2->partitions) * l2->slices_per_partition.value + visit->slice;
    visit->tally->atomic_ns[number % ATOMIC_TALLY_SLOTS] += hold_ns;
    visit->tally->cause_ns[cause] += hold_ns;
}

static double serve_atomic(struct l2 *l2, struct l2_partition *near, struct l2_partition *home, struct visit *visit)
{
    const struct request *request = visit->request;
    unsigned sector_count = count_bits(request->sectors);
    if (near != home) {
        use_link(l2, home, visit, sector_count);
        if (request->kind == REQUEST_ATOMIC)
            use_link(l2, near, visit, sector_count - 1);
        count_lookup(visit->tally, request->sectors, 0);
    }
    /* Further operations on a sector look it up again, in each partition, and hit. */
    uint64_t lookups_again = (max_u64(request->repeats, sector_count) - sector_count) * (near != home ? 2 : 1);
    visit->tally->counts[COUNTER_L2_SECTORS] += lookups_again;
    visit->tally->counts[COUNTER_L2_HITS] += lookups_again;
    use_slice(l2, home, visit, 0);
    use_atomic_unit(l2, home, visit);
    struct cache_line *line = line_in(l2, home, visit);
    double done_ns = read_at_home(l2, home, line, request->sectors, visit);
    write_words(l2, home, line, visit);
    drop_other_copies(l2, home, home, visit);
    double taken_ns = visit->now_ns + visit->wait_ns + l2->hit_latency_ns;
    /* A reduction is acknowledged without waiting for its line to come from DRAM. */
    done_ns = request->kind == REQUEST_REDUCTION ? taken_ns : later(done_ns, taken_ns);
    return done_ns + l2->atomic_latency_ns + (near == home ? 0 : l2->far_latency_ns);
}

struct l2_route l2_route_of(const struct l2 *l2, uint32_t partition, uint32_t line)
{
    return (struct l2_route){.set = cache_set_of(&l2->partitions[0].cache, line),
                             .slice =
                                 (uint16_t)spread(quotient_of(line, l2->interleave_lines), l2->slices_per_partition),
                             .near = (uint8_t)partition,
                             .home = (uint8_t)home_of(l2, line)};
}

void l2_prefetch_lines(const struct l2 *l2, struct l2_route route, const struct request *request)
{
    bool is_read = request->kind == REQUEST_READ;
    /* Where lines are read in pieces, a tag that is there says little about the sectors. */
    bool is_whole = request->sectors == ALL_SECTORS;
    bool hits = cache_prefetch_line(&l2->partitions[route.near].cache, route.set, request->line) && is_whole;
    if (route.home != route.near && !(hits && is_read))
        hits = cache_prefetch_line(&l2->partitions[route.home].cache, route.set, request->line) && is_whole;
    if (!is_read) /* a write looks for copies to drop */
        cache_prefetch(&l2->partitions[l2->partition_count.value - 1 - route.home].cache, route.set);
    if (!hits && is_read)
        dram_prefetch(&l2->dram, request->line);
}

static double look_up(struct l2 *l2, struct l2_route route, const struct request *request, double now_ns)
{
    struct l2_partition *near = &l2->partitions[route.near], *home = &l2->partitions[route.home];
    struct visit visit = {
        .request = request, .tally = request->tally, .set = route.set, .slice = route.slice, .now_ns = now_ns};
    uint64_t *counts = request->tally->counts;
    unsigned sm_sectors = request->kind == REQUEST_FETCH ? 0 : count_bits(request->sectors);
    if (request->kind == REQUEST_ATOMIC || request->kind == REQUEST_REDUCTION)
        sm_sectors = request->repeats;
    counts[COUNTER_L2_SM_SECTORS] += sm_sectors;
    switch (request->kind) {
    case REQUEST_WRITE:
        counts[COUNTER_L2_WRITE_SECTORS] += sm_sectors;
        return serve_write(l2, near, home, &visit);
    case REQUEST_ATOMIC:
    case REQUEST_REDUCTION:
        return serve_atomic(l2, near, home, &visit);
    default:
        counts[COUNTER_L2_READ_SECTORS] += sm_sectors;
        return serve_read(l2, near, home, &visit);
    }
}

/* Brings sectors that nobody waits for to their home. Gives how long a full queue holds up the request behind this. */
static double fetch_unasked(struct l2 *l2, struct line_part part, struct tally *tally, double now_ns)
{
    struct l2_route route = l2_route_of(l2, 0, part.number);
    struct l2_partition *home = &l2->partitions[route.home];
    struct request request = {.line = part.number, .sectors = part.sectors, .kind = REQUEST_PREFETCH};
    struct visit visit = {.request = &request,
                          .tally = tally,
                          .set = route.set + cache_part_of(&home->cache, part.sectors),
                          .slice = route.slice,
                          .now_ns = now_ns};
    const struct cache_line *kept = cache_peek(&home->cache, visit.set, part.number);
    uint8_t missing = kept ? part.sectors & ~kept->valid : part.sectors;
    if (!missing)
        return 0;
    l2_save_set(l2, visit.set);
    use_slice(l2, home, &visit, 0);
    fill_from_dram(l2, home, line_in(l2, home, &visit), missing, &visit);
    return visit.wait_ns;
}

/* After a miss come the short lines that share its access to DRAM, and then what the prefetcher wants. */
static double follow_miss(struct l2 *l2, const struct request *request, uint8_t missed, double now_ns)
{
    const struct cache *cache = &l2->partitions[0].cache;
    struct line_part last = {request->line, 0};
    double wait_ns = 0;
    for (uint8_t left = widen_miss(l2, request, missed); left;) {
        last.sectors = cache_take_part(cache, &left);
        if (!(last.sectors & missed))
            wait_ns = later(wait_ns, fetch_unasked(l2, last, request->tally, now_ns));
    }
    for (uint32_t step = 0; step < cache->prefetch_parts && request->kind == REQUEST_READ; step++) {
        struct line_part part = cache_part_ahead(cache, last, step);
        if (part.number != NO_LINE)
            wait_ns = later(wait_ns, fetch_unasked(l2, part, request->tally, now_ns));
    }
    return wait_ns;
}

/* Each short line that a request touches is a lookup of its own. */
__attribute__((noinline)) static double serve_in_parts(struct l2 *l2, struct l2_route route,
                                                       const struct request *request, double now_ns)
{
    const struct cache *cache = &l2->partitions[0].cache;
    double done_ns = now_ns + l2->hit_latency_ns;
    l2->missed = 0;
    for (uint8_t left = request->sectors, repeats_left = request->repeats; left;) {
        struct request part = *request;
        struct l2_route part_route = route;
        part.sectors = cache_take_part(cache, &left);
        part.words &= words_of_sectors(part.sectors);
        part.repeats = (uint8_t)(repeats_left * count_bits(part.sectors) / count_bits(left | part.sectors));
        repeats_left -= part.repeats;
        part_route.set += cache_part_of(cache, part.sectors);
        l2_save_set(l2, part_route.set);
        done_ns = later(done_ns, look_up(l2, part_route, &part, now_ns));
    }
    return l2->missed ? later(done_ns, now_ns + follow_miss(l2, request, l2->missed, now_ns)) : done_ns;
}

double l2_serve(struct l2 *l2, struct l2_route route, const struct request *request, double now_ns)
{
    return l2->is_plain ? look_up(l2, route, request, now_ns) : serve_in_parts(l2, route, request, now_ns);
}

static void copy_to_free_ways(struct l2 *l2, uint32_t set, uint32_t number, uint8_t sectors)
{
    for (struct l2_partition *other = l2->partitions; other < l2->partitions + l2->partition_count.value; other++) {
        struct cache_line *copy = cache_peek(&other->cache, set, number);
        if (!copy && cache_has_free_way(&other->cache, set))
            copy = cache_allocate(&other->cache, set, number, NULL);
        if (copy && !copy->written_words)
            copy->valid |= sectors;
    }
}

/* Over many passes, blocks land on either side, so lines that are only read gain a copy wherever there is room. Where
 * blocks stay put, a line that is read from afar dies at home, unless L2 is far too small. `spares_home` brings about
 * as much in one pass, by keeping half of them out. Partly written sectors get completed. */
void l2_settle(struct l2 *l2)
{
    l2->spares_home = false;
    for (struct l2_partition *partition = l2->partitions; partition < l2->partitions + l2->partition_count.value;
         partition++)
        for (uint32_t set = 0; set < partition->cache.sets; set++)
            for (uint32_t place = 0; place < cache_lines_per_set(&partition->cache); place++) {
                uint32_t number = cache_number_at(&partition->cache, set, place);
                struct cache_line *line = &cache_lines(&partition->cache, set)[place];
                if (number == NO_LINE)
                    continue;
                line->valid |= partition->cache.widened[sectors_touched(line->written_words)];
                if (!line->written_words)
                    copy_to_free_ways(l2, set, number, line->valid);
            }
}

void l2_leave_line(struct l2 *l2, uint32_t line, bool is_written)
{
    struct l2_route route = l2_route_of(l2, 0, line);
    struct l2_partition *home = &l2->partitions[route.home];
    if (l2->keeps_nothing || (is_written && !home->cache.allocates_on_write))
        return;
    for (uint8_t left = ALL_SECTORS; left;) {
        struct request request = {.line = line, .sectors = cache_take_part(&home->cache, &left)};
        struct visit visit = {.request = &request, .set = route.set + cache_part_of(&home->cache, request.sectors)};
        struct cache_line *kept = cache_find(&home->cache, visit.set, line);
        if (!kept)
            kept = cache_allocate(&home->cache, visit.set, line, NULL);
        kept->valid = request.sectors;
        if (is_written) {
            kept->written_words = home->cache.passes_writes ? 0 : words_of_sectors(request.sectors);
            drop_other_copies(l2, home, home, &visit);
        }
    }
}
