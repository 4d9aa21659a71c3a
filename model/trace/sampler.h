/* What the files that sample a launch share. */
#ifndef MODEL_TRACE_SAMPLER_H
#define MODEL_TRACE_SAMPLER_H

#include "archs/bounds.h"
#include "decode/accesses.h"
#include "model/trace/sample.h"

enum { RECENT_LINES = 1 << 13, COPY_GROUPS = 8 };

typedef double cycles __attribute__((vector_size(OUTCOMES * sizeof(double))));

static inline cycles both(double value)
{
    return (cycles){value, value};
}

static inline cycles later_of(cycles a, cycles b)
{
    return (cycles){a[0] > b[0] ? a[0] : b[0], a[1] > b[1] ? a[1] : b[1]};
}

/* A line that the block has touched. `stamp` counts the lines that had been fetched by then. */
struct recent_line {
    uint64_t line, stamp;
    uint8_t sectors;
};

struct warp_state {
    struct warp_cursor *cursor;
    uint32_t next, end, active_mask;
    bool has_ended, has_waited;
    unsigned commits, wgmma_commits;
    cycles now, ready[MAX_SCOREBOARDS], pipe_free[PIPE_COUNT], groups[COPY_GROUPS], wgmma_groups[COPY_GROUPS];
};

struct sampler {
    const struct arch *arch;
    cycles miss_latency;
    double l1_latency;
    uint64_t serial;

    /* Of the launch being sampled. */
    const struct launch *launch;
    const struct program *program;
    struct launch_sample *sample;
    double class_ticks[CLASS_COUNT]; /* for sample->keys */
    uint64_t stamp, block_stamp, reach_lines;
    uint32_t warp; /* the one that runs */
    bool has_bulk_loads;

    struct warp_state warps[WARP_LANES];
    struct recent_line recent[RECENT_LINES];
    struct coalescer coalescer;
};

/* Each gives the latency. The first also adds the access to the sample. */
cycles access_memory(struct sampler *sampler, const struct op *op, const struct operands *operands);
cycles access_in_bulk(const struct sampler *sampler, const struct op *op, const struct operands *operands);

/* NULL for a bulk copy of consecutive bytes; otherwise `layout`, filled in. */
const struct tensor_layout *bulk_layout_in(const struct launch *launch, const struct op *op,
                                           const struct operands *operands, struct tensor_layout *layout);

/* Runs it alone on an SM, and gives its time. */
cycles run_block(struct sampler *sampler, struct block_trace *block);

#endif
