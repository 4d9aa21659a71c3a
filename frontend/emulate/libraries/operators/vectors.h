/* Operators that take each element once: sums of scaled matrices, and reductions of vectors. */
#ifndef FRONTEND_EMULATE_LIBRARIES_OPERATORS_VECTORS_H
#define FRONTEND_EMULATE_LIBRARIES_OPERATORS_VECTORS_H

#include "frontend/emulate/libraries/operators/product.h"

enum combining {
    COMBINE_SUM,      /* out = alpha * x + beta * y, where y may be absent */
    COMBINE_PRODUCT,  /* out = x * y, element by element */
    COMBINE_EXCHANGE, /* x and out change places */
};

/* All its tensors have the same sizes: batch, rows, columns. */
struct combination {
    struct call call;
    enum combining kind;
    struct matrix x, y;
    struct tensor out;
    struct coefficient alpha, beta;
};

enum status combination_submit(struct combination *combination, const char *library, stream_handle stream);

/* As in BLAS, the last three take a complex number's size as the sum of its parts' sizes, and indices start at 1. */
enum reducing { REDUCE_DOT, REDUCE_CONJUGATE_DOT, REDUCE_NORM, REDUCE_SIZES, REDUCE_ARGMAX, REDUCE_ARGMIN };

struct reduction {
    struct call call;
    enum reducing kind;
    struct tensor x, other; /* vectors; `other` is only for dot products */
    struct tensor result;
};

enum status reduction_submit(struct reduction *reduction, stream_handle stream);

#endif
