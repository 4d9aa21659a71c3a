/* Random configs and random kernels: each runs or is refused, bytes are conserved, and none beats its roofline. */
#include "archs/ideal.h"
#include "common/text.h"
#include "sim/config.h"
#include "sim/memory/cache.h"
#include "tests/sim/samples.h"
#include "tests/traces/random_kernel.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { USUAL_SEEDS = 300, HANG_SECONDS = 120 };

/* By the end of their keys. */
static const char *const choices[][7] = {
    {".scheduler", "hardware", "gty", "gto", "glr", "lrr", "two-level"},
    {".replacement", "lru", "fifo", "random", "rrip", "brrip", "rrip"},
    {".index", "hash", "modulo", "xor", "prime", "modulo", "xor"},
    {".write_policy", "back", "through", "evict", "back", "through", "evict"},
    {".gpc_sizes", "1", "2", "3,1", "5", "2,7", "1024"},
    {".carveouts", "0", "1000", "0,228 KiB", "16 MiB", "8 KiB,16 KiB", "48 KiB"},
    {".line_size", "32", "64", "128", "256", "512", "1024"},
    {".sector_size", "32", "32", "64", "64", "128", "128"},
};

struct draw {
    uint64_t seed, state;
    struct card card;
    char settings[8192]; /* to repeat a failure by hand */
};

/* Mostly within a factor of 8, and sometimes an end of the range. The largest caches would only take long to clear. */
static struct value_text draw_value(const struct parameter *parameter, struct draw *draw)
{
    struct value_text value = {""};
    uint64_t bits = next_random(&draw->state);
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (text_ends_with(parameter->key, choices[i][0]))
            text_append(value.text, sizeof value.text, "%s", choices[i][1 + bits % 6]);
    if (parameter->type == PARAMETER_FLAG)
        text_append(value.text, sizeof value.text, "%d", (int)(bits % 2));
    if (*value.text || !parameter_is_quantity(parameter))
        return value;
    double factor = exp2((double)(bits % 25) / 4 - 3);
    if (bits >> 60 < 2)
        factor = bits >> 60 && parameter->max < MIB && strcmp(parameter->key, "sm.count") != 0 ? 1e9 : 0;
    return scaled_value(parameter, &draw->card.arch, factor);
}

/* A value that breaks a rule must be refused by name, and is taken back. */
static void draw_config(struct draw *draw)
{
    for (const struct parameter *parameter = parameters; parameter < parameters + parameter_count; parameter++) {
        bool is_of_cache = parameter->key[0] == 'l' && parameter->key[2] == '.';
        if (next_random(&draw->state) % (is_of_cache ? 3 : 8) || text_ends_with(parameter->key, ".analytic_only"))
            continue;
        struct value_text value = draw_value(parameter, draw);
        struct arch before = draw->card.arch;
        struct error error;
        if (!parameter_parse(parameter, value.text, &draw->card.arch, &error))
            continue;
        if (sim_check_card(&draw->card, &error)) {
            text_append(draw->settings, sizeof draw->settings, "%s=%s;", parameter->key, value.text);
            continue;
        }
        CU_ASSERT(strstr(error.message, "l1.") || strstr(error.message, "l2.") || strstr(error.message, "dram.") ||
                  strstr(error.message, "power."));
        draw->card.arch = before;
    }
}

#define CHECK_AT_MOST(draw, less, more) check_at_most((draw), (double)(less), (double)(more), #less " <= " #more)

static void check_at_most(const struct draw *draw, double less, double more, const char *claim)
{
    if (less <= more)
        return;
    fprintf(stderr, "seed %d: %s, but %g > %g, with %s\n", (int)draw->seed, claim, less, more, draw->settings);
    CU_FAIL("a property does not hold");
}

static bool passes_writes(const struct arch_cache *cache)
{
    return cache->is_bypassed || strcmp(cache->write_policy, "back") != 0;
}

static void check_sm_bytes(const struct draw *draw, const struct traffic *traffic, const double *counters)
{
    const struct arch_l1 *l1 = &draw->card.arch.l1;
    CU_ASSERT_EQUAL(counters[COUNTER_INSTRUCTIONS], traffic->instructions);
    CU_ASSERT_EQUAL(counters[COUNTER_L1_LOAD_SECTORS], traffic->load_sectors);
    CU_ASSERT_EQUAL(counters[COUNTER_L1_STORE_SECTORS], traffic->store_sectors);
    CHECK_AT_MOST(draw, counters[COUNTER_L1_HITS], l1->cache.is_bypassed ? 0 : counters[COUNTER_L1_SECTORS]);
    CHECK_AT_MOST(draw, l1->cache.is_ideal ? 0 : traffic->input_sectors, counters[COUNTER_L2_READ_SECTORS]);
    bool sends_each_store = passes_writes(&l1->cache) && !l1->merged_writes;
    CHECK_AT_MOST(draw, sends_each_store ? traffic->store_sectors : traffic->output_sectors,
                  counters[COUNTER_L2_WRITE_SECTORS]);
    CHECK_AT_MOST(draw, counters[COUNTER_L2_WRITE_SECTORS], traffic->store_sectors + traffic->other_write_sectors);
}

static void check_dram_bytes(const struct draw *draw, const struct traffic *traffic, const double *counters)
{
    const struct arch *arch = &draw->card.arch;
    const struct arch_cache *l2 = &arch->l2.cache;
    double read_bytes = counters[COUNTER_DRAM_READ_BYTES], written_bytes = counters[COUNTER_DRAM_WRITE_BYTES];
    CHECK_AT_MOST(draw, counters[COUNTER_L2_HITS], counters[COUNTER_L2_SECTORS]);
    if (l2->is_ideal) {
        CHECK_AT_MOST(draw, read_bytes + written_bytes, 0);
        return;
    }
    double kept_bytes = passes_writes(l2) ? 0 : (double)l2->size_bytes;
    CHECK_AT_MOST(draw, arch->l1.cache.is_ideal ? 0 : traffic->input_sectors * SECTOR_BYTES, read_bytes);
    CHECK_AT_MOST(draw, traffic->output_sectors * SECTOR_BYTES, written_bytes + kept_bytes);
    CHECK_AT_MOST(draw, written_bytes, (traffic->store_sectors + traffic->other_write_sectors) * l2->sector_bytes);
}

/* The rates are the config's. A kernel may end while write-backs still wait in DRAM's queue. */
static void check_roofline(const struct draw *draw, const struct kernel_result *kernel)
{
    struct arch arch = arch_with_ideals(&draw->card.arch);
    const double *counters = kernel->counters;
    double seconds = kernel->time_us / 1e6, cycles = seconds * arch.sm.clock_hz;
    double queue_seconds = duration_ns(arch.dram.queue_time, arch.sm.clock_hz) / 1e9;
    double dram_bytes = counters[COUNTER_DRAM_READ_BYTES] + counters[COUNTER_DRAM_WRITE_BYTES];
    CHECK_AT_MOST(draw, kernel->warp_instructions, cycles * arch.sm.count * arch.sm.sub_cores * arch.sm.issue_width);
    CHECK_AT_MOST(draw, dram_bytes, (seconds + queue_seconds) * arch.dram.bandwidth_bytes_per_s);
    CHECK_AT_MOST(draw, counters[COUNTER_L2_READ_SECTORS] * SECTOR_BYTES, seconds * arch.l2.read_bytes_per_s);
    CHECK_AT_MOST(draw, counters[COUNTER_L2_WRITE_SECTORS] * SECTOR_BYTES, seconds * arch.l2.write_bytes_per_s);
    CHECK_AT_MOST(draw, (counters[COUNTER_L1_LOAD_SECTORS] + counters[COUNTER_L1_STORE_SECTORS]) * SECTOR_BYTES,
                  cycles * arch.sm.count * arch.l1.bytes_per_cycle);
}

/* Only a kernel that the GPU cannot hold may be refused. */
static bool run_or_refuse(const struct draw *draw, struct trace *trace, enum cache_start cache, struct result *result)
{
    struct error error;
    if (predict_trace(trace, &draw->card.arch, &(struct prediction_options){.replay.cache = cache}, result, &error)) {
        CU_ASSERT(isfinite(result->wall_us) && isfinite(result->energy_j) && result->time_us > 0);
        return true;
    }
    if (!strstr(error.message, "raise sm.barriers") && !strstr(error.message, " allows ") &&
        !strstr(error.message, " do not fit ") && !strstr(error.message, " lacks"))
        check_at_most(draw, 1, 0, error.message);
    return false;
}

static bool try_random_kernel(struct draw *draw)
{
    struct traffic traffic;
    struct result result = {0};
    uint64_t bits = next_random(&draw->state);
    struct trace *trace = random_memory_trace(draw->seed, 4 + bits % 13, 32 << (bits >> 8) % 3, 32, &traffic);
    bool has_run = run_or_refuse(draw, trace, CACHE_COLD, &result);
    if (has_run) {
        check_sm_bytes(draw, &traffic, result.kernels.items[0].counters);
        check_dram_bytes(draw, &traffic, result.kernels.items[0].counters);
        check_roofline(draw, &result.kernels.items[0]);
    }
    result_free(&result);
    trace_close(trace);
    return has_run;
}

/* WARPCLOCK_TEST_SEEDS asks for a longer run. */
TEST(any_accepted_config_runs_conserves_bytes_and_keeps_to_its_roofline)
{
    const char *asked = getenv("WARPCLOCK_TEST_SEEDS");
    uint64_t seeds = asked ? strtoull(asked, NULL, 10) : USUAL_SEEDS, run_count = 0;
    struct card base = small_card();
    struct trace *samples[] = {cluster_trace(), program_trace(), arithmetic_trace(90), arithmetic_trace(80)};
    for (uint64_t seed = 0; seed < seeds; seed++) {
        struct draw draw = {.seed = seed, .state = mix_bits(seed), .card = base};
        struct result result = {0};
        alarm(HANG_SECONDS);
        draw_config(&draw);
        run_count += try_random_kernel(&draw);
        run_or_refuse(&draw, samples[seed % COUNT_OF(samples)], seed % 3 ? CACHE_PROGRAM : CACHE_WARM, &result);
        result_free(&result);
    }
    alarm(0);
    CU_ASSERT(run_count > seeds * 3 / 4);
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        trace_close(samples[i]);
    card_free(&base);
}

TEST(an_impossible_config_is_refused_with_its_place_and_its_rule)
{
    static const char *const rows[][2] = {
        {"l1.line_size=96", "the test: l1.line_size is 96 B, which is no power of two; give 64 or 128"},
        {"dram.access_size=48", "the test: dram.access_size is 48 B, which is no power of two"},
        {"l2.line_size=64;l2.sector_size=128", "the test: l2.sector_size (128 B) is more than l2.line_size (64 B)"},
        {"l1.size=2 KiB;l1.line_size=1024", "the test: l1.size is 2 KiB, less than one set (4 KiB)"},
        {"l2.bypass=true;l2.ideal=true", "the test: with l2.bypass the cache keeps nothing, which l2.ideal needs"},
        {"l1.bypass=true;l1.prefetch=1", "which l1.prefetch needs"},
        {"sm.scheduler=fair", "the test: sm.scheduler is \"fair\", which is no policy; choose from hardware"},
        {"l2.replacement=best", "rrip"},
        {"l1.index=skewed", "choose from hash, modulo, prime, xor"},
        {"l2.write_policy=around", "choose from back, through, evict"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct card card = card_for((struct setup){.settings = rows[i][0]});
        struct error error = {""};
        CU_ASSERT_FALSE(sim_check_card(&card, &error));
        CU_ASSERT_PTR_NOT_NULL(strstr(error.message, rows[i][1]));
        card_free(&card);
    }
}

TEST(a_size_is_rounded_to_whole_sets_with_a_note)
{
    static const char *const lines[] = {"EXIT", NULL};
    struct test_kernel kernel = {.lines = lines};
    struct result odd = simulate_trace(build_trace(&kernel), (struct setup){.settings = "l2.size=1000000"});
    struct result plain = simulate_trace(build_trace(&kernel), (struct setup){0});
    CU_ASSERT(has_note(&odd, "l2.size (1000000 B) is rounded down to whole sets: 999424 B")); /* 244 x 2 x 2 KiB */
    CU_ASSERT_FALSE(has_note(&plain, "rounded"));
    result_free(&odd);
    result_free(&plain);
}
