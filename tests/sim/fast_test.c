/* --fast against full replay, which is its right answer. */
#include "tests/sim/random_program.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { USUAL_SEEDS = 30, MAX_OPERATIONS = 256 };
#define MOST_TIME_ERROR 0.06
#define MOST_DRAM_ERROR 0.15
/* Where the data just fits in L2, a few sets overflow by the chance of where blocks land. Full replay moves those bytes
 * by as much when the clock changes by half a percent, so an error below this share of L2's traffic is none. */
#define STRAY_SHARE 0.01

struct outcome {
    double time_us, dram_bytes, l2_bytes;
    uint64_t replayed_blocks[MAX_OPERATIONS];
};

static void count_block(void *outcome, uint32_t operation, uint64_t block, unsigned sm, double start_us, double end_us)
{
    (void)block, (void)sm, (void)start_us, (void)end_us;
    ((struct outcome *)outcome)->replayed_blocks[operation]++;
}

static struct outcome run_program(const struct random_program *program, bool is_fast, uint32_t threads)
{
    struct outcome outcome = {0};
    struct arch arch = arch_for((struct setup){.settings = program->settings});
    struct sim_options options = {.cache = program->cache,
                                  .threads = threads,
                                  .is_fast = is_fast,
                                  .block_ended = count_block,
                                  .context = &outcome};
    struct result result = {0};
    struct error error;
    CU_ASSERT_FATAL(
        predict_trace(program->trace, &arch, &(struct prediction_options){.replay = options}, &result, &error));
    outcome.time_us = result.time_us;
    for (size_t i = 0; i < result.kernels.count; i++) {
        const double *counters = result.kernels.items[i].counters;
        outcome.dram_bytes += counters[COUNTER_DRAM_READ_BYTES] + counters[COUNTER_DRAM_WRITE_BYTES];
        outcome.l2_bytes += counters[COUNTER_L2_SM_SECTORS] * 32;
    }
    result_free(&result);
    return outcome;
}

/* Blocks of all programs together. */
struct savings {
    uint64_t all, of_skipped_launches, of_skipped_waves;
};

static void add_savings(struct savings *savings, const struct outcome *full, const struct outcome *fast)
{
    for (size_t i = 0; i < MAX_OPERATIONS; i++) {
        uint64_t skipped = full->replayed_blocks[i] - fast->replayed_blocks[i];
        savings->all += full->replayed_blocks[i];
        *(fast->replayed_blocks[i] ? &savings->of_skipped_waves : &savings->of_skipped_launches) += skipped;
    }
}

static void check_program(uint64_t seed, struct savings *savings)
{
    struct random_program program = random_program(seed);
    struct outcome full = run_program(&program, false, 1), fast = run_program(&program, true, 1);
    bool is_near =
        fabs(fast.time_us - full.time_us) <= MOST_TIME_ERROR * full.time_us &&
        fabs(fast.dram_bytes - full.dram_bytes) <= fmax(MOST_DRAM_ERROR * full.dram_bytes, STRAY_SHARE * full.l2_bytes);
    if (!is_near)
        fprintf(stderr, "seed %" PRIu64 ": %.1f us and %.0f B of DRAM, but with --fast %.1f us and %.0f B\n", seed,
                full.time_us, full.dram_bytes, fast.time_us, fast.dram_bytes);
    CU_ASSERT(is_near);
    add_savings(savings, &full, &fast);
    trace_close(program.trace);
}

/* WARPCLOCK_TEST_SEEDS asks for a longer run. */
TEST(fast_has_the_time_and_traffic_of_full_replay_for_any_program_and_l2)
{
    const char *asked = getenv("WARPCLOCK_TEST_SEEDS");
    struct savings savings = {0};
    for (uint64_t seed = 0; seed < (asked ? strtoull(asked, NULL, 10) : USUAL_SEEDS); seed++)
        check_program(seed, &savings);
    CU_ASSERT(savings.of_skipped_launches > savings.all / 10);
    CU_ASSERT(savings.of_skipped_waves > savings.all / 20);
}
