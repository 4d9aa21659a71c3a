/* The load with a bank conflict that docs/tour.md follows. Its latencies are the H100's measured ones. */
#include "tests/sim/simulate.h"

enum { SHARED_LATENCY_CYCLES = 23, PASS_LATENCY_CYCLES = 2, PASSES = 32 };

static void column_warp(struct test_warp *warp)
{
    for (uint64_t turn = 0; turn < turns_of(warp); turn++)
        warp_access(warp, 0, 0, PASSES * sizeof(float));
    warp_run(warp, 1, 1);
}

static double cycles_per_load(const char *settings)
{
    static const char *const lines[] = {"LDS R0 = R0 ; sets=1 write=0 wait=0", "EXIT", NULL};
    struct test_kernel kernel = {.lines = lines, .warp = column_warp, .blocks = 1, .threads = WARP_LANES};
    return cycles_per_turn(kernel, 200, (struct setup){.settings = settings});
}

TEST(each_further_pass_of_a_conflict_adds_to_the_latency)
{
    ASSERT_NEAR(cycles_per_load("sm.count=1"), SHARED_LATENCY_CYCLES + (PASSES - 1) * PASS_LATENCY_CYCLES, 0.005);
    ASSERT_NEAR(cycles_per_load("sm.count=1;l1.pass_latency=5"), SHARED_LATENCY_CYCLES + (PASSES - 1) * 5, 0.005);
}
