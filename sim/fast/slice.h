/* Replays a sample of a grid's blocks on a slice of the GPU: see decode/slice.h. The slice has all of L2's lines, so
 * the blocks that the trace lacks must still act on those. They do so in two ways. They push lines out, each as many as
 * a replayed block does. And where blocks share data, they bring in most of what the sample reads. */
#ifndef SIM_FAST_SLICE_H
#define SIM_FAST_SLICE_H

#include "decode/sizing.h"
#include "sim/memory/transfer.h"

struct gpu;
struct kernel;

enum { MAX_SHARED_BUFFERS = 8 };

struct slice_mark {
    double ns;
    uint64_t instructions;
};

struct slice {
    struct shared_buffer {
        uint32_t first_line, line_count;
        double first_read_share; /* of the sample's reads of it, those that no other block has made before */
    } shared[MAX_SHARED_BUFFERS];
    uint32_t shared_count;
    double sampled_lines;
    double written_share;          /* of the bytes that the launch uses */
    uint32_t seen_allocations;     /* of L2; wraps */
    double own_lines, other_lines; /* that the sample has brought into L2, and the others */
    struct slice_mark full, last;  /* the first wave has ended; the last block starts */
};

struct sizing slice_sizing(const struct gpu *gpu, const struct kernel *kernel);

/* See sampling_mark and sampling_finish. */
void slice_mark(struct gpu *gpu, struct kernel *kernel, double now_ns);
void slice_finish(const struct gpu *gpu, struct kernel *kernel);

/* Does the other blocks' part, before L2 serves these transfers. */
void slice_run_others(struct gpu *gpu, struct kernel *kernel, const transfer_list *const *lists, size_t list_count);

#endif
