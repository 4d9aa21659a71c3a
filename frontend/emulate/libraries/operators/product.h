/* A batch of matrix products: d = epilogue(alpha * a * b + beta * c). Every product of cuBLAS is one of these. */
#ifndef FRONTEND_EMULATE_LIBRARIES_OPERATORS_PRODUCT_H
#define FRONTEND_EMULATE_LIBRARIES_OPERATORS_PRODUCT_H

#include "frontend/emulate/libraries/call.h"

enum triangle { TRIANGLE_BOTH, TRIANGLE_LOWER, TRIANGLE_UPPER };

/* What a matrix is, of which only one triangle is stored. */
enum form { FORM_SYMMETRIC, FORM_HERMITIAN, FORM_TRIANGULAR, FORM_UNIT_TRIANGULAR };

/* A factor of the product. Its scales, if it has any, each hold for a block of rows and columns. */
struct matrix {
    struct tensor tensor; /* batch, rows, columns */
    enum triangle stored;
    enum form form;
    bool is_conjugated;
    struct tensor scales; /* batch, blocks of rows, blocks of columns */
    int64_t block_rows, block_columns;
};

/* alpha or beta: a number, or numbers on the device with one for each batch and row. */
struct coefficient {
    double real, imaginary;
    struct tensor on_device;
    bool is_conjugated;
};

enum activation { ACTIVATION_NONE, ACTIVATION_RELU, ACTIVATION_GELU, ACTIVATION_DRELU, ACTIVATION_DGELU };

/* The tensor `bias` is added to each column, or else it gets the sums along the rows of d or a, or down b's columns. */
enum bias_use { BIAS_ADDED, BIAS_GRADIENT_OF_D, BIAS_GRADIENT_OF_A, BIAS_GRADIENT_OF_B };

/* For real types only. */
struct epilogue {
    enum activation activation;
    enum bias_use bias_use;
    struct tensor bias; /* batch, rows */
    /* What an activation leaves for its gradient: GELU its input, and ReLU a bit for each element, 8 rows to a byte. */
    struct tensor aux;
    struct tensor c_scale, d_scale, aux_scale;
    struct tensor d_amax, aux_amax; /* get the largest magnitude before scaling */
};

struct product {
    struct call call;
    struct matrix a, b;
    struct tensor c, d;
    struct coefficient alpha, beta;
    struct epilogue epilogue;
    enum triangle written;  /* the rest of d stays as it is */
    bool has_real_diagonal; /* d is Hermitian */
    const char *math;       /* the type in which a card may multiply, if not a's own */
};

/* Reads alpha or beta from the host now, or notes where the device has it. */
struct coefficient coefficient_at(const void *pointer, enum element type, bool is_on_device);

/* A complex number for each row of one matrix of the batch; for free(). */
double *coefficient_values(const struct coefficient *coefficient, int64_t batch, int64_t rows);
bool coefficient_is_zero(const struct coefficient *coefficient);

/* A view of the same matrix with rows and columns changed round. */
struct matrix matrix_transposed(struct matrix matrix, bool conjugates);

/* Lists the call's tensors, and submits it. */
enum status product_submit(struct product *product, const char *library, stream_handle stream);

#endif
