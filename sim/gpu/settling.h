/* Until a kernel has filled L2, its writes cost nothing and its reads may hit, so its pace will still change. */
#ifndef SIM_GPU_SETTLING_H
#define SIM_GPU_SETTLING_H

#include "sim/memory/l2.h"

/* Running totals, at a moment in a kernel. */
struct l2_mark {
    double ns;
    uint32_t new_lines; /* wraps */
    uint64_t read_bytes, written_bytes, dram_read_bytes, dram_written_bytes;
};

struct l2_mark l2_mark_of(const struct l2 *l2, const struct tally *tally, double ns);

/* Whether L2 treats the stretch from `last` to `now` as it will the rest of the kernel, which began at `first`.
 * New lines, copies in other partitions among them, do not matter while they stay below `slight_load` of DRAM's
 * bandwidth. */
bool has_settled(const struct arch *arch, const struct l2_mark *first, const struct l2_mark *last,
                 const struct l2_mark *now, double slight_load);

#endif
