/* The ways to an answer sooner, which must give the same one: threads, repeats and sampled waves. */
#include "tests/sim/simulate.h"

#include <string.h>

static const char *const lines[] = {"LDG.E R0 = R2:2 ; sets=1 write=0",
                                    "FADD R0 = R0 R1 ; wait=0 stall=4",
                                    "BAR.SYNC ; values=2",
                                    "RED.E.ADD R2:2 R0 ; sets=1",
                                    "EXIT",
                                    NULL};

struct work {
    uint64_t turns, added_turns_per_1000_blocks;
};

static void working_warp(struct test_warp *warp)
{
    const struct work *work = warp->data;
    warp_access(warp, 0, DATA_BASE + mix_bits(warp->index) % 4096 * 128, 4);
    for (uint64_t turn = 0; turn < work->turns + work->added_turns_per_1000_blocks * warp->block / 1000; turn++)
        warp_run(warp, 1, 1);
    warp_run(warp, 2, 1);
    warp_access(warp, 3, DATA_BASE + warp->index % 1024 * 128, 4);
    warp_run(warp, 4, 1);
}

static struct test_kernel kernel_of(uint32_t blocks, const struct work *work)
{
    return (struct test_kernel){.lines = lines,
                                .warp = working_warp,
                                .data = work,
                                .blocks = blocks,
                                .threads = 256,
                                .operation.launch.barrier_count = 1};
}

static bool are_equal(const struct kernel_result *a, const struct kernel_result *b)
{
    bool is_equal = a->time_us == b->time_us;
    for (int i = 0; i < COUNTER_COUNT; i++)
        is_equal = is_equal && a->counters[i] == b->counters[i];
    for (int i = 0; i < LIMITER_COUNT; i++)
        is_equal = is_equal && a->bounds_us[i] == b->bounds_us[i];
    return is_equal;
}

TEST(any_number_of_threads_gives_the_same_result)
{
    struct test_kernel kernel = kernel_of(3000, &(struct work){.turns = 20});
    struct kernel_result one = simulate(&kernel, (struct setup){0});
    for (uint32_t threads = 2; threads < 200; threads *= 7) {
        struct kernel_result many = simulate(&kernel, (struct setup){.threads = threads});
        CU_ASSERT(are_equal(&one, &many));
    }
}

#define SMALL_GPU "sm.count=8;clock.pinned=true"

TEST(steady_waves_are_sampled_and_growing_blocks_are_not)
{
    struct work work = {.turns = 200};
    struct test_kernel kernel = kernel_of(2000, &work);
    struct kernel_result full = simulate(&kernel, (struct setup){.settings = SMALL_GPU, .cache = CACHE_WARM});
    struct kernel_result fast =
        simulate(&kernel, (struct setup){.settings = SMALL_GPU, .cache = CACHE_WARM, .is_fast = true});
    CU_ASSERT_STRING_EQUAL(fast.method, "sampled");
    ASSERT_NEAR(fast.time_us, full.time_us, 0.02);
    ASSERT_NEAR((double)fast.warp_instructions, (double)full.warp_instructions, 1e-6);
    ASSERT_NEAR(fast.counters[COUNTER_L1_LOAD_SECTORS], full.counters[COUNTER_L1_LOAD_SECTORS], 0.001);

    work = (struct work){.turns = 10, .added_turns_per_1000_blocks = 200};
    full = simulate(&kernel, (struct setup){.settings = SMALL_GPU});
    ASSERT_NEAR(simulate(&kernel, (struct setup){.settings = SMALL_GPU, .is_fast = true}).time_us, full.time_us, 0.03);
}

TEST(a_trace_of_the_first_blocks_stands_for_the_whole_grid)
{
    struct work work = {.turns = 200};
    struct test_kernel whole = kernel_of(2000, &work), part = kernel_of(500, &work);
    part.operation.launch.weight = 4;
    struct kernel_result sampled = simulate(&part, (struct setup){.settings = SMALL_GPU});
    CU_ASSERT_STRING_EQUAL(sampled.method, "sampled");
    ASSERT_NEAR(sampled.counters[COUNTER_WAVES], 2000.0 / (8 * 8), 1e-9); /* 8 SMs of 8 blocks */
    ASSERT_NEAR(sampled.time_us, simulate(&whole, (struct setup){.settings = SMALL_GPU}).time_us, 0.03);
}

static struct result alternate_two_kernels(bool is_fast)
{
    struct test_kernel kernels[] = {kernel_of(100, &(struct work){.turns = 10}),
                                    kernel_of(200, &(struct work){.turns = 90})};
    struct trace_writer *writer = build_begin();
    for (int i = 0; i < 10; i++)
        build_kernel(writer, &kernels[i % 2]);
    build_operation(writer, &(struct operation){.launch = {.name = "kernel",
                                                           .untraced_reason = REPEATED_LAUNCH,
                                                           .grid = {100, 1, 1},
                                                           .block = {256, 1, 1},
                                                           .cluster = {1, 1, 1},
                                                           .parent = NO_OPERATION,
                                                           .weight = 1}});
    return simulate_trace(build_end(writer), (struct setup){.is_fast = is_fast});
}

TEST(a_launch_repeats_an_equal_one_that_met_a_like_l2)
{
    struct result full = alternate_two_kernels(false), fast = alternate_two_kernels(true);
    unsigned repeats = 0;
    for (int i = 0; i < 10; i++) {
        CU_ASSERT_STRING_EQUAL(full.kernels.items[i].method, "sim");
        repeats += !strcmp(fast.kernels.items[i].method, "sampled");
    }
    /* The first two meet their data for the first time, so the next two are not like them. */
    for (int i = 0; i < 4; i++)
        CU_ASSERT_STRING_EQUAL(fast.kernels.items[i].method, "sim");
    CU_ASSERT(repeats >= 2);
    CU_ASSERT_STRING_EQUAL(full.kernels.items[10].method, "sampled");
    CU_ASSERT_EQUAL(full.kernels.items[10].time_us, full.kernels.items[8].time_us);
    ASSERT_NEAR(fast.time_us, full.time_us, 0.02);
    ASSERT_NEAR(fast.span_us, full.span_us, 0.02);
    result_free(&full);
    result_free(&fast);
}

/* Each block claims one piece more than it works on. */
static void claiming_warp(struct test_warp *warp)
{
    const uint64_t *pieces = warp->data;
    struct lane_operands claim = strided_operands(1, DATA_BASE, 0), nap = strided_operands(ALL_LANES, 0, 0);
    nap.values[0] = 20000;
    warp_operands(warp, 0, &claim);
    for (uint64_t piece = 0; piece < pieces[warp->block]; piece++) {
        warp_operands(warp, 1, &nap);
        warp_operands(warp, 0, &claim);
    }
    warp_run(warp, 2, 1);
}

TEST(work_that_was_claimed_unevenly_takes_the_time_of_even_claims)
{
    static const char *const claiming[] = {"ATOMG.E.ADD R0 = R2:2 R1 ; sets=1 write=0", "NANOSLEEP ; values=1 wait=0",
                                           "EXIT", NULL};
    static const uint64_t uneven[] = {1, 2, 3, 9}, even[] = {4, 4, 4, 3};
    struct test_kernel kernel = {.lines = claiming, .warp = claiming_warp, .data = even, .blocks = 4};
    double even_us = simulate(&kernel, (struct setup){0}).time_us;
    ASSERT_NEAR(even_us, 82, 0.02);
    kernel.data = uneven;
    ASSERT_NEAR(simulate(&kernel, (struct setup){0}).time_us, even_us, 0.01);
}

/* Some blocks have a long warp, or a stride of their own. */
struct oddity {
    uint64_t first_block, end_block, turns;
    int64_t stride_bytes;
};

static void odd_warp(struct test_warp *warp)
{
    const struct oddity *odd = warp->data;
    bool is_odd = warp->block >= odd->first_block && warp->block < odd->end_block;
    warp_access(warp, 0, DATA_BASE + warp->index % 512 * 4096, is_odd ? odd->stride_bytes : 4);
    for (uint64_t turn = 0; turn < (is_odd && warp->index % 8 == 3 ? odd->turns : 80); turn++)
        warp_run(warp, 1, 1);
    warp_run(warp, 4, 1);
}

static struct test_kernel odd_kernel(uint32_t blocks, const struct oddity *odd)
{
    return (struct test_kernel){.lines = lines,
                                .warp = odd_warp,
                                .data = odd,
                                .blocks = blocks,
                                .threads = 256,
                                .operation.launch.barrier_count = 1};
}

TEST(waves_with_a_long_warp_or_dearer_accesses_are_not_skipped)
{
    static const struct oddity oddities[] = {{4000, 4001, 20000, 4}, {3000, 5000, 80, 128}};
    for (const struct oddity *odd = oddities; odd < oddities + 2; odd++) {
        struct test_kernel kernel = odd_kernel(6000, odd);
        struct kernel_result fast = simulate(&kernel, (struct setup){.settings = SMALL_GPU, .is_fast = true});
        CU_ASSERT_STRING_EQUAL(fast.method, "sampled");
        ASSERT_NEAR(fast.time_us, simulate(&kernel, (struct setup){.settings = SMALL_GPU}).time_us, 0.03);
    }
}

static struct result widen_the_last_of_eight(bool is_fast)
{
    struct test_kernel kernels[] = {odd_kernel(400, &(struct oddity){0}),
                                    odd_kernel(400, &(struct oddity){0, 400, 80, 128})};
    struct trace_writer *writer = build_begin();
    for (int i = 0; i < 8; i++)
        build_kernel(writer, &kernels[i == 7]);
    return simulate_trace(build_end(writer), (struct setup){.is_fast = is_fast});
}

TEST(a_launch_with_another_stride_is_no_repeat)
{
    struct result full = widen_the_last_of_eight(false), fast = widen_the_last_of_eight(true);
    CU_ASSERT_STRING_EQUAL(fast.kernels.items[7].method, "sim");
    ASSERT_NEAR(fast.time_us, full.time_us, 0.02);
    CU_ASSERT(has_note(&fast, "of 8 launches are sampled"));
    CU_ASSERT_FALSE(has_note(&full, "sampled"));
    result_free(&full);
    result_free(&fast);
}
