/* Code on another GPU than it was compiled for, where that GPU's compiler or data sheet says what to expect. */
#include "model/planners.h"
#include "tests/sim/simulate.h"

/* For each sub-core, with a warp on each. */
static double cycles_per_instruction(const char *line, const char *gpu)
{
    const char *const lines[] = {line, line, line, line, "EXIT", NULL};
    struct setup setup = {.gpu = gpu, .settings = "sm.branch_latency=0;pipes.imad.latency=1;pipes.alu.latency=1"};
    return cycles_per_turn((struct test_kernel){.lines = lines, .threads = 128}, 200, setup) / 4;
}

/* The stall counts are those that nvcc gives these lines. */
TEST(a_guard_is_waited_for_as_long_as_in_compiled_code)
{
    static const char *const lines[] = {"FSETP P0 = R0 ; stall=13", "@P0 FMUL R1 = R2 ; stall=4",
                                        "FADD R0 = R1 ; stall=1", "EXIT", NULL};
    struct setup setup = {.settings = "clock.pinned=true"};
    ASSERT_NEAR(cycles_per_turn((struct test_kernel){.lines = lines, .target_sm = 80}, 100, setup),
                cycles_per_turn((struct test_kernel){.lines = lines}, 100, setup), 0.01);
}

TEST(pascal_sets_a_constant_without_its_one_fp16_lane)
{
    ASSERT_NEAR(cycles_per_instruction("HFMA2.MMA R0 =", "p4"), 1, 0.01);
    ASSERT_NEAR(cycles_per_instruction("HFMA2 R0 = R1 R2", "p4"), 128, 0.01);
}

TEST(dot_products_run_at_their_own_rate)
{
    ASSERT_NEAR(cycles_per_instruction("IDP.4A.S8.S8 R0 = R1 R2", "p4"), 1, 0.01);
    ASSERT_NEAR(cycles_per_instruction("IDP.4A.S8.S8 R0 = R1 R2", "v100"), 2, 0.01);
    ASSERT_NEAR(cycles_per_instruction("IDP.4A.S8.S8 R0 = R1 R2", "gtx980"), 4 * 3, 0.01);
}

TEST(narrow_types_have_the_peaks_of_the_data_sheets)
{
    static const struct {
        const char *gpu;
        enum data_type dtype;
        double rated_mhz, tera_ops;
    } sheets[] = {{"p4", TYPE_INT8, 1063, 21.8},        {"titanx-pascal", TYPE_INT8, 1531, 44},
                  {"v100-sxm2", TYPE_INT8, 1530, 62.8}, {"t4", TYPE_INT8, 1590, 130},
                  {"a100", TYPE_INT8, 1410, 624},       {"p100-pcie", TYPE_FP16, 1303, 18.7},
                  {"p100-pcie", TYPE_INT8, 1303, 0},    {"m40", TYPE_INT8, 1114, 0},
                  {"l40s", TYPE_FP8, 2520, 733},        {"a100", TYPE_FP64, 1410, 19.5}};
    for (size_t i = 0; i < COUNT_OF(sheets); i++) {
        struct arch arch = arch_for((struct setup){.gpu = sheets[i].gpu});
        double per_cycle = 2 * multiplier_for(&arch, sheets[i].dtype).per_cycle * arch.sm.count;
        ASSERT_NEAR(per_cycle * sheets[i].rated_mhz / 1e6, sheets[i].tera_ops, 0.01);
    }
}
