#include "sim/fast/functional.h"
#include "sim/gpu/gpu.h"

#include <math.h>

#define LEAST_STRETCH_NS 1e3
#define SLIGHT_LOAD 0.25 /* of DRAM's bandwidth, which is too little to matter */
#define SLIGHT_SHARE 0.1 /* of the traffic, that L2 may keep from DRAM */
enum { MOST_PASSES = 16 };

static struct cut_mark mark_at(const struct gpu *gpu, const struct kernel *kernel, double now_ns)
{
    struct tally tally = kernel_tally(gpu, kernel);
    const uint64_t *counts = tally.counts;
    return (struct cut_mark){.blocks = kernel->started_blocks,
                             .instructions = counts[COUNTER_INSTRUCTIONS],
                             .ns = now_ns,
                             .new_lines = l2_allocations(&gpu->interconnect.l2),
                             .read_bytes = counts[COUNTER_L2_READ_SECTORS] * SECTOR_BYTES,
                             .written_bytes = counts[COUNTER_L2_WRITE_SECTORS] * SECTOR_BYTES,
                             .dram_read_bytes = counts[COUNTER_DRAM_READ_BYTES],
                             .dram_written_bytes = counts[COUNTER_DRAM_WRITE_BYTES]};
}

/* As after a like kernel: nothing hits, and each write pushes out an older one. */
static bool passes_all_on(const struct cut_mark *last, const struct cut_mark *now)
{
    double reads = (double)(now->read_bytes - last->read_bytes);
    double writes = (double)(now->written_bytes - last->written_bytes);
    double kept = fabs(reads - (double)(now->dram_read_bytes - last->dram_read_bytes)) +
                  fabs(writes - (double)(now->dram_written_bytes - last->dram_written_bytes));
    return kept < SLIGHT_SHARE * (reads + writes);
}

/* Until a kernel has filled L2, its writes cost nothing and its reads may hit, so its pace will still change. */
static bool has_settled(const struct arch *arch, const struct cut_grid *cut, const struct cut_mark *now)
{
    const struct cut_mark *last = &cut->last;
    double streaming_ns =
        (double)(now->new_lines - last->new_lines) * LINE_BYTES * 1e9 / arch->dram.bandwidth_bytes_per_s;
    return last->new_lines - cut->first.new_lines >= arch->l2.cache.size_bytes / LINE_BYTES ||
           streaming_ns < SLIGHT_LOAD * (now->ns - last->ns) || passes_all_on(last, now);
}

void cut_grid_mark(const struct gpu *gpu, struct kernel *kernel, double now_ns)
{
    struct cut_grid *cut = &kernel->sampling.cut;
    /* The first wave starts all at once, and the second as it ends: neither has the kernel's pace. */
    bool has_pace = kernel->started_blocks > 2 * kernel->wave_blocks;
    kernel->sampling.next_mark_blocks = kernel->started_blocks + kernel->wave_blocks;
    if (has_pace && now_ns - cut->last.ns < LEAST_STRETCH_NS)
        return;
    struct cut_mark now = mark_at(gpu, kernel, now_ns);
    cut->first = now.blocks ? cut->first : now;
    if (has_pace && now.instructions > cut->base.instructions) {
        double blocks = (double)(now.blocks - cut->base.blocks);
        cut->ns_per_block = (now.ns - cut->base.ns) / blocks;
        cut->dram_read_bytes_per_block = (double)(now.dram_read_bytes - cut->base.dram_read_bytes) / blocks;
        cut->dram_written_bytes_per_block = (double)(now.dram_written_bytes - cut->base.dram_written_bytes) / blocks;
    }
    cut->base = has_pace && has_settled(gpu->arch, cut, &now) ? cut->base : now;
    cut->last = now;
}

static double missing_blocks(const struct kernel *kernel)
{
    return (kernel->grid.launch->weight - 1) * (double)kernel->block_count;
}

/* The blocks of half the traced rows, or planes. */
static uint64_t half_of(const struct kernel *kernel)
{
    const struct launch *launch = kernel->grid.launch;
    struct dimensions grid = launch->grid, cluster = launch->cluster;
    uint32_t rows = grid.z > cluster.z   ? grid.z / cluster.z
                    : grid.y > cluster.y ? grid.y / cluster.y
                                         : grid.x / cluster.x;
    return kernel->block_count / rows * (rows / 2);
}

/* By instruction: how far its lowest address moves from the half before `last_half` to that one. So a table that all
 * blocks read stays where it is. NULL on failure. */
static int64_t *find_steps(struct gpu *gpu, const struct kernel *kernel, struct pass_plan last_half)
{
    size_t count = kernel->grid.program->code->instruction_count + (size_t)1;
    uint64_t *lowest = malloc(2 * count * sizeof *lowest), half = last_half.end_block - last_half.first_block;
    int64_t *steps_bytes = lowest ? calloc(count, sizeof *steps_bytes) : NULL;
    for (size_t i = 0; lowest && i < 2 * count; i++)
        lowest[i] = UINT64_MAX;
    struct pass_plan before = {last_half.first_block - half, last_half.first_block, NULL, 0, lowest};
    last_half.lowest_addresses = lowest ? lowest + count : NULL;
    struct demands ignored = {0};
    bool is_done = steps_bytes && functional_pass(gpu, kernel, before, &ignored) &&
                   functional_pass(gpu, kernel, last_half, &ignored);
    for (size_t i = 0; is_done && i < count; i++)
        if (lowest[i] != UINT64_MAX && lowest[count + i] != UINT64_MAX)
            steps_bytes[i] = (int64_t)(lowest[count + i] - lowest[i]);
    free(lowest);
    if (is_done)
        return steps_bytes;
    free(steps_bytes);
    return NULL;
}

/* The last traced half is passed again and again, a step further on each time. Of many such passes only the last few
 * are made, since L2 would keep nothing of the others. Those count as the very last does. */
bool cut_grid_pass_rest(struct gpu *gpu, const struct kernel *kernel, struct demands *demands)
{
    uint64_t half = half_of(kernel);
    if (kernel->grid.launch->weight <= 1 || !half)
        return true;
    struct pass_plan plan = {.first_block = kernel->block_count - half, .end_block = kernel->block_count};
    int64_t *steps_bytes = find_steps(gpu, kernel, plan);
    uint64_t missing = (uint64_t)llround(missing_blocks(kernel)), passes = divide_up(missing, half);
    uint64_t omitted = passes - min_u64(passes, MOST_PASSES);
    struct demands whole = {0};
    bool is_done = steps_bytes;
    plan.steps_bytes = steps_bytes;
    for (plan.steps = omitted + 1; is_done && plan.steps <= passes; plan.steps++) {
        struct demands part = {0};
        plan.end_block = plan.first_block + min_u64(half, missing - (plan.steps - 1) * half);
        is_done = functional_pass(gpu, kernel, plan, &part);
        demands_add(demands, &part, 1);
        whole = plan.end_block == kernel->block_count ? part : whole;
    }
    demands_add(demands, &whole, (double)omitted);
    free(steps_bytes);
    return is_done;
}

/* The missing blocks may have other traffic than the traced ones, which met what the kernel before left in L2. That
 * changes the pace as far as DRAM set it. */
static double paced_ns(const struct arch *arch, const struct kernel *kernel)
{
    const struct cut_grid *cut = &kernel->sampling.cut;
    const double *amounts = kernel->sampling.skipped.amounts;
    if (cut->ns_per_block <= 0) /* a trace of too few waves to show a pace is stretched as a whole */
        return (kernel->grid.launch->weight - 1) * (kernel->end_ns - kernel->first_ns);
    double traced_dram_ns = dram_busy_ns(arch, cut->dram_read_bytes_per_block + cut->dram_written_bytes_per_block);
    double missing_dram_ns =
        dram_busy_ns(arch, amounts[DEMAND_DRAM_READ_BYTES] + amounts[DEMAND_DRAM_WRITE_BYTES]) / missing_blocks(kernel);
    return (cut->ns_per_block +
            time_share_of_work(traced_dram_ns / cut->ns_per_block) * (missing_dram_ns - traced_dram_ns)) *
           missing_blocks(kernel);
}

bool cut_grid_finish(struct gpu *gpu, struct kernel *kernel)
{
    struct sampling *sampling = &kernel->sampling;
    const struct cut_grid *cut = &sampling->cut;
    if (!functional_begin(gpu))
        return false;
    bool is_done = cut_grid_pass_rest(gpu, kernel, &sampling->skipped);
    functional_end(gpu, true);
    double *amounts = sampling->skipped.amounts;
    if (amounts[DEMAND_BLOCKS] <= 0) { /* a single block or cluster shows no step */
        struct demands replayed = demands_of_tally(gpu->arch, &kernel->tally);
        demands_add(&sampling->skipped, &replayed, kernel->grid.launch->weight - 1);
    }
    /* A gather from a large table does not move on, but other blocks would not find the same lines again. */
    amounts[DEMAND_DRAM_READ_BYTES] =
        fmax(amounts[DEMAND_DRAM_READ_BYTES], cut->dram_read_bytes_per_block * missing_blocks(kernel));
    sampling->skipped_ns =
        fmax(paced_ns(gpu->arch, kernel),
             dram_busy_ns(gpu->arch, amounts[DEMAND_DRAM_READ_BYTES] + amounts[DEMAND_DRAM_WRITE_BYTES]));
    struct error damage; /* which the caller reports */
    return is_done || sim_is_interrupted(gpu->options) || !launch_stayed_intact(kernel->reader, &damage);
}
