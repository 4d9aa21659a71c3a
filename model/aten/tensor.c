#include "model/aten/tensor.h"

#include "common/array.h"

#include <math.h>

double tensor_elements(const struct argument *tensor)
{
    if (!is_tensor(tensor))
        return tensor->element == ELEMENT_LIST ? tensor->sizes[LIST_ELEMENTS] : 0;
    double elements = 1;
    for (unsigned i = 0; i < tensor->rank; i++)
        elements *= tensor->sizes[i];
    return elements;
}

double tensor_stored_elements(const struct argument *tensor)
{
    double elements = tensor_elements(tensor);
    for (unsigned i = 0; tensor->has_strides && elements > 0 && i < tensor->rank; i++)
        elements /= tensor->strides[i] == 0 ? tensor->sizes[i] : 1;
    return elements;
}

double tensor_size(const struct argument *tensor, int dimension)
{
    dimension += dimension < 0 ? tensor->rank : 0;
    return dimension >= 0 && dimension < tensor->rank ? tensor->sizes[dimension] : 1;
}

bool tensor_runs_along(const struct argument *tensor, int dimension)
{
    dimension += dimension < 0 ? tensor->rank : 0;
    if (dimension < 0 || dimension >= tensor->rank)
        return false;
    return tensor->has_strides ? tensor->strides[dimension] == 1 : dimension == tensor->rank - 1;
}

bool tensor_is_dense(const struct argument *tensor)
{
    double span = 1;
    for (unsigned i = 0; i < tensor->rank; i++)
        span += (tensor->sizes[i] - 1) * tensor->strides[i];
    return !tensor->has_strides || fabs(span / tensor_elements(tensor) - 1) < 1e-5;
}

bool tensors_have_one_shape(const struct argument *a, const struct argument *b)
{
    for (unsigned i = 0; i < a->rank; i++)
        if (a->sizes[i] != b->sizes[i])
            return false;
    return a->rank == b->rank;
}

bool tensors_lie_alike(const struct argument *a, const struct argument *b)
{
    for (unsigned i = 0; a->rank == b->rank && i < a->rank; i++)
        if (a->sizes[i] > 1 && a->strides[i] != b->strides[i])
            return false;
    return tensor_elements(a) == tensor_elements(b);
}

double element_size(enum element element)
{
    static const unsigned char bytes[ELEMENT_VALUES + 1] = {
        [ELEMENT_FP64] = 8,      [ELEMENT_FP32] = 4,        [ELEMENT_FP16] = 2,   [ELEMENT_BF16] = 2,
        [ELEMENT_FP8] = 1,       [ELEMENT_BOOL] = 1,        [ELEMENT_UINT8] = 1,  [ELEMENT_INT8] = 1,
        [ELEMENT_INT16] = 2,     [ELEMENT_INT32] = 4,       [ELEMENT_INT64] = 8,  [ELEMENT_COMPLEX32] = 4,
        [ELEMENT_COMPLEX64] = 8, [ELEMENT_COMPLEX128] = 16, [ELEMENT_UNKNOWN] = 1};
    return bytes[element];
}

enum element element_real_part(enum element element)
{
    return element == ELEMENT_COMPLEX32    ? ELEMENT_FP16
           : element == ELEMENT_COMPLEX64  ? ELEMENT_FP32
           : element == ELEMENT_COMPLEX128 ? ELEMENT_FP64
                                           : element;
}

enum element element_promoted(enum element a, enum element b)
{
    if (a == b || !a || !b)
        return a ? a : b;
    if (is_complex(a) || is_complex(b)) {
        enum element part = element_promoted(element_real_part(a), element_real_part(b));
        return part == ELEMENT_FP64 ? ELEMENT_COMPLEX128 : part == ELEMENT_FP16 ? ELEMENT_COMPLEX32 : ELEMENT_COMPLEX64;
    }
    /* Floating-point types are listed from the widest, and then integers from the narrowest. */
    enum element first = a < b ? a : b, last = a < b ? b : a;
    if (is_floating(first))
        return first == ELEMENT_FP16 && last == ELEMENT_BF16 ? ELEMENT_FP32 : first;
    return first == ELEMENT_UINT8 && last == ELEMENT_INT8 ? ELEMENT_INT16 : last;
}

enum element element_numbered(double scalar_type)
{
    static const enum element elements[] =
        {ELEMENT_UINT8,      ELEMENT_INT8, ELEMENT_INT16,       ELEMENT_INT32,      ELEMENT_INT64,
         ELEMENT_FP16,       ELEMENT_FP32, ELEMENT_FP64,        ELEMENT_COMPLEX32,  ELEMENT_COMPLEX64,
         ELEMENT_COMPLEX128, ELEMENT_BOOL, [15] = ELEMENT_BF16, [23] = ELEMENT_FP8, ELEMENT_FP8,
         ELEMENT_FP8,        ELEMENT_FP8};
    size_t index = scalar_type >= 0 ? (size_t)scalar_type : COUNT_OF(elements);
    return index < COUNT_OF(elements) && elements[index] ? elements[index] : ELEMENT_UNKNOWN;
}
