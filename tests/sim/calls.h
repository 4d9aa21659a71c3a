/* Library calls for hand-written traces. */
#ifndef TESTS_SIM_CALLS_H
#define TESTS_SIM_CALLS_H

#include "tests/sim/simulate.h"
#include "traces/library_call.h"

/* A tensor whose last dimension is the innermost. Its sizes end with 0. */
struct call_tensor packed_tensor(const char *role, const char *type, enum tensor_access access, uint64_t address,
                                 const uint64_t *sizes);

#define READ(role, type, address, ...) packed_tensor(role, type, ACCESS_READS, address, (uint64_t[]){__VA_ARGS__, 0})
#define WRITTEN(role, type, address, ...) \
    packed_tensor(role, type, ACCESS_WRITES, address, (uint64_t[]){__VA_ARGS__, 0})

/* The tensors end with one that has no role, and the settings, which may be NULL, with one that has no key. */
void build_call(struct trace_writer *writer, struct operation place, const char *op, const struct call_tensor *tensors,
                const struct call_setting *settings);

#define TENSORS(...) ((const struct call_tensor[]){__VA_ARGS__, {0}})
#define SETTINGS(...) ((const struct call_setting[]){__VA_ARGS__, {0}})

/* y = x W', as PyTorch asks cuBLAS for it: in columns, with the weights first. */
struct linear_layer {
    uint64_t tokens, inputs, outputs;
    uint64_t x, w, y; /* addresses */
    const char *type; /* "fp16" if NULL */
};

void build_linear(struct trace_writer *writer, struct operation place, struct linear_layer layer);

#endif
