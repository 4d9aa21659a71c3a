/* A request's lookup in L2, and the way of a read. Start at the end, with l2_serve.
 *
 * Every line has a home partition, which holds its writes and reads it from DRAM. An SM asks its own partition, which
 * keeps a clean copy of lines whose home is elsewhere. */
#include "sim/memory/l2_access.h"
#include "sim/memory/untimed.h"

struct cache_line *l2_line_in(struct l2 *l2, struct l2_partition *partition, struct l2_access *access)
{
    struct cache_line *line = cache_find(&partition->cache, access->set, access->request->line);
    if (line)
        return line;
    if (l2->keeps_nothing)
        return uncached_line(l2, partition);
    struct victims victims;
    line = cache_allocate(&partition->cache, access->set, access->request->line, &victims);
    for (uint32_t i = 0; i < victims.count; i++)
        l2_write_back(l2, partition, access, victims.numbers[i], &victims.lines[i]);
    return line;
}

/* The sectors count as valid from now on, but are filling until `ready_ns`. A later miss on them so joins this one. */
static void start_fill(struct cache_line *line, uint8_t sectors, double now_ns, double ready_ns)
{
    line->filling = line->ready > now_ns ? line->filling | sectors : sectors;
    line->ready = later(line->ready, ready_ns);
    line->valid |= sectors;
}

/* A hit's time, or that of the fill if the sectors are still on their way. */
static double answer_time(const struct l2 *l2, const struct cache_line *line, uint8_t sectors,
                          const struct l2_access *access)
{
    double hit_ns = access->now_ns + access->wait_ns + l2->hit_latency_ns;
    return sectors & line->filling ? later(hit_ns, line->ready) : hit_ns;
}

/* A miss holds an MSHR for the time by which it takes longer than a hit. Gives `wait_ns` plus the wait for that. */
static double take_mshr(const struct l2 *l2, struct l2_partition *home, const struct l2_access *access, double wait_ns)
{
    struct l2_slice *slice = &home->slices[access->slice];
    double *free_ns = &home->mshr_free_ns[(size_t)access->slice * l2->misses_in_flight + slice->next_mshr];
    slice->next_mshr = (slice->next_mshr + 1) % l2->misses_in_flight;
    return resource_take(free_ns, access->now_ns + wait_ns, l2->miss_latency_ns - l2->hit_latency_ns) + wait_ns;
}

/* The line is filled a miss's latency from now, plus the longest of its waits on the way and in DRAM. */
static inline void fill_from_dram(struct l2 *l2, struct l2_partition *home, struct cache_line *line, uint8_t sectors,
                                  struct l2_access *access)
{
    double wait_ns = dram_read(&l2->dram, access->request->line, count_bits(sectors), access->now_ns, access->tally);
    if (l2->undo) { /* an untimed pass only needs the line to be there */
        line->valid |= sectors;
        return;
    }
    stall_for_dram(l2, home, access, wait_ns);
    wait_ns =
        later(later(wait_ns, access->wait_ns), dram_read_delay_ns(&l2->dram, access->request->line, access->now_ns));
    if (l2->misses_in_flight)
        wait_ns = take_mshr(l2, home, access, wait_ns);
    start_fill(line, sectors, access->now_ns, access->now_ns + wait_ns + l2->miss_latency_ns);
}

/* DRAM is read in pieces of dram.access_size, or a whole line if the instruction asks for that. */
static uint8_t widen_miss(const struct l2 *l2, const struct request *request, uint8_t missing)
{
    return widen_sectors(missing, request->fetches_line ? LINE_BYTES : l2->access_bytes);
}

double l2_read_at_home(struct l2 *l2, struct l2_partition *home, struct cache_line *line, uint8_t sectors,
                       struct l2_access *access)
{
    uint8_t missing = sectors & ~line->valid;
    count_lookup(access->tally, sectors, missing);
    if (missing) {
        uint8_t fetched = widen_miss(l2, access->request, missing) & ~line->valid;
        l2->missed |= missing;
        fill_from_dram(l2, home, line, l2->is_one_lookup ? fetched : fetched & cache_part_around(&home->cache, missing),
                       access);
    }
    return answer_time(l2, line, sectors, access);
}

/* A read looks in the near partition first. What that lacks crosses the link from the line's home. */
static double serve_read(struct l2 *l2, struct l2_partition *near, struct l2_partition *home, struct l2_access *access)
{
    uint8_t sectors = access->request->sectors;
    /* Code and constants come through a cache that a GPC's SMs share, so their traffic is slight. */
    if (access->request->kind != REQUEST_FETCH)
        use_slice(l2, near, access, count_bits(sectors) * l2->read_sector_ns);
    struct cache_line *line = l2_line_in(l2, near, access);
    if (near == home)
        return l2_read_at_home(l2, home, line, sectors, access);
    uint8_t missing = sectors & ~line->valid;
    count_lookup(access->tally, sectors, missing);
    if (missing) {
        missing = near->cache.widened[missing];
        use_link(l2, near, access, count_bits(missing));
        use_slice(l2, home, access, count_bits(missing) * l2->read_sector_ns);
        struct cache_line uncached = {0};
        bool skips_home = l2->spares_home && mix_bits(access->request->line) % 2 &&
                          !cache_peek(&home->cache, access->set, access->request->line);
        double home_ns =
            l2_read_at_home(l2, home, skips_home ? &uncached : l2_line_in(l2, home, access), missing, access);
        start_fill(line, missing, access->now_ns, home_ns + l2->far_latency_ns);
    }
    return answer_time(l2, line, sectors, access);
}

static double look_up(struct l2 *l2, struct l2_route route, const struct request *request, double now_ns)
{
    struct l2_partition *near = &l2->partitions[route.near], *home = &l2->partitions[route.home];
    struct l2_access access = {
        .request = request, .tally = request->tally, .set = route.set, .slice = route.slice, .now_ns = now_ns};
    uint64_t *counts = request->tally->counts;
    unsigned sm_sectors = request->kind == REQUEST_FETCH ? 0 : count_bits(request->sectors);
    if (request->kind == REQUEST_ATOMIC || request->kind == REQUEST_REDUCTION)
        sm_sectors = request->repeats;
    counts[COUNTER_L2_SM_SECTORS] += sm_sectors;
    switch (request->kind) {
    case REQUEST_WRITE:
        counts[COUNTER_L2_WRITE_SECTORS] += sm_sectors;
        return l2_serve_write(l2, near, home, &access);
    case REQUEST_ATOMIC:
    case REQUEST_REDUCTION:
        return l2_serve_atomic(l2, near, home, &access);
    default:
        counts[COUNTER_L2_READ_SECTORS] += sm_sectors;
        return serve_read(l2, near, home, &access);
    }
}

/* Brings sectors that nobody waits for to their home. Gives how long a full queue holds up the request behind this. */
static double prefetch_to_home(struct l2 *l2, struct line_part part, struct tally *tally, double now_ns)
{
    struct l2_route route = l2_route_of(l2, 0, part.number);
    struct l2_partition *home = &l2->partitions[route.home];
    struct request request = {.line = part.number, .sectors = part.sectors, .kind = REQUEST_PREFETCH};
    struct l2_access access = {.request = &request,
                               .tally = tally,
                               .set = route.set + cache_part_of(&home->cache, part.sectors),
                               .slice = route.slice,
                               .now_ns = now_ns};
    const struct cache_line *kept = cache_peek(&home->cache, access.set, part.number);
    uint8_t missing = kept ? part.sectors & ~kept->valid : part.sectors;
    if (!missing)
        return 0;
    l2_save_set(l2, access.set);
    use_slice(l2, home, &access, 0);
    fill_from_dram(l2, home, l2_line_in(l2, home, &access), missing, &access);
    return access.wait_ns;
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
            wait_ns = later(wait_ns, prefetch_to_home(l2, last, request->tally, now_ns));
    }
    for (uint32_t step = 0; step < cache->prefetch_parts && request->kind == REQUEST_READ; step++) {
        struct line_part part = cache_part_ahead(cache, last, step);
        if (part.number != NO_LINE)
            wait_ns = later(wait_ns, prefetch_to_home(l2, part, request->tally, now_ns));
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
    return l2->is_one_lookup ? look_up(l2, route, request, now_ns) : serve_in_parts(l2, route, request, now_ns);
}
