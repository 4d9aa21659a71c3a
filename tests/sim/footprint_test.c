/* What is not replayed still passes through L2. Each right answer follows from the sizes of the buffers. */
#include "tests/sim/simulate.h"

#include <string.h>

/* Each kernel reads or writes 4 KiB for each block. L2 holds 512 blocks' worth. */
#define GPU \
    "sm.count=4;sm.max_blocks=2;l1.size=64 KiB;l2.size=2 MiB;l2.partitions=1;dram.channels=4;dram.bandwidth=30 GB/s"
enum { BLOCK_WARPS = 8, WARP_BYTES = 512, BLOCK_BYTES = BLOCK_WARPS * WARP_BYTES, L2_BLOCKS = 512 };

static const char *const lines[] = {"LDG.E.128 R4:4 = R2:2 ; sets=1 write=0", "STG.E.128 R2:2 R4:4 ; sets=1",
                                    "EXIT ; wait=0", NULL};

struct sweep {
    const char *name;
    uint32_t blocks;
    uint64_t first_block;                 /* where in memory, in blocks' worths */
    uint64_t first_hot_block, hot_blocks; /* these all use what the first of them does */
    double weight;
    bool writes;
};

static void sweeping_warp(struct test_warp *warp)
{
    const struct sweep *sweep = warp->data;
    uint64_t block = warp->block - sweep->first_hot_block < sweep->hot_blocks ? sweep->first_hot_block : warp->block;
    warp_access(warp, sweep->writes,
                DATA_BASE + (sweep->first_block + block) * BLOCK_BYTES + (uint64_t)warp->warp * WARP_BYTES,
                WARP_BYTES / WARP_LANES);
    warp_run(warp, 2, 1);
}

static void add_sweep(struct trace_writer *writer, struct sweep sweep)
{
    struct operation operation = {.launch = {.name = sweep.name, .weight = sweep.weight}};
    build_kernel(writer, &(struct test_kernel){lines, sweeping_warp, &sweep, sweep.blocks, BLOCK_WARPS * WARP_LANES,
                                               .operation = operation});
}

static struct result run(struct trace_writer *writer, struct setup setup)
{
    setup.settings = GPU;
    return simulate_trace(build_end(writer), setup);
}

static double blocks_from_dram(const struct result *result, size_t kernel)
{
    return result->kernels.items[kernel].counters[COUNTER_DRAM_READ_BYTES] / BLOCK_BYTES;
}

static bool is_sampled(const struct result *result, size_t kernel)
{
    return !strcmp(result->kernels.items[kernel].method, "sampled");
}

static struct result run_hot_then_fresh(struct setup setup)
{
    struct trace_writer *writer = build_begin();
    for (uint64_t i = 0; i < 18; i++)
        add_sweep(writer, (struct sweep){.blocks = 100, .first_block = i < 6 ? 0 : 100 * i});
    return run(writer, setup);
}

TEST(skipped_launches_push_lines_out_and_miss_on_fresh_ones)
{
    struct result full = run_hot_then_fresh((struct setup){.cache = CACHE_WARM});
    struct result fast = run_hot_then_fresh((struct setup){.cache = CACHE_WARM, .is_fast = true});
    struct result threaded = run_hot_then_fresh((struct setup){.cache = CACHE_WARM, .is_fast = true, .threads = 3});
    for (size_t i = 0; i < 18; i++) {
        ASSERT_NEAR(blocks_from_dram(&fast, i), i == 0 || i >= 6 ? 100 : 0, 0.01);
        CU_ASSERT_EQUAL(threaded.kernels.items[i].time_us, fast.kernels.items[i].time_us);
    }
    CU_ASSERT(is_sampled(&fast, 16) || is_sampled(&fast, 17));
    ASSERT_NEAR(fast.time_us, full.time_us, 0.03);
    result_free(&full);
    result_free(&fast);
    result_free(&threaded);
}

TEST(skipped_waves_leave_their_lines)
{
    struct trace_writer *writer = build_begin();
    add_sweep(writer, (struct sweep){.blocks = 400});
    add_sweep(writer, (struct sweep){.name = "again", .blocks = 400});
    struct result result = run(writer, (struct setup){.is_fast = true});
    CU_ASSERT(is_sampled(&result, 0));
    ASSERT_NEAR(blocks_from_dram(&result, 0), 400, 0.01);
    CU_ASSERT_EQUAL(blocks_from_dram(&result, 1), 0);
    result_free(&result);
}

TEST(a_skip_ends_where_the_hits_change)
{
    double times_us[2];
    for (int is_fast = 0; is_fast < 2; is_fast++) {
        struct trace_writer *writer = build_begin();
        add_sweep(writer, (struct sweep){.blocks = 3000, .first_hot_block = 1000, .hot_blocks = 1001});
        struct result result = run(writer, (struct setup){.is_fast = is_fast});
        CU_ASSERT_EQUAL(is_sampled(&result, 0), is_fast);
        ASSERT_NEAR(blocks_from_dram(&result, 0), 2000, 0.01);
        times_us[is_fast] = result.time_us;
        result_free(&result);
    }
    ASSERT_NEAR(times_us[1], times_us[0], 0.03);
}

/* Writes a buffer and then reads it, each with a grid that is cut to `kept_blocks`. */
static struct result run_cut(uint32_t blocks, uint32_t kept_blocks)
{
    struct trace_writer *writer = build_begin();
    double weight = (double)blocks / kept_blocks;
    add_sweep(writer, (struct sweep){.blocks = kept_blocks, .weight = weight, .writes = true});
    add_sweep(writer, (struct sweep){.name = "reader", .blocks = kept_blocks, .weight = weight});
    return run(writer, (struct setup){0});
}

TEST(the_blocks_that_a_cut_grid_lacks_go_on_through_its_buffers)
{
    struct result fits = run_cut(400, 128), large = run_cut(4000, 128), whole = run_cut(4000, 4000);
    CU_ASSERT_EQUAL(blocks_from_dram(&fits, 1), 0);
    ASSERT_NEAR(blocks_from_dram(&large, 1), 4000, 0.01);
    ASSERT_NEAR(large.kernels.items[0].counters[COUNTER_DRAM_WRITE_BYTES] / BLOCK_BYTES, 4000 - L2_BLOCKS, 0.05);
    for (int i = 0; i < 2; i++)
        ASSERT_NEAR(large.kernels.items[i].time_us, whole.kernels.items[i].time_us, 0.1);
    result_free(&fits);
    result_free(&large);
    result_free(&whole);
}

/* A layer of 100 blocks' worth of weights, and repeats of it that the trace leaves out. */
static double warm_misses_of_layers(unsigned layers)
{
    struct trace_writer *writer = build_begin();
    add_sweep(writer, (struct sweep){.name = "layer", .blocks = 100});
    struct launch repeat = {"layer",
                            REPEATED_LAUNCH,
                            .grid = {100, 1, 1},
                            .block = {BLOCK_WARPS * WARP_LANES, 1, 1},
                            .cluster = {1, 1, 1},
                            .parent = NO_OPERATION,
                            .weight = 1};
    for (unsigned i = 1; i < layers; i++)
        build_operation(writer, &(struct operation){.launch = repeat});
    struct result result = run(writer, (struct setup){.cache = CACHE_WARM});
    double misses = blocks_from_dram(&result, 0);
    result_free(&result);
    return misses;
}

TEST(repeats_that_a_trace_leaves_out_push_out_as_many_lines_as_they_miss)
{
    CU_ASSERT_EQUAL(warm_misses_of_layers(3), 0);
    ASSERT_NEAR(warm_misses_of_layers(12), 100, 0.01);
}

static bool is_chosen(void *context, const char *name)
{
    (void)context;
    return !strcmp(name, "chosen");
}

TEST(launches_that_are_not_chosen_leave_their_lines)
{
    struct trace_writer *writer = build_begin();
    add_sweep(writer, (struct sweep){.blocks = 100, .writes = true});
    add_sweep(writer, (struct sweep){.blocks = 100, .first_block = 100});
    add_sweep(writer, (struct sweep){.name = "chosen", .blocks = 200});
    for (uint64_t i = 1; i < 8; i++)
        add_sweep(writer, (struct sweep){.blocks = 300, .first_block = 300 * i});
    add_sweep(writer, (struct sweep){.name = "chosen", .blocks = 200});
    add_sweep(writer, (struct sweep){.name = "chosen", .blocks = 100, .first_block = 2300});
    struct trace *trace = build_end(writer);
    struct arch arch = arch_for((struct setup){.settings = GPU});
    struct result result = {0};
    struct error error;
    CU_ASSERT_FATAL(
        predict_trace(trace, &arch, &(struct prediction_options){.keeps_kernel = is_chosen}, &result, &error));
    CU_ASSERT_EQUAL_FATAL(result.kernels.count, 3);
    CU_ASSERT_EQUAL(blocks_from_dram(&result, 0), 0);
    CU_ASSERT_EQUAL(blocks_from_dram(&result, 1), 200);
    CU_ASSERT_EQUAL(blocks_from_dram(&result, 2), 0);
    CU_ASSERT_FALSE(has_note(&result, "not chosen"));
    result_free(&result);
    trace_close(trace);
}
