/* Barriers, asynchronous copies, wgmma, TMA, clusters and polling loops: waits that simulated time decides. */
#include "tests/sim/simulate.h"

#include <string.h>

enum { SLEEP_NS = 20000 };

#define SLEEP "NANOSLEEP ; values=1"

static void nap(struct test_warp *warp)
{
    warp_values(warp, 0, ALL_LANES, 0, VALUES(SLEEP_NS));
}

/* Each kernel has two naps, which follow each other only if the wait between them holds. */
static double naps_in(const struct test_kernel *kernel)
{
    return simulate(kernel, (struct setup){0}).time_us * 1e3 / SLEEP_NS;
}

static void barrier_warp(struct test_warp *warp)
{
    const uint32_t *threads = warp->data;
    if (warp->warp == 0)
        nap(warp);
    if (warp->warp < 2)
        warp_values(warp, 1, ALL_LANES, 0, VALUES(3, *threads));
    if (warp->warp == 1)
        nap(warp);
    warp_run(warp, 2, 1);
}

static const char *const barrier_lines[] = {SLEEP, "BAR.SYNC ; values=2", "EXIT", NULL};

TEST(a_barrier_waits_for_all_warps_that_have_not_ended)
{
    uint32_t threads = 0;
    struct test_kernel kernel = {.lines = barrier_lines, .warp = barrier_warp, .data = &threads, .threads = 128};
    ASSERT_NEAR(naps_in(&kernel), 2, 0.04);
    threads = 32;
    ASSERT_NEAR(naps_in(&kernel), 1, 0.06);
}

TEST(a_deadlock_says_what_each_warp_waits_for)
{
    uint32_t threads = 96;
    struct test_kernel kernel = {
        .lines = barrier_lines, .warp = barrier_warp, .data = &threads, .threads = 128, .blocks = 3};
    struct result result = {0};
    struct error error;
    CU_ASSERT_FALSE(try_trace(build_trace(&kernel), (struct setup){0}, &result, &error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "deadlock, with 3 blocks"));
    CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "warp 1 waits for barrier 3 (64 of 96 threads"));
    result_free(&result);
}

static void diverged_warp(struct test_warp *warp)
{
    for (int half = 0; half < 2 - (int)warp->warp; half++) {
        warp->mask = warp->warp ? ALL_LANES : 0xffffU << 16 * half;
        if (half)
            warp_values(warp, 0, warp->mask, 0, VALUES(SLEEP_NS));
        warp_run(warp, 1, 1);
    }
    warp->mask = ALL_LANES;
    if (warp->warp)
        nap(warp);
    warp_run(warp, 2, 1);
}

TEST(a_diverged_warp_arrives_once_with_its_last_lanes)
{
    ASSERT_NEAR(naps_in(&(struct test_kernel){.lines = barrier_lines, .warp = diverged_warp, .threads = 64}), 2, 0.04);
}

static void copying_warp(struct test_warp *warp)
{
    for (uint64_t turn = 0; turn < turns_of(warp); turn++) {
        struct lane_operands operands = strided_operands(ALL_LANES, DATA_BASE + 512 * turn, 16);
        struct lane_operands shared = strided_operands(ALL_LANES, 0, 16);
        memcpy(operands.addresses[1], shared.addresses[0], sizeof operands.addresses[1]);
        warp_operands(warp, 0, &operands);
        warp_run(warp, 1, 2);
    }
    warp_run(warp, 3, 1);
}

TEST(groups_of_asynchronous_copies_overlap_as_far_as_the_wait_allows)
{
    const char *lines[] = {"LDGSTS.E.BYPASS.128 R1 R2:2 ; sets=2", "LDGDEPBAR ; write=0", "DEPBAR.LE ; immediate1=0",
                           "EXIT", NULL};
    struct test_kernel kernel = {.lines = lines, .warp = copying_warp};
    struct setup setup = {.settings = "l2.latency=1000 cycles", .cache = CACHE_WARM};
    ASSERT_NEAR(cycles_per_turn(kernel, 100, setup), 1000, 0.03);
    lines[2] = "DEPBAR.LE ; immediate1=3";
    ASSERT_NEAR(cycles_per_turn(kernel, 100, setup), 250, 0.03);
}

TEST(wgmma_runs_in_the_background_at_the_rate_of_its_pipe_or_its_operands)
{
    const char *lines[] = {"HGMMA.64x256x16.F32 R24:128 = UR4:4 R24:128 ; commits",
                           "WARPGROUP.DEPBAR.LE ; immediate1=1", "EXIT", NULL};
    struct test_kernel kernel = {.lines = lines, .threads = 128};
    struct setup setup = {.settings = "clock.pinned=true"};
    ASSERT_NEAR(cycles_per_turn(kernel, 100, setup), 128, 0.01);
    lines[1] = "WARPGROUP.DEPBAR.LE ; immediate1=0";
    CU_ASSERT(cycles_per_turn(kernel, 100, setup) > 170);
    lines[0] = "HGMMA.64x8x16.F32 R24:4 = UR4:4 R24:4";
    ASSERT_NEAR(cycles_per_turn(kernel, 100, setup), 18, 0.01);

    struct result result = {0};
    struct error error;
    CU_ASSERT_FALSE(try_trace(build_trace(&kernel), (struct setup){.gpu = "a100"}, &result, &error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "warpclock model"));
    result_free(&result);
}

TEST(the_clock_droops_with_tensor_activity_unless_it_is_pinned)
{
    static const char *const lines[] = {"HGMMA.64x256x16.F32 R24:128 = UR4:4 R24:128", "EXIT", NULL};
    uint64_t turns = 1000;
    struct test_kernel kernel = {.lines = lines, .warp = loop_warp, .data = &turns, .threads = 128, .blocks = 132};
    const char *settings =
        "clock.tensor_step=0.1;clock.tensor_sag=0.05;clock.tensor_droop=0.15;clock.droop_threshold=0.01";
    ASSERT_NEAR(simulate(&kernel, (struct setup){.settings = settings}).clock_mhz, 1980 * 0.7, 0.02);
    ASSERT_NEAR(simulate(&kernel, (struct setup){.settings = "clock.pinned=true"}).clock_mhz, 1980, 0.001);
    kernel.blocks = 1;
    ASSERT_NEAR(simulate(&kernel, (struct setup){.settings = settings}).clock_mhz, 1980 * 0.9, 0.01);
}

static const char *const mbarrier_lines[] = {SLEEP " wait=0",
                                             "SYNCS.EXCH.64 ; sets=1 values=2",
                                             "UCGABAR_ARV",
                                             "UCGABAR_WAIT",
                                             "SYNCS.ARRIVE.TRANS64 ; sets=1 values=2",
                                             "UBLKCP.S.G ; sets=1 values=4",
                                             "SYNCS.PHASECHK.TRANS64.TRYWAIT P0 = ; sets=1 values=2 write=0",
                                             "EXIT ; wait=0",
                                             NULL};

/* Rank 0 naps, and then loads for both blocks. Rank 1 naps once the data is there. */
static void multicast_warp(struct test_warp *warp)
{
    enum { BYTES = 4096, MBARRIER = 0x400 };
    uint32_t own = (uint32_t)warp->block << SHARED_RANK_SHIFT | MBARRIER;
    warp_values(warp, 1, 1, own, VALUES(1));
    warp_run(warp, 2, 2);
    warp_values(warp, 4, 1, own, VALUES(1, BYTES));
    if (warp->block == 0) {
        nap(warp);
        warp_values(warp, 5, 1, DATA_BASE, VALUES(0x800, own, 3, BYTES));
    }
    warp_values(warp, 6, ALL_LANES, own, VALUES(0, 1));
    if (warp->block == 1)
        nap(warp);
    warp_run(warp, 7, 1);
}

TEST(a_multicast_reads_once_and_completes_each_receivers_mbarrier)
{
    struct test_kernel kernel = {
        .lines = mbarrier_lines, .warp = multicast_warp, .blocks = 2, .operation.launch.cluster = {2, 1, 1}};
    ASSERT_NEAR(naps_in(&kernel), 2.05, 0.03);
    CU_ASSERT_EQUAL(simulate(&kernel, (struct setup){0}).counters[COUNTER_L2_READ_SECTORS], 4096.0 / 32);
}

static void cluster_warp(struct test_warp *warp)
{
    if (warp->block == 0)
        nap(warp);
    warp_run(warp, 2, 2);
    if (warp->block == *(const uint64_t *)warp->data)
        nap(warp);
    warp_run(warp, 7, 1);
}

TEST(a_cluster_barrier_holds_only_its_own_cluster)
{
    uint64_t second_sleeper = 3;
    struct test_kernel kernel = {.lines = mbarrier_lines,
                                 .warp = cluster_warp,
                                 .data = &second_sleeper,
                                 .blocks = 8,
                                 .threads = 64,
                                 .operation.launch.cluster = {4, 1, 1}};
    ASSERT_NEAR(naps_in(&kernel), 2, 0.04);
    second_sleeper = 4;
    ASSERT_NEAR(naps_in(&kernel), 1, 0.06);
}

static void register_warp(struct test_warp *warp)
{
    if (warp->warp == 0)
        nap(warp);
    warp_run(warp, 1 + warp->warp, 1);
    if (warp->warp == 1)
        nap(warp);
    warp_run(warp, 3, 1);
}

TEST(a_warp_gets_more_registers_once_another_gives_them_up)
{
    static const char *const lines[] = {SLEEP, "USETMAXREG.DEALLOC ; immediate0=24",
                                        "USETMAXREG.TRY_ALLOC ; immediate0=40", "EXIT", NULL};
    ASSERT_NEAR(naps_in(&(struct test_kernel){.lines = lines, .warp = register_warp, .threads = 64}), 2, 0.04);
}

static void polling_warp(struct test_warp *warp)
{
    if (warp->block == 0)
        warp_values(warp, 2, ALL_LANES, DATA_BASE, VALUES(*(const uint32_t *)warp->data));
    nap(warp);
    if (warp->block == 1)
        warp_values(warp, 1, 1, DATA_BASE, VALUES(0));
    warp_run(warp, 3, 1);
}

TEST(a_polling_loop_ends_when_the_write_is_simulated_and_never_hangs)
{
    static const char *const lines[] = {SLEEP, "STG.E.STRONG.GPU R2:2 R4 ; sets=1 signals",
                                        "LDG.E.STRONG.GPU R0 = R2:2 ; sets=1 values=1 polls write=0", "EXIT", NULL};
    uint32_t awaited_writes = 1;
    struct test_kernel kernel = {.lines = lines, .warp = polling_warp, .data = &awaited_writes, .blocks = 2};
    ASSERT_NEAR(naps_in(&kernel), 2, 0.04);
    awaited_writes = 2;
    struct result result = simulate_trace(build_trace(&kernel), (struct setup){0});
    CU_ASSERT(has_note(&result, "polling loop"));
    result_free(&result);
}
