/* A trace made with --sample holds only the first rows of a large grid. The rest is taken to go on as those do: at
 * their pace, and with each instruction's addresses moving on as they did from the first half of them to the second. */
#ifndef SIM_FAST_CUT_GRID_H
#define SIM_FAST_CUT_GRID_H

#include "sim/fast/demands.h"

struct gpu;
struct kernel;

/* Running totals, at a moment in the kernel. */
struct cut_mark {
    uint64_t blocks, instructions;
    double ns;
    uint32_t new_lines; /* wraps */
    uint64_t read_bytes, written_bytes, dram_read_bytes, dram_written_bytes;
};

struct cut_grid {
    struct cut_mark first, base, last; /* the kernel's start; where its pace is measured from; the latest */
    double ns_per_block, dram_read_bytes_per_block, dram_written_bytes_per_block;
};

/* See sampling_mark and sampling_finish. */
void cut_grid_mark(const struct gpu *gpu, struct kernel *kernel, double now_ns);
bool cut_grid_finish(struct gpu *gpu, struct kernel *kernel);

/* Within a functional trial: passes the blocks that the trace leaves out, if any. False as functional_pass is, or when
 * memory ran out. */
bool cut_grid_pass_rest(struct gpu *gpu, const struct kernel *kernel, struct demands *demands);

#endif
