/* The card's description, and the parameters of an SM. */
#include "calibrate/rules.h"

#include "common/numbers.h"

#include <math.h>

/* A chain of shared loads also makes each next address, and ends at a barrier. */
static const double ADDRESS_CYCLES = 7.5;
/* The skip kernel has four branches a turn, and a divergent one switches lanes twice. */
static const double LANE_SWITCHES_PER_TURN = 8;

static double whole_mib(const struct evidence *e)
{
    return floor(e->value / (double)MIB);
}

/* Two transfers a clock. */
static double peak_dram_bandwidth(const struct evidence *e)
{
    return 2 * e->value / 1e3 * other_reading(e, "card.properties/memory_bus", 0) / 8;
}

const struct rule card_rules[] = {
    {"target", "", "card.properties/generation", 0, NULL},
    {"sm.count", "", "card.properties/sms", 0, NULL},
    {"sm.clock", "MHz", "card.properties/sm_clock", 0, NULL},
    {"sm.max_warps", "", "card.properties/warps_per_sm", 0, NULL},
    {"sm.max_blocks", "", "card.properties/blocks_per_sm", 0, NULL},
    {"l2.size", "B", "card.properties/l2", 0, NULL},
    {"dram.size", "MiB", "card.properties/memory", 0, whole_mib},
    {"dram.bandwidth", "GB/s", "card.properties/memory_clock", 0, peak_dram_bandwidth},
    {0},
};

/* The loop's own instructions add a few percent to an interval, so a rate just under a power of two is that power. */
static double rate_from_interval(const struct evidence *e, double results, double interval_cycles)
{
    double rate = results * e->arch->sm.sub_cores / interval_cycles, power_of_two = exp2(round(log2(rate)));
    return fabs(rate / power_of_two - 1) < 0.06 ? power_of_two : rate;
}

static double lanes(const struct evidence *e)
{
    return rate_from_interval(e, WARP_LANES, e->value);
}

static double mma_rate(const struct evidence *e)
{
    return rate_from_interval(e, reading_at(e->row, 0), e->value);
}

/* A wgmma runs on all the sub-cores. */
static double wgmma_rate(const struct evidence *e)
{
    return rate_from_interval(e, reading_at(e->row, 0) / e->arch->sm.sub_cores, e->value);
}

static double mma_rate_if_peak(const struct evidence *e)
{
    return e->arch->tensor.has_wgmma ? NAN : mma_rate(e);
}

static double mma_efficiency(const struct evidence *e)
{
    return mma_rate(e) / e->arch->tensor.bf16;
}

static double mma_latency(const struct evidence *e)
{
    return e->value - reading_at(e->row, -1);
}

static double divergence(const struct evidence *e)
{
    return floor((e->value - other_reading(e, "control.branches/skip/steps=16/lanes=0", 0)) / LANE_SWITCHES_PER_TURN);
}

static double barrier_per_warp(const struct evidence *e)
{
    const char *axis = "control.barriers/warps";
    return (reading_at(e->row, -1) - e->value) / (other_reading(e, axis, -1) - other_reading(e, axis, 0));
}

static double barrier(const struct evidence *e)
{
    return floor(e->value - barrier_per_warp(e));
}

static double shared_latency(const struct evidence *e)
{
    return e->value - ADDRESS_CYCLES;
}

/* A look at the barrier and the branch on it take about as long as each other. */
static double mbarrier_latency(const struct evidence *e)
{
    return e->value / 2;
}

static double constant_miss(const struct evidence *e)
{
    return e->value - other_reading(e, "code.constant_cache/bytes=1024", 0);
}

const struct rule sm_rules[] = {
    {"sm.divergence_latency", "", "control.branches/skip/steps=16/lanes=ffff", 0, divergence},
    {"sm.barrier_latency", "", "control.barriers/plain", 0, barrier},
    {"sm.barrier_latency_per_warp", "", "control.barriers/plain", 0, barrier_per_warp},

    {"pipes.fp32.lanes", "", "pipes.alone/Fadd", 2, lanes},
    {"pipes.fp32.latency", "", "pipes.alone/Fadd", 0, NULL},
    {"pipes.imad.lanes", "", "pipes.alone/Imad", 2, lanes},
    {"pipes.imad.latency", "", "pipes.alone/Imad", 0, NULL},
    {"pipes.alu.lanes", "", "pipes.alone/Shf", 2, lanes},
    {"pipes.alu.latency", "", "pipes.alone/Shf", 0, NULL},
    {"pipes.fp16.lanes", "", "pipes.alone/Hfma2", 2, lanes},
    {"pipes.fp16.latency", "", "pipes.alone/Hfma2", 0, NULL},
    {"pipes.fp64.lanes", "", "pipes.alone/Dfma", 2, lanes},
    {"pipes.fp64.latency", "", "pipes.alone/Dfma", 0, NULL},
    {"pipes.sfu.lanes", "", "pipes.alone/Ex2", 2, lanes},
    {"pipes.sfu.latency", "", "pipes.alone/Ex2", 0, NULL},
    {"pipes.convert.lanes", "", "pipes.alone/F2i", 2, lanes},
    {"pipes.convert.latency", "", "pipes.alone/F2i", 0, NULL},
    {"pipes.convert64.lanes", "", "pipes.alone/DoubleToLong", 2, lanes},
    {"pipes.convert64.latency", "", "pipes.alone/DoubleToLong", 0, NULL},
    {"pipes.shuffle_latency", "", "pipes.alone/Shfl", 0, NULL},

    {"tensor.fp16", "", "wgmma.shapes/a_shared/n=256", -1, wgmma_rate},
    {"tensor.fp16", "", "mma.types/fp16", -1, mma_rate_if_peak},
    {"tensor.fp16_fp32_sum", "", "wgmma.shapes/a_shared/n=256", -1, wgmma_rate},
    {"tensor.fp16_fp32_sum", "", "mma.types/fp16_fp32_sum", -1, mma_rate_if_peak},
    {"tensor.bf16", "", "wgmma.shapes/a_shared/n=256", -1, wgmma_rate},
    {"tensor.bf16", "", "mma.types/bf16", -1, mma_rate_if_peak},
    {"tensor.tf32", "", "wgmma.shapes/tf32/n=256", -1, wgmma_rate},
    {"tensor.tf32", "", "mma.types/tf32", -1, mma_rate_if_peak},
    {"tensor.int8", "", "wgmma.shapes/int8/n=256", -1, wgmma_rate},
    {"tensor.int8", "", "mma.types/int8", -1, mma_rate_if_peak},
    {"tensor.fp8", "", "wgmma.shapes/fp8/n=256", -1, wgmma_rate},
    {"tensor.mma_efficiency", "", "mma.types/bf16", -1, mma_efficiency},
    {"tensor.latency", "", "mma.types/bf16", 1, mma_latency},

    {"shared.latency", "", "shared.requests/stride=1", 6, shared_latency},
    {"shared.atomic_interval", "", "shared.atomics/same_word=1", 0, NULL},
    {"shared.mbarrier_latency", "", "async.steps/passing_wait", 0, mbarrier_latency},
    {"fetch.l1_latency", "", "code.straight/kib=48/blocks=1/warps=1/repeated", -1, NULL},
    {"fetch.constant_miss_latency", "", "code.constant_cache/bytes=4096", 0, constant_miss},
    {0},
};
