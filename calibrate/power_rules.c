/* The clock under tensor load, and the price of each kind of activity. */
#include "calibrate/rules.h"

#include "common/numbers.h"

#include <math.h>

enum power_column { WATTS, GIGA_UNITS_PER_S, MHZ };
enum { FLOPS_PER_MULTIPLY_ADD = 2, FLOPS_PER_INSTRUCTION = FLOPS_PER_MULTIPLY_ADD * WARP_LANES };
/* The loads that read memory also fold each 16 bytes a lane with two logic instructions. */
static const double FOLDS_PER_BYTE = 2.0 / (16 * WARP_LANES);
/* A load this near the power limit ran at a lowered voltage, unless its clock held. */
static const double THROTTLED_POWER_SHARE = 0.95, THROTTLED_CLOCK_SHARE = 0.98;

static double clock_loss(const struct evidence *e)
{
    double loss = 1 - e->value / (clock_ghz(e) * 1e3);
    return loss < 0 ? 0 : loss;
}

static double further_clock_loss(const struct evidence *e)
{
    double loss = clock_loss(e) - e->arch->clock.tensor_step - e->arch->clock.tensor_sag;
    return loss < 0 ? 0 : loss;
}

static double dynamic_pj(const struct evidence *e, const struct reading *load)
{
    return (reading_at(load, WATTS) - e->arch->power.active_w) / reading_at(load, GIGA_UNITS_PER_S) * 1e3;
}

static double pj_of(const struct evidence *e, const char *name)
{
    const struct reading *load = readings_find(e->readings, name);
    bool is_throttled =
        reading_at(load, WATTS) > THROTTLED_POWER_SHARE * e->arch->power.limit_w &&
        reading_at(load, MHZ) < THROTTLED_CLOCK_SHARE * (1 - e->arch->clock.tensor_step) * clock_ghz(e) * 1e3;
    return is_throttled ? NAN : dynamic_pj(e, load);
}

static double own_pj(const struct evidence *e)
{
    return pj_of(e, e->row->name);
}

static double pj_per_flop(const struct evidence *e)
{
    return own_pj(e) / FLOPS_PER_INSTRUCTION;
}

static double tensor_pj_per_flop(const struct evidence *e)
{
    return own_pj(e) / FLOPS_PER_MULTIPLY_ADD;
}

static double over_fp32(const struct evidence *e)
{
    return own_pj(e) / (e->arch->energy.fp32_pj_per_flop * FLOPS_PER_INSTRUCTION);
}

static double issue_share(const struct evidence *e)
{
    return (over_fp32(e) * WARP_LANES - 1) / (WARP_LANES - 1);
}

static double l1_pj(const struct evidence *e)
{
    return (own_pj(e) + pj_of(e, "energy.memory/shared")) / 2 - FOLDS_PER_BYTE * pj_of(e, "energy.core/alu");
}

static double l2_pj(const struct evidence *e)
{
    return own_pj(e) - pj_of(e, "energy.memory/l1");
}

static double dram_pj(const struct evidence *e)
{
    return own_pj(e) - pj_of(e, "energy.memory/l2_read");
}

/* One load, in a loop that the power limit slows, against a lone kernel and the price at full voltage. */
static double voltage_exponent(const struct evidence *e)
{
    double full_pj = FLOPS_PER_MULTIPLY_ADD * e->arch->energy.tensor_pj_per_flop;
    double slowdown = other_reading(e, "clock.trains/wgmma_bf16/us=1000", 0) / reading_at(e->row, MHZ);
    return slowdown > 1.05 ? log(full_pj / dynamic_pj(e, e->row)) / log(slowdown) : NAN;
}

const struct rule power_rules[] = {
    {"clock.tensor_step", "", "clock.onset/wgmma_bf16_one_sm", -1, clock_loss},
    {"clock.tensor_step", "", "clock.rare_mma/period=1", -1, clock_loss},
    {"clock.tensor_droop", "", "clock.trains/wgmma_bf16_with_bulk_loads/us=200", 0, further_clock_loss},
    {"clock.tensor_droop", "", "clock.trains/mma_bf16/us=200", 0, further_clock_loss},

    {"power.limit", "", "energy.card/limit", 0, NULL},
    {"power.active", "", "energy.card/idle", 0, NULL},
    {"energy.fp32", "", "energy.core/fp32", WATTS, pj_per_flop},
    {"energy.fp32", "", "energy.core/fp32_half_of_the_sms", WATTS, pj_per_flop},
    {"energy.fp64", "", "energy.core/fp64", WATTS, pj_per_flop},
    {"energy.tensor", "", "energy.wgmma/wgmma_bf16_50_percent", WATTS, tensor_pj_per_flop},
    {"energy.tensor", "", "energy.wgmma/wgmma_bf16_25_percent", WATTS, tensor_pj_per_flop},
    {"energy.tensor", "", "energy.mma/mma_bf16", WATTS, tensor_pj_per_flop},
    {"energy.l1", "", "energy.memory/l1", WATTS, l1_pj},
    {"energy.l2", "", "energy.memory/l2_read", WATTS, l2_pj},
    {"energy.dram", "", "energy.memory/dram_read", WATTS, dram_pj},
    {"energy.issue_share", "", "energy.core/fp32_one_lane", WATTS, issue_share},
    {"energy.integer_ratio", "", "energy.core/alu_on_indices", WATTS, over_fp32},
    {"energy.fp16_ratio", "", "energy.core/fp16", WATTS, over_fp32},
    {"energy.sfu_ratio", "", "energy.core/sfu", WATTS, over_fp32},
    {"power.voltage_exponent", "", "energy.wgmma/wgmma_bf16", WATTS, voltage_exponent},
    {0},
};
