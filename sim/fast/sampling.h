/* The blocks of a kernel that are not replayed: waves that --fast skips, or those that the trace of a cut grid or of
 * a sample leaves out. They take their time from the pace of the replayed ones.
 *
 * These functions are the only hooks that the GPU calls. No unit of an SM or of the memory system knows of them. */
#ifndef SIM_FAST_SAMPLING_H
#define SIM_FAST_SAMPLING_H

#include "sim/fast/cut_grid.h"
#include "sim/fast/slice.h"
#include "sim/fast/waves.h"

struct sampling {
    uint64_t next_mark_blocks;
    struct waves waves;
    struct cut_grid cut;
    struct slice slice;
    uint64_t skipped_blocks; /* of the trace's own */
    /* Of all that are not replayed. */
    double skipped_ns;
    struct demands skipped;
};

/* Call when the kernel's next block is about to start, and it is block `next_mark_blocks` or later. */
void sampling_mark(struct gpu *gpu, struct kernel *kernel, double now_ns);

/* Call before L2 serves a quantum's transfers. */
void sampling_before_serving(struct gpu *gpu, const transfer_list *const *lists, size_t list_count);

/* Call once it has ended, before the rest. False when memory ran out. */
bool sampling_finish(struct gpu *gpu, struct kernel *kernel);

/* How many instructions the kernel really has for each that was replayed. */
double sampling_weight(const struct kernel *kernel);

/* Makes the kernel's tally that of all its blocks. */
void sampling_complete_tally(struct kernel *kernel);

#endif
