/* L2 as a whole: setting it up, where a line belongs, and changes to its contents that take no time. */
#include "sim/memory/l2.h"

#include "sim/memory/l2_access.h"

#include <math.h>
#include <stdlib.h>

static bool init_partition(const struct l2 *l2, struct l2_partition *partition, const struct arch_l2 *config,
                           uint8_t **storage, struct error *error)
{
    struct arch_cache part = config->cache;
    part.size_bytes /= config->partitions;
    partition->slices = calloc(l2->slices_per_partition.value, sizeof *partition->slices);
    partition->mshr_free_ns = calloc((size_t)l2->slices_per_partition.value * l2->misses_in_flight + 1, sizeof(double));
    if (!partition->slices || !partition->mshr_free_ns)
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
    l2->is_one_lookup = l2->keeps_nothing || (config->cache.line_bytes >= LINE_BYTES && !config->cache.prefetch_lines);
    l2->request_ns = 1e9 / config->requests_per_s;
    l2->read_sector_ns = SECTOR_BYTES * slices * 1e9 / config->read_bytes_per_s;
    /* The bandwidth is that of whole lines, each of which also sends its address; see use_write_port. */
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
    l2->partial.capacity = (uint32_t)(min_u64(config->partial_bytes, config->cache.size_bytes) / LINE_BYTES);
    l2->partial.lines = calloc(l2->partial.capacity, sizeof *l2->partial.lines);
    if (!l2->partial.lines)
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
        free(l2->partitions[i].mshr_free_ns);
    }
    free(l2->partial.lines);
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

struct l2_route l2_route_of(const struct l2 *l2, uint32_t partition, uint32_t line)
{
    return (struct l2_route){
        .set = cache_set_of(&l2->partitions[0].cache, line),
        .slice = (uint16_t)spread_evenly(quotient_of(line, l2->interleave_lines), l2->slices_per_partition),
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

/* Many passes differ from one in three ways.
 * - Blocks land in either partition by turns, so a line that is only read gains a copy wherever there is room.
 * - Partly written sectors get completed.
 * - If blocks do stay put, a line that only the other partition reads is never used at home, and is evicted there
 *   unless L2 is far too small. `spares_home` does about as much during the one pass: it keeps half of them out. */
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
        struct l2_access access = {.request = &request,
                                   .set = route.set + cache_part_of(&home->cache, request.sectors)};
        struct cache_line *kept = cache_find(&home->cache, access.set, line);
        if (!kept)
            kept = cache_allocate(&home->cache, access.set, line, NULL);
        kept->valid = request.sectors;
        if (is_written) {
            kept->written_words = home->cache.passes_writes ? 0 : words_of_sectors(request.sectors);
            l2_drop_other_copies(l2, home, home, &access);
        }
    }
}
