/* Launches, waves, streams, copies and the host. */
#include "tests/sim/simulate.h"

#include <string.h>

enum { BLOCK_US = 50 };

static void sleeping_warp(struct test_warp *warp)
{
    struct lane_operands operands = strided_operands(ALL_LANES, 0, 0);
    operands.values[0] = BLOCK_US * 1000;
    warp_operands(warp, 0, &operands);
    warp_run(warp, 1, 1);
}

static struct test_kernel sleeper(uint32_t blocks, uint32_t stream)
{
    static const char *const lines[] = {"NANOSLEEP ; values=1", "EXIT", NULL};
    return (struct test_kernel){
        .lines = lines, .warp = sleeping_warp, .blocks = blocks, .threads = 1024, .operation.stream = stream};
}

static const char *const empty_lines[] = {"EXIT", NULL};

TEST(an_empty_kernel_costs_its_launch_and_many_blocks_their_rate)
{
    struct setup setup = {.settings = "launch.latency=2 us;launch.end_latency=1 us;launch.block_interval=2 ns"};
    struct kernel_result one = simulate(&(struct test_kernel){.lines = empty_lines}, setup);
    struct kernel_result many = simulate(&(struct test_kernel){.lines = empty_lines, .blocks = 20000}, setup);
    ASSERT_NEAR(one.time_us, 3, 0.04);
    CU_ASSERT_EQUAL(one.limiter, LIMITER_LAUNCH);
    CU_ASSERT(simulate(&(struct test_kernel){.lines = empty_lines}, (struct setup){.gpu = "t4"}).start_us >= 0);
    ASSERT_NEAR(many.time_us, 43, 0.02);
    CU_ASSERT_EQUAL(many.limiter, LIMITER_BLOCK_RATE);
}

TEST(one_block_too_many_costs_a_whole_wave)
{
    struct test_kernel kernel = sleeper(264, 0);
    ASSERT_NEAR(simulate(&kernel, (struct setup){0}).time_us, BLOCK_US, 0.03);
    kernel.blocks++;
    ASSERT_NEAR(simulate(&kernel, (struct setup){0}).time_us, 2 * BLOCK_US, 0.03);
    kernel.operation.launch.shared_bytes = 120 * KIB;
    ASSERT_NEAR(simulate(&kernel, (struct setup){0}).time_us, 3 * BLOCK_US, 0.03);
    kernel.operation.launch.shared_bytes = 0;
    kernel.operation.launch.registers_per_thread = 64;
    ASSERT_NEAR(simulate(&kernel, (struct setup){.settings = "sm.count=67"}).time_us, 4 * BLOCK_US, 0.03);
}

TEST(a_cluster_needs_room_in_one_gpc)
{
    struct test_kernel kernel = sleeper(128, 0);
    kernel.operation.launch.shared_bytes = 120 * KIB;
    kernel.operation.launch.cluster = (struct dimensions){2, 1, 1};
    ASSERT_NEAR(simulate(&kernel, (struct setup){0}).time_us, BLOCK_US, 0.03);
    kernel.operation.launch.cluster.x = 16;
    ASSERT_NEAR(simulate(&kernel, (struct setup){0}).time_us, 2 * BLOCK_US, 0.03);
}

TEST(a_block_that_cannot_fit_is_refused_by_name)
{
    struct test_kernel kernel = sleeper(1, 0);
    kernel.operation.launch.shared_bytes = 120 * KIB;
    kernel.operation.launch.name = "hungry";
    struct result result = {0};
    struct error error;
    CU_ASSERT_FALSE(try_trace(build_trace(&kernel), (struct setup){.gpu = "t4"}, &result, &error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "kernel hungry: a block needs 122880 B of shared memory"));
    result_free(&result);
}

static double two_kernels_us(struct test_kernel first, struct test_kernel second)
{
    struct trace_writer *writer = build_begin();
    build_kernel(writer, &first);
    build_kernel(writer, &second);
    struct result result = simulate_trace(build_end(writer), (struct setup){0});
    double time_us = result.time_us;
    result_free(&result);
    return time_us;
}

TEST(streams_overlap_where_there_is_room_and_no_dependence)
{
    ASSERT_NEAR(two_kernels_us(sleeper(100, 0), sleeper(100, 0)), 2 * BLOCK_US, 0.03);
    ASSERT_NEAR(two_kernels_us(sleeper(100, 0), sleeper(100, 1)), BLOCK_US, 0.03);
    ASSERT_NEAR(two_kernels_us(sleeper(264, 0), sleeper(100, 1)), 2 * BLOCK_US, 0.03);
    struct test_kernel waiter = sleeper(100, 1);
    waiter.operation.dependence_count = 1;
    waiter.operation.dependences = (const uint32_t[]){0};
    ASSERT_NEAR(two_kernels_us(sleeper(100, 0), waiter), 2 * BLOCK_US, 0.03);
}

static void reading_warp(struct test_warp *warp)
{
    warp_access(warp, 0, DATA_BASE + 128 * warp->index, 4);
    warp_run(warp, 1, 1);
}

static struct result copy_then_read_twice(enum cache_start cache)
{
    static const char *const lines[] = {"LDG.E R0 = R2:2 ; sets=1 write=0", "EXIT", NULL};
    struct test_kernel reader = {.lines = lines, .warp = reading_warp, .blocks = 2048, .threads = 256};
    struct trace_writer *writer = build_begin();
    build_operation(
        writer,
        &(struct operation){
            .kind = OPERATION_COPY,
            .copy = {.kind = COPY_HOST_TO_DEVICE, .destination = DATA_BASE, .bytes = MIB, .host_is_pinned = true}});
    build_kernel(writer, &reader);
    build_kernel(writer, &reader);
    return simulate_trace(
        build_end(writer),
        (struct setup){.settings = "host.pinned_bandwidth=10 GB/s;host.engine_gap=5 us", .cache = cache});
}

TEST(l2_keeps_what_copies_and_earlier_kernels_left)
{
    static const double first_reads_bytes[] = {[CACHE_PROGRAM] = MIB, [CACHE_WARM] = 0, [CACHE_COLD] = 2 * MIB};
    for (enum cache_start cache = CACHE_PROGRAM; cache <= CACHE_COLD; cache++) {
        struct result result = copy_then_read_twice(cache);
        CU_ASSERT_EQUAL(result.kernels.items[0].counters[COUNTER_DRAM_READ_BYTES], first_reads_bytes[cache]);
        CU_ASSERT_EQUAL(result.kernels.items[1].counters[COUNTER_DRAM_READ_BYTES], 0);
        ASSERT_NEAR(result.copies.items[0].time_us, MIB / 10e3, 0.02);
        ASSERT_NEAR(result.kernels.items[0].start_us, result.copies.items[0].time_us + 5, 0.001);
        result_free(&result);
    }
}

static struct result hundred_empty_kernels(uint32_t graph_launch)
{
    struct trace_writer *writer = build_begin();
    for (int i = 0; i < 100; i++)
        build_kernel(writer, &(struct test_kernel){.lines = empty_lines, .operation.graph_launch = graph_launch});
    return simulate_trace(build_end(writer), (struct setup){.settings = "host.launch_cost=10 us"});
}

TEST(short_kernels_wait_for_the_host_unless_they_are_a_graph)
{
    struct result eager = hundred_empty_kernels(0), graph = hundred_empty_kernels(1);
    CU_ASSERT(eager.is_launch_bound);
    ASSERT_NEAR(eager.wall_us, 1000, 0.01);
    CU_ASSERT_FALSE(graph.is_launch_bound);
    ASSERT_NEAR(graph.wall_us, graph.span_us + 10, 0.001);
    CU_ASSERT(graph.span_us < 0.6 * eager.span_us);
    result_free(&eager);
    result_free(&graph);
}

TEST(an_untraced_kernel_is_named_and_a_measured_time_changes_nothing)
{
    struct test_kernel kernel = sleeper(1, 0);
    double plain_us = simulate(&kernel, (struct setup){0}).time_us;
    kernel.operation.measured_ns = 7;
    kernel.operation.launch.name = "another_name";
    struct trace_writer *writer = build_begin();
    build_operation(writer, &(struct operation){.launch = {.name = "closed",
                                                           .untraced_reason = "no code",
                                                           .grid = {1, 1, 1},
                                                           .block = {1, 1, 1},
                                                           .cluster = {1, 1, 1},
                                                           .parent = NO_OPERATION,
                                                           .weight = 1}});
    build_kernel(writer, &kernel);
    struct result result = simulate_trace(build_end(writer), (struct setup){0});
    CU_ASSERT_STRING_EQUAL(result.kernels.items[0].method, "untraced");
    CU_ASSERT(has_note(&result, "closed was not traced (no code)"));
    CU_ASSERT_DOUBLE_EQUAL(result.time_us, plain_us, 1e-9);
    result_free(&result);
}
