/* A strided view of the device's memory. Operators read views into dense arrays of doubles, compute on those, and write
 * the results back, so each is written once for all types and layouts. */
#ifndef FRONTEND_EMULATE_LIBRARIES_TENSOR_H
#define FRONTEND_EMULATE_LIBRARIES_TENSOR_H

#include "frontend/emulate/core/context.h"

enum { MAX_RANK = 6 };

enum element {
    ELEMENT_NONE,
    ELEMENT_FP64,
    ELEMENT_FP32,
    ELEMENT_FP16,
    ELEMENT_BF16,
    ELEMENT_E4M3,
    ELEMENT_E5M2,
    ELEMENT_INT8,
    ELEMENT_UINT8,
    ELEMENT_INT32,
    ELEMENT_INT64,
    ELEMENT_COMPLEX64,
    ELEMENT_COMPLEX128,
};

enum place {
    PLACE_DEVICE,
    PLACE_POINTERS, /* the address is that of an array of pointers on the device, one for each first index */
    PLACE_HOST,
};

/* All zeros are a tensor that is absent. */
struct tensor {
    enum element type;
    enum place place;
    uint64_t address;
    int64_t rank;
    int64_t sizes[MAX_RANK];
    int64_t strides[MAX_RANK]; /* in elements; they may be 0 or negative */
};

const char *element_name(enum element type); /* as the trace has it */
int64_t element_bytes(enum element type);

/* The doubles that an element takes in a dense array: a complex number has two, the real part first. */
static inline int64_t element_parts(enum element type)
{
    return type >= ELEMENT_COMPLEX64 ? 2 : 1;
}

static inline bool element_is_fp8(enum element type)
{
    return type == ELEMENT_E4M3 || type == ELEMENT_E5M2;
}

/* The last dimension is the innermost. */
struct tensor tensor_dense(enum element type, const void *address, int64_t rank, const int64_t *sizes);
#define tensor_of(type, address, ...) \
    tensor_dense(type, address, COUNT_OF(((int64_t[]){__VA_ARGS__})), (int64_t[]){__VA_ARGS__})

int64_t tensor_count(const struct tensor *tensor);

/* These give other views of the same memory, and leave an absent tensor absent. The first drops the first dimension. */
struct tensor tensor_at(struct tensor tensor, int64_t index);
struct tensor tensor_part(struct tensor tensor, int dimension, int64_t first, int64_t count);
struct tensor tensor_swapped(struct tensor tensor, int one, int other);
struct tensor tensor_broadcast(struct tensor tensor, const int64_t *sizes); /* repeats it where its own size is 1 */

/* From its lowest element to the end of its highest. Not for an array of pointers. */
struct extent {
    uint64_t address, bytes;
};

struct extent tensor_extent(const struct tensor *tensor);

/* Where the host finds these bytes of the device; NULL unless one allocation holds them all. */
uint8_t *extent_data(struct extent extent);

/* The view must lie in memory. Writing rounds to the nearest; integers and FP8 saturate. */
void tensor_read(struct tensor tensor, double *values);
void tensor_write(struct tensor tensor, const double *values);

/* New arrays, for free(). An absent tensor gives NULL. */
double *values_new(int64_t count); /* of zeros */
double *tensor_values(struct tensor tensor);

/* Frees the array at the end of its scope. */
#define TEMPORARY __attribute__((cleanup(values_free)))
void values_free(double **values);

/* The first element of a real tensor, or `otherwise` if it is absent. */
double tensor_scalar(struct tensor tensor, double otherwise);

/* The first element of a tensor of integers, of which a double may lose bits; or 0 if it is absent. */
uint64_t tensor_bits(struct tensor tensor);

/* tensor = alpha * values + beta * tensor, for real types. With a beta of 0 the old values do not count, even NaNs. */
void tensor_blend(struct tensor tensor, double alpha, const double *values, double beta);

#endif
