#include "archs/card.h"
#include "predict/predict.h"
#include "tests/support/test.h"
#include "tests/support/trace_builder.h"

#include <string.h>

static bool predict(struct trace *trace, const char *gpu, enum cache_start cache, struct trace_methods methods,
                    struct result *result)
{
    struct arch arch;
    struct error error;
    return arch_load(gpu, &arch, &error) &&
           predict_trace(trace, &arch, &(struct prediction_options){.replay.cache = cache, .methods = methods}, result,
                         &error);
}

static void read_own_line(struct test_warp *warp)
{
    warp_access(warp, 0, 0x10000000 + 512 * warp->index, 16);
    warp_run(warp, 1, 2);
}

// NOLINTBEGIN(clang-analyzer-core.NullDereference): the analyzer does not know that a fatal assertion ends a test
TEST(a_stream_is_read_from_dram_once_and_from_l2_when_warm)
{
    static const char *const lines[] = {"LDG.E.128 R4:4 = R2:2 ; write=0 sets=1", "FADD R8 = R4 R5 ; wait=0", "EXIT",
                                        NULL};
    struct trace *trace =
        build_trace(&(struct test_kernel){.lines = lines, .blocks = 2048, .threads = 256, .warp = read_own_line});
    struct result cold = {0}, warm = {0};
    CU_ASSERT_FATAL(predict(trace, "h100", CACHE_COLD, (struct trace_methods){.models_the_rest = true}, &cold));
    CU_ASSERT_FATAL(predict(trace, "h100", CACHE_WARM, (struct trace_methods){.models_the_rest = true}, &warm));
    CU_ASSERT_STRING_EQUAL(cold.kernels.items[0].method, "model");
    CU_ASSERT_EQUAL(cold.kernels.items[0].warp_instructions, 2048 * 8 * 3);
    CU_ASSERT_EQUAL(cold.kernels.items[0].counters[COUNTER_DRAM_READ_BYTES], 2048 * 8 * 512);
    CU_ASSERT(warm.kernels.items[0].counters[COUNTER_DRAM_READ_BYTES] < 0.01 * 2048 * 8 * 512);
    CU_ASSERT(warm.time_us < cold.time_us);
    result_free(&cold);
    result_free(&warm);
    trace_close(trace);
}

static void repeat_first_line(struct test_warp *warp)
{
    for (int turn = 0; turn < *(const int *)warp->data; turn++)
        warp_run(warp, 0, 1);
    warp_run(warp, 1, 1);
}

static struct trace *library_call(const char *range, int products)
{
    static const char *const lines[] = {"HMMA.16816.F32.BF16 R4:4 = R8:4 R12:2 R4:4 ; stall=2", "EXIT", NULL};
    struct trace_writer *writer = build_begin();
    build_kernel(writer, &(struct test_kernel){
                             .lines = lines, .warp = repeat_first_line, .data = &products, .operation.range = range});
    build_kernel(writer,
                 &(struct test_kernel){.lines = lines, .operation.range = "aten::relu, op_id = 9, sizes = [[64, 64]]"});
    return build_end(writer);
}

static void expect_operator(const char *range, int products, const char *text)
{
    struct trace *trace = library_call(range, products);
    for (int models_the_rest = 0; models_the_rest < 2; models_the_rest++) {
        struct result result = {0};
        CU_ASSERT_FATAL(predict(trace, "a100", CACHE_WARM, (struct trace_methods){true, models_the_rest}, &result));
        CU_ASSERT(result.kernels.items[0].op.text && !strcmp(result.kernels.items[0].op.text, text));
        CU_ASSERT_STRING_EQUAL(result.kernels.items[1].method, models_the_rest ? "model" : "sim");
        result_free(&result);
    }
    trace_close(trace);
}

/* Each mma makes 16 x 8 x 16 = 2,048 multiply-adds. */
TEST(library_calls_become_operators_by_their_ranges_and_their_work)
{
    expect_operator("step/aten::linear, op_id = 1, sizes = [[64, 32], [128, 32]]/aten::mm, seq = 0, op_id = 2, sizes = "
                    "[[64, 32], [32, 128]], input_op_ids = [(0,-1), (0,-1)]",
                    64 * 128 * 32 / 2048, "gemm m=64 n=128 k=32 layout=nn dtype=bf16");
    expect_operator("aten::convolution, op_id = 3, sizes = [[1, 16, 32, 32], [16, 16, 1, 1], [], [], []]",
                    16 * 16 * 16 * 16 / 2048,
                    "conv channels=16 height=32 width=32 filters=16 filter_h=1 filter_w=1 stride_h=2 stride_w=2 "
                    "layout=nhwc dtype=bf16");
    expect_operator("aten::scaled_dot_product_attention, op_id = 4, sizes = [[1, 1, 128, 64], [1, 1, 128, 64], [1, 1, "
                    "128, 64], []]",
                    128 * 128 * 64 / 2048,
                    "attention heads=1 kv_heads=1 head_dim=64 seq_q=128 seq_kv=128 causal=1 dtype=bf16");
}

TEST(a_trace_without_shapes_has_no_operators)
{
    struct trace *trace = library_call("step", 1);
    struct result result = {0};
    CU_ASSERT_FALSE(predict(trace, "a100", CACHE_WARM, (struct trace_methods){true, true}, &result));
    result_free(&result);
    trace_close(trace);
}
// NOLINTEND(clang-analyzer-core.NullDereference)
