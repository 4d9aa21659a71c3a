/* Library calls in a trace. Each right answer follows from the sizes of the tensors, or is what the same operator takes
 * when it is typed. */
#include "model/estimate.h"
#include "results/caveats.h"
#include "tests/sim/calls.h"

#include <math.h>
#include <string.h>

#define AT(mib) (DATA_BASE + (mib)*MIB)
#define SMALL_GPU "sm.count=4;l2.size=4 MiB;l2.partitions=1;dram.channels=4;dram.bandwidth=30 GB/s"

enum engine_choice { REPLAYED, MODELLED, ENGINE_CHOICES };
enum { BLOCK_WARPS = 8, WARP_BYTES = 512, BLOCK_BYTES = BLOCK_WARPS * WARP_BYTES };
static const struct operation anywhere = {.operator_name = "aten::linear", .module = "Net.h.0.up"};

static struct result predict(struct trace_writer *writer, struct setup setup, enum engine_choice engine)
{
    struct trace *trace = build_end(writer);
    struct arch arch = arch_for(setup);
    struct result result = {0};
    struct error error;
    struct prediction_options options = {.replay.cache = setup.cache, .methods.models_the_rest = engine == MODELLED};
    CU_ASSERT_FATAL(predict_trace(trace, &arch, &options, &result, &error));
    trace_close(trace);
    return result;
}

static double mib_from_dram(const struct result *result, size_t kernel)
{
    return result->kernels.items[kernel].counters[COUNTER_DRAM_READ_BYTES] / MIB;
}

struct sweep {
    uint64_t address, bytes;
    bool writes;
    uint32_t stream;
};

static void sweeping_warp(struct test_warp *warp)
{
    const struct sweep *sweep = warp->data;
    warp_access(warp, sweep->writes, sweep->address + warp->index * WARP_BYTES, WARP_BYTES / WARP_LANES);
    warp_run(warp, 2, 1);
}

static void add_sweep(struct trace_writer *writer, struct sweep sweep)
{
    static const char *const lines[] = {"LDG.E.128 R4:4 = R2:2 ; sets=1 write=0", "STG.E.128 R2:2 R4:4 ; sets=1",
                                        "EXIT ; wait=0", NULL};
    build_kernel(writer, &(struct test_kernel){lines, sweeping_warp, &sweep, (uint32_t)(sweep.bytes / BLOCK_BYTES),
                                               BLOCK_WARPS * WARP_LANES, .operation.stream = sweep.stream});
}

/* Weights of `weight_mib`, and activations that are small beside them. */
static void add_layer(struct trace_writer *writer, uint64_t weights, uint64_t weight_mib)
{
    build_linear(writer, anywhere, (struct linear_layer){1, 1024, 512 * weight_mib, AT(900), weights, .y = AT(901)});
}

static void check_text(struct trace_writer *writer, const char *gpu, const char *const *texts)
{
    struct result result = predict(writer, (struct setup){.gpu = gpu}, REPLAYED);
    for (size_t i = 0; texts[i]; i++) {
        CU_ASSERT_STRING_EQUAL(result.kernels.items[i].method, "model");
        CU_ASSERT_STRING_EQUAL(result.kernels.items[i].op.text, texts[i]);
    }
    CU_ASSERT(total_is_whole(&result));
    result_free(&result);
}

TEST(products_become_the_operator_that_a_user_would_type)
{
    struct trace_writer *writer = build_begin();
    build_linear(writer, anywhere, (struct linear_layer){32, 64, 128, AT(0), AT(1), AT(2), "bf16"});
    build_call(writer, anywhere, "gemm",
               TENSORS(READ("a", "fp32", AT(0), 3, 32, 64), READ("b", "fp32", AT(1), 3, 64, 16),
                       READ("c", "fp32", AT(2), 3, 32, 16), WRITTEN("d", "fp32", AT(2), 3, 32, 16)),
               SETTINGS({"math", .text = "tf32"}));
    build_call(writer, anywhere, "gemm",
               TENSORS({"a", "fp16", ACCESS_READS, AT(0), 2, {32, 64}, {1, 32}}, READ("b", "fp16", AT(1), 64, 16),
                       READ("bias", "fp16", AT(3), 16), WRITTEN("d", "fp32", AT(2), 32, 16)),
               NULL);
    build_call(writer, anywhere, "gemm",
               TENSORS(READ("a", "complex64", AT(0), 8, 4), READ("b", "complex64", AT(1), 4, 16),
                       WRITTEN("d", "complex64", AT(2), 8, 16)),
               NULL);
    check_text(writer, NULL,
               (const char *[]){"gemm m=32 n=128 k=64 dtype=bf16",
                                "gemm batch=3 m=32 n=16 k=64 layout=nn epilogue=accumulate dtype=tf32",
                                "gemm m=32 n=16 k=64 written_bytes=2048 layout=tn epilogue=bias dtype=fp16",
                                "gemm m=8 n=32 k=8 weight_bytes=512 layout=nn dtype=fp32", NULL});
}

TEST(convolutions_norms_and_attention_do_too)
{
    struct trace_writer *writer = build_begin();
    const struct call_setting *strided = SETTINGS({"stride_h", .number = 2}, {"stride_w", .number = 2});
    struct call_tensor last = {"x", "fp16", ACCESS_READS, AT(0), 4, {2, 8, 9, 9}, {648, 1, 72, 8}};
    build_call(writer, anywhere, "conv",
               TENSORS(last, READ("w", "fp16", AT(1), 16, 4, 3, 3), WRITTEN("y", "fp16", AT(2), 2, 16, 4, 4)), strided);
    build_call(writer, anywhere, "conv_wgrad",
               TENSORS(READ("x", "fp32", AT(0), 2, 8, 50), WRITTEN("dw", "fp32", AT(1), 16, 8, 5),
                       READ("dy", "fp32", AT(2), 2, 16, 50)),
               SETTINGS({"pad_w", .number = 2}));
    build_call(writer, anywhere, "batchnorm", TENSORS(last, WRITTEN("y", "fp16", AT(2), 2, 8, 9, 9)), NULL);
    build_call(writer, anywhere, "attention",
               TENSORS(READ("q", "bf16", AT(0), 2, 8, 16, 64), READ("k", "bf16", AT(1), 2, 2, 48, 64),
                       READ("v", "bf16", AT(2), 2, 2, 48, 64), WRITTEN("o", "bf16", AT(3), 2, 8, 16, 64)),
               SETTINGS({"causal", .number = 1}));
    build_call(writer, anywhere, "reduce", TENSORS(READ("x", "fp32", AT(0), 100, 8), WRITTEN("y", "fp32", AT(1), 1, 8)),
               NULL);
    check_text(
        writer, NULL,
        (const char *[]){"conv batch=2 channels=8 height=9 width=9 filters=16 filter_h=3 filter_w=3 stride_h=2 "
                         "stride_w=2 groups=2 layout=nhwc dtype=fp16",
                         "conv_wgrad batch=2 channels=8 height=1 width=50 filters=16 filter_h=1 filter_w=5 pad_w=2 "
                         "dtype=fp32",
                         "batchnorm rows=8 cols=162 layout=nhwc dtype=fp16",
                         "attention batch=2 heads=8 kv_heads=2 head_dim=64 seq_q=16 seq_kv=48 causal=1 dtype=bf16",
                         "reduce rows=8 cols=100 outer=1 dtype=fp32", NULL});
}

TEST(a_card_without_the_type_multiplies_in_fp32)
{
    struct trace_writer *writer = build_begin();
    build_call(writer, anywhere, "gemm",
               TENSORS(READ("a", "fp32", AT(0), 32, 64), READ("b", "fp32", AT(1), 64, 16),
                       WRITTEN("d", "fp32", AT(2), 32, 16)),
               SETTINGS({"math", .text = "tf32"}));
    build_linear(writer, anywhere, (struct linear_layer){32, 64, 128, AT(0), AT(1), AT(2), "bf16"});
    check_text(writer, "t4",
               (const char *[]){"gemm m=32 n=16 k=64 layout=nn dtype=fp32",
                                "gemm m=32 n=128 k=64 read_bytes=4096 weight_bytes=16384 written_bytes=8192 dtype=fp32",
                                NULL});
}

TEST(a_first_call_takes_what_the_cold_operator_takes)
{
    struct arch arch = arch_for((struct setup){0});
    struct op op = {OP_GEMM, TYPE_FP16, .b_is_transposed = true, .batch = 1, .m = 512, .n = 1024, .k = 2048};
    struct estimate estimate;
    struct error error;
    CU_ASSERT_FATAL(estimate_op(&arch, &fitted_constants, &op, CACHE_COLD, &estimate, &error));
    for (enum engine_choice engine = 0; engine < ENGINE_CHOICES; engine++) {
        struct trace_writer *writer = build_begin();
        build_linear(writer, anywhere, (struct linear_layer){512, 2048, 1024, AT(0), AT(10), .y = AT(20)});
        struct result result = predict(writer, (struct setup){0}, engine);
        ASSERT_NEAR(result.time_us, estimate.kernel.time_us, 0.001);
        CU_ASSERT(result.kernels.items->op.flops == 2.0 * 512 * 1024 * 2048);
        CU_ASSERT(result.kernels.items->op.bytes == 7 * MIB);
        CU_ASSERT(result.energy_j > 1e-6 * result.time_us * arch.power.active_w / 2);
        result_free(&result);
    }
}

/* Each of a layer's weights takes two operations for each token, in each of the three passes. */
TEST(a_recurrent_layer_has_all_its_products)
{
    const double weights = 2 * 4 * 64 * ((32 + 64) + (128 + 64)), tokens = 10 * 8;
    const char *const ops[] = {"rnn", "rnn_dgrad", "rnn_wgrad"};
    struct trace_writer *writer = build_begin();
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        build_call(writer, anywhere, ops[i],
                   TENSORS(READ("x", "fp32", AT(0), 10, 8, 32), READ("w", "fp32", AT(1), (uint64_t)weights)),
                   SETTINGS({"cell", .text = "lstm"}, {"hidden", .number = 64}, {"layers", .number = 2},
                            {"directions", .number = 2}));
    struct result result = predict(writer, (struct setup){0}, REPLAYED);
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        ASSERT_NEAR(result.kernels.items[i].op.flops, 2 * weights * tokens, 0.01);
    CU_ASSERT(result.kernels.items[0].time_us > 2 * result.kernels.items[2].time_us);
    result_free(&result);
}

TEST(an_unknown_operator_is_only_a_bound_and_a_wrong_call_is_refused)
{
    struct trace_writer *writer = build_begin();
    build_call(writer, anywhere, "all_reduce", TENSORS(READ("x", "fp32", AT(0), 64 * MIB)), NULL);
    struct result result = predict(writer, (struct setup){0}, REPLAYED);
    CU_ASSERT_STRING_EQUAL(result.kernels.items->method, "bounded");
    CU_ASSERT(result.time_us > 256e6 * MIB / 3.35e12 && result_coverage(&result) == 0);
    CU_ASSERT(has_note(&result, "'all_reduce'"));
    result_free(&result);

    writer = build_begin();
    build_call(
        writer, anywhere, "gemm",
        TENSORS(READ("a", "fp32", AT(0), 4, 5), READ("b", "fp32", AT(1), 6, 7), WRITTEN("d", "fp32", AT(2), 4, 7)),
        NULL);
    struct error error;
    result = (struct result){0};
    CU_ASSERT(!try_trace(build_end(writer), (struct setup){0}, &result, &error) &&
              strstr(error.message, "do not match"));
    result_free(&result);
}

TEST(a_call_finds_in_l2_what_kernels_copies_and_calls_left)
{
    for (enum engine_choice engine = 0; engine < ENGINE_CHOICES; engine++) {
        struct trace_writer *writer = build_begin();
        add_layer(writer, AT(0), 1);
        add_layer(writer, AT(0), 1);
        add_sweep(writer, (struct sweep){AT(10), MIB, .writes = true});
        add_layer(writer, AT(10), 1);
        build_operation(writer, &(struct operation){OPERATION_COPY, .copy = {COPY_MEMSET, AT(20), .bytes = MIB}});
        add_layer(writer, AT(20), 1);
        add_layer(writer, AT(100), 16);
        add_layer(writer, AT(20), 1);
        struct result result = predict(writer, (struct setup){.settings = SMALL_GPU}, engine);
        const double expected_mib[] = {1, 0, 0, 0, 0, 16, 1};
        for (size_t i = 0; i < COUNT_OF(expected_mib); i++)
            CU_ASSERT_DOUBLE_EQUAL(mib_from_dram(&result, i), expected_mib[i], 0.1 + 0.02 * expected_mib[i]);
        CU_ASSERT(result.kernels.items[1].time_us < result.kernels.items[0].time_us / 2);
        result_free(&result);
    }
}

TEST(a_kernel_finds_in_l2_what_a_call_left_and_not_what_it_pushed_out)
{
    for (enum engine_choice engine = 0; engine < ENGINE_CHOICES; engine++) {
        struct trace_writer *writer = build_begin();
        build_linear(writer, anywhere, (struct linear_layer){1024, 64, 512, AT(0), AT(1), .y = AT(2)});
        add_sweep(writer, (struct sweep){AT(2), .bytes = MIB});
        add_layer(writer, AT(100), 16);
        add_sweep(writer, (struct sweep){AT(115), .bytes = MIB});
        add_sweep(writer, (struct sweep){AT(2), .bytes = MIB});
        add_sweep(writer, (struct sweep){AT(100), .bytes = MIB});
        struct result result = predict(writer, (struct setup){.settings = SMALL_GPU}, engine);
        CU_ASSERT_DOUBLE_EQUAL(mib_from_dram(&result, 1), 0, 0.02);
        CU_ASSERT(engine == MODELLED || mib_from_dram(&result, 3) < 0.02); /* the model knows only whole arrays */
        CU_ASSERT_DOUBLE_EQUAL(mib_from_dram(&result, 4), 1, 0.02);
        CU_ASSERT_DOUBLE_EQUAL(mib_from_dram(&result, 5), 1, 0.02);
        result_free(&result);
    }
}

/* A quarter of each row of 4 KiB, as when one of several projections is taken from a joint result. */
TEST(a_strided_tensor_leaves_only_its_own_lines)
{
    struct trace_writer *writer = build_begin();
    build_call(writer, anywhere, "elementwise", TENSORS({"x", "fp32", ACCESS_READS, AT(0), 2, {256, 256}, {1024, 1}}),
               NULL);
    add_sweep(writer, (struct sweep){AT(0), .bytes = MIB});
    struct result result = predict(writer, (struct setup){.settings = SMALL_GPU}, REPLAYED);
    CU_ASSERT_DOUBLE_EQUAL(mib_from_dram(&result, 1), 0.75, 0.01);
    result_free(&result);
}

TEST(a_loop_of_calls_keeps_what_fits_however_long_it_runs)
{
    struct trace_writer *writer = build_begin();
    add_sweep(writer, (struct sweep){AT(50), .bytes = MIB});
    for (uint64_t turn = 0; turn < 300; turn++)
        add_layer(writer, AT(turn % 2), 1);
    add_sweep(writer, (struct sweep){AT(50), .bytes = MIB});
    struct result result = predict(writer, (struct setup){.settings = SMALL_GPU}, REPLAYED);
    CU_ASSERT(mib_from_dram(&result, 300) < 0.02 && mib_from_dram(&result, 301) < 0.02);
    result_free(&result);
}

TEST(warm_caches_hold_a_calls_weights)
{
    for (enum engine_choice engine = 0; engine < ENGINE_CHOICES; engine++) {
        struct trace_writer *writer = build_begin();
        add_layer(writer, AT(0), 1);
        struct result result = predict(writer, (struct setup){.settings = SMALL_GPU, .cache = CACHE_WARM}, engine);
        CU_ASSERT(mib_from_dram(&result, 0) < 0.02);
        result_free(&result);
    }
}

/* Each of the four needs all of DRAM's bandwidth, so two streams gain nothing. */
TEST(calls_and_kernels_of_two_streams_take_turns_on_a_full_gpu)
{
    for (int call_is_first = 0; call_is_first < 2; call_is_first++) {
        struct trace_writer *writer = build_begin();
        for (uint64_t i = 0; i < 4; i++) {
            if (i % 2 != (uint64_t)call_is_first)
                build_linear(writer, (struct operation){.stream = i % 2},
                             (struct linear_layer){1, 1024, 512, AT(900), AT(i), .y = AT(901)});
            else
                add_sweep(writer, (struct sweep){AT(i), MIB, .stream = i % 2});
        }
        struct result result = predict(writer, (struct setup){.settings = SMALL_GPU}, REPLAYED);
        CU_ASSERT(result.span_us > 4 * MIB / 30e3 && result.span_us < 1.5 * 4 * MIB / 30e3);
        CU_ASSERT(total_is_whole(&result));
        result_free(&result);
    }
}

static enum fit fit_on(const char *gpu, struct memory_peaks peaks, double *peak_bytes)
{
    struct trace_writer *writer = build_begin();
    struct error error;
    CU_ASSERT(trace_writer_raise_memory(writer, peaks, &error));
    if (!peaks.wanted_bytes)
        add_layer(writer, AT(0), 1);
    struct arch arch = arch_for((struct setup){.gpu = gpu});
    struct result result = predict(writer, (struct setup){.gpu = gpu}, MODELLED);
    enum fit fit = result_fit(&result, &arch);
    *peak_bytes = result_peak_memory_bytes(&result, &arch);
    result_free(&result);
    return fit;
}

TEST(a_traces_peak_of_memory_says_which_cards_hold_it)
{
    const uint64_t gib = 1024 * MIB, t4_bytes = arch_for((struct setup){.gpu = "t4"}).dram.size_bytes;
    double peak;
    struct memory_peaks ran = {.allocated_bytes = 30 * gib, .tensor_bytes = 20 * gib, .capacity_bytes = 80 * gib};
    CU_ASSERT(fit_on("l40s", ran, &peak) == FIT_YES && peak == 20.0 * gib);
    CU_ASSERT(fit_on("l4", ran, &peak) == FIT_UNKNOWN && peak == 20.0 * gib); /* it holds the tensors, not the cache */
    CU_ASSERT(fit_on("t4", ran, &peak) == FIT_NO && peak == 20.0 * gib);
    struct memory_peaks most = {.allocated_bytes = 14 * gib}, all = {.allocated_bytes = t4_bytes};
    CU_ASSERT(fit_on("t4", most, &peak) == FIT_YES && peak == 14.0 * gib);
    CU_ASSERT(fit_on("t4", all, &peak) == FIT_NO); /* ECC and the driver take their part */
    struct memory_peaks ran_out = {t4_bytes, 10 * gib, t4_bytes, .wanted_bytes = 12 * gib};
    CU_ASSERT(fit_on("t4", ran_out, &peak) == FIT_NO && peak == 12.0 * gib);
    CU_ASSERT(fit_on("l40s", ran_out, &peak) == FIT_UNKNOWN && isnan(peak));
    CU_ASSERT(fit_on("t4", (struct memory_peaks){0}, &peak) == FIT_UNKNOWN && isnan(peak));
}
