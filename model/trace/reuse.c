#include "model/trace/reuse.h"

#include "decode/sectors.h"
#include "model/hit_share.h"

#include <math.h>

/* Chosen against the H100's validation kernels: of the far partitions' data, the share that a near one copies; and the
 * share of L2 that a kernel can leave dirty. */
static const double COPIED_SHARE = 0.9, DIRTY_SHARE = 0.5;

static double capacity_bytes(const struct arch *arch)
{
    return (double)arch->l2.cache.size_bytes / (1 + COPIED_SHARE * (1 - 1.0 / arch->l2.partitions));
}

/* Blocks share an array once they have asked for more than it spans. Scattered ones meet by chance before that. */
static double footprint_bytes(const struct region *region, double asked_bytes)
{
    double span = (double)(region->end - region->first);
    return 2 * region->scattered_bytes > asked_bytes ? span * -expm1(-asked_bytes / span) : fmin(span, asked_bytes);
}

static void remember(struct reuse_history *history, uint64_t first, uint64_t end)
{
    history->regions[history->count++ % REMEMBERED_REGIONS] = (struct past_region){first, end, history->touched_bytes};
}

/* Between two uses lie the rest of the earlier launch, all launches in between, and the start of this one. */
static double left_share(const struct reuse_history *history, const struct region *region, double capacity)
{
    double best = 0;
    for (size_t i = 0; i < min_u64(history->count, REMEMBERED_REGIONS); i++) {
        const struct past_region *past = &history->regions[i];
        double common = (double)min_u64(past->end, region->end) - (double)max_u64(past->first, region->first);
        if (common > 0)
            best = fmax(best, common / (double)(region->end - region->first) *
                                  hit_share(pow((history->touched_bytes - past->touched_before) / capacity, 2), 1));
    }
    return best;
}

/* Regular re-reads follow soon. Scattered ones hit only as often as L2 holds their array. */
static void add_misses(const struct arch *arch, const struct region *region, double left, double held,
                       struct l2_outcome *outcome)
{
    double asked_bytes = fmax(region->read_bytes, region->written_bytes), span = (double)(region->end - region->first);
    if (asked_bytes <= 0)
        return;
    bool is_scattered = 2 * region->scattered_bytes > asked_bytes;
    double first_share = footprint_bytes(region, asked_bytes) / asked_bytes;
    double missed_share = first_share * (1 - left) + (is_scattered ? (1 - first_share) * (1 - held) : 0);
    /* A sparse access takes a row and a whole burst, and a store that never fills its sector must read it. */
    double lines = is_scattered ? region->lines * missed_share : fmin(region->lines, span / LINE_BYTES) * (1 - left);
    bool is_sparse = asked_bytes * missed_share < lines * LINE_BYTES / 2;
    double fills = is_sparse || asked_bytes < span ? region->partial_bytes : 0;
    double read_bytes = (region->read_bytes + fills) * missed_share;
    outcome->dram_read_bytes +=
        is_sparse && read_bytes > 0 ? fmax(read_bytes, lines * (double)arch->dram.access_bytes) : read_bytes;
    outcome->dram_rows += is_sparse ? lines * ((read_bytes > 0) + (region->written_bytes > 0)) : 0;
    outcome->dram_written_bytes += region->written_bytes * missed_share;
}

struct l2_outcome reuse_launch(struct reuse_history *history, const struct arch *arch,
                               const struct launch_sample *sample)
{
    const struct region *regions = sample->regions.items, *end = regions ? regions + sample->regions.count : NULL;
    double capacity = capacity_bytes(arch), all_bytes = 0;
    struct l2_outcome outcome = {0};
    for (const struct region *region = regions; region < end; region++)
        all_bytes +=
            footprint_bytes(region, fmax(fmax(region->read_bytes, region->written_bytes), region->lines * LINE_BYTES));
    for (const struct region *region = regions; region < end; region++) {
        add_misses(arch, region, left_share(history, region, capacity), fmin(1, capacity / all_bytes), &outcome);
        /* A few lines do not spread evenly over the slices. */
        double lines = ceil((double)(region->end - region->first) / LINE_BYTES);
        outcome.atomic_ns += region->atomic_ns / fmin(arch->l2.slices, fmax(1, lines / 3));
    }
    double dirty_bytes = outcome.dram_written_bytes;
    /* A launch writes back what it cannot leave; after others have filled L2, also as much of theirs. */
    bool is_full = history->touched_bytes > capacity;
    outcome.dram_written_bytes = is_full ? dirty_bytes
                                         : fmax(0, dirty_bytes - DIRTY_SHARE * (double)arch->l2.cache.size_bytes *
                                                                     fmin(1, 2 * dirty_bytes / fmax(all_bytes, 1)));
    for (const struct region *region = regions; region < end; region++)
        remember(history, region->first, region->end);
    history->touched_bytes += all_bytes;
    return outcome;
}

void reuse_copy(struct reuse_history *history, uint64_t address, uint64_t bytes)
{
    remember(history, address, address + bytes);
    history->touched_bytes += (double)bytes;
}

double reuse_cached_share(const struct reuse_history *history, const struct arch *arch, const struct extent *extent)
{
    struct region region = {.first = extent->first, .end = extent->end};
    return extent->first ? left_share(history, &region, capacity_bytes(arch)) : 0;
}

/* Like a launch, a call is remembered by whole arrays, so the slices of one are joined again. */
void reuse_extents(struct reuse_history *history, const struct extent *extents, size_t count)
{
    double bytes = 0;
    for (const struct extent *extent = extents; extent < extents + count; extent++) {
        const struct extent *first_slice = extents;
        while (first_slice->origin != extent->origin)
            first_slice++;
        uint64_t end = extent->end;
        for (const struct extent *later = extent; later < extents + count; later++)
            end = later->origin == extent->origin ? max_u64(end, later->end) : end;
        if (extent->first && first_slice == extent)
            remember(history, extent->first, end);
        bytes += extent_bytes(extent);
    }
    history->touched_bytes += bytes;
}
