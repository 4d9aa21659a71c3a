/* dot and the other calls that take each element once. */
#include "frontend/emulate/libraries/operators/vectors.h"
#include "frontend/emulate/libraries/cublas/api.h"

static enum status check_type(cudaDataType type)
{
    enum element element = element_of_cuda(type);
    bool is_floating = (element >= ELEMENT_FP64 && element <= ELEMENT_BF16) || element >= ELEMENT_COMPLEX64;
    return is_floating ? STATUS_OK : refuse(STATUS_NOT_SUPPORTED, "it does not take vectors of type %d", type);
}

static enum status check_pair(struct stored x, struct stored y)
{
    return x.type == y.type ? check_type(x.type) : refuse(STATUS_NOT_SUPPORTED, "the vectors' types differ");
}

/* As in BLAS, a function of one vector takes one whose increment is not positive as empty. */
static enum status reduce(cublasHandle_t handle, enum reducing kind, int64_t n, struct stored x, struct stored other,
                          void *result, cudaDataType result_type)
{
    bool is_dot = kind <= REDUCE_CONJUGATE_DOT;
    RETURN_IF_REFUSED(check_pair(x, other));
    if (!result)
        return refuse_null();
    if (!element_of_cuda(result_type))
        return check_type(result_type);
    n = n < 0 || (!is_dot && x.step <= 0) ? 0 : n;
    struct reduction reduction = {.kind = kind,
                                  .x = tensor_at(tensor_swapped(tensor_at(blas_column(x, n, SINGLE), 0), 0, 1), 0),
                                  .result = tensor_of(element_of_cuda(result_type), result, 1)};
    if (is_dot)
        reduction.other = tensor_at(tensor_swapped(tensor_at(blas_column(other, n, SINGLE), 0), 0, 1), 0);
    if (handle->pointer_mode == CUBLAS_POINTER_MODE_HOST)
        reduction.result.place = PLACE_HOST;
    return reduction_submit(&reduction, blas_stream(handle->stream));
}

enum step { STEP_SCALE, STEP_ADD, STEP_COPY, STEP_SWAP };

static enum status combine_vectors(cublasHandle_t handle, enum step step, int64_t n, const void *alpha,
                                   cudaDataType alpha_type, struct stored x, struct stored y)
{
    RETURN_IF_REFUSED(check_pair(x, y));
    RETURN_IF_REFUSED(check_type(alpha_type));
    if (n <= 0 || (step == STEP_SCALE && x.step <= 0))
        return STATUS_OK;
    struct combination combination = {.kind = step == STEP_SWAP ? COMBINE_EXCHANGE : COMBINE_SUM,
                                      .x.tensor = tensor_swapped(blas_column(x, n, SINGLE), 1, 2),
                                      .out = tensor_swapped(blas_column(y, n, SINGLE), 1, 2),
                                      .alpha.real = 1,
                                      .beta.real = 1};
    if (step <= STEP_ADD)
        RETURN_IF_REFUSED(blas_coefficient(handle, alpha, alpha_type, &combination.alpha));
    if (step == STEP_ADD)
        combination.y.tensor = combination.out;
    return combination_submit(&combination, "cublas", blas_stream(handle->stream));
}

/* The operator runs along rows, and here it is the columns that lie in order. */
static enum status combine_matrices(cublasHandle_t handle, struct combination *combination, struct stored c, int64_t m,
                                    int64_t n)
{
    struct matrix result;
    RETURN_IF_REFUSED(blas_matrix('c', c, CUBLAS_OP_N, m, n, SINGLE, &result));
    combination->x = matrix_transposed(combination->x, false);
    combination->y = matrix_transposed(combination->y, false);
    combination->out = tensor_swapped(result.tensor, 1, 2);
    return combination_submit(combination, "cublas", blas_stream(handle->stream));
}

static enum status geam(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int64_t m, int64_t n,
                        const void *alpha, struct stored a, const void *beta, struct stored b, struct stored c)
{
    struct combination sum = {.kind = COMBINE_SUM};
    RETURN_IF_REFUSED(blas_matrix('a', a, transa, m, n, SINGLE, &sum.x));
    RETURN_IF_REFUSED(blas_matrix('b', b, transb, m, n, SINGLE, &sum.y));
    RETURN_IF_REFUSED(blas_coefficient(handle, alpha, c.type, &sum.alpha));
    RETURN_IF_REFUSED(blas_coefficient(handle, beta, c.type, &sum.beta));
    if ((a.data == c.data && (transa || a.step != c.step)) || (b.data == c.data && (transb || b.step != c.step)))
        return refuse(STATUS_INVALID_VALUE, "a matrix that is also C must not be transposed, and must have C's ld");
    if (coefficient_is_zero(&sum.alpha) || !a.data)
        sum.x = (struct matrix){0};
    if (coefficient_is_zero(&sum.beta) || !b.data)
        sum.y = (struct matrix){0};
    return combine_matrices(handle, &sum, c, m, n);
}

static enum status dgmm(cublasHandle_t handle, cublasSideMode_t side, int64_t m, int64_t n, struct stored a,
                        struct stored x, struct stored c)
{
    struct combination product = {.kind = COMBINE_PRODUCT};
    RETURN_IF_REFUSED(check_range("the side", (int)side, CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT));
    RETURN_IF_REFUSED(blas_matrix('a', a, CUBLAS_OP_N, m, n, SINGLE, &product.x));
    product.y.tensor = blas_column(x, side == CUBLAS_SIDE_LEFT ? m : n, SINGLE);
    product.y.tensor.sizes[2] = side == CUBLAS_SIDE_LEFT ? n : m;
    product.y.tensor.strides[2] = 0;
    if (side == CUBLAS_SIDE_RIGHT)
        product.y = matrix_transposed(product.y, false);
    return combine_matrices(handle, &product, c, m, n);
}

/* In these, T is an element in C and `type` its name in CUDA. R and `real` are those of a scalar, which may be real
 * where the elements are complex. */
#define DOT(name, INT, T, type, kind)                                                                    \
    BLAS_CALL(name(cublasHandle_t handle, INT n, const T *x, INT incx, const T *y, INT incy, T *result), \
              reduce(handle, kind, n, AT(x, type, incx), AT(y, type, incy), result, type))
#define DOT_EX(name, INT, kind)                                                                                      \
    BLAS_CALL(name(cublasHandle_t handle, INT n, const void *x, cudaDataType xType, INT incx, const void *y,         \
                   cudaDataType yType, INT incy, void *result, cudaDataType resultType, cudaDataType executionType), \
              check_type(executionType) || check_pair(AT(x, xType, 0), AT(result, resultType, 0))                    \
                  ? STATUS_NOT_SUPPORTED                                                                             \
                  : reduce(handle, kind, n, AT(x, xType, incx), AT(y, yType, incy), result, resultType))
#define NORM(name, INT, T, type, R, real, kind)                                    \
    BLAS_CALL(name(cublasHandle_t handle, INT n, const T *x, INT incx, R *result), \
              reduce(handle, kind, n, AT(x, type, incx), AT(x, type, incx), result, real))
#define ARG(name, INT, T, type, kind) NORM(name, INT, T, type, INT, sizeof n == 8 ? CUDA_R_64I : CUDA_R_32I, kind)
#define SCAL(name, INT, T, type, R, real)                                         \
    BLAS_CALL(name(cublasHandle_t handle, INT n, const R *alpha, T *x, INT incx), \
              combine_vectors(handle, STEP_SCALE, n, alpha, real, AT(x, type, incx), AT(x, type, incx)))
#define AXPY(name, INT, T, type)                                                                        \
    BLAS_CALL(name(cublasHandle_t handle, INT n, const T *alpha, const T *x, INT incx, T *y, INT incy), \
              combine_vectors(handle, STEP_ADD, n, alpha, type, AT(x, type, incx), AT(y, type, incy)))
#define MOVE(name, INT, X, T, type, step)                                         \
    BLAS_CALL(name(cublasHandle_t handle, INT n, X *x, INT incx, T *y, INT incy), \
              combine_vectors(handle, step, n, NULL, type, AT(x, type, incx), AT(y, type, incy)))
#define GEAM(name, INT, T, type)                                                                            \
    BLAS_CALL(name(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, INT m, INT n, \
                   const T *alpha, const T *A, INT lda, const T *beta, const T *B, INT ldb, T *C, INT ldc), \
              geam(handle, transa, transb, m, n, alpha, AT(A, type, lda), beta, AT(B, type, ldb), AT(C, type, ldc)))
#define DGMM(name, INT, T, type)                                                                                \
    BLAS_CALL(name(cublasHandle_t handle, cublasSideMode_t mode, INT m, INT n, const T *A, INT lda, const T *x, \
                   INT incx, T *C, INT ldc),                                                                    \
              dgmm(handle, mode, m, n, AT(A, type, lda), AT(x, type, incx), AT(C, type, ldc)))

/* The letters are the type's in upper and in lower case, and those of a function with a real result. */
#define VECTOR_CALLS(upper, lower, to_real, T, type, R, real)                      \
    IN_BOTH_WIDTHS(NORM, cublas##to_real##nrm2_v2, T, type, R, real, REDUCE_NORM)  \
    IN_BOTH_WIDTHS(NORM, cublas##to_real##asum_v2, T, type, R, real, REDUCE_SIZES) \
    IN_BOTH_WIDTHS(ARG, cublasI##lower##amax_v2, T, type, REDUCE_ARGMAX)           \
    IN_BOTH_WIDTHS(ARG, cublasI##lower##amin_v2, T, type, REDUCE_ARGMIN)           \
    IN_BOTH_WIDTHS(SCAL, cublas##upper##scal_v2, T, type, T, type)                 \
    IN_BOTH_WIDTHS(AXPY, cublas##upper##axpy_v2, T, type)                          \
    IN_BOTH_WIDTHS(MOVE, cublas##upper##copy_v2, const T, T, type, STEP_COPY)      \
    IN_BOTH_WIDTHS(MOVE, cublas##upper##swap_v2, T, T, type, STEP_SWAP)            \
    IN_BOTH_WIDTHS(GEAM, cublas##upper##geam, T, type)                             \
    IN_BOTH_WIDTHS(DGMM, cublas##upper##dgmm, T, type)

VECTOR_CALLS(S, s, S, float, CUDA_R_32F, float, CUDA_R_32F)
VECTOR_CALLS(D, d, D, double, CUDA_R_64F, double, CUDA_R_64F)
VECTOR_CALLS(C, c, Sc, cuComplex, CUDA_C_32F, float, CUDA_R_32F)
VECTOR_CALLS(Z, z, Dz, cuDoubleComplex, CUDA_C_64F, double, CUDA_R_64F)
IN_BOTH_WIDTHS(SCAL, cublasCsscal_v2, cuComplex, CUDA_C_32F, float, CUDA_R_32F)
IN_BOTH_WIDTHS(SCAL, cublasZdscal_v2, cuDoubleComplex, CUDA_C_64F, double, CUDA_R_64F)
IN_BOTH_WIDTHS(DOT, cublasSdot_v2, float, CUDA_R_32F, REDUCE_DOT)
IN_BOTH_WIDTHS(DOT, cublasDdot_v2, double, CUDA_R_64F, REDUCE_DOT)
IN_BOTH_WIDTHS(DOT, cublasCdotu_v2, cuComplex, CUDA_C_32F, REDUCE_DOT)
IN_BOTH_WIDTHS(DOT, cublasCdotc_v2, cuComplex, CUDA_C_32F, REDUCE_CONJUGATE_DOT)
IN_BOTH_WIDTHS(DOT, cublasZdotu_v2, cuDoubleComplex, CUDA_C_64F, REDUCE_DOT)
IN_BOTH_WIDTHS(DOT, cublasZdotc_v2, cuDoubleComplex, CUDA_C_64F, REDUCE_CONJUGATE_DOT)
IN_BOTH_WIDTHS(DOT_EX, cublasDotEx, REDUCE_DOT)
IN_BOTH_WIDTHS(DOT_EX, cublasDotcEx, REDUCE_CONJUGATE_DOT)
