#include "sim/gpu/gpu.h"

#include <math.h>

void sampling_mark(struct gpu *gpu, struct kernel *kernel, double now_ns)
{
    kernel->sampling.next_mark_blocks = UINT64_MAX;
    if (kernel->sizing.gpu_share > 0)
        slice_mark(gpu, kernel, now_ns);
    else if (kernel->grid.launch->weight > 1)
        cut_grid_mark(gpu, kernel, now_ns);
    else if (gpu->options->is_fast)
        waves_mark(gpu, kernel, now_ns);
}

void sampling_before_serving(struct gpu *gpu, const transfer_list *const *lists, size_t list_count)
{
    if (gpu->kernel_count && gpu->kernels[0]->sizing.gpu_share > 0 && gpu->kernels[0]->started_blocks)
        slice_run_others(gpu, gpu->kernels[0], lists, list_count);
}

bool sampling_finish(struct gpu *gpu, struct kernel *kernel)
{
    if (kernel->sizing.gpu_share > 0) {
        slice_finish(gpu, kernel);
        return true;
    }
    return kernel->grid.launch->weight <= 1 || cut_grid_finish(gpu, kernel);
}

double sampling_weight(const struct kernel *kernel)
{
    const struct launch *launch = kernel->grid.launch;
    double replayed = (double)max_u64(1, kernel->tally.counts[COUNTER_INSTRUCTIONS]);
    return kernel->sampling.skipped_blocks ? (double)launch->warp_instructions / replayed : fmax(1, launch->weight);
}

static double dram_bytes(const struct tally *tally)
{
    return (double)tally->counts[COUNTER_DRAM_READ_BYTES] + (double)tally->counts[COUNTER_DRAM_WRITE_BYTES];
}

static uint64_t count_of(double amount)
{
    return (uint64_t)fmin(amount + 0.5, 0x1p63);
}

/* Most of it grows with the instructions. What depends on L2's contents comes from the pass. */
void sampling_complete_tally(struct kernel *kernel)
{
    double weight = sampling_weight(kernel);
    if (weight <= 1)
        return;
    struct tally *tally = &kernel->tally, replayed = *tally;
    const double *skipped = kernel->sampling.skipped.amounts;
    uint64_t *counts = tally->counts;
    double hits = (double)counts[COUNTER_L2_HITS] + skipped[DEMAND_L2_HITS];
    double hit_rate = hits / fmax(1, (double)counts[COUNTER_L2_SECTORS] + skipped[DEMAND_L2_SECTORS]);
    tally_add(tally, &replayed, weight - 1);
    counts[COUNTER_L2_HITS] = count_of(hit_rate * (double)counts[COUNTER_L2_SECTORS]);
    counts[COUNTER_DRAM_READ_BYTES] =
        count_of((double)replayed.counts[COUNTER_DRAM_READ_BYTES] + skipped[DEMAND_DRAM_READ_BYTES]);
    counts[COUNTER_DRAM_WRITE_BYTES] =
        count_of((double)replayed.counts[COUNTER_DRAM_WRITE_BYTES] + skipped[DEMAND_DRAM_WRITE_BYTES]);
    double dram_growth = dram_bytes(tally) / fmax(1, dram_bytes(&replayed));
    tally->dram_ns = replayed.dram_ns * dram_growth;
    tally->activate_ns = replayed.activate_ns * dram_growth;
}
