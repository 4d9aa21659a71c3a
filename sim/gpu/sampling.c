#include "sim/gpu/gpu.h"

#include "sim/glimpse.h"

#include <math.h>

#define STEADY_PACE 0.015 /* a stretch may change the pace by this share */
#define ALIKE_BLOCKS 0.04 /* blocks seen may differ from the kernel's average, in instructions */
#define SLIGHT_SHARE 0.25 /* of DRAM's bandwidth, or of L2 filled, which is too little to matter */
#define LEAST_STRETCH_NS 1e3
#define LEAST_WAVES 3
#define ALIKE_COST 0.2   /* by which the accesses of skipped waves may differ from those seen */
#define LONGEST_WARP 1.5 /* times the longest seen; a longer one may outlast the last wave */
enum { GLIMPSES = 32 };

static struct sampling_mark mark_at(const struct gpu *gpu, const struct kernel *kernel, double now_ns)
{
    struct tally tally = kernel_tally(gpu, kernel);
    return (struct sampling_mark){kernel->started_blocks, tally.counts[COUNTER_INSTRUCTIONS],
                                  l2_mark_of(&gpu->interconnect.l2, &tally, now_ns + kernel->leaps.passed_ns)};
}

/* The last waves must leave in L2 what the next kernel would find there, unless this one brings in little. */
static uint64_t tail_blocks(const struct gpu *gpu, const struct kernel *kernel, const struct sampling_mark *now)
{
    const struct sampling_mark *last = &kernel->sampling.last;
    double lines = (double)gpu->arch->l2.cache.size_bytes / LINE_BYTES;
    double block_lines = (now->l2.new_lines - last->l2.new_lines) / (double)(now->blocks - last->blocks);
    bool matters = block_lines * (double)(kernel->block_count - now->blocks) > SLIGHT_SHARE * lines;
    return max_u64(kernel->wave_blocks, matters ? (uint64_t)(lines / block_lines) : 0);
}

static bool has_long_warp(const struct kernel *kernel, uint64_t first_block, uint64_t end_block)
{
    for (uint64_t index = first_block; index < end_block; index++) {
        struct error ignored; /* replaying the block will fail in the same way */
        struct block_trace *block = launch_read_block(kernel->reader, index, &ignored);
        bool is_long =
            !block || (double)block_longest_warp(block) > LONGEST_WARP * (double)kernel->sampling.longest_warp;
        block_release(block);
        if (is_long)
            return true;
    }
    return false;
}

/* How many of the next `wanted` blocks, in whole units, are like those whose pace was measured. */
static uint64_t alike_blocks(struct gpu *gpu, const struct kernel *kernel, uint64_t wanted, uint64_t unit)
{
    const struct grid *grid = &kernel->grid;
    struct glimpse_source source = {kernel->reader, grid->launch, grid->program->code, &gpu->workspaces->footprints,
                                    grid->serial};
    struct glimpse seen, ahead;
    uint64_t first = kernel->started_blocks, step = divide_up(wanted / unit, GLIMPSES) * unit, count = 0;
    if (!glimpse_blocks(&source, kernel->sampling.base.blocks, first, &seen))
        return 0;
    while (count < wanted) {
        uint64_t end = min_u64(count + step, wanted);
        if (!glimpse_blocks(&source, first + count, first + end, &ahead) ||
            fabs(ahead.cost - seen.cost) > ALIKE_COST * seen.cost || has_long_warp(kernel, first + count, first + end))
            break;
        count = end;
    }
    return count;
}

static void skip_middle(struct gpu *gpu, struct kernel *kernel, const struct sampling_mark *now)
{
    uint64_t left = kernel->block_count - kernel->started_blocks, tail = tail_blocks(gpu, kernel, now);
    uint64_t unit = kernel->wave_blocks - kernel->wave_blocks % kernel->cluster_blocks;
    uint64_t skipped = left >= tail + unit && unit ? alike_blocks(gpu, kernel, (left - tail) / unit * unit, unit) : 0;
    kernel->sampling.skipped_blocks = skipped;
    kernel->sampling.next_mark_blocks = UINT64_MAX;
    kernel->started_blocks += skipped;
    kernel->ended_blocks += skipped;
}

/* True once another stretch leaves the pace as it is, and the blocks seen are like the rest. */
static bool measure_pace(struct kernel *kernel, const struct sampling_mark *now)
{
    struct sampling *sampling = &kernel->sampling;
    double blocks = (double)(now->blocks - sampling->base.blocks), earlier_pace = sampling->ns_per_block;
    double instructions = (double)(now->instructions - sampling->base.instructions);
    double likeness =
        instructions / blocks * (double)kernel->block_count / (double)kernel->grid.launch->warp_instructions;
    sampling->ns_per_block = (now->l2.ns - sampling->base.l2.ns) / blocks;
    return blocks >= LEAST_WAVES * (double)kernel->wave_blocks &&
           fabs(sampling->ns_per_block - earlier_pace) < STEADY_PACE * earlier_pace &&
           fabs(likeness - 1) < ALIKE_BLOCKS;
}

void sampling_mark(struct gpu *gpu, struct kernel *kernel, double now_ns)
{
    struct sampling *sampling = &kernel->sampling;
    sampling->next_mark_blocks = kernel->started_blocks + kernel->wave_blocks;
    if (kernel->started_blocks > 2 * kernel->wave_blocks &&
        now_ns + kernel->leaps.passed_ns - sampling->last.l2.ns < LEAST_STRETCH_NS)
        return;
    struct sampling_mark now = mark_at(gpu, kernel, now_ns);
    sampling->first = now.blocks ? sampling->first : now;
    /* The first wave starts all at once, and the second as it ends: neither has the kernel's pace. */
    bool is_settled = now.blocks > 2 * kernel->wave_blocks &&
                      has_settled(gpu->arch, &sampling->first.l2, &sampling->last.l2, &now.l2, SLIGHT_SHARE);
    if (now.blocks > 2 * kernel->wave_blocks && now.instructions > sampling->base.instructions) {
        bool has_pace = measure_pace(kernel, &now);
        if (has_pace && is_settled && gpu->options->is_fast && gpu->kernel_count == 1)
            skip_middle(gpu, kernel, &now);
    }
    sampling->base = is_settled ? sampling->base : now;
    sampling->last = now;
}

double sampling_weight(const struct kernel *kernel)
{
    const struct launch *launch = kernel->grid.launch;
    double replayed = (double)max_u64(1, kernel->tally.counts[COUNTER_INSTRUCTIONS]);
    return fmax(1, launch->weight) *
           (kernel->sampling.skipped_blocks ? (double)launch->warp_instructions / replayed : 1);
}

/* A trace of too few waves to show a pace is stretched as a whole. */
double sampling_skipped_ns(const struct kernel *kernel)
{
    const struct sampling *sampling = &kernel->sampling;
    double added_share = fmax(1, kernel->grid.launch->weight) - 1;
    if (sampling->ns_per_block <= 0)
        return added_share * (kernel->end_ns - kernel->first_ns + kernel->leaps.passed_ns);
    return ((double)sampling->skipped_blocks + added_share * (double)kernel->block_count) * sampling->ns_per_block;
}
