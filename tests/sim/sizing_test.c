/* Grids that were sized for a GPU of 12 SMs, on others. A tile is a sleep, so the right times are multiples of it. */
#include "predict/predict.h"
#include "tests/sim/simulate.h"

enum { TRACED_SMS = 12, TILE_US = 30, TILE_ADDS = 160, THREADS = 128 }; /* a warp for each scheduler */
enum { READ_GRID_SIZE, ADD, SLEEP, STORE, LOAD, ARRIVE, POLL, EXIT };

static const char *const lines[] = {
    [READ_GRID_SIZE] = "MOV R8 = RZ ; bank=0 constant=12",
    [ADD] = "IADD3 R6 = R6",
    [SLEEP] = "NANOSLEEP ; values=1",
    [STORE] = "STG.E R2:2 R6 ; sets=1",
    [LOAD] = "LDG.E.128 R12:4 = R2:2 ; sets=1 write=0",
    [ARRIVE] = "RED.E.ADD.STRONG.GPU R2:2 R6 ; sets=1 signals",
    [POLL] = "LDG.E.STRONG.GPU R0 = R2:2 ; sets=1 values=1 polls write=1",
    [EXIT] = "EXIT",
    NULL,
};

struct job {
    uint32_t blocks, tiles;
    bool reads_grid_size;
    uint32_t barriers; /* of the whole grid, each after all the tiles */
};

/* As in an emulated trace, each block also sees the blocks before it arrive at the next barrier. */
static void meet_grid(struct test_warp *warp, const struct job *job, uint32_t barrier)
{
    uint32_t early_arrivals = barrier + 1 < job->barriers ? (uint32_t)warp->block : 0;
    warp_values(warp, ARRIVE, 1, DATA_BASE - 128, VALUES(0));
    warp_values(warp, POLL, 1, DATA_BASE - 128, VALUES((barrier + 1) * job->blocks + early_arrivals));
}

static void tile_warp(struct test_warp *warp)
{
    const struct job *job = warp->data;
    if (job->reads_grid_size)
        warp_run(warp, READ_GRID_SIZE, 1);
    for (uint32_t phase = 0; phase < max_u64(1, job->barriers); phase++) {
        for (uint64_t tile = warp->block; tile < job->tiles; tile += job->blocks) {
            for (int i = 0; i < TILE_ADDS; i++)
                warp_run(warp, ADD, 1);
            warp_values(warp, SLEEP, ALL_LANES, 0, VALUES(TILE_US * 1000));
            warp_access(warp, STORE, DATA_BASE + 128 * tile, 4);
        }
        if (job->barriers)
            meet_grid(warp, job, phase);
    }
    warp_run(warp, EXIT, 1);
}

/* A block takes a whole SM. */
static struct test_kernel tile_kernel(const struct job *job)
{
    return (struct test_kernel){.lines = lines,
                                .warp = tile_warp,
                                .data = job,
                                .blocks = job->blocks,
                                .threads = THREADS,
                                .operation.launch.shared_bytes = 200 * KIB};
}

static struct trace *trace_of(const struct test_kernel *kernels, size_t count)
{
    struct error error;
    struct trace_writer *writer = build_begin();
    CU_ASSERT(trace_writer_set_sm_count(writer, TRACED_SMS, &error));
    for (size_t i = 0; i < count; i++)
        build_kernel(writer, &kernels[i]);
    return build_end(writer);
}

static void check_rounds(const struct test_kernel *kernel, const char *settings, double rounds, bool is_sized)
{
    struct result result = simulate_trace(trace_of(kernel, 1), (struct setup){.settings = settings});
    ASSERT_NEAR(result.time_us, rounds * TILE_US, 0.1);
    CU_ASSERT_EQUAL(has_note(&result, "was sized for"), is_sized);
    CU_ASSERT_FALSE(has_note(&result, "let go"));
    result_free(&result);
}

TEST(a_persistent_grid_takes_whole_rounds_of_tiles_on_any_count)
{
    for (int reads_grid_size = 0; reads_grid_size < 2; reads_grid_size++) {
        struct job job = {TRACED_SMS, 30, reads_grid_size, 0};
        struct test_kernel kernel = tile_kernel(&job);
        check_rounds(&kernel, "sm.count=12", 3, false);
        check_rounds(&kernel, "sm.count=11", 3, true);
        check_rounds(&kernel, "sm.count=9", 4, true);
        check_rounds(&kernel, "sm.count=2", 15, true);
        check_rounds(&kernel, "sm.count=16", 2, true);
        check_rounds(&kernel, "sm.count=100", 1, true);
    }
}

TEST(an_ordinary_grid_keeps_its_waves_though_it_fills_the_traced_gpu)
{
    struct job one_tile = {TRACED_SMS, TRACED_SMS, false, 0}, own_rows = {TRACED_SMS, 3 * TRACED_SMS, false, 0};
    struct job short_last = {TRACED_SMS, 3 * TRACED_SMS - 1, false, 0}, fixed_grid = {TRACED_SMS - 1, 30, true, 0};
    const struct job *jobs[] = {&one_tile, &own_rows, &short_last, &fixed_grid};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        struct test_kernel kernel = tile_kernel(jobs[i]);
        double rounds = (double)divide_up(jobs[i]->tiles, jobs[i]->blocks);
        check_rounds(&kernel, "sm.count=6", 2 * rounds, false);
        check_rounds(&kernel, "sm.count=36", rounds, false);
    }
}

TEST(clusters_are_sized_by_what_the_gpcs_hold)
{
    struct job job = {TRACED_SMS, 60, true, 0};
    struct test_kernel kernel = tile_kernel(&job);
    kernel.operation.launch.cluster = (struct dimensions){4, 1, 1};
    check_rounds(&kernel, "sm.count=16", 4, true);
    check_rounds(&kernel, "sm.count=22", 3, true); /* GPCs of 12 and 10 hold five clusters */
    struct result result = simulate_trace(trace_of(&kernel, 1), (struct setup){.settings = "sm.count=22"});
    CU_ASSERT(has_note(&result, "only 20 of the 22 SMs"));
    result_free(&result);
}

TEST(blocks_that_wait_for_each_other_run_on_fewer_sms)
{
    struct job full = {TRACED_SMS, 4 * TRACED_SMS, false, 2}, partial = {10, 40, false, 2};
    for (uint32_t flags = 0; flags <= LAUNCH_COOPERATIVE; flags++) {
        struct test_kernel kernel = tile_kernel(&full);
        kernel.operation.launch.flags = flags;
        check_rounds(&kernel, "sm.count=12", 2 * 4, false);
        check_rounds(&kernel, "sm.count=6", 2 * 8, true);
        check_rounds(&kernel, "sm.count=24", 2 * 2, true);
        kernel.data = &partial;
        kernel.blocks = partial.blocks;
        check_rounds(&kernel, "sm.count=11", 2 * 4, false);
        check_rounds(&kernel, "sm.count=5", 2 * 8, true);
    }
}

TEST(kernels_after_and_beside_a_resized_one_keep_their_order)
{
    struct job persistent = {TRACED_SMS, 24, true, 0}, ordinary = {7, 7, false, 0};
    for (uint32_t stream = 0; stream < 2; stream++) {
        struct test_kernel kernels[] = {tile_kernel(&persistent), tile_kernel(&persistent), tile_kernel(&ordinary)};
        kernels[1].operation.stream = kernels[2].operation.stream = stream;
        struct result result = simulate_trace(trace_of(kernels, 3), (struct setup){.settings = "sm.count=6"});
        ASSERT_NEAR(result.time_us, (4 + 4 + 2) * TILE_US, 0.05);
        ASSERT_NEAR(result.kernels.items[1].start_us, 4 * TILE_US, 0.05);
        ASSERT_NEAR(result.kernels.items[2].time_us, 2 * TILE_US, 0.1);
        result_free(&result);
    }
}

enum { STREAM_TURNS = 24, STREAM_WARPS = 32 * TRACED_SMS, STREAM_BYTES = STREAM_TURNS * STREAM_WARPS * 512 };

static void streaming_warp(struct test_warp *warp)
{
    warp_run(warp, READ_GRID_SIZE, 1);
    for (uint64_t turn = 0; turn < STREAM_TURNS; turn++)
        warp_access(warp, LOAD, DATA_BASE + 512 * (turn * STREAM_WARPS + warp->index), 16);
    warp_run(warp, EXIT, 1);
}

static struct kernel_result stream_on(const char *settings, bool is_modelled)
{
    struct test_kernel kernel = {.lines = lines, .warp = streaming_warp, .blocks = TRACED_SMS, .threads = 1024};
    struct trace *trace = trace_of(&kernel, 1);
    struct arch arch = arch_for((struct setup){.settings = settings});
    struct result result = {0};
    struct error error;
    CU_ASSERT_FATAL(predict_trace(
        trace, &arch, &(struct prediction_options){.replay.cache = CACHE_COLD, .methods.models_the_rest = is_modelled},
        &result, &error));
    CU_ASSERT(has_note(&result, "was sized for"));
    struct kernel_result first = result.kernels.items[0];
    result_free(&result);
    trace_close(trace);
    return first;
}

TEST(a_resized_grid_is_bound_by_dram_or_by_its_sms_and_moves_the_same_bytes)
{
    double dram_us = STREAM_BYTES / 20e3 / arch_for((struct setup){0}).dram.efficiency;
    for (int is_modelled = 0; is_modelled < 2; is_modelled++) {
        struct kernel_result few = stream_on("sm.count=6;dram.bandwidth=20 GB/s;dram.channels=2", is_modelled);
        struct kernel_result many = stream_on("sm.count=48;dram.bandwidth=20 GB/s;dram.channels=2", is_modelled);
        ASSERT_NEAR(few.time_us, dram_us, 0.12);
        ASSERT_NEAR(many.time_us, dram_us, 0.12);
        ASSERT_NEAR(many.bounds_us[LIMITER_DRAM], dram_us, 0.1);
        ASSERT_NEAR(many.counters[COUNTER_DRAM_READ_BYTES], STREAM_BYTES, 0.02);
        CU_ASSERT(few.limiter == LIMITER_DRAM && many.limiter == LIMITER_DRAM);

        struct kernel_result narrow = stream_on("sm.count=24;interconnect.sm_read=2;clock.pinned=true", is_modelled);
        ASSERT_NEAR(narrow.time_us, STREAM_BYTES / (24 * 2 * 1980.0), 0.1);
    }
}
