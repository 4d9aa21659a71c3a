/* The trace model against the simulator, and against what a kernel is known to touch. */
#include "tests/sim/samples.h"

static struct kernel_result predicted(struct trace *trace, const char *gpu, bool is_modelled)
{
    struct error error;
    struct arch arch = arch_for((struct setup){.gpu = gpu});
    struct result result = {0};
    struct prediction_options options = {.replay.cache = CACHE_COLD, .methods.models_the_rest = is_modelled};
    CU_ASSERT_FATAL(predict_trace(trace, &arch, &options, &result, &error));
    struct kernel_result kernel = result.kernels.items[0];
    result_free(&result);
    return kernel;
}

TEST(random_accesses_take_about_as_long_in_both_engines)
{
    static const char *const gpus[] = {"h100", "a100", "l4"};
    for (uint64_t seed = 0; seed < 2 * COUNT_OF(gpus); seed++) {
        struct traffic traffic;
        struct trace *trace = random_memory_trace(seed, 120, 128, 16, &traffic);
        struct kernel_result model = predicted(trace, gpus[seed / 2], true),
                             sim = predicted(trace, gpus[seed / 2], false);
        CU_ASSERT(model.time_us > sim.time_us / 2 && model.time_us < 2 * sim.time_us);
        CU_ASSERT(model.counters[COUNTER_DRAM_READ_BYTES] >= 32.0 * (double)traffic.input_sectors);
        ASSERT_NEAR(model.counters[COUNTER_DRAM_READ_BYTES], sim.counters[COUNTER_DRAM_READ_BYTES], 0.15);
        trace_close(trace);
    }
}

static void copy_own_line(struct test_warp *warp)
{
    warp_access(warp, 0, DATA_BASE + 512 * warp->index, 16);
    warp_access(warp, 1, 2 * DATA_BASE + 512 * warp->index, 16);
    warp_run(warp, 2, 1);
}

static struct trace *copying(uint32_t blocks, double weight)
{
    static const char *const lines[] = {"LDG.E.128 R4:4 = R2:2 ; write=0 sets=1",
                                        "STG.E.128 = R2:2 R4:4 ; wait=0 sets=1", "EXIT", NULL};
    return build_trace(&(struct test_kernel){
        .lines = lines, .blocks = blocks, .threads = 256, .warp = copy_own_line, .operation.launch.weight = weight});
}

TEST(a_grid_that_was_cut_short_takes_as_long_as_the_whole_one)
{
    struct trace *trace = copying(8192, 1);
    struct kernel_result whole = predicted(trace, "t4", true);
    trace_close(trace);
    trace = copying(2048, 4);
    struct kernel_result cut = predicted(trace, "t4", true);
    trace_close(trace);
    CU_ASSERT_EQUAL(cut.warp_instructions, 8192 * 8 * 3);
    ASSERT_NEAR(cut.counters[COUNTER_DRAM_READ_BYTES], 8192 * 8 * 512.0, 0.01);
    ASSERT_NEAR(cut.time_us, whole.time_us, 0.03);
}

static void write_one_word_of_each_sector(struct test_warp *warp)
{
    warp_access(warp, 0, DATA_BASE + 1024 * warp->index, 32);
    warp_run(warp, 1, 1);
}

/* 16 MiB do not fit a T4's L2, and a sector that is only partly written must be read before it is written back. */
TEST(partial_writes_make_dram_read)
{
    static const char *const lines[] = {"STG.E = R2:2 R4 ; sets=1", "EXIT", NULL};
    struct trace *trace = build_trace(
        &(struct test_kernel){.lines = lines, .blocks = 2048, .threads = 256, .warp = write_one_word_of_each_sector});
    struct kernel_result model = predicted(trace, "t4", true);
    CU_ASSERT(model.counters[COUNTER_DRAM_READ_BYTES] > 11 * MIB &&
              model.counters[COUNTER_DRAM_READ_BYTES] <= 16 * MIB);
    ASSERT_NEAR(model.time_us, predicted(trace, "t4", false).time_us, 0.2);
    trace_close(trace);
}
