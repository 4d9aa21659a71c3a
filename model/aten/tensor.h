/* The sizes, layout and type of a recorded tensor. */
#ifndef MODEL_ATEN_TENSOR_H
#define MODEL_ATEN_TENSOR_H

#include "model/aten/call.h"

static inline bool is_tensor(const struct argument *argument)
{
    return argument->element != ELEMENT_NONE && argument->element < ELEMENT_LIST;
}

static inline bool is_floating(enum element element)
{
    return element >= ELEMENT_FP64 && element <= ELEMENT_FP8;
}

/* Booleans too. */
static inline bool is_integral(enum element element)
{
    return element >= ELEMENT_BOOL && element <= ELEMENT_INT64;
}

static inline bool is_complex(enum element element)
{
    return element >= ELEMENT_COMPLEX32 && element <= ELEMENT_COMPLEX128;
}

/* Of a list too. 0 for any other argument. */
double tensor_elements(const struct argument *tensor);

/* Leaves out the dimensions along which an expanded tensor only repeats. */
double tensor_stored_elements(const struct argument *tensor);

/* Negative dimensions count from the last. 1 for one that it lacks. */
double tensor_size(const struct argument *tensor, int dimension);

/* Whether that dimension's elements are neighbours. Without recorded strides, only the last one's are. */
bool tensor_runs_along(const struct argument *tensor, int dimension);

/* Whether its elements fill one piece of memory, in any order. */
bool tensor_is_dense(const struct argument *tensor);

bool tensors_have_one_shape(const struct argument *a, const struct argument *b);
bool tensors_lie_alike(const struct argument *a, const struct argument *b);

/* An unknown type has at least one byte. */
double element_size(enum element element);

/* The type of a sum of the two, as PyTorch promotes them. ELEMENT_NONE gives the other. */
enum element element_promoted(enum element a, enum element b);

/* The type of a complex number's parts. Any other type gives itself. */
enum element element_real_part(enum element element);

/* From PyTorch's number for a type, as a `dtype` argument holds it. */
enum element element_numbered(double scalar_type);

#endif
