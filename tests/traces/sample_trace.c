#include "tests/traces/sample_trace.h"

#include "tests/support/trace_builder.h"

#include <string.h>

static const struct random_kernel regular = {.seed = 11, {3, 2, 1}, .threads = 40, .instruction_count = 12, .runs = 6};
static const struct random_kernel irregular = {
    .seed = 12, {1, 1, 2}, .threads = 32, .instruction_count = 24, .runs = 400, .disorder_percent = 30};
static const struct tensor_map tensor_maps[] = {{{1, 2, 3}}, {{[TENSOR_MAP_BYTES - 1] = 4}}};

static const struct operation operations[SAMPLE_COUNT] = {
    [SAMPLE_COPY] = {OPERATION_COPY, .measured_ns = 2500, .copy = {COPY_HOST_TO_DEVICE, 0x7f0000000000, 0, 4096, true}},
    [SAMPLE_UNTRACED] = {OPERATION_LAUNCH, .stream = 1, .dependence_count = 1,
                         .dependences = (const uint32_t[]){SAMPLE_IRREGULAR},
                         .launch = {"_Z6hiddenv", "its code is not available", .grid = {7, 1, 1}, .block = {32, 1, 1},
                                    .cluster = {1, 1, 1}, .carveout_percent = CARVEOUT_DEFAULT, .parent = NO_OPERATION,
                                    .weight = 1}},
    [SAMPLE_ADD] = {OPERATION_LAUNCH, .stream = 1, .graph_launch = 1, .range = "step/forward", .measured_ns = 4250,
                    .launch = {"_Z3addPf", .code_id = 2, .flags = LAUNCH_COOPERATIVE, .grid = {4, 2, 1},
                               .block = {16, 4, 1}, .cluster = {2, 1, 1}, .registers_per_thread = 18,
                               .shared_bytes = 1024, .local_bytes_per_thread = 8, .carveout_percent = 50,
                               .parent = SAMPLE_REGULAR, .weight = 3, .warp_instructions = 4 * 16,
                               .tensor_map_count = 2, .tensor_maps = tensor_maps}},
    [SAMPLE_WAIT] = {OPERATION_HOST_WAIT, .dependence_count = 2,
                     .dependences = (const uint32_t[]){SAMPLE_IRREGULAR, SAMPLE_ADD}},
};

static void add(struct test_warp *warp)
{
    warp_access(warp, 0, 0x10000 + 128 * warp->index, 4);
    warp_run(warp, 1, 1);
    warp->mask = 0xffff;
    warp_access(warp, 2, 0x20000 + 256 * warp->index, 8);
    warp_run(warp, 3, 1);
}

bool sample_write(struct trace_writer *writer, struct error *error)
{
    static const char *const lines[] = {"LDG.E R2 = R4:2 ; write=2 stall=4 sets=1 line=7",
                                        "FADD R3 = R2 R2 ; wait=2 reuse=1 line=8",
                                        "STG.E R6:2 R3 ; read=0 sets=1 line=8", "EXIT ; recorded", NULL};
    if (!(trace_writer_set_device(writer, "NVIDIA H100 80GB HBM3", error) &&
          trace_writer_add_operation(writer, &operations[SAMPLE_COPY], error) &&
          random_kernel_write(&regular, writer, error) && random_kernel_write(&irregular, writer, error) &&
          trace_writer_add_operation(writer, &operations[SAMPLE_UNTRACED], error)))
        return false;
    struct test_kernel kernel = {.lines = lines, .warp = add, .operation = operations[SAMPLE_ADD]};
    kernel.operation.measured_ns = 0;
    build_kernel(writer, &kernel);
    trace_writer_set_measured(writer, SAMPLE_ADD, operations[SAMPLE_ADD].measured_ns);
    return trace_writer_add_operation(writer, &operations[SAMPLE_WAIT], error);
}

static bool same_items(const void *a, const void *b, size_t bytes)
{
    return bytes == 0 || memcmp(a, b, bytes) == 0;
}

static bool same_launch(const struct launch *a, const struct launch *b)
{
    return same_text(a->name, b->name) && same_text(a->untraced_reason, b->untraced_reason) &&
           a->code_id == b->code_id && a->flags == b->flags && same_items(&a->grid, &b->grid, sizeof a->grid) &&
           same_items(&a->block, &b->block, sizeof a->block) &&
           same_items(&a->cluster, &b->cluster, sizeof a->cluster) &&
           a->registers_per_thread == b->registers_per_thread && a->shared_bytes == b->shared_bytes &&
           a->local_bytes_per_thread == b->local_bytes_per_thread && a->carveout_percent == b->carveout_percent &&
           a->parent == b->parent && a->weight == b->weight && a->warp_instructions == b->warp_instructions &&
           a->tensor_map_count == b->tensor_map_count &&
           same_items(a->tensor_maps, b->tensor_maps, a->tensor_map_count * sizeof *a->tensor_maps);
}

static bool same_operation(const struct operation *a, const struct operation *b)
{
    return a->kind == b->kind && a->stream == b->stream && a->dependence_count == b->dependence_count &&
           same_items(a->dependences, b->dependences, a->dependence_count * sizeof *a->dependences) &&
           a->graph_launch == b->graph_launch && same_text(a->range, b->range) && a->measured_ns == b->measured_ns &&
           a->copy.kind == b->copy.kind && a->copy.destination == b->copy.destination &&
           a->copy.source == b->copy.source && a->copy.bytes == b->copy.bytes &&
           a->copy.host_is_pinned == b->copy.host_is_pinned && same_launch(&a->launch, &b->launch);
}

enum comparison sample_compare(struct trace *trace, struct error *error)
{
    const struct trace_summary *summary = trace_summary(trace);
    if (summary->operation_count != SAMPLE_COUNT || !same_text(summary->device, "NVIDIA H100 80GB HBM3"))
        return READ_DIFFERENT;
    for (unsigned i = 0; i < SAMPLE_COUNT; i++)
        if (i != SAMPLE_REGULAR && i != SAMPLE_IRREGULAR && !same_operation(&summary->operations[i], &operations[i]))
            return READ_DIFFERENT;
    enum comparison result = random_kernel_compare(&regular, trace, SAMPLE_REGULAR, error);
    return result == READ_SAME ? random_kernel_compare(&irregular, trace, SAMPLE_IRREGULAR, error) : result;
}
