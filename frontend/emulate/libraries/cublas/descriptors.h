/* What cuBLASLt's opaque descriptors hold here. A program may keep them on its stack, so each fits in the header's. */
#ifndef FRONTEND_EMULATE_LIBRARIES_CUBLAS_DESCRIPTORS_H
#define FRONTEND_EMULATE_LIBRARIES_CUBLAS_DESCRIPTORS_H

#include "frontend/emulate/libraries/cublas/api.h"

struct lt_layout {
    cudaDataType type;
    cublasLtOrder_t order;
    uint64_t rows, columns;
    int64_t ld, batch_stride, plane_offset;
    int32_t batch_count;
    cublasLtBatchMode_t batch_mode;
};

struct lt_scale {
    const void *pointer;
    cublasLtMatmulMatrixScale_t mode;
};

struct lt_operation {
    cublasComputeType_t compute;
    cudaDataType scale_type;
    cublasLtPointerMode_t pointer_mode;
    cublasOperation_t transa, transb, transc;
    cublasFillMode_t fill_mode;
    cublasLtEpilogue_t epilogue;
    int32_t bias_type, aux_type; /* a cudaDataType, or -1 for the default */
    int32_t sm_count_target;
    int8_t has_fast_sums;
    const void *bias, *aux, *d_amax, *aux_amax;
    int64_t bias_batch_stride, aux_ld, aux_batch_stride, alpha_batch_stride;
    struct lt_scale a_scale, b_scale, c_scale, d_scale, aux_scale, d_out_scale;
};

struct lt_transform {
    cudaDataType scale_type;
    cublasLtPointerMode_t pointer_mode;
    cublasOperation_t transa, transb;
};

/* Gives op(matrix). */
enum status lt_matrix(char name, cublasLtMatrixLayout_t layout, const void *data, cublasOperation_t op,
                      struct matrix *matrix);

#endif
