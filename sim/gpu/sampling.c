#include "sim/gpu/gpu.h"

#include <math.h>

#define STEADY_PACE 0.03  /* two stretches may differ by this share */
#define ALIKE_BLOCKS 0.1  /* and a stretch's blocks from the kernel's average, in instructions */
#define SLIGHT_SHARE 0.25 /* of DRAM's bandwidth, or of L2 filled, which is too little to matter */
#define LEAST_STRETCH_NS 2e3

static struct sampling_mark mark_at(const struct gpu *gpu, const struct kernel *kernel, double now_ns)
{
    struct tally tally = kernel_tally(gpu, kernel);
    struct sampling_mark mark = {kernel->started_blocks, tally.counts[COUNTER_INSTRUCTIONS], 0, now_ns};
    for (uint32_t i = 0; i < gpu->interconnect.l2.partition_count; i++)
        mark.new_lines += gpu->interconnect.l2.partitions[i].cache.allocations;
    return mark;
}

/* Until a kernel has filled L2, its writes cost nothing and its reads may hit, so its pace will still change. */
static bool has_steady_cache(const struct gpu *gpu, const struct kernel *kernel, const struct sampling_mark *now)
{
    const struct sampling *sampling = &kernel->sampling;
    double lines = (double)gpu->arch->l2.cache.size_bytes / LINE_BYTES;
    double new_lines = (uint32_t)(now->new_lines - sampling->last.new_lines);
    double streaming_ns = new_lines * LINE_BYTES * 1e9 / gpu->arch->dram.bandwidth_bytes_per_s;
    return (uint32_t)(sampling->last.new_lines - sampling->first.new_lines) >= lines ||
           streaming_ns < SLIGHT_SHARE * (now->ns - sampling->last.ns);
}

/* The last waves must leave in L2 what the next kernel would find there, unless this one brings in little. */
static uint64_t tail_blocks(const struct gpu *gpu, const struct kernel *kernel, const struct sampling_mark *now)
{
    const struct sampling_mark *last = &kernel->sampling.last;
    double lines = (double)gpu->arch->l2.cache.size_bytes / LINE_BYTES;
    double block_lines = (uint32_t)(now->new_lines - last->new_lines) / (double)(now->blocks - last->blocks);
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

void sampling_mark(struct gpu *gpu, struct kernel *kernel, double now_ns)
{
    struct sampling *sampling = &kernel->sampling;
    sampling->next_mark_blocks = kernel->started_blocks + kernel->wave_blocks;
    if (kernel->started_blocks > 2 * kernel->wave_blocks && now_ns - sampling->last.ns < LEAST_STRETCH_NS)
        return;
    struct sampling_mark now = mark_at(gpu, kernel, now_ns);
    sampling->first = now.blocks ? sampling->first : now;
    /* The first wave starts all at once, and the second as it ends: neither has the kernel's pace. */
    if (now.blocks > 2 * kernel->wave_blocks && now.instructions > sampling->last.instructions) {
        double instructions = (double)(now.instructions - sampling->last.instructions);
        double pace = (now.ns - sampling->last.ns) / instructions;
        double likeness = instructions / (double)(now.blocks - sampling->last.blocks) * (double)kernel->block_count /
                          (double)kernel->grid.launch->warp_instructions;
        bool is_steady =
            fabs(pace - sampling->ns_per_instruction) < STEADY_PACE * pace && fabs(likeness - 1) < ALIKE_BLOCKS;
        sampling->ns_per_instruction = is_steady ? (pace + sampling->ns_per_instruction) / 2 : pace;
        if (is_steady && gpu->options->is_fast && gpu->kernel_count == 1 && has_steady_cache(gpu, kernel, &now))
            skip_middle(gpu, kernel, &now);
    }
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
    double replayed_ns = kernel->sampling.ns_per_instruction * (double)kernel->tally.counts[COUNTER_INSTRUCTIONS];
    return (sampling_weight(kernel) - 1) * (replayed_ns > 0 ? replayed_ns : kernel->end_ns - kernel->first_ns);
}
