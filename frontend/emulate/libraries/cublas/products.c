/* The products besides gemm: with vectors, and with symmetric, Hermitian and triangular matrices. */
#include "frontend/emulate/libraries/cublas/api.h"

/* alpha or beta. One that the function has no parameter for has no pointer to look at, and is a fixed number. */
struct scalar {
    const void *pointer;
    cudaDataType type;
    const struct coefficient *fixed;
};

static const struct coefficient zero = {0}, one = {.real = 1};
#define GIVEN(pointer, type) ((struct scalar){pointer, type, NULL})
#define FIXED(number) ((struct scalar){.fixed = &(number)})

static enum status read_scalar(cublasHandle_t handle, struct scalar scalar, struct coefficient *coefficient)
{
    if (!scalar.fixed)
        return blas_coefficient(handle, scalar.pointer, scalar.type, coefficient);
    *coefficient = *scalar.fixed;
    return STATUS_OK;
}

/* The product has its factors and d, which is also c. */
static enum status submit(cublasHandle_t handle, struct product *product, struct scalar alpha, struct scalar beta)
{
    if (!tensor_count(&product->d))
        return STATUS_OK;
    RETURN_IF_REFUSED(read_scalar(handle, alpha, &product->alpha));
    RETURN_IF_REFUSED(read_scalar(handle, beta, &product->beta));
    product->c = product->d;
    return product_submit(product, "cublas", blas_stream(handle->stream));
}

static enum status read_vector(struct stored stored, int64_t length, struct batch batch, struct tensor *column)
{
    if (!stored.step || length < 0)
        return refuse(STATUS_INVALID_VALUE, "a vector's increment is 0, or its length is negative");
    *column = blas_column(stored, length, batch);
    return STATUS_OK;
}

static enum status read_triangle(cublasFillMode_t uplo, enum triangle *triangle)
{
    *triangle = uplo == CUBLAS_FILL_MODE_LOWER ? TRIANGLE_LOWER : TRIANGLE_UPPER;
    return check_range("the fill mode", (int)uplo, CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER);
}

/* A square matrix of which one triangle is stored. */
struct square {
    struct stored stored;
    cublasFillMode_t uplo;
    enum form form;
    cublasOperation_t op;
    cublasDiagType_t diag;
};

static enum status read_square(struct square square, int64_t size, struct matrix *matrix)
{
    RETURN_IF_REFUSED(check_range("the kind of diagonal", (int)square.diag, 0, CUBLAS_DIAG_UNIT));
    RETURN_IF_REFUSED(check_range("the operation", (int)square.op, CUBLAS_OP_N, CUBLAS_OP_C));
    RETURN_IF_REFUSED(blas_matrix('a', square.stored, CUBLAS_OP_N, size, size, SINGLE, matrix));
    RETURN_IF_REFUSED(read_triangle(square.uplo, &matrix->stored));
    matrix->form = square.diag == CUBLAS_DIAG_UNIT ? FORM_UNIT_TRIANGULAR : square.form;
    if (square.op != CUBLAS_OP_N)
        *matrix = matrix_transposed(*matrix, square.op == CUBLAS_OP_C);
    return STATUS_OK;
}

static enum status gemv(cublasHandle_t handle, cublasOperation_t trans, int64_t m, int64_t n, struct scalar alpha,
                        struct stored a, struct stored x, struct scalar beta, struct stored y, struct batch batch)
{
    struct product product = {0};
    int64_t rows = trans == CUBLAS_OP_N ? m : n, columns = trans == CUBLAS_OP_N ? n : m;
    RETURN_IF_REFUSED(blas_matrix('a', a, trans, rows, columns, batch, &product.a));
    product.b.tensor = blas_column(x, columns, batch); /* here its increment may be 0 */
    RETURN_IF_REFUSED(read_vector(y, rows, batch, &product.d));
    return columns ? submit(handle, &product, alpha, beta) : STATUS_OK;
}

/* symv, hemv and trmv. */
static enum status square_by_vector(cublasHandle_t handle, struct square a, int64_t n, struct scalar alpha,
                                    struct stored x, struct scalar beta, struct stored y)
{
    struct product product = {0};
    RETURN_IF_REFUSED(read_square(a, n, &product.a));
    RETURN_IF_REFUSED(read_vector(x, n, SINGLE, &product.b.tensor));
    RETURN_IF_REFUSED(read_vector(y, n, SINGLE, &product.d));
    return submit(handle, &product, alpha, beta);
}

/* symm, hemm and trmm. */
static enum status square_by_matrix(cublasHandle_t handle, cublasSideMode_t side, struct square a, int64_t m, int64_t n,
                                    struct scalar alpha, struct stored b, struct scalar beta, struct stored c)
{
    struct product product = {0};
    struct matrix result;
    bool is_left = side == CUBLAS_SIDE_LEFT;
    RETURN_IF_REFUSED(check_range("the side", (int)side, CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT));
    RETURN_IF_REFUSED(read_square(a, is_left ? m : n, is_left ? &product.a : &product.b));
    RETURN_IF_REFUSED(blas_matrix('b', b, CUBLAS_OP_N, m, n, SINGLE, is_left ? &product.b : &product.a));
    RETURN_IF_REFUSED(blas_matrix('c', c, CUBLAS_OP_N, m, n, SINGLE, &result));
    product.d = result.tensor;
    return submit(handle, &product, alpha, beta);
}

static enum status ger(cublasHandle_t handle, int64_t m, int64_t n, struct scalar alpha, struct stored x,
                       struct stored y, struct stored a, bool conjugates)
{
    struct product product = {0};
    struct matrix result;
    RETURN_IF_REFUSED(blas_matrix('a', a, CUBLAS_OP_N, m, n, SINGLE, &result));
    RETURN_IF_REFUSED(read_vector(x, m, SINGLE, &product.a.tensor));
    RETURN_IF_REFUSED(read_vector(y, n, SINGLE, &product.b.tensor));
    product.b = matrix_transposed(product.b, conjugates);
    product.d = result.tensor;
    return submit(handle, &product, alpha, FIXED(one));
}

/* One triangle of c gets alpha * x * y' + beta * c, and perhaps the transpose of that product too. */
struct update {
    struct stored c;
    cublasFillMode_t uplo;
    enum form form;
    struct scalar alpha, beta;
    bool adds_transpose;
};

static enum status update_triangle(cublasHandle_t handle, struct update update, struct matrix x, struct matrix y)
{
    bool is_hermitian = update.form == FORM_HERMITIAN;
    struct product product = {.a = x, matrix_transposed(y, is_hermitian), .has_real_diagonal = is_hermitian};
    struct matrix result;
    RETURN_IF_REFUSED(read_triangle(update.uplo, &product.written));
    RETURN_IF_REFUSED(blas_matrix('c', update.c, CUBLAS_OP_N, x.tensor.sizes[1], x.tensor.sizes[1], SINGLE, &result));
    product.d = result.tensor;
    RETURN_IF_REFUSED(submit(handle, &product, update.alpha, update.beta));
    if (!update.adds_transpose)
        return STATUS_OK;
    product.a = y;
    product.b = matrix_transposed(x, is_hermitian);
    product.alpha.is_conjugated = is_hermitian;
    return submit(handle, &product, FIXED(product.alpha), FIXED(one));
}

/* syr, her, syr2 and her2. */
static enum status update_by_vectors(cublasHandle_t handle, struct update update, int64_t n, struct stored x,
                                     struct stored y)
{
    struct matrix first = {0}, second = {0};
    RETURN_IF_REFUSED(read_vector(x, n, SINGLE, &first.tensor));
    RETURN_IF_REFUSED(read_vector(y, n, SINGLE, &second.tensor));
    return update_triangle(handle, update, first, second);
}

/* syrk, herk, and their forms with two matrices. */
static enum status update_by_matrices(cublasHandle_t handle, struct update update, cublasOperation_t trans, int64_t n,
                                      int64_t k, struct stored a, struct stored b)
{
    struct matrix first, second;
    if (trans != CUBLAS_OP_N && trans <= CUBLAS_OP_C)
        trans = update.form == FORM_HERMITIAN ? CUBLAS_OP_C : CUBLAS_OP_T;
    RETURN_IF_REFUSED(blas_matrix('a', a, trans, n, k, SINGLE, &first));
    RETURN_IF_REFUSED(blas_matrix('b', b, trans, n, k, SINGLE, &second));
    return update_triangle(handle, update, first, second);
}

/* In these, T is an element in C and `type` its name in CUDA. R and `real` are those of a Hermitian update's real
 * scalar. */
#define SQUARE(type, form, op, diag) ((struct square){AT(A, type, lda), uplo, form, op, diag})

#define GEMV(name, INT, T, type)                                                                                      \
    BLAS_CALL(name(cublasHandle_t handle, cublasOperation_t trans, INT m, INT n, const T *alpha, const T *A, INT lda, \
                   const T *x, INT incx, const T *beta, T *y, INT incy),                                              \
              gemv(handle, trans, m, n, GIVEN(alpha, type), AT(A, type, lda), AT(x, type, incx), GIVEN(beta, type),   \
                   AT(y, type, incy), SINGLE))
#define GEMV_POINTED(name, INT, S, scale, T, type, Y, result)                                                         \
    BLAS_CALL(name(cublasHandle_t handle, cublasOperation_t trans, INT m, INT n, const S *alpha, const T *const A[],  \
                   INT lda, const T *const x[], INT incx, const S *beta, Y *const y[], INT incy, INT batchCount),     \
              gemv(handle, trans, m, n, GIVEN(alpha, scale), AT(A, type, lda), AT(x, type, incx), GIVEN(beta, scale), \
                   AT(y, result, incy), POINTED))
#define GEMV_STRIDED(name, INT, S, scale, T, type, Y, result)                                                         \
    BLAS_CALL(name(cublasHandle_t handle, cublasOperation_t trans, INT m, INT n, const S *alpha, const T *A, INT lda, \
                   long long strideA, const T *x, INT incx, long long stridex, const S *beta, Y *y, INT incy,         \
                   long long stridey, INT batchCount),                                                                \
              gemv(handle, trans, m, n, GIVEN(alpha, scale), (struct stored){A, type, lda, strideA},                  \
                   (struct stored){x, type, incx, stridex}, GIVEN(beta, scale),                                       \
                   (struct stored){y, result, incy, stridey}, STRIDED))
#define BATCHED_GEMVS(letters, ...)                                         \
    IN_BOTH_WIDTHS(GEMV_POINTED, cublas##letters##gemvBatched, __VA_ARGS__) \
    IN_BOTH_WIDTHS(GEMV_STRIDED, cublas##letters##gemvStridedBatched, __VA_ARGS__)

#define SYMV(name, INT, T, type, form)                                                                       \
    BLAS_CALL(name(cublasHandle_t handle, cublasFillMode_t uplo, INT n, const T *alpha, const T *A, INT lda, \
                   const T *x, INT incx, const T *beta, T *y, INT incy),                                     \
              square_by_vector(handle, SQUARE(type, form, 0, 0), n, GIVEN(alpha, type), AT(x, type, incx),   \
                               GIVEN(beta, type), AT(y, type, incy)))
#define TRMV(name, INT, T, type)                                                                                     \
    BLAS_CALL(name(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag,     \
                   INT n, const T *A, INT lda, T *x, INT incx),                                                      \
              square_by_vector(handle, SQUARE(type, FORM_TRIANGULAR, trans, diag), n, FIXED(one), AT(x, type, incx), \
                               FIXED(zero), AT(x, type, incx)))
#define SYMM(name, INT, T, type, form)                                                                                \
    BLAS_CALL(name(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, INT m, INT n, const T *alpha, \
                   const T *A, INT lda, const T *B, INT ldb, const T *beta, T *C, INT ldc),                           \
              square_by_matrix(handle, side, SQUARE(type, form, 0, 0), m, n, GIVEN(alpha, type), AT(B, type, ldb),    \
                               GIVEN(beta, type), AT(C, type, ldc)))
#define TRMM(name, INT, T, type)                                                                                   \
    BLAS_CALL(name(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans,   \
                   cublasDiagType_t diag, INT m, INT n, const T *alpha, const T *A, INT lda, const T *B, INT ldb,  \
                   T *C, INT ldc),                                                                                 \
              square_by_matrix(handle, side, SQUARE(type, FORM_TRIANGULAR, trans, diag), m, n, GIVEN(alpha, type), \
                               AT(B, type, ldb), FIXED(zero), AT(C, type, ldc)))
#define GER(name, INT, T, type, conjugates)                                                                         \
    BLAS_CALL(                                                                                                      \
        name(cublasHandle_t handle, INT m, INT n, const T *alpha, const T *x, INT incx, const T *y, INT incy, T *A, \
             INT lda),                                                                                              \
        ger(handle, m, n, GIVEN(alpha, type), AT(x, type, incx), AT(y, type, incy), AT(A, type, lda), conjugates))
#define SYR(name, INT, T, type, R, real, form)                                                                        \
    BLAS_CALL(name(cublasHandle_t handle, cublasFillMode_t uplo, INT n, const R *alpha, const T *x, INT incx, T *A,   \
                   INT lda),                                                                                          \
              update_by_vectors(handle,                                                                               \
                                (struct update){AT(A, type, lda), uplo, form, GIVEN(alpha, real), FIXED(one), false}, \
                                n, AT(x, type, incx), AT(x, type, incx)))
#define SYR2(name, INT, T, type, form)                                                                               \
    BLAS_CALL(name(cublasHandle_t handle, cublasFillMode_t uplo, INT n, const T *alpha, const T *x, INT incx,        \
                   const T *y, INT incy, T *A, INT lda),                                                             \
              update_by_vectors(handle,                                                                              \
                                (struct update){AT(A, type, lda), uplo, form, GIVEN(alpha, type), FIXED(one), true}, \
                                n, AT(x, type, incx), AT(y, type, incy)))
#define SYRK(name, INT, T, type, R, real, form)                                                                        \
    BLAS_CALL(name(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, INT n, INT k,                \
                   const R *alpha, const T *A, INT lda, const R *beta, T *C, INT ldc),                                 \
              update_by_matrices(                                                                                      \
                  handle, (struct update){AT(C, type, ldc), uplo, form, GIVEN(alpha, real), GIVEN(beta, real), false}, \
                  trans, n, k, AT(A, type, lda), AT(A, type, lda)))
#define SYR2K(name, INT, T, type, R, real, form, adds)                                                                \
    BLAS_CALL(name(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, INT n, INT k,               \
                   const T *alpha, const T *A, INT lda, const T *B, INT ldb, const R *beta, T *C, INT ldc),           \
              update_by_matrices(                                                                                     \
                  handle, (struct update){AT(C, type, ldc), uplo, form, GIVEN(alpha, type), GIVEN(beta, real), adds}, \
                  trans, n, k, AT(A, type, lda), AT(B, type, ldb)))

/* `letters` start the name: the type's, then "sy" or "he". */
#define SQUARE_PRODUCTS(letters, T, type, R, real, form)                         \
    IN_BOTH_WIDTHS(SYMV, cublas##letters##mv_v2, T, type, form)                  \
    IN_BOTH_WIDTHS(SYMM, cublas##letters##mm_v2, T, type, form)                  \
    IN_BOTH_WIDTHS(SYR, cublas##letters##r_v2, T, type, R, real, form)           \
    IN_BOTH_WIDTHS(SYR2, cublas##letters##r2_v2, T, type, form)                  \
    IN_BOTH_WIDTHS(SYRK, cublas##letters##rk_v2, T, type, R, real, form)         \
    IN_BOTH_WIDTHS(SYR2K, cublas##letters##r2k_v2, T, type, R, real, form, true) \
    IN_BOTH_WIDTHS(SYR2K, cublas##letters##rkx, T, type, R, real, form, false)
#define PRODUCTS(letter, T, type)                          \
    IN_BOTH_WIDTHS(GEMV, cublas##letter##gemv_v2, T, type) \
    BATCHED_GEMVS(letter, T, type, T, type, T, type)       \
    IN_BOTH_WIDTHS(TRMV, cublas##letter##trmv_v2, T, type) \
    IN_BOTH_WIDTHS(TRMM, cublas##letter##trmm_v2, T, type) \
    SQUARE_PRODUCTS(letter##sy, T, type, T, type, FORM_SYMMETRIC)

PRODUCTS(S, float, CUDA_R_32F)
PRODUCTS(D, double, CUDA_R_64F)
PRODUCTS(C, cuComplex, CUDA_C_32F)
PRODUCTS(Z, cuDoubleComplex, CUDA_C_64F)
SQUARE_PRODUCTS(Che, cuComplex, CUDA_C_32F, float, CUDA_R_32F, FORM_HERMITIAN)
SQUARE_PRODUCTS(Zhe, cuDoubleComplex, CUDA_C_64F, double, CUDA_R_64F, FORM_HERMITIAN)
BATCHED_GEMVS(HSH, float, CUDA_R_32F, void, CUDA_R_16F, void, CUDA_R_16F)
BATCHED_GEMVS(HSS, float, CUDA_R_32F, void, CUDA_R_16F, float, CUDA_R_32F)
BATCHED_GEMVS(TST, float, CUDA_R_32F, void, CUDA_R_16BF, void, CUDA_R_16BF)
BATCHED_GEMVS(TSS, float, CUDA_R_32F, void, CUDA_R_16BF, float, CUDA_R_32F)
IN_BOTH_WIDTHS(GER, cublasSger_v2, float, CUDA_R_32F, false)
IN_BOTH_WIDTHS(GER, cublasDger_v2, double, CUDA_R_64F, false)
IN_BOTH_WIDTHS(GER, cublasCgeru_v2, cuComplex, CUDA_C_32F, false)
IN_BOTH_WIDTHS(GER, cublasCgerc_v2, cuComplex, CUDA_C_32F, true)
IN_BOTH_WIDTHS(GER, cublasZgeru_v2, cuDoubleComplex, CUDA_C_64F, false)
IN_BOTH_WIDTHS(GER, cublasZgerc_v2, cuDoubleComplex, CUDA_C_64F, true)
