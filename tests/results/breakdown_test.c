/* Sums by operator and module, of launches whose times are given. */
#include "common/text.h"
#include "predict/marks.h"
#include "results/breakdown.h"
#include "tests/support/test.h"

struct marked {
    const char *operator_name, *module;
    double time_us;
    const char *range;
};

/* Each row as "name time/own/backward", with a ';' after it. */
static void check(const struct marked *launches, size_t count, enum breakdown_kind kind, const char *expected)
{
    struct result result = {0};
    for (size_t i = 0; i < count; i++) {
        struct kernel_result kernel = {strdup("_Z3addPf"), .method = "sim", .time_us = launches[i].time_us};
        struct operation operation = {
            .range = launches[i].range, .operator_name = launches[i].operator_name, .module = launches[i].module};
        CU_ASSERT(mark_entry(&operation, &kernel) && array_push(&result.kernels, kernel));
    }
    struct breakdown breakdown = {0};
    char text[1000] = "";
    CU_ASSERT(breakdown_of(&result, kind, &breakdown));
    FOR_EACH (row, &breakdown.rows)
        text_append(text, sizeof text, "%s %g/%g/%g;", row->name, row->time_us, row->own_us, row->backward_us);
    CU_ASSERT_STRING_EQUAL(text, expected);
    breakdown_free(&breakdown);
    result_free(&result);
}

#define CHECK(kind, expected, ...)                   \
    do {                                             \
        const struct marked list[] = {__VA_ARGS__};  \
        check(list, COUNT_OF(list), kind, expected); \
    } while (0)

TEST(operators_are_summed_and_a_kernel_outside_any_stands_for_itself)
{
    CHECK(BY_OPERATOR, "add 8/8/0;aten::mm 5/5/0;MmBackward0 4/4/4;", {"aten::mm", .time_us = 2}, {.time_us = 8},
          {"MmBackward0", .time_us = 4}, {"aten::mm", .time_us = 3});
    CHECK(BY_OPERATOR, "", {.time_us = 1, .range = "step/forward"});
    CHECK(BY_MODULE, "", {"aten::mm", .time_us = 2});
}

TEST(a_captures_operators_come_from_its_outermost_range)
{
    CHECK(BY_OPERATOR, "MmBackward0 3/3/3;aten::linear 2/2/0;",
          {.time_us = 2, .range = "step, first/aten::linear, seq = 1, op_id = 2/aten::addmm, seq = 1, op_id = 3"},
          {.time_us = 3, .range = "autograd::engine::evaluate_function: MmBackward0, op_id = 7/aten::mm, op_id = 9"});
}

TEST(a_module_includes_those_within_it_and_its_backward_pass)
{
    CHECK(BY_MODULE, "Net 15/1/8;Net.b 12/4/8;Net.b.c 8/8/8;Net.a 2/2/0;(outside any module) 3/3/0;",
          {"x", "Net", .time_us = 1}, {"x", "Net.a", .time_us = 2}, {"x", "Net.b", .time_us = 4},
          {"x", "Net.b.c (backward)", .time_us = 8}, {"x", .time_us = 3});
}

TEST(numbered_modules_stand_together_only_if_they_are_alike)
{
    CHECK(BY_MODULE, "N 15/0/0;N.8-10 7/0/0;N.8-10.up 7/7/0;N.0,2 5/5/0;N.1 2/2/0;N.11 1/0/0;N.11.down 1/1/0;",
          {"aten::linear", "N.0", .time_us = 1}, {"aten::gelu", "N.1", .time_us = 2},
          {"aten::linear", "N.2", .time_us = 4}, {"x", "N.10.up", .time_us = 1}, {"x", "N.9.up", .time_us = 2},
          {"x", "N.8.up", .time_us = 4}, {"x", "N.11.down", .time_us = 1});
}

TEST(experts_stand_together_across_layers_that_use_different_ones)
{
    CHECK(BY_MODULE, "N 7/0/0;N.0-1 7/0/0;N.0-1.e 7/0/0;N.0-1.e.0-1,5 7/7/0;", {"x", "N.0.e.0", .time_us = 1},
          {"x", "N.0.e.5", .time_us = 2}, {"x", "N.1.e.1", .time_us = 4});
}

TEST(odd_paths_lose_no_time)
{
    CHECK(BY_MODULE, "N 3/3/0;(outside any module) 1/1/0;", {"x", "N..a", .time_us = 2}, {"x", "N.", .time_us = 1},
          {"x", "", .time_us = 1});
}
