/* Coalescing, banks, caches, DRAM and atomics. */
#include "tests/sim/simulate.h"

/* Each warp makes `turns` accesses, `step_bytes` apart, and goes round within `wrap_bytes`. */
struct sweep {
    uint64_t turns, warp_bytes, step_bytes, wrap_bytes;
    int64_t lane_bytes;
    bool is_shared;
};

static void sweep_warp(struct test_warp *warp)
{
    const struct sweep *sweep = warp->data;
    for (uint64_t turn = 0; turn < sweep->turns; turn++) {
        uint64_t offset = warp->index * sweep->warp_bytes + turn * sweep->step_bytes;
        warp_access(warp, 0,
                    (sweep->is_shared ? 0 : DATA_BASE) + (sweep->wrap_bytes ? offset % sweep->wrap_bytes : offset),
                    sweep->lane_bytes);
    }
    warp_run(warp, 1, 1);
}

static struct kernel_result run_sweep(const char *line, uint32_t blocks, uint32_t threads, struct sweep sweep,
                                      struct setup setup)
{
    const char *const lines[] = {line, "EXIT", NULL};
    return simulate(
        &(struct test_kernel){.lines = lines, .warp = sweep_warp, .data = &sweep, .blocks = blocks, .threads = threads},
        setup);
}

static double counter_of_one(const char *line, int64_t lane_bytes, enum counter counter)
{
    struct sweep sweep = {.turns = 1, .lane_bytes = lane_bytes, .is_shared = line[2] == 'S'};
    return run_sweep(line, 1, 32, sweep, (struct setup){0}).counters[counter];
}

TEST(lanes_coalesce_into_sectors)
{
    CU_ASSERT_EQUAL(counter_of_one("LDG.E R0 = R2:2 ; sets=1", 0, COUNTER_L1_LOAD_SECTORS), 1);
    CU_ASSERT_EQUAL(counter_of_one("LDG.E R0 = R2:2 ; sets=1", 4, COUNTER_L1_LOAD_SECTORS), 4);
    CU_ASSERT_EQUAL(counter_of_one("LDG.E R0 = R2:2 ; sets=1", -4, COUNTER_L1_LOAD_SECTORS), 5);
    CU_ASSERT_EQUAL(counter_of_one("LDG.E R0 = R2:2 ; sets=1", 16, COUNTER_L1_LOAD_SECTORS), 16);
    CU_ASSERT_EQUAL(counter_of_one("LDG.E R0 = R2:2 ; sets=1", 4096, COUNTER_L1_LOAD_SECTORS), 32);
    CU_ASSERT_EQUAL(counter_of_one("LDG.E R0 = R2:2 ; sets=1", 4096, COUNTER_DRAM_READ_BYTES), 32 * 64);
    CU_ASSERT_EQUAL(counter_of_one("STG.E.128 R2:2 R4:4 ; sets=1", 16, COUNTER_L2_WRITE_SECTORS), 16);
    CU_ASSERT_EQUAL(counter_of_one("STL.64 R2 R4:2 ; sets=1", 0, COUNTER_L2_WRITE_SECTORS), 8);
}

TEST(shared_accesses_take_a_pass_for_each_word_of_the_fullest_bank)
{
    static const struct {
        const char *line;
        int64_t lane_bytes;
        double passes;
    } rows[] = {{"LDS R0 = R1 ; sets=1", 0, 1},        {"LDS R0 = R1 ; sets=1", 4, 1},
                {"LDS R0 = R1 ; sets=1", 8, 2},        {"LDS R0 = R1 ; sets=1", 128, 32},
                {"LDS R0 = R1 ; sets=1", 132, 1},      {"LDS.64 R0:2 = R2 ; sets=1", 8, 2},
                {"LDS.64 R0:2 = R2 ; sets=1", 0, 1},   {"LDS.128 R0:4 = R4 ; sets=1", 0, 2},
                {"LDS.128 R0:4 = R4 ; sets=1", 16, 4}, {"LDS.128 R0:4 = R4 ; sets=1", 32, 8},
                {"LDS.U8 R0 = R1 ; sets=1", 1, 1}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        CU_ASSERT_EQUAL(counter_of_one(rows[i].line, rows[i].lane_bytes, COUNTER_SHARED_LOAD_WAVEFRONTS),
                        rows[i].passes);
    CU_ASSERT_EQUAL(counter_of_one("STS.128 R0 R4:4 ; sets=1", 0, COUNTER_SHARED_STORE_WAVEFRONTS), 4);
    struct sweep conflicts = {.turns = 500, .lane_bytes = 128, .is_shared = true};
    struct kernel_result result =
        run_sweep("LDS R0 = R1 ; sets=1 write=0", 1, 256, conflicts, (struct setup){.settings = "sm.count=1"});
    ASSERT_NEAR((double)result.cycles, 500 * 8 * 32, 0.02);
    CU_ASSERT_EQUAL(result.limiter, LIMITER_L1);
}

static double cycles_per_load(const char *line, struct sweep sweep, const char *settings)
{
    sweep.turns = 1000;
    return (double)run_sweep(line, 1, 256, sweep, (struct setup){.settings = settings}).cycles / (1000 * 8);
}

TEST(older_data_paths_have_fewer_lanes_slower_lookups_or_wider_banks)
{
    const char *shared = "LDS R0 = R1 ; sets=1 write=0", *global = "LDG.E R0 = R2:2 ; sets=1 write=0";
    struct sweep row = {.lane_bytes = 4, .is_shared = true}, column = {.lane_bytes = 128, .is_shared = true};
    ASSERT_NEAR(cycles_per_load(shared, row, "shared.least_interval=8"), 8, 0.05);
    ASSERT_NEAR(cycles_per_load(global, (struct sweep){.lane_bytes = 4}, "l1.least_interval=8"), 8, 0.05);
    ASSERT_NEAR(cycles_per_load(shared, column, "shared.wide_banks=true"), 16, 0.05);
    ASSERT_NEAR(cycles_per_load(global, (struct sweep){.lane_bytes = 132}, "l1.tags_per_cycle=1;l1.lookup_interval=2"),
                64, 0.05);
}

static double chase_cycles(uint64_t footprint_bytes, const char *settings)
{
    const char *line = "LDG.E R0 = R0:2 ; sets=1 write=0 wait=0";
    struct sweep sweep = {.turns = 8192, .step_bytes = 128, .wrap_bytes = footprint_bytes};
    struct setup setup = {.settings = settings, .cache = CACHE_WARM};
    double shorter = (double)run_sweep(line, 1, 32, sweep, setup).cycles;
    sweep.turns *= 2;
    return ((double)run_sweep(line, 1, 32, sweep, setup).cycles - shorter) / 8192;
}

TEST(a_chain_of_loads_sees_the_latency_of_the_level_that_holds_it)
{
    ASSERT_NEAR(chase_cycles(64 * KIB, ""), 32, 0.01);
    ASSERT_NEAR(chase_cycles(512 * KIB, "l2.latency=300 cycles"), 300, 0.01);
    ASSERT_NEAR(chase_cycles(512 * KIB, "l1.size=1 MiB"), 32, 0.01);
    ASSERT_NEAR(
        chase_cycles(512 * KIB,
                     "l2.size=128 KiB;dram.latency=600 cycles;l2.far_latency=200 cycles;dram.refresh_time=0 ns"),
        700, 0.02);
}

static struct kernel_result stream(const char *line, uint64_t mib, struct setup setup)
{
    struct sweep sweep = {.turns = 4, .warp_bytes = 2048, .step_bytes = 512, .lane_bytes = 16};
    return run_sweep(line, (uint32_t)(mib * MIB / (8 * sweep.warp_bytes)), 256, sweep, setup);
}

#define WIDE_LOAD "LDG.E.128 R4:4 = R2:2 ; sets=1 write=0"
#define WIDE_STORE "STG.E.128 R2:2 R4:4 ; sets=1"

TEST(a_stream_is_bound_by_dram_unless_l2_holds_it)
{
    struct kernel_result cold =
        stream(WIDE_LOAD, 16, (struct setup){.settings = "dram.bandwidth=500 GB/s;dram.efficiency=0.8"});
    ASSERT_NEAR(cold.time_us, 16.0 * MIB / 400e3, 0.04);
    CU_ASSERT_EQUAL(cold.counters[COUNTER_DRAM_READ_BYTES], 16 * MIB);
    CU_ASSERT_EQUAL(cold.limiter, LIMITER_DRAM);
    CU_ASSERT_EQUAL(stream(WIDE_LOAD, 16, (struct setup){.cache = CACHE_WARM}).counters[COUNTER_DRAM_READ_BYTES], 0);
    struct setup small = {.settings = "l2.size=8 MiB", .cache = CACHE_WARM};
    ASSERT_NEAR(stream(WIDE_LOAD, 16, small).counters[COUNTER_DRAM_READ_BYTES], 16.0 * MIB, 0.01);
    small.settings = "l2.size=16 MiB;l2.replacement=random";
    CU_ASSERT(stream(WIDE_LOAD, 16, small).counters[COUNTER_DRAM_READ_BYTES] < 0.8 * 16 * MIB);
}

TEST(writes_reach_dram_only_when_evicted_and_fetch_nothing)
{
    CU_ASSERT_EQUAL(stream(WIDE_STORE, 8, (struct setup){0}).counters[COUNTER_DRAM_WRITE_BYTES], 0);
    struct kernel_result result =
        stream(WIDE_STORE, 16, (struct setup){.settings = "l2.size=4 MiB", .cache = CACHE_WARM});
    ASSERT_NEAR(result.counters[COUNTER_DRAM_WRITE_BYTES], 16.0 * MIB, 0.02);
    CU_ASSERT_EQUAL(result.counters[COUNTER_DRAM_READ_BYTES], 0);
}

TEST(few_misses_in_flight_bound_an_sm_by_latency)
{
    struct sweep sweep = {.turns = 256, .warp_bytes = 128 * KIB, .step_bytes = 512, .lane_bytes = 16};
    struct setup setup = {.settings = "l1.misses_in_flight=16;l2.latency=320 cycles", .cache = CACHE_WARM};
    ASSERT_NEAR((double)run_sweep(WIDE_LOAD, 1, 256, sweep, setup).cycles, 8 * 256 * 4 * 320.0 / 16, 0.03);
}

TEST(sms_of_a_gpc_share_reads_of_one_line)
{
    struct sweep sweep = {.turns = 2000, .step_bytes = 512, .lane_bytes = 16};
    struct setup apart = {.settings = "interconnect.merged_reads=1", .cache = CACHE_WARM},
                 merged = {.cache = CACHE_WARM};
    CU_ASSERT_EQUAL(run_sweep(WIDE_LOAD, 132, 32, sweep, apart).counters[COUNTER_L2_READ_SECTORS], 132 * 2000 * 16);
    CU_ASSERT(run_sweep(WIDE_LOAD, 132, 32, sweep, merged).counters[COUNTER_L2_READ_SECTORS] < 132 * 2000 * 16 / 3.0);
}

TEST(atomics_on_one_address_take_turns)
{
    struct sweep one = {.turns = 10}, spread = {.turns = 10, .warp_bytes = 128, .lane_bytes = 4};
    struct kernel_result result = run_sweep("RED.E.ADD R2:2 R4 ; sets=1", 132, 128, one, (struct setup){0});
    ASSERT_NEAR(result.time_us, 132 * 128 * 10 * 0.73e-3, 0.02);
    CU_ASSERT_EQUAL(result.limiter, LIMITER_ATOMICS);
    ASSERT_NEAR(run_sweep("RED.E.ADD.F32 R2:2 R4 ; sets=1", 132, 128, one, (struct setup){0}).time_us,
                132 * 128 * 10 * 1.75e-3, 0.02);
    CU_ASSERT(run_sweep("RED.E.ADD R2:2 R4 ; sets=1", 132, 128, spread, (struct setup){0}).time_us < 2.5);
}
