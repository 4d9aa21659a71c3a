/* Each kind of activity has a price, measured with random data at the voltage of the stock clock. A kernel that would
 * draw more than the power limit gets the energy that it has in a sustained loop, where clock and voltage have fallen.
 */
#include "archs/energy.h"

#include "archs/power.h"
#include "common/numbers.h"

#include <math.h>

enum { SECTOR_BYTES = 32, BANK_BYTES = 4, FLOPS_PER_MULTIPLY_ADD = 2, BISECTIONS = 40 };
static const double JOULES_PER_PJ = 1e-12;
/* No card runs further below its stock clock, even if static power alone is over its limit. */
static const double MOST_SLOWDOWN = 10;

/* A bound is the time that a pipe needs at its full rate, so it gives back the pipe's work. */
static double pipe_results(const struct arch *arch, const struct kernel_result *kernel, enum limiter pipe,
                           double per_sm_and_cycle)
{
    double clock_mhz = kernel->clock_mhz > 0 ? kernel->clock_mhz : arch->sm.clock_hz / 1e6;
    return kernel->bounds_us[pipe] * clock_mhz * arch->sm.count * per_sm_and_cycle;
}

/* What an instruction costs, over its cost with all lanes active. */
static double lane_share(const struct arch *arch, const struct kernel_result *kernel)
{
    double lanes = kernel->counters[COUNTER_THREADS_PER_INSTRUCTION], fixed = arch->energy.issue_share;
    return fixed + (1 - fixed) * (lanes > 0 ? lanes / WARP_LANES : 1);
}

static void price_instructions(const struct arch *arch, const struct arch_energy *energy,
                               const struct kernel_result *kernel, double *pj)
{
    double fp32_pj = FLOPS_PER_MULTIPLY_ADD * energy->fp32_pj_per_flop, share = lane_share(arch, kernel);
    const struct {
        enum energy_part part;
        enum limiter pipe;
        double lanes, pj_per_lane;
    } pipes[] = {
        {ENERGY_FP32, LIMITER_FP32, arch->pipes.fp32.lanes, fp32_pj},
        {ENERGY_FP16, LIMITER_FP16, arch->pipes.fp16.lanes, fp32_pj * energy->fp16_ratio},
        {ENERGY_FP64, LIMITER_FP64, arch->pipes.fp64.lanes, FLOPS_PER_MULTIPLY_ADD * energy->fp64_pj_per_flop},
        {ENERGY_SFU, LIMITER_SFU, arch->pipes.sfu.lanes, fp32_pj * energy->sfu_ratio},
    };
    double other_lanes = (double)kernel->warp_instructions * WARP_LANES;
    for (size_t i = 0; i < COUNT_OF(pipes); i++) {
        double lanes = pipe_results(arch, kernel, pipes[i].pipe, pipes[i].lanes);
        pj[pipes[i].part] = lanes * share * pipes[i].pj_per_lane;
        other_lanes -= lanes;
    }
    pj[ENERGY_INTEGER] = fmax(other_lanes, 0) * share * fp32_pj * energy->integer_ratio;
    /* A busy cycle of the tensor cores costs about the same in every type. */
    pj[ENERGY_TENSOR] = pipe_results(arch, kernel, LIMITER_TENSOR, arch->tensor.fp16_fp32_sum) *
                        FLOPS_PER_MULTIPLY_ADD * energy->tensor_pj_per_flop;
}

static void price_traffic(const struct arch *arch, const struct arch_energy *energy, const double *counters, double *pj)
{
    double l2_sectors =
        fmax(counters[COUNTER_L2_SM_SECTORS], counters[COUNTER_L2_READ_SECTORS] + counters[COUNTER_L2_WRITE_SECTORS]);
    /* Bulk copies reach shared memory with no lookup in L1, and passes that conflict move no more data. */
    double l1_sectors = fmax(counters[COUNTER_L1_SECTORS], l2_sectors);
    double shared_passes = counters[COUNTER_SHARED_LOAD_WAVEFRONTS] - counters[COUNTER_SHARED_LOAD_CONFLICTS] +
                           counters[COUNTER_SHARED_STORE_WAVEFRONTS] - counters[COUNTER_SHARED_STORE_CONFLICTS];
    double l1_bytes = l1_sectors * SECTOR_BYTES + shared_passes * arch->shared.banks * BANK_BYTES;
    pj[ENERGY_L1] = l1_bytes * energy->l1_pj_per_byte;
    pj[ENERGY_L2] = l2_sectors * SECTOR_BYTES * energy->l2_pj_per_byte;
    pj[ENERGY_DRAM] =
        (counters[COUNTER_DRAM_READ_BYTES] + counters[COUNTER_DRAM_WRITE_BYTES]) * energy->dram_pj_per_byte;
}

/* A kernel in a loop. Its parts are at the stock voltage, and hold no static energy yet. */
struct loop {
    const struct arch *arch;
    const struct kernel_result *kernel;
    double static_share;
};

/* The least that the part of a kernel which follows the SM clock can take. */
static double clocked_us(const struct kernel_result *kernel)
{
    const double *bounds_us = kernel->bounds_us;
    double memory_us = fmax(bounds_us[LIMITER_DRAM], fmax(bounds_us[LIMITER_L2], bounds_us[LIMITER_ATOMICS]));
    double us = kernel->time_us - memory_us - bounds_us[LIMITER_LAUNCH];
    for (enum limiter limiter = LIMITER_ISSUE; limiter <= LIMITER_L1; limiter++)
        us = fmax(us, bounds_us[limiter]);
    return fmin(us, kernel->time_us);
}

static double overclock_ratio(const struct arch *arch)
{
    return fmax(1, arch->sm.clock_hz / arch->stock.point.clock_hz);
}

/* Memory gained nothing from a clock above the stock one, so it loses nothing down to there. Below that, the whole
 * chip slows down. */
static double loop_us(const struct loop *loop, double slowdown)
{
    double to_stock = fmin(slowdown, overclock_ratio(loop->arch));
    return fmax(loop->kernel->time_us, to_stock * clocked_us(loop->kernel)) * slowdown / to_stock;
}

/* A part's energy when the clock is divided by `slowdown`. DRAM has a voltage of its own. */
static double part_j(const struct loop *loop, enum energy_part part, double slowdown, double static_w)
{
    if (part == ENERGY_STATIC)
        return static_w * loop->static_share * loop_us(loop, slowdown) / 1e6;
    double scale = part == ENERGY_DRAM ? 1 : switching_scale(loop->arch, loop->arch->sm.clock_hz / slowdown);
    return loop->kernel->energy_parts_j[part] * scale;
}

static bool is_within_limit(const struct loop *loop, double slowdown)
{
    double joules = 0, static_w = limited_static_watts(loop->arch, loop->arch->sm.clock_hz / slowdown);
    for (enum energy_part part = 0; part < ENERGY_PART_COUNT; part++)
        joules += part_j(loop, part, slowdown, static_w);
    return joules <= loop->arch->power.limit_w * loop_us(loop, slowdown) / 1e6;
}

static double sustained_slowdown(const struct loop *loop)
{
    if (loop->arch->clock.is_pinned || is_within_limit(loop, 1))
        return 1;
    double too_fast = 1, slow_enough = MOST_SLOWDOWN * overclock_ratio(loop->arch);
    for (int step = 0; step < BISECTIONS; step++) {
        double middle = (too_fast + slow_enough) / 2;
        *(is_within_limit(loop, middle) ? &slow_enough : &too_fast) = middle;
    }
    return slow_enough;
}

static void estimate_sharing(const struct arch *arch, struct kernel_result *kernel, double static_share)
{
    struct arch_energy prices = energy_at_stock_voltage(arch);
    double pj[ENERGY_PART_COUNT] = {0};
    price_instructions(arch, &prices, kernel, pj);
    price_traffic(arch, &prices, kernel->counters, pj);
    for (enum energy_part part = 0; part < ENERGY_PART_COUNT; part++)
        kernel->energy_parts_j[part] = pj[part] * JOULES_PER_PJ;
    struct loop loop = {arch, kernel, static_share};
    double slowdown = sustained_slowdown(&loop);
    double static_w = slowdown > 1 ? limited_static_watts(arch, arch->sm.clock_hz / slowdown) : static_watts(arch);
    kernel->sustained_us = loop_us(&loop, slowdown);
    kernel->energy_j = 0;
    for (enum energy_part part = 0; part < ENERGY_PART_COUNT; part++) {
        kernel->energy_parts_j[part] = part_j(&loop, part, slowdown, static_w);
        kernel->energy_j += kernel->energy_parts_j[part];
    }
}

void estimate_kernel_energy(const struct arch *arch, struct kernel_result *kernel)
{
    estimate_sharing(arch, kernel, 1);
}

void estimate_energy(const struct arch *arch, struct result *result)
{
    double summed_us = 0, busy_us = fmax(result->time_us, result->busy_us); /* of all GPUs together */
    for (size_t i = 0; i < result->kernels.count; i++)
        summed_us += result->kernels.items[i].time_us;
    result->energy_j = 0;
    for (size_t i = 0; i < result->kernels.count; i++) {
        if (!result->kernels.items[i].op.text)
            estimate_sharing(arch, &result->kernels.items[i], summed_us > busy_us ? busy_us / summed_us : 1);
        result->energy_j += result->kernels.items[i].energy_j;
    }
}
