#include "frontend/emulate/libraries/cublas/api.h"

#include <inttypes.h>

static const struct {
    const char *name, *description;
} statuses[] = {
#define ROW(code, description) [code] = {#code, description}
    ROW(CUBLAS_STATUS_SUCCESS, "success"),
    ROW(CUBLAS_STATUS_NOT_INITIALIZED, "the library was not initialized"),
    ROW(CUBLAS_STATUS_ALLOC_FAILED, "the resource allocation failed"),
    ROW(CUBLAS_STATUS_INVALID_VALUE, "an unsupported value or parameter was passed to the function"),
    ROW(CUBLAS_STATUS_ARCH_MISMATCH, "the function requires an architectural feature absent from the device"),
    ROW(CUBLAS_STATUS_MAPPING_ERROR, "an access to GPU memory space failed"),
    ROW(CUBLAS_STATUS_EXECUTION_FAILED, "the function failed to launch on the GPU"),
    ROW(CUBLAS_STATUS_INTERNAL_ERROR, "an internal operation failed"),
    ROW(CUBLAS_STATUS_NOT_SUPPORTED, "the requested functionality is not supported"),
    ROW(CUBLAS_STATUS_LICENSE_ERROR, "the license check failed"),
};

static bool is_status(cublasStatus_t status)
{
    return status < COUNT_OF(statuses) && statuses[status].name;
}

const char *cublasGetStatusName(cublasStatus_t status)
{
    return is_status(status) ? statuses[status].name : "unrecognized status";
}

const char *cublasGetStatusString(cublasStatus_t status)
{
    return is_status(status) ? statuses[status].description : "unrecognized status";
}

const char *cublasLtGetStatusName(cublasStatus_t status)
{
    return cublasGetStatusName(status);
}

const char *cublasLtGetStatusString(cublasStatus_t status)
{
    return cublasGetStatusString(status);
}

cublasStatus_t blas_reply(enum status status)
{
    switch (status) {
    case STATUS_OK:
        return CUBLAS_STATUS_SUCCESS;
    case STATUS_INVALID_HANDLE:
        return CUBLAS_STATUS_NOT_INITIALIZED;
    case STATUS_INVALID_VALUE:
        return CUBLAS_STATUS_INVALID_VALUE;
    case STATUS_NOT_SUPPORTED:
        return CUBLAS_STATUS_NOT_SUPPORTED;
    case STATUS_ARCH_MISMATCH:
        return CUBLAS_STATUS_ARCH_MISMATCH;
    case STATUS_INVALID_DIRECTION:
        return CUBLAS_STATUS_MAPPING_ERROR;
    default:
        return CUBLAS_STATUS_EXECUTION_FAILED;
    }
}

const char *blas_status_name(enum status status)
{
    return cublasGetStatusName(blas_reply(status));
}

enum element element_of_cuda(cudaDataType type)
{
    static const enum element elements[] = {
        [CUDA_R_64F] = ELEMENT_FP64,      [CUDA_R_32F] = ELEMENT_FP32,      [CUDA_R_16F] = ELEMENT_FP16,
        [CUDA_R_16BF] = ELEMENT_BF16,     [CUDA_R_8F_E4M3] = ELEMENT_E4M3,  [CUDA_R_8F_E5M2] = ELEMENT_E5M2,
        [CUDA_R_8I] = ELEMENT_INT8,       [CUDA_R_32I] = ELEMENT_INT32,     [CUDA_R_64I] = ELEMENT_INT64,
        [CUDA_C_32F] = ELEMENT_COMPLEX64, [CUDA_C_64F] = ELEMENT_COMPLEX128};
    return type < COUNT_OF(elements) ? elements[type] : ELEMENT_NONE;
}

const char *blas_math(cublasComputeType_t compute, enum element factors)
{
    const struct arch_tensor *cores = &core.settings.arch.tensor;
    bool is_pedantic = compute == CUBLAS_COMPUTE_32F_PEDANTIC;
    if (factors == ELEMENT_FP16 || factors == ELEMENT_BF16)
        return is_pedantic || (factors == ELEMENT_BF16 && !cores->bf16) ? "fp32" : NULL;
    if (factors != ELEMENT_FP32 && factors != ELEMENT_COMPLEX64)
        return NULL;
    if (compute == CUBLAS_COMPUTE_32F_FAST_TF32)
        return call_may_use_tf32() ? "tf32" : NULL;
    if (compute == CUBLAS_COMPUTE_32F_FAST_16BF)
        return cores->bf16 ? "bf16" : NULL;
    return compute == CUBLAS_COMPUTE_32F_FAST_16F && cores->fp16 ? "fp16" : NULL;
}

cublasComputeType_t blas_default_compute(cudaDataType type)
{
    if (type == CUDA_R_64F || type == CUDA_C_64F)
        return CUBLAS_COMPUTE_64F;
    return type == CUDA_R_16F ? CUBLAS_COMPUTE_16F : type == CUDA_R_32I ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F;
}

cublasComputeType_t blas_plain_compute(cublasComputeType_t compute)
{
    switch ((int)compute) {
    case CUBLAS_COMPUTE_16F_PEDANTIC:
        return CUBLAS_COMPUTE_16F;
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9:
        return CUBLAS_COMPUTE_32F;
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case COMPUTE_64F_EMULATED:
        return CUBLAS_COMPUTE_64F;
    case CUBLAS_COMPUTE_32I_PEDANTIC:
        return CUBLAS_COMPUTE_32I;
    default:
        return compute;
    }
}

enum status blas_matrix(char name, struct stored stored, cublasOperation_t op, int64_t rows, int64_t columns,
                        struct batch batch, struct matrix *matrix)
{
    if (op > CUBLAS_OP_C)
        return refuse(STATUS_INVALID_VALUE, "%d is not an operation; use CUBLAS_OP_N, _T or _C", op);
    if (rows < 0 || columns < 0 || batch.count < 0)
        return refuse(STATUS_INVALID_VALUE, "a size or a count is negative");
    int64_t stored_rows = op == CUBLAS_OP_N ? rows : columns;
    if (stored.step < stored_rows || stored.step < 1)
        return refuse(STATUS_INVALID_VALUE,
                      "ld%c is %" PRId64 ", but a column of that matrix has %" PRId64
                      " elements; cuBLAS stores matrices column by column",
                      name, stored.step, stored_rows);
    *matrix = (struct matrix){.tensor = {element_of_cuda(stored.type),
                                         batch.place,
                                         (uintptr_t)stored.data,
                                         3,
                                         {batch.count, stored_rows, op == CUBLAS_OP_N ? columns : rows},
                                         {stored.batch_stride, 1, stored.step}}};
    if (op != CUBLAS_OP_N)
        *matrix = matrix_transposed(*matrix, op == CUBLAS_OP_C);
    return STATUS_OK;
}

struct tensor blas_column(struct stored stored, int64_t length, struct batch batch)
{
    struct tensor column = {
        element_of_cuda(stored.type), batch.place,
        (uintptr_t)stored.data,       3,
        {batch.count, length, 1},     {stored.batch_stride, stored.step, length * llabs(stored.step)}};
    if (stored.step < 0 && batch.place == PLACE_POINTERS)
        library_unsupported("a negative increment with an array of pointers");
    return stored.step < 0 ? tensor_part(column, 1, 1 - length, length) : column;
}

enum status blas_coefficient(cublasHandle_t handle, const void *pointer, cudaDataType type,
                             struct coefficient *coefficient)
{
    if (!pointer)
        return refuse(STATUS_INVALID_VALUE, "alpha or beta is a null pointer");
    *coefficient = coefficient_at(pointer, element_of_cuda(type), handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE);
    return STATUS_OK;
}
