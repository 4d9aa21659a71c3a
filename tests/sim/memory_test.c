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

/* The rest are what-ifs: caches that no card has. */

#define CHAINED_LOAD "LDG.E R0 = R0:2 ; sets=1 write=0 wait=0"
#define STORE "STG.E R2:2 R4 ; sets=1"
#define TINY_L1 "l1.size=8 KiB;l1.reserved=0;l1.includes_shared=false;l1.index=hash;"

static double counter_of(const char *line, struct sweep sweep, const char *settings, enum counter counter)
{
    return run_sweep(line, 1, 32, sweep, (struct setup){.settings = settings}).counters[counter];
}

/* Ten rounds over one sector in each of `places` pieces of `step_bytes`. Gives the loads that hit in L1. */
static double hits_in_rounds(uint64_t places, uint64_t step_bytes, const char *settings)
{
    struct sweep sweep = {.turns = 10 * places, .step_bytes = step_bytes, .wrap_bytes = places * step_bytes};
    return counter_of(CHAINED_LOAD, sweep, settings, COUNTER_L1_HITS);
}

TEST(a_line_takes_its_whole_size_however_little_of_it_is_used)
{
    CU_ASSERT_EQUAL(hits_in_rounds(64, 128, TINY_L1), 9 * 64);
    CU_ASSERT_EQUAL(hits_in_rounds(128, 128, TINY_L1), 0);
    CU_ASSERT_EQUAL(hits_in_rounds(256, 160, TINY_L1 "l1.line_size=32;l1.ways=64"), 9 * 256);
    CU_ASSERT_EQUAL(hits_in_rounds(256, 160, TINY_L1 "l1.ways=64"), 0);
    CU_ASSERT_EQUAL(hits_in_rounds(64, 128, TINY_L1 "l1.line_size=512"), 9 * 64);
    CU_ASSERT_EQUAL(hits_in_rounds(32, 512, TINY_L1 "l1.line_size=512"), 0);
    CU_ASSERT_EQUAL(hits_in_rounds(32, 512, TINY_L1 "l1.ways=64"), 9 * 32);
}

TEST(a_stream_moves_the_same_bytes_with_any_line_size)
{
    static const char *const settings[] = {"l2.size=256 KiB;l2.line_size=32;l1.line_size=64",
                                           "l2.size=256 KiB;l2.line_size=1024;l1.line_size=256"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct setup cold = {.settings = settings[i]}, warm = {.settings = settings[i], .cache = CACHE_WARM};
        ASSERT_NEAR(stream(WIDE_LOAD, 2, cold).counters[COUNTER_DRAM_READ_BYTES], 2.0 * MIB, 0.001);
        ASSERT_NEAR(stream(WIDE_STORE, 2, warm).counters[COUNTER_DRAM_WRITE_BYTES], 2.0 * MIB, 0.03);
    }
}

TEST(a_sector_is_read_and_written_whole)
{
    struct sweep word = {.turns = 1}, half_line = {.turns = 1, .lane_bytes = 2};
    CU_ASSERT_EQUAL(counter_of(CHAINED_LOAD, word, "l1.sector_size=128", COUNTER_L2_READ_SECTORS), 4);
    CU_ASSERT_EQUAL(counter_of(CHAINED_LOAD, word, "l2.sector_size=128", COUNTER_DRAM_READ_BYTES), 128);
    CU_ASSERT_EQUAL(counter_of(CHAINED_LOAD, word, "l2.line_size=32", COUNTER_DRAM_READ_BYTES), 64);
    const char *narrow = "l2.write_policy=through;l2.sector_size=64",
               *wide = "l2.write_policy=through;l2.sector_size=128";
    CU_ASSERT_EQUAL(counter_of(STORE, half_line, narrow, COUNTER_DRAM_READ_BYTES), 0);
    CU_ASSERT_EQUAL(counter_of(STORE, half_line, wide, COUNTER_DRAM_READ_BYTES), 128);
    CU_ASSERT_EQUAL(counter_of(STORE, half_line, wide, COUNTER_DRAM_WRITE_BYTES), 128);
}

TEST(a_power_of_two_stride_fills_one_set_unless_the_index_is_hashed)
{
    CU_ASSERT_EQUAL(hits_in_rounds(8, 2 * KIB, TINY_L1 "l1.index=modulo"), 0);
    CU_ASSERT_EQUAL(hits_in_rounds(8, 2 * KIB, TINY_L1 "l1.index=xor"), 9 * 8);
    CU_ASSERT_EQUAL(hits_in_rounds(8, 2 * KIB, TINY_L1 "l1.index=hash"), 9 * 8);
    CU_ASSERT_EQUAL(hits_in_rounds(8, 2 * KIB, TINY_L1 "l1.index=prime"), 9 * 8);
}

/* Each round reads 16 lines twice, and then 56 that never come again. */
static void scanning_warp(struct test_warp *warp)
{
    for (uint64_t turn = 0; turn < UINT64_C(10) * 88; turn++)
        warp_access(warp, 0, DATA_BASE + 128 * (turn % 88 < 32 ? turn % 88 % 16 : turn), 0);
    warp_run(warp, 1, 1);
}

TEST(rrip_outlasts_a_scan_and_its_bimodal_form_a_loop_that_is_too_large)
{
    static const char *const lines[] = {CHAINED_LOAD, "EXIT", NULL};
    struct test_kernel kernel = {.lines = lines, .warp = scanning_warp};
    struct setup lru = {.settings = TINY_L1 "l1.ways=64"},
                 rrip = {.settings = TINY_L1 "l1.ways=64;l1.replacement=rrip"};
    CU_ASSERT_EQUAL(simulate(&kernel, lru).counters[COUNTER_L1_HITS], 10 * 16);
    CU_ASSERT_EQUAL(simulate(&kernel, rrip).counters[COUNTER_L1_HITS], 19 * 16);
    CU_ASSERT(hits_in_rounds(128, 128, TINY_L1 "l1.replacement=brrip") >= 9 * 40);
}

TEST(write_policies_decide_how_often_a_line_goes_on)
{
    struct sweep rounds = {.turns = 320, .step_bytes = 128, .wrap_bytes = 4 * KIB, .lane_bytes = 4}, once = rounds;
    once.wrap_bytes = 0;
    CU_ASSERT_EQUAL(counter_of(STORE, rounds, "l1.merged_writes=0", COUNTER_L2_WRITE_SECTORS), 320 * 4);
    CU_ASSERT_EQUAL(counter_of(STORE, rounds, "l1.write_policy=back", COUNTER_L2_WRITE_SECTORS), 32 * 4);
    CU_ASSERT_EQUAL(counter_of(STORE, once, TINY_L1 "l1.write_policy=back", COUNTER_L2_WRITE_SECTORS), 320 * 4);
    CU_ASSERT_EQUAL(counter_of(STORE, rounds, "", COUNTER_L1_HITS), 9 * 32 * 4);
    CU_ASSERT_EQUAL(counter_of(STORE, rounds, "l1.write_policy=evict", COUNTER_L1_HITS), 0);
    CU_ASSERT_EQUAL(counter_of(STORE, rounds, "l2.write_policy=through", COUNTER_DRAM_WRITE_BYTES), 320 * 128);
    CU_ASSERT_EQUAL(counter_of(STORE, rounds, "l2.write_allocate=false", COUNTER_DRAM_WRITE_BYTES), 320 * 128);
}

TEST(a_prefetcher_leaves_one_miss_in_each_run_of_lines)
{
    struct sweep sweep = {.turns = 64, .step_bytes = 128, .lane_bytes = 4};
    CU_ASSERT_EQUAL(counter_of(CHAINED_LOAD, sweep, "l1.prefetch=3", COUNTER_L1_HITS), 48 * 4);
    CU_ASSERT_EQUAL(counter_of(CHAINED_LOAD, sweep, "l1.prefetch=3", COUNTER_L2_READ_SECTORS), 64 * 4);
    CU_ASSERT_EQUAL(counter_of(CHAINED_LOAD, sweep, "l2.partitions=1;l2.prefetch=1", COUNTER_L2_HITS), 32 * 4);
    CU_ASSERT_EQUAL(counter_of(CHAINED_LOAD, sweep, "l2.prefetch=1", COUNTER_DRAM_READ_BYTES), 64 * 128);
    sweep.step_bytes = KIB;
    CU_ASSERT_EQUAL(counter_of(CHAINED_LOAD, sweep, "l2.prefetch=1;l2.line_size=256", COUNTER_DRAM_READ_BYTES),
                    64 * (128 + 256));
}

#define ROUND_LATENCIES                                                                            \
    "l2.latency=300 cycles;dram.latency=600 cycles;l2.far_latency=200 cycles;l2.latency_spread=0;" \
    "dram.refresh_time=0;"

TEST(a_bypassed_cache_never_hits_and_an_ideal_one_always)
{
    ASSERT_NEAR(chase_cycles(64 * KIB, ROUND_LATENCIES "l1.bypass=true"), 300, 0.01);
    ASSERT_NEAR(chase_cycles(512 * KIB, ROUND_LATENCIES "l2.bypass=true"), 700, 0.02);
    ASSERT_NEAR(chase_cycles(512 * KIB, ROUND_LATENCIES "l2.bypass=true;interconnect.ideal=true"), 600, 0.01);
    ASSERT_NEAR(chase_cycles(512 * KIB, ROUND_LATENCIES "l2.size=128 KiB;l2.ideal=true"), 300, 0.01);
    ASSERT_NEAR(chase_cycles(512 * KIB, "l1.ideal=true"), 32, 0.01);
}

TEST(with_ideal_parts_the_next_one_is_the_limit)
{
    struct setup setup = {.settings = "dram.bandwidth=1 GB/s;dram.ideal=true;interconnect.gpc_read=1 GB/s;"
                                      "interconnect.ideal=true;l2.partitions=1;l2.bandwidth=50 GB/s"};
    struct kernel_result result = stream(WIDE_LOAD, 4, setup);
    ASSERT_NEAR(result.time_us, 4.0 * MIB / 50e3, 0.05);
    CU_ASSERT_EQUAL(result.limiter, LIMITER_L2);
}

TEST(l2s_misses_in_flight_bound_a_stream_by_littles_law)
{
    struct setup setup = {.settings = "l2.slices=8;l2.misses_in_flight=4;l2.latency=150 ns;dram.latency=350 ns"};
    ASSERT_NEAR(stream(WIDE_LOAD, 2, setup).time_us, 2.0 * MIB / 128 / (8 * 4) * 0.2, 0.05);
}

#define ONLY_HITS "l1.ideal=true;launch.latency=0;launch.end_latency=0;"

TEST(hits_flow_at_the_bandwidth_of_l1)
{
    struct sweep row = {.lane_bytes = 16};
    ASSERT_NEAR(cycles_per_load(WIDE_LOAD, row, ONLY_HITS "l1.bandwidth=32"), 16, 0.03);
    ASSERT_NEAR(cycles_per_load(WIDE_LOAD, row, ONLY_HITS), 4, 0.03);
    ASSERT_NEAR(cycles_per_load(WIDE_LOAD, row, ONLY_HITS "l1.bandwidth=256"), 2, 0.03);
}
