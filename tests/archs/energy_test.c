/* Energy from activity, on a card with round numbers. */
#include "archs/card.h"
#include "archs/energy.h"
#include "archs/stock.h"
#include "tests/support/test.h"

#include <math.h>

/* 100 SMs of 128 lanes at 1 GHz do 25.6 TFLOP/s, which is 256 W at 10 pJ a FLOP. */
static struct arch round_card(void)
{
    struct arch arch;
    struct error error;
    CU_ASSERT_FATAL(arch_load("h100-sxm", &arch, &error));
    arch.sm.count = 100;
    arch.sm.clock_hz = 1e9;
    arch.power = (struct arch_power){.limit_w = 1000, .active_w = 100, .voltage_exponent = 2};
    arch.energy = (struct arch_energy){.fp32_pj_per_flop = 10,
                                       .tensor_pj_per_flop = 1,
                                       .l1_pj_per_byte = 10,
                                       .l2_pj_per_byte = 30,
                                       .dram_pj_per_byte = 60,
                                       .issue_share = 0.2,
                                       .integer_ratio = 0.5};
    arch_make_stock(&arch);
    return arch;
}

/* A millisecond in which every issue slot holds an FP32 multiply-add. */
static struct kernel_result fp32_kernel(void)
{
    struct kernel_result kernel = {.time_us = 1000, .clock_mhz = 1000, .warp_instructions = 400000000};
    kernel.bounds_us[LIMITER_FP32] = 1000;
    kernel.counters[COUNTER_THREADS_PER_INSTRUCTION] = 32;
    return kernel;
}

static void find_energy(const struct arch *arch, struct kernel_result *kernel)
{
    price_activity(arch, kernel);
    settle_energy(arch, kernel, 1);
}

static double watts_of(const struct arch *arch, struct kernel_result kernel)
{
    find_energy(arch, &kernel);
    return kernel_watts(&kernel);
}

TEST(arithmetic_costs_its_flops_on_top_of_static_power)
{
    struct arch arch = round_card();
    struct kernel_result kernel = fp32_kernel();
    find_energy(&arch, &kernel);
    CU_ASSERT_DOUBLE_EQUAL(kernel.energy_parts_j[ENERGY_STATIC], 0.1, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(kernel.energy_parts_j[ENERGY_FP32], 0.256, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(kernel.energy_j, 0.356, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(kernel.sustained_us, 1000, 0);
}

TEST(instructions_of_no_priced_pipe_cost_as_integer_ones)
{
    struct arch arch = round_card();
    struct kernel_result kernel = fp32_kernel();
    kernel.bounds_us[LIMITER_FP32] = 500;
    CU_ASSERT_DOUBLE_EQUAL(watts_of(&arch, kernel), 100 + 128 + 64, 1e-6);
}

TEST(idle_lanes_save_all_but_the_cost_of_issue)
{
    struct arch arch = round_card();
    struct kernel_result kernel = fp32_kernel();
    kernel.counters[COUNTER_THREADS_PER_INSTRUCTION] = 8;
    CU_ASSERT_DOUBLE_EQUAL(watts_of(&arch, kernel), 100 + 256 * (0.2 + 0.8 / 4), 1e-6);
}

TEST(a_byte_from_dram_pays_for_all_three_levels)
{
    struct arch arch = round_card();
    struct kernel_result kernel = {.time_us = 1000};
    kernel.counters[COUNTER_DRAM_READ_BYTES] = 1e9;
    kernel.counters[COUNTER_L2_READ_SECTORS] = 1e9 / 32;
    CU_ASSERT_DOUBLE_EQUAL(watts_of(&arch, kernel), 100 + 10 + 30 + 60, 1e-6);
}

/* At 80% of the clock and the voltage, 256 W of switching become 256 x 0.8^3. */
TEST(a_kernel_over_the_limit_runs_slower_at_a_lower_voltage)
{
    struct arch arch = round_card();
    struct kernel_result kernel = fp32_kernel();
    arch.power.limit_w = 100 + 256 * pow(0.8, 3);
    find_energy(&arch, &kernel);
    CU_ASSERT_DOUBLE_EQUAL(kernel.sustained_us, 1250, 1e-3);
    CU_ASSERT_DOUBLE_EQUAL(kernel.energy_parts_j[ENERGY_FP32], 0.256 * 0.64, 1e-6);
    CU_ASSERT_DOUBLE_EQUAL(kernel_watts(&kernel), arch.power.limit_w, 1e-3);
    arch.clock.is_pinned = true;
    CU_ASSERT_DOUBLE_EQUAL(watts_of(&arch, fp32_kernel()), 356, 1e-6);
}

/* Twice the clock needs twice the voltage: each FLOP costs four times as much, and they come twice as fast. */
TEST(an_overclocked_card_pays_for_its_voltage)
{
    struct arch arch = round_card();
    struct kernel_result kernel = fp32_kernel();
    arch.sm.clock_hz = 2e9;
    arch.power.limit_w = 1e4;
    kernel.clock_mhz = 2000;
    CU_ASSERT_DOUBLE_EQUAL(watts_of(&arch, kernel), 100 + 8 * 256, 1e-6);
    arch.power.limit_w = 356;
    find_energy(&arch, &kernel);
    CU_ASSERT_DOUBLE_EQUAL(kernel.sustained_us, 2000, 1e-3);
}

TEST(dram_is_no_slower_when_the_limit_takes_back_an_overclock)
{
    struct arch arch = round_card();
    struct kernel_result kernel = {.time_us = 1000, .bounds_us = {[LIMITER_DRAM] = 950}};
    kernel.counters[COUNTER_DRAM_READ_BYTES] = 1e9;
    kernel.counters[COUNTER_L2_READ_SECTORS] = 1e9 / 32;
    arch.sm.clock_hz = 2e9;
    arch.power.limit_w = 210;
    find_energy(&arch, &kernel);
    CU_ASSERT_DOUBLE_EQUAL(kernel.sustained_us, 1000, 0.5);
    CU_ASSERT_DOUBLE_EQUAL(kernel_watts(&kernel), 210, 1e-3);
}
