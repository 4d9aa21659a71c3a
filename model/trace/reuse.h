/* L2 by reuse distance, a region at a time: data hits if less than L2 holds was touched since its last use. */
#ifndef MODEL_TRACE_REUSE_H
#define MODEL_TRACE_REUSE_H

#include "common/extent.h"
#include "model/trace/sample.h"

enum { REMEMBERED_REGIONS = 256 };

struct past_region {
    uint64_t first, end;
    double touched_before; /* the history's total when its last use began */
};

/* Starts zeroed. */
struct reuse_history {
    struct past_region regions[REMEMBERED_REGIONS]; /* a ring */
    size_t count;
    double touched_bytes;
};

struct l2_outcome {
    double dram_read_bytes, dram_written_bytes, dram_rows;
    double atomic_ns; /* of the busiest slice */
};

/* Both add to the history of a GPU. */
struct l2_outcome reuse_launch(struct reuse_history *history, const struct arch *arch,
                               const struct launch_sample *sample);
void reuse_copy(struct reuse_history *history, uint64_t address, uint64_t bytes);

/* For what a library call passes over: the share of it that L2 holds, and its addition to the history. */
double reuse_cached_share(const struct reuse_history *history, const struct arch *arch, const struct extent *extent);
void reuse_extents(struct reuse_history *history, const struct extent *extents, size_t count);

#endif
