/* Skips the middle of a kernel of many waves. The first waves run until their pace is steady, and the last
 * ones run again, so the start and the tail are exact. */
#ifndef SIM_GPU_SAMPLING_H
#define SIM_GPU_SAMPLING_H

#include "sim/gpu/settling.h"

struct gpu;
struct kernel;

struct sampling_mark {
    uint64_t blocks, instructions;
    struct l2_mark l2;
};

struct sampling {
    struct sampling_mark first, base, last; /* the kernel's start; where its pace is measured from; the latest */
    uint64_t next_mark_blocks;
    double ns_per_block;
    uint64_t skipped_blocks;
    uint64_t longest_warp; /* in instructions, of the blocks started */
};

/* Call when the kernel's next block is about to start, and it is block `next_mark_blocks` or later. */
void sampling_mark(struct gpu *gpu, struct kernel *kernel, double now_ns);

/* Once it has ended: how many instructions the kernel really has for each that was replayed, and the time of the rest.
 */
double sampling_weight(const struct kernel *kernel);
double sampling_skipped_ns(const struct kernel *kernel);

#endif
