#include "sim/gpu/gpu.h"

#include <math.h>

#define STEADY_PACE 0.015 /* a stretch may change the pace by this share */
#define ALIKE_BLOCKS 0.04 /* blocks seen may differ from the kernel's average, in instructions */
#define SLIGHT_SHARE 0.25 /* of DRAM's bandwidth, or of L2 filled, which is too little to matter */
#define LEAST_STRETCH_NS 1e3
#define LEAST_WAVES 3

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

static void skip_middle(struct gpu *gpu, struct kernel *kernel, const struct sampling_mark *now)
{
    uint64_t left = kernel->block_count - kernel->started_blocks, tail = tail_blocks(gpu, kernel, now);
    uint64_t unit = kernel->wave_blocks - kernel->wave_blocks % kernel->cluster_blocks;
    uint64_t skipped = left > tail && unit ? (left - tail) / unit * unit : 0;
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
