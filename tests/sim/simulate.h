/* Simulates a hand-written kernel on an H100 with a few parameters changed. */
#ifndef TESTS_SIM_SIMULATE_H
#define TESTS_SIM_SIMULATE_H

#include "archs/card.h"
#include "archs/values.h"
#include "predict/predict.h"
#include "tests/support/test.h"
#include "tests/support/trace_builder.h"

#define DATA_BASE UINT64_C(0x7f0000000000)
#define ASSERT_NEAR(value, expected, share) CU_ASSERT_DOUBLE_EQUAL((value), (expected), (share) * (expected))

struct setup {
    const char *gpu;      /* "h100-sxm" if NULL */
    const char *settings; /* "key=value;key=value" */
    enum cache_start cache;
    uint32_t threads;
    bool is_fast;
};

/* It needs card_free. */
struct card card_for(struct setup setup);
struct arch arch_for(struct setup setup);

/* A quantity's value times `factor`, held within its range, as --set takes it. A value of 0 counts as 1. */
struct value_text scaled_value(const struct parameter *parameter, const struct arch *arch, double factor);

/* These close the trace. */
bool try_trace(struct trace *trace, struct setup setup, struct result *result, struct error *error);
struct result simulate_trace(struct trace *trace, struct setup setup);

/* The result of the one launch, without its strings. */
struct kernel_result simulate(const struct test_kernel *kernel, struct setup setup);

/* Cycles that one more turn takes, from runs of `turns` and twice as many. `data` points at their number. */
double cycles_per_turn(struct test_kernel kernel, uint64_t turns, struct setup setup);

/* A warp that runs all lines but the last for that many turns, and then the last. */
void loop_warp(struct test_warp *warp);

/* Runs a recorded instruction whose lanes have one address. */
void warp_values(struct test_warp *warp, uint32_t instruction, uint32_t mask, uint64_t address,
                 const uint32_t values[4]);

#define VALUES(...) ((const uint32_t[4]){__VA_ARGS__})

static inline uint64_t turns_of(const struct test_warp *warp)
{
    return *(const uint64_t *)warp->data;
}

bool has_note(const struct result *result, const char *part);

#endif
