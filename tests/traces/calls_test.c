/* Library calls, marks and peaks of memory in the file. tests/traces/library-calls.wct is what write_step wrote when
 * they were added, and every later version must read it. */
#include "tests/sim/calls.h"
#include "tests/support/scratch.h"
#include "tests/traces/random_kernel.h"
#include "traces/copy.h"
#include "traces/records.h"

#include <math.h>

static const struct memory_peaks peaks = {.allocated_bytes = 24 * GIB, 20 * GIB, .capacity_bytes = 80 * GIB};
static const char *const lines[] = {"LDG.E R2 = R4:2 ; write=0 sets=1", "EXIT ; wait=0", NULL};

static void add_marked_kernel(struct trace_writer *writer, const char *name, const char *operator_name,
                              const char *module)
{
    struct operation operation = {.launch.name = name, .operator_name = operator_name, .module = module};
    build_kernel(writer, &(struct test_kernel){.lines = lines, .operation = operation});
}

/* Two like layers and a head, one gradient, and a kernel outside any operator. */
static void write_step(struct trace_writer *writer)
{
    struct error error;
    const char *const layers[] = {"Net.h.0.up", "Net.h.1.up", "Net.head"};
    for (uint64_t i = 0; i < COUNT_OF(layers); i++) {
        struct operation place = {.launch.name = "cublasGemmEx", .operator_name = "aten::linear", .module = layers[i]};
        build_linear(writer, place,
                     (struct linear_layer){512, 1024, i < 2 ? 1024 : 4096, DATA_BASE, DATA_BASE + (i + 1) * GIB,
                                           DATA_BASE + 9 * GIB, "bf16"});
        if (i < 2)
            add_marked_kernel(writer, "gelu", "aten::gelu", i ? "Net.h.1.act" : "Net.h.0.act");
    }
    build_call(writer,
               (struct operation){.launch.name = "cudnnBackendExecute",
                                  .operator_name = "ConvolutionBackward0",
                                  .module = "Net.=stem<b> (backward)"},
               "conv_wgrad",
               TENSORS(READ("x", "fp32", DATA_BASE, 2, 8, 50), WRITTEN("dw", "fp32", DATA_BASE + GIB, 16, 8, 5),
                       READ("dy", "fp32", 0, 2, 16, 50)),
               SETTINGS({"pad_w", .number = 2}, {"math", .text = "tf32"}));
    add_marked_kernel(writer, "add_kernel", NULL, NULL);
    CU_ASSERT(trace_writer_raise_memory(writer, peaks, &error));
    CU_ASSERT(trace_writer_raise_memory(writer, (struct memory_peaks){.tensor_bytes = GIB}, &error));
}

static void check_step(struct trace *trace)
{
    CU_ASSERT_FATAL(trace != NULL);
    const struct trace_summary *summary = trace_summary(trace);
    CU_ASSERT_FATAL(summary->operation_count == 7);
    CU_ASSERT(!memcmp(&summary->memory, &peaks, sizeof peaks));
    const struct operation *gelu = &summary->operations[1], *gradient = &summary->operations[5];
    CU_ASSERT(!operation_is_call(gelu) && same_text(gelu->operator_name, "aten::gelu") &&
              same_text(gelu->module, "Net.h.0.act") && !summary->operations[6].module);
    CU_ASSERT_FATAL(operation_is_call(gradient) && same_text(gradient->launch.name, "cudnnBackendExecute"));
    const struct library_call *call = gradient->launch.call;
    CU_ASSERT(same_text(call->op, "conv_wgrad") && same_text(call->library, "test") && call->tensor_count == 3);
    CU_ASSERT(call_number(call, "pad_w", 0) == 2 && same_text(call_text(call, "math"), "tf32"));
    const struct call_tensor *dw = call_tensor_of(call, "dw"), expected = WRITTEN("dw", "fp32", 0, 16, 8, 5);
    CU_ASSERT(dw->address == DATA_BASE + GIB && dw->access == ACCESS_WRITES && dw->rank == 3);
    CU_ASSERT(!memcmp(dw->sizes, expected.sizes, sizeof dw->sizes) && dw->strides[0] == 40 && dw->strides[2] == 1);
    trace_close(trace);
}

TEST(the_fixture_with_calls_opens_whole)
{
    struct error error;
    check_step(trace_open("tests/traces/library-calls.wct", &error));
}

TEST(calls_marks_and_peaks_survive_a_part_that_was_never_sealed)
{
    struct error error;
    struct trace_writer *part = trace_writer_create_part(scratch_path("calls.part"), &error), *writer = build_begin();
    write_step(part);
    trace_writer_discard(part);
    CU_ASSERT(trace_writer_append_part(writer, scratch_path("calls.part"), &error));
    check_step(build_end(writer));
}

static uint64_t required_features(const char *path)
{
    struct record_input input;
    struct sink content = {0};
    struct error error;
    uint64_t offset;
    CU_ASSERT_FATAL(record_input_open(&input, path, &error) && record_input_find_catalog(&input, &offset, &error) &&
                    record_input_read(&input, offset, RECORD_CATALOG, &content, &error));
    struct source catalog = source_of(&content);
    uint64_t features = get_varint(&catalog);
    array_free(&content);
    record_input_close(&input);
    return features;
}

/* Release 0.1.0 refuses a trace that requires any feature, and reads all others. */
TEST(only_a_trace_with_calls_requires_a_newer_reader)
{
    struct trace_writer *writer = build_begin();
    write_step(writer);
    struct trace *trace = build_end(writer);
    CU_ASSERT_EQUAL(required_features(built_path()), 2);
    struct error error;
    const bool kernels[] = {false, true, false, true, false, false, true};
    CU_ASSERT(trace_write_copy(trace, scratch_path("kernels.wct"), (struct copy_options){.keeps = kernels}, "test",
                               NULL, &error));
    CU_ASSERT_EQUAL(required_features(scratch_path("kernels.wct")), 0);
    trace_close(trace);
}

TEST(a_tensors_bytes_leave_out_gaps_and_what_is_broadcast)
{
    struct call_tensor rows = {"x", "fp16", ACCESS_READS, 0, 3, {5, 4, 8}, {0, 32, 1}};
    CU_ASSERT(call_tensor_stored_bytes(&rows) == 4 * 8 * 2 && call_tensor_span(&rows) == (3 * 32 + 8) * 2);
    CU_ASSERT(call_type_bits("fp8e4m3") == 8 && call_type_bits("complex128") == 128 && !call_type_bits("float"));
}

TEST(a_call_that_is_out_of_range_is_not_written)
{
    const struct call_tensor tensors[] = {
        {"x", "float", ACCESS_READS, .rank = 0},
        {"x", "fp32", .rank = 0},
        {"x", "fp32", ACCESS_READS, .rank = LIMIT_TENSOR_RANK + 1},
        {"x", "fp32", ACCESS_READS, .rank = 1, .sizes = {0}},
        {"x", "fp32", ACCESS_READS, .rank = 1, .sizes = {2}, .strides = {UINT64_MAX}},
        {"x", "fp32", ACCESS_READS, UINT64_MAX - 1, .rank = 0},
    };
    struct trace_writer *writer = build_begin();
    struct error error;
    for (size_t i = 0; i < COUNT_OF(tensors); i++) {
        struct library_call call = {"elementwise", "test", 1, .tensors = &tensors[i]};
        CU_ASSERT(!trace_writer_add_call(writer, &(struct operation){0}, "f", &call, &error));
        CU_ASSERT(strstr(error.message, "a tensor") != NULL);
    }
    struct library_call call = {
        "elementwise", "test", 1, 1, TENSORS(READ("x", "fp32", 0, 4)), SETTINGS({"alpha", .number = NAN})};
    CU_ASSERT(!trace_writer_add_call(writer, &(struct operation){0}, "f", &call, &error));
    CU_ASSERT_EQUAL(trace_writer_operation_count(writer), 0);
    trace_writer_discard(writer);
}
