/* gemm in all its forms. */
#include "frontend/emulate/libraries/cublas/api.h"

struct gemm {
    cublasOperation_t transa, transb;
    int64_t m, n, k;
    const void *alpha, *beta;
    struct stored a, b, c;
    struct batch batch;
    cublasComputeType_t compute;
};

/* The combinations of types that cublasGemmEx documents. A pedantic or fast way to compute counts as its plain one. */
static const struct type_row {
    cublasComputeType_t compute;
    cudaDataType scale, factors, result;
} type_rows[] = {
    {CUBLAS_COMPUTE_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},
    {CUBLAS_COMPUTE_32I, CUDA_R_32I, CUDA_R_8I, CUDA_R_32I},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16BF, CUDA_R_16BF},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16F, CUDA_R_16F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_8I, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
    {CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
    {CUBLAS_COMPUTE_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
};

static const struct type_row *types_of(const struct gemm *gemm)
{
    for (const struct type_row *row = type_rows; row < type_rows + COUNT_OF(type_rows); row++)
        if (row->compute == blas_plain_compute(gemm->compute) && row->factors == gemm->a.type &&
            row->factors == gemm->b.type && row->result == gemm->c.type)
            return row;
    return NULL;
}

/* The handle's mode lets a plain FP32 product use the tensor cores. */
static cublasComputeType_t compute_with_mode(cublasComputeType_t compute, cublasMath_t mode)
{
    static const cublasComputeType_t of_mode[] = {CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_FAST_16F,
                                                  CUBLAS_COMPUTE_32F_PEDANTIC, CUBLAS_COMPUTE_32F_FAST_TF32};
    return compute == CUBLAS_COMPUTE_32F ? of_mode[mode % COUNT_OF(of_mode)] : compute;
}

static enum status run_gemm(cublasHandle_t handle, struct gemm gemm)
{
    struct product product = {0};
    struct matrix c;
    RETURN_IF_REFUSED(blas_matrix('a', gemm.a, gemm.transa, gemm.m, gemm.k, gemm.batch, &product.a));
    RETURN_IF_REFUSED(blas_matrix('b', gemm.b, gemm.transb, gemm.k, gemm.n, gemm.batch, &product.b));
    RETURN_IF_REFUSED(blas_matrix('c', gemm.c, CUBLAS_OP_N, gemm.m, gemm.n, gemm.batch, &c));
    if (!gemm.m || !gemm.n || !gemm.batch.count)
        return STATUS_OK;
    const struct type_row *types = types_of(&gemm);
    if (gemm.a.type == CUDA_C_8I)
        library_unsupported("a product of complex 8-bit integers");
    if (element_is_fp8(product.a.tensor.type) || element_is_fp8(product.b.tensor.type) || element_is_fp8(c.tensor.type))
        return refuse(STATUS_INVALID_VALUE, "only cuBLASLt takes FP8");
    if (!types)
        return refuse(STATUS_NOT_SUPPORTED, "it has no product of %s and %s into %s with compute type %d",
                      element_name(product.a.tensor.type), element_name(product.b.tensor.type),
                      element_name(c.tensor.type), gemm.compute);
    if (types->result == CUDA_R_32I &&
        ((uint64_t)(gemm.a.step | gemm.b.step) | (uintptr_t)gemm.a.data | (uintptr_t)gemm.b.data) % 4)
        return refuse(STATUS_NOT_SUPPORTED, "with 8-bit integers, A, B, lda and ldb must be multiples of 4");
    RETURN_IF_REFUSED(blas_coefficient(handle, gemm.alpha, types->scale, &product.alpha));
    RETURN_IF_REFUSED(blas_coefficient(handle, gemm.beta, types->scale, &product.beta));
    product.c = product.d = c.tensor;
    product.math = blas_math(compute_with_mode(gemm.compute, handle->math_mode), product.a.tensor.type);
    return product_submit(&product, "cublas", blas_stream(handle->stream));
}

#define SIZES(INT) cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, INT m, INT n, INT k
#define RUN_GEMM(Atype, Btype, Ctype, strideA, strideB, strideC, batch, compute) \
    run_gemm(handle, (struct gemm){transa,                                       \
                                   transb,                                       \
                                   m,                                            \
                                   n,                                            \
                                   k,                                            \
                                   alpha,                                        \
                                   beta,                                         \
                                   {A, Atype, lda, strideA},                     \
                                   {B, Btype, ldb, strideB},                     \
                                   {C, Ctype, ldc, strideC},                     \
                                   batch,                                        \
                                   compute})

#define GEMM(name, INT, T, type)                                                                                  \
    BLAS_CALL(                                                                                                    \
        name(SIZES(INT), const T *alpha, const T *A, INT lda, const T *B, INT ldb, const T *beta, T *C, INT ldc), \
        RUN_GEMM(type, type, type, 0, 0, 0, SINGLE, blas_default_compute(type)))
#define GEMM_POINTED(name, INT, T, type)                                                                 \
    BLAS_CALL(name(SIZES(INT), const T *alpha, const T *const A[], INT lda, const T *const B[], INT ldb, \
                   const T *beta, T *const C[], INT ldc, INT batchCount),                                \
              RUN_GEMM(type, type, type, 0, 0, 0, POINTED, blas_default_compute(type)))
#define GEMM_STRIDED(name, INT, T, type)                                                                    \
    BLAS_CALL(name(SIZES(INT), const T *alpha, const T *A, INT lda, long long strideA, const T *B, INT ldb, \
                   long long strideB, const T *beta, T *C, INT ldc, long long strideC, INT batchCount),     \
              RUN_GEMM(type, type, type, strideA, strideB, strideC, STRIDED, blas_default_compute(type)))
#define GEMM_MIXED(name, INT, T)                                                                          \
    BLAS_CALL(name(SIZES(INT), const T *alpha, const void *A, cudaDataType Atype, INT lda, const void *B, \
                   cudaDataType Btype, INT ldb, const T *beta, void *C, cudaDataType Ctype, INT ldc),     \
              RUN_GEMM(Atype, Btype, Ctype, 0, 0, 0, SINGLE, CUBLAS_COMPUTE_32F))
#define GEMMS(single, batched, T, type)                     \
    IN_BOTH_WIDTHS(GEMM, single, T, type)                   \
    IN_BOTH_WIDTHS(GEMM_POINTED, batched##Batched, T, type) \
    IN_BOTH_WIDTHS(GEMM_STRIDED, batched##StridedBatched, T, type)

GEMMS(cublasSgemm_v2, cublasSgemm, float, CUDA_R_32F)
GEMMS(cublasDgemm_v2, cublasDgemm, double, CUDA_R_64F)
GEMMS(cublasCgemm_v2, cublasCgemm, cuComplex, CUDA_C_32F)
GEMMS(cublasZgemm_v2, cublasZgemm, cuDoubleComplex, CUDA_C_64F)
GEMMS(cublasHgemm, cublasHgemm, void, CUDA_R_16F)
GEMMS(cublasCgemm3m, cublasCgemm3m, cuComplex, CUDA_C_32F)
IN_BOTH_WIDTHS(GEMM, cublasZgemm3m, cuDoubleComplex, CUDA_C_64F)
IN_BOTH_WIDTHS(GEMM_MIXED, cublasSgemmEx, float)
IN_BOTH_WIDTHS(GEMM_MIXED, cublasCgemmEx, cuComplex)
IN_BOTH_WIDTHS(GEMM_MIXED, cublasCgemm3mEx, cuComplex)

/* Before CUDA 11 the compute type was a data type, and C programs may still pass one. The algorithm changes nothing:
 * PyTorch names a TENSOR_OP one for products that it promises in full FP32. */
static cublasComputeType_t compute_of(cublasComputeType_t compute, cublasGemmAlgo_t algo)
{
    (void)algo;
    return compute < CUBLAS_COMPUTE_16F ? blas_default_compute((cudaDataType)compute) : compute;
}

#define GEMMS_EX(suffix, INT)                                                                                       \
    BLAS_CALL(cublasGemmEx##suffix(SIZES(INT), const void *alpha, const void *A, cudaDataType Atype, INT lda,       \
                                   const void *B, cudaDataType Btype, INT ldb, const void *beta, void *C,           \
                                   cudaDataType Ctype, INT ldc, cublasComputeType_t computeType,                    \
                                   cublasGemmAlgo_t algo),                                                          \
              RUN_GEMM(Atype, Btype, Ctype, 0, 0, 0, SINGLE, compute_of(computeType, algo)))                        \
    BLAS_CALL(cublasGemmBatchedEx##suffix(SIZES(INT), const void *alpha, const void *const A[], cudaDataType Atype, \
                                          INT lda, const void *const B[], cudaDataType Btype, INT ldb,              \
                                          const void *beta, void *const C[], cudaDataType Ctype, INT ldc,           \
                                          INT batchCount, cublasComputeType_t computeType, cublasGemmAlgo_t algo),  \
              RUN_GEMM(Atype, Btype, Ctype, 0, 0, 0, POINTED, compute_of(computeType, algo)))                       \
    BLAS_CALL(cublasGemmStridedBatchedEx##suffix(SIZES(INT), const void *alpha, const void *A, cudaDataType Atype,  \
                                                 INT lda, long long strideA, const void *B, cudaDataType Btype,     \
                                                 INT ldb, long long strideB, const void *beta, void *C,             \
                                                 cudaDataType Ctype, INT ldc, long long strideC, INT batchCount,    \
                                                 cublasComputeType_t computeType, cublasGemmAlgo_t algo),           \
              RUN_GEMM(Atype, Btype, Ctype, strideA, strideB, strideC, STRIDED, compute_of(computeType, algo)))

GEMMS_EX(, int)
GEMMS_EX(_64, int64_t)

/* Each argument of a grouped product is an array with an entry for each group, of 32 or 64 bits. */
struct groups {
    const cublasOperation_t *transa, *transb;
    const void *m, *n, *k, *lda, *ldb, *ldc, *sizes;
    int64_t count;
    bool is_wide;
};

static int64_t entry_of(const struct groups *groups, const void *array, int64_t index)
{
    return groups->is_wide ? ((const int64_t *)array)[index] : ((const int *)array)[index];
}

static const void *after(const void *array, int64_t bytes)
{
    return (const char *)array + bytes;
}

/* A group is a batch. `gemm` has the types, and the arrays of all groups' pointers and coefficients. */
static enum status run_groups(cublasHandle_t handle, struct groups groups, struct gemm gemm)
{
    const struct type_row *types = types_of(&gemm);
    if (groups.count < 0 || (groups.count && !(groups.transa && groups.transb && groups.m && groups.n && groups.k &&
                                               groups.lda && groups.ldb && groups.ldc && groups.sizes)))
        return refuse(STATUS_INVALID_VALUE, "the number of groups is negative, or an array is null");
    if (!types || handle->pointer_mode != CUBLAS_POINTER_MODE_HOST)
        return refuse(STATUS_NOT_SUPPORTED, "it lacks these types, or alpha and beta are not on the host");
    for (int64_t i = 0; i < groups.count; i++) {
        gemm.transa = groups.transa[i];
        gemm.transb = groups.transb[i];
        gemm.m = entry_of(&groups, groups.m, i);
        gemm.n = entry_of(&groups, groups.n, i);
        gemm.k = entry_of(&groups, groups.k, i);
        gemm.a.step = entry_of(&groups, groups.lda, i);
        gemm.b.step = entry_of(&groups, groups.ldb, i);
        gemm.c.step = entry_of(&groups, groups.ldc, i);
        gemm.batch = (struct batch){entry_of(&groups, groups.sizes, i), PLACE_POINTERS};
        RETURN_IF_REFUSED(run_gemm(handle, gemm));
        int64_t pointer_bytes = gemm.batch.count * (int64_t)sizeof(void *);
        gemm.a.data = after(gemm.a.data, pointer_bytes);
        gemm.b.data = after(gemm.b.data, pointer_bytes);
        gemm.c.data = after(gemm.c.data, pointer_bytes);
        gemm.alpha = after(gemm.alpha, element_bytes(element_of_cuda(types->scale)));
        gemm.beta = after(gemm.beta, element_bytes(element_of_cuda(types->scale)));
    }
    return STATUS_OK;
}

#define GROUP_SIZES(INT)                                                                                      \
    cublasHandle_t handle, const cublasOperation_t transa[], const cublasOperation_t transb[], const INT m[], \
        const INT n[], const INT k[]
#define RUN_GROUPS(Atype, Btype, Ctype, compute_type)                                                     \
    run_groups(                                                                                           \
        handle, (struct groups){transa, transb, m, n, k, lda, ldb, ldc, sizes, count, sizeof count == 8}, \
        (struct gemm){                                                                                    \
            .alpha = alpha, beta, {A, Atype, 0, 0}, {B, Btype, 0, 0}, {C, Ctype, 0, 0}, .compute = compute_type})
#define GEMM_GROUPED(name, INT, T, type)                                                                          \
    BLAS_CALL(name(GROUP_SIZES(INT), const T alpha[], const T *const A[], const INT lda[], const T *const B[],    \
                   const INT ldb[], const T beta[], T *const C[], const INT ldc[], INT count, const INT sizes[]), \
              RUN_GROUPS(type, type, type, blas_default_compute(type)))
#define GEMM_GROUPED_EX(name, INT, T)                                                                               \
    BLAS_CALL(name(GROUP_SIZES(INT), const T *alpha, const T *const A[], cudaDataType Atype, const INT lda[],       \
                   const T *const B[], cudaDataType Btype, const INT ldb[], const T *beta, T *const C[],            \
                   cudaDataType Ctype, const INT ldc[], INT count, const INT sizes[], cublasComputeType_t compute), \
              RUN_GROUPS(Atype, Btype, Ctype, compute))

IN_BOTH_WIDTHS(GEMM_GROUPED, cublasSgemmGroupedBatched, float, CUDA_R_32F)
IN_BOTH_WIDTHS(GEMM_GROUPED, cublasDgemmGroupedBatched, double, CUDA_R_64F)
IN_BOTH_WIDTHS(GEMM_GROUPED_EX, cublasGemmGroupedBatchedEx, void)
