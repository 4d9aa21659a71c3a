#include "sim/gpu/settling.h"

#include <math.h>

#define SLIGHT_SHARE 0.1 /* of the traffic, that L2 may keep from DRAM */

struct l2_mark l2_mark_of(const struct l2 *l2, const struct tally *tally, double ns)
{
    const uint64_t *counts = tally->counts;
    struct l2_mark mark = {.ns = ns,
                           .read_bytes = counts[COUNTER_L2_READ_SECTORS] * SECTOR_BYTES,
                           .written_bytes = counts[COUNTER_L2_WRITE_SECTORS] * SECTOR_BYTES,
                           .dram_read_bytes = counts[COUNTER_DRAM_READ_BYTES],
                           .dram_written_bytes = counts[COUNTER_DRAM_WRITE_BYTES]};
    for (uint32_t i = 0; i < l2->partition_count.value; i++)
        mark.new_lines += l2->partitions[i].cache.allocations;
    return mark;
}

/* As after a like kernel: nothing hits, and each write pushes out an older one. */
static bool passes_all_on(const struct l2_mark *last, const struct l2_mark *now)
{
    double reads = (double)(now->read_bytes - last->read_bytes);
    double writes = (double)(now->written_bytes - last->written_bytes);
    double kept = fabs(reads - (double)(now->dram_read_bytes - last->dram_read_bytes)) +
                  fabs(writes - (double)(now->dram_written_bytes - last->dram_written_bytes));
    return kept < SLIGHT_SHARE * (reads + writes);
}

bool has_settled(const struct arch *arch, const struct l2_mark *first, const struct l2_mark *last,
                 const struct l2_mark *now, double slight_load)
{
    double streaming_ns =
        (double)(now->new_lines - last->new_lines) * LINE_BYTES * 1e9 / arch->dram.bandwidth_bytes_per_s;
    return last->new_lines - first->new_lines >= arch->l2.cache.size_bytes / LINE_BYTES ||
           streaming_ns < slight_load * (now->ns - last->ns) || passes_all_on(last, now);
}
