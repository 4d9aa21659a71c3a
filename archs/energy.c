/* Each kind of activity has a price, measured with random data at the voltage of the stock clock. A kernel that would
 * draw more than the power limit gets the energy that it has in a sustained loop, where clock and voltage have fallen.
 */
#include "archs/energy.h"

#include "archs/power.h"
#include "archs/power_limit.h"
#include "common/numbers.h"

#include <math.h>

enum { SECTOR_BYTES = 32, BANK_BYTES = 4, FLOPS_PER_MULTIPLY_ADD = 2 };
static const double JOULES_PER_PJ = 1e-12;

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

void price_activity(const struct arch *arch, struct kernel_result *kernel)
{
    struct arch_energy prices = energy_at_stock_voltage(arch);
    double pj[ENERGY_PART_COUNT] = {0};
    price_instructions(arch, &prices, kernel, pj);
    price_traffic(arch, &prices, kernel->counters, pj);
    for (enum energy_part part = 0; part < ENERGY_PART_COUNT; part++)
        kernel->energy_parts_j[part] = pj[part] * JOULES_PER_PJ;
}

void settle_energy(const struct arch *arch, struct kernel_result *kernel, double static_share)
{
    struct power_demand demand = kernel_demand(kernel);
    double slowdown = sustained_slowdown(arch, &demand), clock_hz = arch->sm.clock_hz / slowdown;
    double static_w = slowdown > 1 ? limited_static_watts(arch, clock_hz) : static_watts(arch);
    double *parts_j = kernel->energy_parts_j, switching = switching_scale(arch, clock_hz);
    kernel->sustained_us = slowed_time_us(arch, &demand, slowdown);
    kernel->energy_j = parts_j[ENERGY_STATIC] =
        static_w * static_share * (kernel->sustained_us - kernel->op.overhead_us) / 1e6;
    for (enum energy_part part = ENERGY_STATIC + 1; part < ENERGY_PART_COUNT; part++)
        kernel->energy_j += parts_j[part] *= part == ENERGY_DRAM ? 1 : switching;
}
