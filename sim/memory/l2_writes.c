/* Writes. Each goes to its line's home partition, and stays there until the line is evicted and written back to DRAM.
 */
#include "sim/memory/l2_access.h"

/* Writes have their own way into a slice, on which the address takes as long as a sector. */
static void use_write_port(struct l2 *l2, struct l2_partition *home, struct l2_access *access, unsigned sector_count)
{
    double hold_ns = (sector_count + 1) * l2->write_sector_ns;
    access->wait_ns =
        later(access->wait_ns, resource_take(&home->slices[access->slice].write_until_ns, access->now_ns, hold_ns));
    access->tally->l2_write_ns += hold_ns;
    use_slice(l2, home, access, 0);
}

/* Sends the line's dirty sectors to DRAM, and gives the wait. A sector that is only partly written must be read first,
 * to compute its error-correcting code. */
double l2_write_back(struct l2 *l2, struct l2_partition *home, struct l2_access *access, uint32_t number,
                     struct cache_line *line)
{
    uint8_t dirty = home->cache.widened[sectors_touched(line->written_words)], partial = dirty & ~line->valid;
    if (partial) {
        dram_read(&l2->dram, number, count_bits(partial), access->now_ns, access->tally);
        dram_close_row(&l2->dram, number); /* the write comes a round trip later */
        access->tally->counts[COUNTER_L2_SECTORS] += count_bits(partial);
    }
    double wait_ns = dram_write(&l2->dram, number, count_bits(dirty), access->now_ns, access->tally);
    stall_for_dram(l2, home, access, wait_ns);
    line->valid |= dirty;
    line->written_words = 0;
    return wait_ns;
}

static struct cache_line *line_to_write(struct l2 *l2, struct l2_partition *partition, struct l2_access *access)
{
    if (partition->cache.allocates_on_write)
        return l2_line_in(l2, partition, access);
    struct cache_line *line = cache_find(&partition->cache, access->set, access->request->line);
    return line ? line : uncached_line(l2, partition);
}

/* Unless the line is kept for a later write-back, the write is done only once DRAM has taken it. */
void l2_write_words(struct l2 *l2, struct l2_partition *home, struct cache_line *line, struct l2_access *access)
{
    const struct cache *cache = &home->cache;
    line->written_words |= access->request->words;
    line->valid |= cache_whole_sectors(cache, sectors_covered(line->written_words));
    if ((!cache->passes_writes && line != &home->uncached) || l2->is_ideal)
        return;
    double wait_ns = l2_write_back(l2, home, access, access->request->line, line);
    access->wait_ns = later(access->wait_ns, wait_ns);
    if (cache->writes_evict)
        line->valid &= (uint8_t)~cache->widened[access->request->sectors];
}

/* Partitions other than these two must not go on serving the old data. */
void l2_drop_other_copies(struct l2 *l2, const struct l2_partition *near, const struct l2_partition *home,
                          const struct l2_access *access)
{
    for (struct l2_partition *other = l2->partitions; other < l2->partitions + l2->partition_count.value; other++) {
        struct cache_line *copy =
            other == near || other == home ? NULL : cache_find(&other->cache, access->set, access->request->line);
        if (copy)
            copy->valid &= (uint8_t)~other->cache.widened[access->request->sectors];
    }
}

double l2_serve_write(struct l2 *l2, struct l2_partition *near, struct l2_partition *home, struct l2_access *access)
{
    const struct request *request = access->request;
    unsigned sector_count = count_bits(request->sectors);
    if (near != home) {
        use_link(l2, home, access, sector_count);
        if (!near->cache.writes_evict)
            line_to_write(l2, near, access)->valid |=
                cache_whole_sectors(&near->cache, sectors_covered(request->words));
        count_lookup(access->tally, request->sectors, 0);
    }
    use_write_port(l2, home, access, sector_count);
    struct cache_line *line = line_to_write(l2, home, access);
    bool was_partial = is_partial(line);
    l2_write_words(l2, home, line, access);
    if (!was_partial && is_partial(line))
        l2_track_partial_line(l2, access);
    count_lookup(access->tally, request->sectors, 0);
    l2_drop_other_copies(l2, near->cache.writes_evict ? home : near, home, access);
    return access->now_ns + access->wait_ns + l2->hit_latency_ns + (near == home ? 0 : l2->far_latency_ns);
}
