/* Memory that has passed through one GPU's L2 without being replayed. Putting it there line by line takes the host
 * milliseconds for each L2's worth, and a model's step makes thousands of library calls. So the extents wait in a list,
 * which is an LRU cache of its own, until a replayed kernel needs the real lines. */
#ifndef SIM_FOOTPRINTS_H
#define SIM_FOOTPRINTS_H

#include "common/extent.h"

struct gpu;
struct l2;

enum { MAX_WAITING_EXTENTS = 256 };

/* Starts zeroed. */
struct footprints {
    struct extent waiting[MAX_WAITING_EXTENTS]; /* the oldest first */
    uint32_t count;
    uint64_t unplaced_bytes; /* so far, of the extents that came without an address */
    bool is_history;         /* it only remembers what was used, and never puts that into L2 */
};

void footprints_add(struct footprints *footprints, struct gpu *gpu, struct extent extent);

/* How much of the extent L2 would hold, from 0 to 1, if all that waits had been put there. */
double footprints_cached_share(const struct footprints *footprints, const struct gpu *gpu, const struct extent *extent);

/* How long ago the extent was used, on average, in the share of L2's data that has come since. It is at most 1.5. */
double footprints_age(const struct footprints *history, const struct gpu *gpu, const struct extent *extent);
/* How much of what L2 would hold has been written. */
double footprints_dirty_share(const struct footprints *history, const struct gpu *gpu);

/* Leaves a line in its home partition, and in that of the SM that used it. */
void leave_used_line(struct l2 *l2, uint32_t line, bool is_written, uint32_t partition);
void footprints_leave_lines(struct footprints *footprints, struct gpu *gpu);

#endif
