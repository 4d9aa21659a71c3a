/* A call of a closed library, such as cuBLAS, whose kernels a trace cannot hold. It says what was computed and on which
 * memory. Operators, roles, types and settings are words, so that new ones need no new format: docs/trace-format.md
 * lists them. */
#ifndef TRACES_LIBRARY_CALL_H
#define TRACES_LIBRARY_CALL_H

#include <stdbool.h>
#include <stdint.h>

enum { LIMIT_TENSOR_RANK = 8, LIMIT_CALL_TENSORS = 32, LIMIT_CALL_SETTINGS = 64 };

enum tensor_access { ACCESS_READS = 1 << 0, ACCESS_WRITES = 1 << 1 };

struct call_tensor {
    const char *role; /* "a", "bias", "q" */
    const char *type; /* "bf16" */
    uint32_t access;  /* enum tensor_access */
    uint64_t address; /* of its first element; 0 if it lies in no one place, as behind an array of pointers */
    uint32_t rank;
    uint64_t sizes[LIMIT_TENSOR_RANK];
    uint64_t strides[LIMIT_TENSOR_RANK]; /* in elements; 0 where one element stands for a whole dimension */
};

struct call_setting {
    const char *key;
    double number;
    const char *text; /* NULL if the value is the number */
};

struct library_call {
    const char *op;      /* "gemm" */
    const char *library; /* "cublas", "cublaslt" or "cudnn" */
    uint32_t tensor_count, setting_count;
    const struct call_tensor *tensors;
    const struct call_setting *settings;
};

struct trace_summary;
bool program_has_calls(const struct trace_summary *program);

/* What is out of range, or NULL. */
const char *library_call_fault(const struct library_call *call);

/* These give NULL, `otherwise` and "" for what the call lacks. */
const struct call_tensor *call_tensor_of(const struct library_call *call, const char *role);
double call_number(const struct library_call *call, const char *key, double otherwise);
const char *call_text(const struct library_call *call, const char *key);

/* The bits of an element, from the first number in the type's name; 0 if it has none. */
unsigned call_type_bits(const char *type);

/* The bytes of a tensor's distinct elements, and those from its first element to its last. */
double call_tensor_stored_bytes(const struct call_tensor *tensor);
uint64_t call_tensor_span(const struct call_tensor *tensor);

#endif
