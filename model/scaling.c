/* A record does not say what limited a kernel, but its shape hints at it. One that stages tiles in much shared memory
 * may be bound by its products or by DRAM, so it takes the geometric mean of the two cards' ratios in those. Any other
 * is taken to stream through memory, as fast as DRAM or the SMs that it occupies allow. */
#include "model/scaling.h"

#include "common/numbers.h"
#include "model/planners.h"

enum { LEAST_TILED_SHARED_BYTES = 16 * KIB };

/* A grid with nearly a block for each SM would be sized for the other card too. */
static const double FILLING_SHARE = 0.9;

double peak_multiply_adds_per_s(const struct arch *arch, enum data_type dtype)
{
    double per_cycle = multiplier_for(arch, dtype).per_cycle;
    if (per_cycle == 0 && type_bytes(dtype) <= 2)
        per_cycle = multiplier_for(arch, TYPE_FP16).per_cycle;
    if (per_cycle == 0)
        per_cycle = multiplier_for(arch, TYPE_FP32).per_cycle;
    return per_cycle * arch->sm.count * arch->sm.clock_hz;
}

static double dram_bytes_per_s(const struct arch *arch)
{
    return arch->dram.bandwidth_bytes_per_s * arch->dram.efficiency;
}

/* `blocks` is infinite for a grid that fills any card. A CPU or TPU would not keep a GPU's grid. */
static double busy_sms(const struct arch *arch, double blocks)
{
    return arch->baseline.threads ? arch->sm.count : fmin(blocks, arch->sm.count);
}

static double stream_bytes_per_s(const struct arch *arch, double blocks)
{
    double ports = busy_sms(arch, blocks) * arch->interconnect.sm_read_bytes_per_cycle * arch->sm.clock_hz;
    return arch->baseline.threads ? dram_bytes_per_s(arch) : fmin(dram_bytes_per_s(arch), ports);
}

static double math_per_s(const struct arch *arch, enum data_type dtype, double blocks)
{
    return peak_multiply_adds_per_s(arch, dtype) * busy_sms(arch, blocks) / arch->sm.count;
}

/* Warpclock knows no links between GPUs, so a collective keeps its time. */
static double scaled_us(const struct recorded_kernel *recorded, const struct arch *source, const struct arch *target)
{
    if (!source || recorded->is_collective)
        return recorded->time_us;
    bool has_shape = recorded->blocks > 0;
    double blocks = has_shape && recorded->blocks < FILLING_SHARE * source->sm.count ? recorded->blocks : INFINITY;
    double stream_ratio = stream_bytes_per_s(source, blocks) / stream_bytes_per_s(target, blocks);
    double math_ratio = math_per_s(source, recorded->dtype, blocks) / math_per_s(target, recorded->dtype, blocks);
    bool may_multiply = !has_shape || recorded->shared_bytes >= LEAST_TILED_SHARED_BYTES;
    double start_us = fmin(recorded->time_us, launch_bound_us(source)), work_us = recorded->time_us - start_us;
    double stream_us = may_multiply ? fmin(work_us, 1e6 * recorded->tensor_bytes / dram_bytes_per_s(source)) : work_us;
    double start_ratio = launch_bound_us(source) > 0 ? launch_bound_us(target) / launch_bound_us(source) : 1;
    return start_us * start_ratio + stream_us * stream_ratio + (work_us - stream_us) * sqrt(stream_ratio * math_ratio);
}

/* Its activity is unknown, so the card is taken to draw halfway between its least and its most. */
void kernel_from_record(const struct recorded_kernel *recorded, const struct arch *source, const struct arch *target,
                        struct kernel_result *kernel)
{
    kernel->method = "scaled";
    kernel->limiter = LIMITER_LATENCY;
    kernel->time_us = scaled_us(recorded, source, target);
    kernel->clock_mhz = target->sm.clock_hz / 1e6;
    kernel->cycles = (uint64_t)fmin(kernel->time_us * kernel->clock_mhz, 0x1p63);
    kernel->energy_j = (target->power.active_w + target->power.limit_w) / 2 * kernel->time_us / 1e6;
    kernel->sustained_us = kernel->time_us;
}
