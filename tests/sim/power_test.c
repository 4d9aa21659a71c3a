/* The power limit over whole programs. The H200's figures are from validate/measurements/h200/trains.csv. */
#include "archs/power.h"
#include "model/workload.h"
#include "tests/sim/samples.h"

static const struct op product = {.kind = OP_GEMM, .dtype = TYPE_BF16, .m = 4096, .n = 4096, .k = 4096};

static struct op addition(double millions)
{
    return (struct op){.kind = OP_ELEMENTWISE, .dtype = TYPE_BF16, .cols = millions * MIB};
}

/* A program that calls two operators in turn. */
static struct result train(struct setup setup, struct op first, struct op second, size_t calls)
{
    struct error error;
    struct card card = card_for(setup);
    struct workload workload = {.is_eager = true};
    CU_ASSERT_FATAL(op_complete(&first, &error) && op_complete(&second, &error));
    for (size_t i = 0; i < calls; i++)
        CU_ASSERT_FATAL(array_push(&workload.steps, (struct step){.op = i % 2 ? second : first}));
    struct result result = {0};
    CU_ASSERT_FATAL(predict_workload(&workload, &card.arch, CACHE_PROGRAM, &result, &error));
    array_free(&workload.steps);
    card_free(&card);
    return result;
}

/* Of the first or the second operator, against its first call. */
static double slowdown_at(const struct result *result, size_t which, double ms)
{
    const struct kernel_result *kernels = result->kernels.items;
    size_t index = which;
    while (index + 2 < result->kernels.count && kernels[index].start_us < 1e3 * ms)
        index += 2;
    return kernels[index].time_us / kernels[which].time_us;
}

TEST(a_train_of_products_meets_the_limit_when_an_h200_does)
{
    struct result result = train((struct setup){.gpu = "h200"}, product, product, 3000);
    CU_ASSERT_EQUAL(slowdown_at(&result, 0, 40), 1);
    CU_ASSERT_DOUBLE_EQUAL(slowdown_at(&result, 0, 150), 1.16, 0.06);
    CU_ASSERT_DOUBLE_EQUAL(slowdown_at(&result, 0, 500), 1.16, 0.06);
    const struct kernel_result *last = &result.kernels.items[result.kernels.count - 1];
    CU_ASSERT(last->is_power_limited && last->clock_mhz < result.kernels.items[0].clock_mhz);
    CU_ASSERT_DOUBLE_EQUAL(result.span_us, last->start_us + last->time_us, 1e-3);
    CU_ASSERT(result.time_us < result.span_us && result.span_us <= result.wall_us);
    result_free(&result);
}

TEST(kernels_share_one_clock_and_a_stream_barely_feels_it)
{
    struct result hot = train((struct setup){.gpu = "h200"}, product, addition(16), 4000);
    struct result cool = train((struct setup){.gpu = "h200"}, product, addition(256), 2000);
    CU_ASSERT_DOUBLE_EQUAL(slowdown_at(&hot, 0, 300), 1.14, 0.06);
    CU_ASSERT_DOUBLE_EQUAL(slowdown_at(&hot, 1, 300), 1.01, 0.06);
    CU_ASSERT_DOUBLE_EQUAL(slowdown_at(&cool, 0, 300), 1.02, 0.03);
    CU_ASSERT_DOUBLE_EQUAL(slowdown_at(&cool, 1, 300), 1, 0.01);
    result_free(&hot);
    result_free(&cool);
}

TEST(a_held_clock_meets_no_limit)
{
    struct result result = train((struct setup){.gpu = "t4", .settings = "clock.pinned=1"},
                                 (struct op){.kind = OP_GEMM, .m = 4096, .n = 4096, .k = 4096}, addition(1), 40);
    CU_ASSERT_EQUAL(slowdown_at(&result, 0, 500), 1);
    result_free(&result);
}

/* Of one kernel that lasts many windows, on a card that has few watts to spare. */
static struct kernel_result limited_launch(bool is_modelled, double spare_w)
{
    struct error error;
    struct card card = small_card();
    card.arch.power.window = (struct duration){.ns = 100};
    card.arch.power.limit_w = static_watts(&card.arch) + spare_w;
    struct trace *trace = arithmetic_trace(90);
    struct result result = {0};
    struct prediction_options options = {.methods.models_the_rest = is_modelled};
    CU_ASSERT_FATAL(predict_trace(trace, &card.arch, &options, &result, &error));
    struct kernel_result kernel = result.kernels.items[0];
    CU_ASSERT_DOUBLE_EQUAL(result.time_us, kernel.time_us, 1e-9);
    result_free(&result);
    trace_close(trace);
    card_free(&card);
    return kernel;
}

TEST(a_long_launch_takes_as_long_as_its_loop_in_both_engines)
{
    for (int is_modelled = 0; is_modelled < 2; is_modelled++) {
        struct kernel_result ample = limited_launch(is_modelled, 1000), scarce = limited_launch(is_modelled, 1);
        CU_ASSERT(!ample.is_power_limited && scarce.time_us > 1.2 * ample.time_us);
        CU_ASSERT_DOUBLE_EQUAL(scarce.time_us / scarce.sustained_us, 1, 0.03);
        CU_ASSERT(scarce.limiter_key && !strcmp(scarce.limiter_key, "power.limit"));
    }
}

TEST(kernels_that_overlap_share_the_static_power)
{
    struct error error;
    struct card card = small_card();
    struct trace *trace = program_trace();
    struct result result = {0};
    CU_ASSERT_FATAL(predict_trace(trace, &card.arch, &(struct prediction_options){0}, &result, &error));
    double static_j = 0, summed_us = 0;
    for (size_t i = 0; i < result.kernels.count; i++) {
        const struct kernel_result *kernel = &result.kernels.items[i];
        static_j += kernel->energy_parts_j[ENERGY_STATIC];
        summed_us += kernel->time_us;
    }
    CU_ASSERT(summed_us > 1.01 * result.time_us);
    CU_ASSERT_DOUBLE_EQUAL(static_j / result.time_us * 1e6, static_watts(&card.arch), 0.1);
    result_free(&result);
    trace_close(trace);
    card_free(&card);
}
