#include "tests/sim/calls.h"

#include <stdio.h>

struct call_tensor packed_tensor(const char *role, const char *type, enum tensor_access access, uint64_t address,
                                 const uint64_t *sizes)
{
    struct call_tensor tensor = {role, type, access, .address = address};
    for (; sizes[tensor.rank]; tensor.rank++)
        tensor.sizes[tensor.rank] = sizes[tensor.rank];
    uint64_t stride = 1;
    for (uint32_t i = tensor.rank; i--; stride *= sizes[i])
        tensor.strides[i] = stride;
    return tensor;
}

void build_call(struct trace_writer *writer, struct operation place, const char *op, const struct call_tensor *tensors,
                const struct call_setting *settings)
{
    struct library_call call = {op, "test", .tensors = tensors, .settings = settings};
    while (tensors[call.tensor_count].role)
        call.tensor_count++;
    while (settings && settings[call.setting_count].key)
        call.setting_count++;
    struct error error;
    if (trace_writer_add_call(writer, &place, place.launch.name ? place.launch.name : "call", &call, &error))
        return;
    fprintf(stderr, "%s\n", error.message);
    abort();
}

void build_linear(struct trace_writer *writer, struct operation place, struct linear_layer layer)
{
    const char *type = layer.type ? layer.type : "fp16";
    build_call(writer, place, "gemm",
               TENSORS({"a", type, ACCESS_READS, layer.w, 2, {layer.outputs, layer.inputs}, {layer.inputs, 1}},
                       {"b", type, ACCESS_READS, layer.x, 2, {layer.inputs, layer.tokens}, {1, layer.inputs}},
                       {"d", type, ACCESS_WRITES, layer.y, 2, {layer.outputs, layer.tokens}, {1, layer.outputs}}),
               NULL);
}
