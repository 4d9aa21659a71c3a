/* Calibration from the stored results of an H100, and from results with known answers. */
#include "calibrate/calibrate.h"
#include "common/numbers.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <string.h>

#define CARD(name, target, sms, mhz)                                                                 \
    "name,value,unit\ncard.properties/name," name ",text\ncard.properties/generation," #target ",\n" \
    "card.properties/sms," #sms ",\ncard.properties/sm_clock," #mhz ",MHz\n"

static struct readings readings;
static struct calibration calibration;

static const struct arch *calibrate_file(const char *path, const char *base)
{
    struct error error;
    calibration_free(&calibration);
    readings_free(&readings);
    calibration = (struct calibration){0};
    if (!readings_load(path, &readings, &error) || !calibrate(&readings, base, &calibration, &error))
        CU_assertImplementation(CU_FALSE, __LINE__, error.message, __FILE__, "", CU_TRUE);
    return &calibration.card.arch;
}

static const struct arch *calibrate_text(const char *text)
{
    FILE *file = fopen(scratch_path("results.csv"), "w");
    CU_ASSERT_FATAL(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return calibrate_file(scratch_path("results.csv"), NULL);
}

static enum derivation_outcome outcome_of(const char *key)
{
    size_t i = 0;
    while (i + 1 < calibration.derivations.count && strcmp(calibration.derivations.items[i].parameter->key, key) != 0)
        i++;
    CU_ASSERT_STRING_EQUAL(calibration.derivations.items[i].parameter->key, key);
    return calibration.derivations.items[i].outcome;
}

/* An A100 is the base, so none of these can have been inherited. */
TEST(an_h100s_results_give_back_its_data_sheet)
{
    const struct arch *arch = calibrate_file("validate/micro/results/h100-sxm.csv", "a100");
    CU_ASSERT_EQUAL(arch->sm.count, 132);
    CU_ASSERT_EQUAL(arch->l2.cache.size_bytes, 50 * MIB);
    CU_ASSERT_DOUBLE_EQUAL(arch->dram.bandwidth_bytes_per_s, 3352e9, 1e9);
    CU_ASSERT_DOUBLE_EQUAL(2e-12 * arch->pipes.fp32.lanes * arch->sm.count * arch->sm.clock_hz, 66.9,
                           0.7); /* the clock wanders by 1% */
    CU_ASSERT_DOUBLE_EQUAL(arch->power.limit_w, 700, 0);
    /* The data sheet's tensor rates hold at the clock that tensor work runs at. */
    double tensor_tflops_each = 2e-12 * arch->sm.count * arch->sm.clock_hz * (1 - arch->clock.tensor_step);
    CU_ASSERT_DOUBLE_EQUAL(arch->tensor.bf16 * tensor_tflops_each, 989.4, 5);
    CU_ASSERT_DOUBLE_EQUAL(arch->tensor.tf32 * tensor_tflops_each, 494.7, 3);
    CU_ASSERT_DOUBLE_EQUAL(arch->tensor.fp8 * tensor_tflops_each, 1978.9, 10);
}

/* The H200 was not put under sustained tensor load, and the H100 not under that of index arithmetic. */
TEST(every_rule_finds_its_evidence_in_the_stored_results)
{
    const char *const lacking[][3] = {{"h100-sxm", "energy.integer_ratio", ""},
                                      {"h200", "energy.tensor", "power.voltage_exponent"}};
    for (size_t card = 0; card < COUNT_OF(lacking); card++) {
        char path[64];
        snprintf(path, sizeof path, "validate/micro/results/%s.csv", lacking[card][0]);
        calibrate_file(path, NULL);
        CU_ASSERT_STRING_EQUAL(calibration.base.name, lacking[card][0]);
        for (size_t i = 0; i < calibration.derivations.count; i++) {
            const char *key = calibration.derivations.items[i].parameter->key;
            bool is_lacking = !strcmp(key, lacking[card][1]) || !strcmp(key, lacking[card][2]);
            CU_assertImplementation(outcome_of(key) == (is_lacking ? NOT_MEASURED : DERIVED), __LINE__, key, __FILE__,
                                    "", CU_FALSE);
        }
    }
}

TEST(the_base_is_the_card_of_that_name_or_else_the_most_alike)
{
    calibrate_text(CARD("NVIDIA GeForce RTX 4090", 89, 142, 2500));
    CU_ASSERT_STRING_EQUAL(calibration.base.name, "rtx4090");
    calibrate_text(CARD("NVIDIA GeForce RTX 4060 Ti", 89, 34, 2500));
    CU_ASSERT_STRING_EQUAL(calibration.base.name, "l4");
    calibrate_text(CARD("Quadro RTX 8000", 75, 72, 1700));
    CU_ASSERT_STRING_EQUAL(calibration.base.name, "rtx2080ti");
    calibrate_text(CARD("NVIDIA GH200 144G", 90, 132, 1980) "card.properties/l2,62914560,B\n");
    CU_ASSERT_STRING_EQUAL(calibration.base.name, "h200");
    calibrate_text(CARD("A card to come", 120, 170, 2400));
    CU_ASSERT_STRING_EQUAL(calibration.base.generation, "Hopper");
}

/* Four sub-cores that each start a warp every 64 cycles make 2 results a cycle. */
TEST(rates_come_from_intervals_and_prices_from_watts)
{
    const struct arch *arch = calibrate_text(CARD("L4", 89, 58, 2000) "pipes.alone/Dfma,50 64.5 64.3,cycles\n"
                                                                      "mma.types/bf16,2048 33 17 16.2 16.1,cycles\n"
                                                                      "energy.card/idle,20,W\n"
                                                                      "energy.core/fp32,52 100 2000 50,W\n");
    CU_ASSERT_EQUAL(arch->pipes.fp64.lanes, 2);
    CU_ASSERT_EQUAL(arch->tensor.bf16, 512);
    CU_ASSERT_DOUBLE_EQUAL(arch->energy.fp32_pj_per_flop, 5, 1e-9);
}

TEST(a_load_that_the_power_limit_slowed_sets_no_price)
{
    calibrate_text(CARD("L4", 89, 58, 2000) "energy.card/limit,72,W\nenergy.core/fp32,71.5 100 1200 50,W\n");
    CU_ASSERT_EQUAL(outcome_of("energy.fp32"), NOT_MEASURED);
}

TEST(a_latency_keeps_the_bases_split_into_cycles_and_time)
{
    const struct arch *arch = calibrate_text(CARD("H200", 90, 132, 1980) "latency.chase/l2,400,cycles\n");
    struct duration old = calibration.base.l2.cache.latency, new = arch->l2.cache.latency;
    CU_ASSERT_DOUBLE_EQUAL(duration_cycles(new, 1.98e9), 400, 2);
    CU_ASSERT_DOUBLE_EQUAL(new.ns / new.cycles, old.ns / old.cycles, 0.01);
}

TEST(what_is_missing_or_absurd_stays_as_in_the_base)
{
    const struct arch *arch = calibrate_text(CARD("T4", 75, 40, 1590) "pipes.alone/Ex2,-3 0 0,cycles\n"
                                                                      "pipes.alone/Imad,nan,cycles\n"
                                                                      "card.properties/l2,20000,B\n");
    CU_ASSERT_EQUAL(outcome_of("pipes.sfu.lanes"), IMPLAUSIBLE);
    CU_ASSERT_EQUAL(outcome_of("pipes.sfu.latency"), IMPLAUSIBLE);
    CU_ASSERT_EQUAL(outcome_of("l2.size"), IMPLAUSIBLE);
    CU_ASSERT_EQUAL(outcome_of("pipes.imad.lanes"), NOT_MEASURED);
    CU_ASSERT_EQUAL(outcome_of("pipes.imad.latency"), NOT_MEASURED);
    CU_ASSERT_EQUAL(arch->pipes.sfu.lanes, 16);
    CU_ASSERT_EQUAL(arch->l2.cache.size_bytes, 4 * MIB);
}
