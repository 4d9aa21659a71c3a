/* Products of dense matrices of doubles, by OpenBLAS. */
#ifndef FRONTEND_EMULATE_LIBRARIES_OPERATORS_MULTIPLY_H
#define FRONTEND_EMULATE_LIBRARIES_OPERATORS_MULTIPLY_H

#include <stdbool.h>
#include <stdint.h>

/* An operand: its rows one after another, or its columns. */
struct factor {
    const double *values;
    bool is_transposed;
};

static inline struct factor plain(const double *values)
{
    return (struct factor){values, false};
}

static inline struct factor transposed(const double *values)
{
    return (struct factor){values, true};
}

/* sums (m by n) += a (m by k) * b (k by n) */
void multiply_add(int64_t m, int64_t n, int64_t k, struct factor a, struct factor b, double *sums);
void multiply_add_complex(int64_t m, int64_t n, int64_t k, struct factor a, struct factor b, double *sums);

#endif
