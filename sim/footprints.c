#include "sim/footprints.h"

#include "sim/gpu/gpu.h"

#include <math.h>
#include <string.h>

enum { PROBES = 32 };

/* Sets fill unevenly, so it takes more than L2 holds to push all older lines out. */
static const double TURNOVERS = 1.5;

/* Extents without an address take turns in a range that no GPU gives out. */
static const uint64_t FIRST_UNPLACED = UINT64_C(1) << 36, UNPLACED_BYTES = UINT64_C(1) << 35;

/* A line that an SM of another partition uses also leaves a copy there, so L2 holds less data than its size. */
static double capacity_bytes(const struct gpu *gpu)
{
    const struct arch_l2 *config = &gpu->arch->l2;
    return (double)config->cache.size_bytes / (2 - 1.0 / config->partitions);
}

void leave_used_line(struct l2 *l2, uint32_t line, bool is_written, uint32_t partition)
{
    l2_leave_line(l2, line, is_written);
    struct l2_route route = l2_route_of(l2, partition, line);
    struct cache *near = &l2->partitions[route.near].cache;
    if (route.near == route.home || l2->keeps_nothing || (is_written && near->writes_evict))
        return;
    for (uint8_t left = ALL_SECTORS; left;) {
        uint8_t sectors = cache_take_part(near, &left);
        uint32_t set = route.set + cache_part_of(near, sectors);
        struct cache_line *copy = cache_find(near, set, line);
        (copy ? copy : cache_allocate(near, set, line, NULL))->valid = sectors;
    }
}

/* The SM that used each line is taken at random. */
static void leave_extent(struct gpu *gpu, const struct extent *extent)
{
    struct l2 *l2 = &gpu->interconnect.l2;
    for (uint64_t address = extent_next_address(extent, extent->first); address < extent->end;
         address = extent_next_address(extent, (address / LINE_BYTES + 1) * LINE_BYTES))
        leave_used_line(l2, line_number(address), extent->is_written,
                        (uint32_t)(mix_bits(line_number(address)) % l2->partition_count.value));
}

void footprints_leave_lines(struct footprints *footprints, struct gpu *gpu)
{
    for (uint32_t i = 0; i < footprints->count; i++)
        leave_extent(gpu, &footprints->waiting[i]);
    footprints->count = 0;
}

static void drop_oldest(struct footprints *footprints, uint32_t count)
{
    footprints->count -= count;
    memmove(footprints->waiting, footprints->waiting + count, footprints->count * sizeof *footprints->waiting);
}

/* Drops what the later extents are sure to push out again. */
static void drop_evicted(struct footprints *footprints, double capacity)
{
    double room_bytes = TURNOVERS * capacity;
    for (uint32_t i = footprints->count; i--;) {
        struct extent *extent = &footprints->waiting[i];
        if (extent_bytes(extent) > room_bytes) {
            extent->first = extent->end - (uint64_t)(room_bytes / extent_density(extent));
            drop_oldest(footprints, i);
            return;
        }
        room_bytes -= extent_bytes(extent);
    }
}

/* Whether `later` has every row of `earlier`, where the two overlap. */
static bool has_rows_of(const struct extent *later, const struct extent *earlier)
{
    return !later->pitch_bytes ||
           (later->pitch_bytes == earlier->pitch_bytes && later->row_bytes >= earlier->row_bytes &&
            later->origin % later->pitch_bytes == earlier->origin % later->pitch_bytes);
}

/* Data that is used again moves to the end of the list, and stays dirty if it had not been written back. A use of only
 * the middle of an extent leaves that whole. */
static void take_over_reused(struct footprints *footprints, struct extent *later, double capacity)
{
    double depth_bytes = 0, dirty_bytes = 0;
    uint32_t first_kept = footprints->count;
    for (uint32_t i = footprints->count; i--;) {
        struct extent earlier = footprints->waiting[i];
        double bytes = extent_bytes(&earlier);
        if (earlier.first < later->end && later->first < earlier.end && has_rows_of(later, &earlier)) {
            if (later->first <= earlier.first)
                earlier.first = min_u64(later->end, earlier.end);
            else if (later->end >= earlier.end)
                earlier.end = later->first;
        }
        dirty_bytes += earlier.is_written && depth_bytes + bytes <= capacity ? bytes - extent_bytes(&earlier) : 0;
        depth_bytes += bytes;
        if (earlier.first < earlier.end)
            footprints->waiting[--first_kept] = earlier;
    }
    drop_oldest(footprints, first_kept);
    later->is_written |= 2 * dirty_bytes > extent_bytes(later);
}

static struct extent placed(struct footprints *footprints, struct extent extent)
{
    uint64_t bytes = (uint64_t)fmin(extent_bytes(&extent), (double)UNPLACED_BYTES / 2);
    uint64_t first = FIRST_UNPLACED + footprints->unplaced_bytes % UNPLACED_BYTES;
    footprints->unplaced_bytes += bytes;
    return (struct extent){first, first + bytes, .is_written = extent.is_written};
}

void footprints_add(struct footprints *footprints, struct gpu *gpu, struct extent extent)
{
    if (extent.first == extent.end)
        return;
    if (!extent.first)
        extent = placed(footprints, extent);
    take_over_reused(footprints, &extent, capacity_bytes(gpu));
    if (footprints->count == MAX_WAITING_EXTENTS) {
        if (!footprints->is_history)
            leave_extent(gpu, footprints->waiting);
        drop_oldest(footprints, 1);
    }
    footprints->waiting[footprints->count++] = extent;
    drop_evicted(footprints, capacity_bytes(gpu));
}

static bool l2_holds(const struct l2 *l2, uint32_t line)
{
    uint32_t set = cache_set_of(&l2->partitions[0].cache, line);
    for (uint32_t i = 0; i < l2->partition_count.value; i++) {
        const struct cache_line *found = cache_peek(&l2->partitions[i].cache, set, line);
        if (found && (found->valid || found->written_words))
            return true;
    }
    return false;
}

/* Each probe lies in its own part of the extent, at a place that no pitch can keep in step with. */
static uint64_t probe_address(const struct extent *extent, unsigned probe)
{
    double place = (probe + (double)mix_bits(probe + 1) * 0x1p-64) / PROBES;
    uint64_t address =
        extent_next_address(extent, extent->first + (uint64_t)(place * (double)(extent->end - extent->first)));
    return address < extent->end ? address : extent->first;
}

/* A few addresses stand for the extent. One that waits in the list is a hit if less than L2 holds came after it. Of
 * those in the real L2, as many stay as the list leaves room for. */
double footprints_cached_share(const struct footprints *footprints, const struct gpu *gpu, const struct extent *extent)
{
    const struct l2 *l2 = &gpu->interconnect.l2;
    if (l2->keeps_nothing || !extent->first)
        return l2->is_ideal;
    uint64_t probes[PROBES];
    unsigned open_count = PROBES, waiting_hits = 0, real_hits = 0;
    for (unsigned i = 0; i < PROBES; i++)
        probes[i] = probe_address(extent, i);
    double room_bytes = capacity_bytes(gpu);
    for (uint32_t i = footprints->count; i-- && room_bytes > 0;) {
        const struct extent *later = &footprints->waiting[i];
        for (unsigned p = open_count; later->first < extent->end && extent->first < later->end && p--;)
            if (extent_holds(later, probes[p])) {
                waiting_hits += (double)(later->end - probes[p]) * extent_density(later) <= room_bytes;
                probes[p] = probes[--open_count];
            }
        room_bytes -= extent_bytes(later);
    }
    for (unsigned p = 0; p < open_count && room_bytes > 0; p++)
        real_hits += l2_holds(l2, line_number(probes[p]));
    double real_share = (double)real_hits / PROBES;
    return (double)waiting_hits / PROBES +
           (footprints->count ? fmin(real_share, fmax(0, room_bytes) / extent_bytes(extent)) : real_share);
}

double footprints_age(const struct footprints *history, const struct gpu *gpu, const struct extent *extent)
{
    double capacity = capacity_bytes(gpu), later_bytes = 0, left_bytes = (double)(extent->end - extent->first), sum = 0;
    for (uint32_t i = history->count; i-- && left_bytes > 0;) {
        const struct extent *used = &history->waiting[i];
        uint64_t first = max_u64(used->first, extent->first), end = min_u64(used->end, extent->end);
        double common_bytes = first < end ? fmin(left_bytes, (double)(end - first)) : 0;
        sum += common_bytes * fmin(TURNOVERS, (later_bytes + extent_bytes(used) / 2) / capacity);
        left_bytes -= common_bytes;
        later_bytes += extent_bytes(used);
    }
    return (sum + left_bytes * TURNOVERS) / (double)(extent->end - extent->first);
}

double footprints_dirty_share(const struct footprints *history, const struct gpu *gpu)
{
    double room_bytes = capacity_bytes(gpu), dirty_bytes = 0;
    for (uint32_t i = history->count; i-- && room_bytes > 0;) {
        double bytes = fmin(room_bytes, extent_bytes(&history->waiting[i]));
        dirty_bytes += history->waiting[i].is_written ? bytes : 0;
        room_bytes -= bytes;
    }
    return dirty_bytes / capacity_bytes(gpu);
}
