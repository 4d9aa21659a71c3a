/* Knees of what-if curves, and measured energies. */
#include "tests/support/test.h"
#include "validate/curves.h"

#include <math.h>
#include <stdio.h>

static const struct arch card = {.power = {.limit_w = 700, .active_w = 100}};

static struct validation_case *add_case(struct case_list *list, const char *name, double measured_us,
                                        double predicted_us)
{
    struct validation_case one = {.suite = "curves", .arch = &card, .outcome = CASE_PREDICTED};
    snprintf(one.name, sizeof one.name, "%s", name);
    CU_ASSERT_FATAL(array_push(&one.result.kernels, (struct kernel_result){.time_us = predicted_us}) &&
                    case_add_launch(&one, "kernel", (struct measured_launch){.time_us = measured_us}) &&
                    array_push(&list->cases, one));
    return &list->cases.items[list->cases.count - 1];
}

/* Measured, the time rises from x = 16 to 256, so a quarter of the way is 32. Predicted, it rises from 1 to 16. */
TEST(knees_lie_a_quarter_from_each_end_of_the_rise)
{
    struct case_list list = {0};
    struct curve_list found = {0};
    struct error error;
    add_case(&list, "step_by_kib_256", 50, 50);
    add_case(&list, "step_by_kib_1", 10, 10);
    add_case(&list, "flat_1", 10, 10);
    add_case(&list, "step_by_kib_16", 10, 50);
    add_case(&list, "flat_2", 11, 20);
    add_case(&list, "no_number", 1, 1);
    CU_ASSERT_FATAL(curves_find(&list, &found, &error) && found.curves.count == 2);
    const struct curve *step = &found.curves.items[0], *flat = &found.curves.items[1];
    CU_ASSERT_STRING_EQUAL(step->name, "step_by_kib");
    CU_ASSERT_DOUBLE_EQUAL(step->knees[KNEE_FOOT].measured, 32, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(step->knees[KNEE_SHOULDER].measured, 128, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(step->knees[KNEE_SHOULDER].predicted, 8, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(step->mape_percent, 400.0 / 3, 1e-9);
    CU_ASSERT(isnan(flat->knees[KNEE_FOOT].measured));
    curves_free(&found);
    cases_free(&list);
}

/* A kernel that draws 300 W for half of each 100 us, on a card that rests at 100 W, shows as 200 W. */
TEST(the_rests_of_a_loop_are_not_a_kernels_energy)
{
    struct case_list list = {0};
    struct validation_case *one = add_case(&list, "kernel", 50, 50);
    CU_ASSERT(isnan(compare_energy(one).error_percent));
    one->loop = (struct measured_loop){.idle_watts = 100, .watts = 200, .passes_per_s = 1e4};
    one->result.energy_j = 0.018;
    CU_ASSERT_DOUBLE_EQUAL(compare_energy(one).measured, 0.015, 1e-12);
    CU_ASSERT_DOUBLE_EQUAL(compare_energy(one).error_percent, 20, 1e-9);
    one->loop.watts = 700;
    CU_ASSERT_DOUBLE_EQUAL(compare_energy(one).measured, 0.07, 1e-12);
    cases_free(&list);
}
