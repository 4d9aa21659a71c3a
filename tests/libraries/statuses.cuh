// The statuses of calls with unusual arguments. statuses.txt has what an H200 printed for cuBLAS 13.1, less the
// library's own complaints. Those of cuBLASLt are from its manual.
#pragma once

#include "lt.cuh"

#define SHOW(call) printf("%s: %d\n", #call, int(call))

inline const cudaDataType ALL_TYPES[] = {CUDA_R_32F, CUDA_R_64F,     CUDA_R_16F,     CUDA_R_16BF, CUDA_R_8I,
                                         CUDA_R_32I, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2, CUDA_C_32F,  CUDA_C_64F};
inline const int ALL_COMPUTE_TYPES[] = {64, 65, 68, 69, 74, 75, 77, 78, 70, 71, 72, 73};

inline void show_blas_statuses(cublasHandle_t h)
{
    Matrix a(CUDA_C_64F, 64, 64), b(CUDA_C_64F, 64, 64), c(CUDA_C_64F, 64, 64);
    const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
    float one[4] = {1}, result = 7, host[64] = {};
    int index = 7;
    for (int status : {0, 1, 2, 3, 7, 8, 11, 13, 14, 15, 16})
        printf("%d: %s, %s\n", status, cublasGetStatusName(cublasStatus_t(status)),
               cublasGetStatusString(cublasStatus_t(status)));
    SHOW(cublasSgemm(nullptr, N, N, 8, 8, 8, one, a, 8, b, 8, one, c, 8));
    SHOW(cublasSgemm(h, N, N, -1, 8, 8, one, a, 8, b, 8, one, c, 8));
    SHOW(cublasSgemm(h, N, N, 8, 8, -1, one, a, 8, b, 8, one, c, 8));
    SHOW(cublasSgemm(h, N, N, 0, 8, 8, one, a, 1, b, 8, one, c, 1));
    SHOW(cublasSgemm(h, N, N, 0, 8, 8, one, a, 0, b, 8, one, c, 0));
    SHOW(cublasSgemm(h, N, N, 8, 8, 0, one, a, 8, b, 1, one, c, 8));
    SHOW(cublasSgemm(h, N, N, 8, 8, 0, one, a, 8, b, 0, one, c, 8));
    SHOW(cublasSgemm(h, N, N, 8, 4, 2, one, a, 7, b, 2, one, c, 8));
    SHOW(cublasSgemm(h, T, N, 8, 4, 2, one, a, 2, b, 2, one, c, 8));
    SHOW(cublasSgemm(h, N, T, 8, 4, 2, one, a, 8, b, 3, one, c, 8));
    SHOW(cublasSgemm(h, N, N, 8, 4, 2, one, a, 8, b, 2, one, c, 7));
    SHOW(cublasSgemm(h, cublasOperation_t(3), N, 8, 8, 8, one, a, 8, b, 8, one, c, 8));
    SHOW(cublasSgemmStridedBatched(h, N, N, 8, 8, 8, one, a, 8, 0, b, 8, 0, one, c, 8, 64, -1));
    SHOW(cublasSgemmStridedBatched(h, N, N, 8, 8, 8, one, a, 8, 0, b, 8, 0, one, c, 8, 64, 0));
    SHOW(cublasSgemv(h, N, 8, 8, one, a, 8, b, 0, one, c, 1));
    SHOW(cublasSgemv(h, T, 8, 4, one, a, 4, b, 1, one, c, 1));
    SHOW(cublasSger(h, 8, 8, one, a, 1, b, 0, c, 8));
    SHOW(cublasSsymm(h, cublasSideMode_t(2), CUBLAS_FILL_MODE_LOWER, 8, 8, one, a, 8, b, 8, one, c, 8));
    SHOW(cublasSsyrk(h, CUBLAS_FILL_MODE_FULL, N, 8, 8, one, a, 8, one, c, 8));
    SHOW(cublasSgeam(h, T, N, 8, 8, one, c, 8, one, b, 8, c, 8));
    SHOW(cublasSaxpy(h, -1, one, a, 1, b, 1));
    SHOW((cublasSdot(h, 0, a, 1, b, 1, &result), result));
    SHOW((cublasIsamax(h, 8, a, -1, &index), index));
    SHOW(cublasSetPointerMode(h, cublasPointerMode_t(2)));
    SHOW(cublasSetMathMode(h, cublasMath_t(7)));
    SHOW(cublasSetMathMode(h, cublasMath_t(19)));
    SHOW(cublasSetMathMode(h, CUBLAS_DEFAULT_MATH));
    SHOW(cublasSetSmCountTarget(h, -1));
    SHOW(cublasSetWorkspace(h, a.data + 16, 1024));
    SHOW(cublasSetStream(h, nullptr));
    SHOW(cublasSetVector(8, 4, host, 0, a, 1));
    SHOW(cublasSetMatrix(-1, 4, 4, host, 8, a, 8));
#define INT8(ta, tb, m, k, offset, ld)                                                                              \
    cublasGemmEx(h, ta, tb, m, 8, k, one, a.data + offset, CUDA_R_8I, ld, b, CUDA_R_8I, ld, one, c, CUDA_R_32I, 16, \
                 CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT)
    SHOW(INT8(T, N, 8, 8, 0, 17));
    SHOW(INT8(T, N, 8, 8, 1, 16));
    SHOW(INT8(T, N, 7, 5, 0, 16));
    SHOW(INT8(N, N, 8, 8, 0, 16));
    SHOW(INT8(N, T, 8, 8, 0, 16));
    for (int compute : ALL_COMPUTE_TYPES) {
        printf("cublasGemmEx computes by %d:", compute);
        for (cudaDataType factors : ALL_TYPES)
            for (cudaDataType sums : ALL_TYPES) {
                int status = cublasGemmEx(h, T, N, 16, 16, 16, one, a, factors, 16, b, factors, 16, one, c, sums, 16,
                                          cublasComputeType_t(compute), CUBLAS_GEMM_DEFAULT);
                if (status != CUBLAS_STATUS_NOT_SUPPORTED)
                    printf(status ? " %d into %d (%d)," : " %d into %d,", factors, sums, status);
            }
        puts("");
    }
    SHOW(cublasSgemm(h, N, N, 8, 8, 8, nullptr, a, 8, b, 8, one, c, 8));
}

struct Trial {
    cudaDataType a = CUDA_R_16F, b = a, c = a, d = c;
    cublasOperation_t ta = CUBLAS_OP_T;
    int compute = CUBLAS_COMPUTE_32F, epilogue = 1, m = 32, k = 32, b_rows = k, b_batch = 1, aux_ld = 0, scale_mode = 0;
    cudaDataType scale = CUDA_R_32F;
    bool has_bias = true, is_by_rows = false;
};

inline int try_matmul(cublasLtHandle_t lt, Trial trial)
{
    static Matrix memory(CUDA_C_64F, 128, 128);
    cublasLtMatrixLayoutOpaque_t a, b, c, d;
    cublasLtMatrixLayoutInit(&a, trial.a, trial.k, trial.m, trial.k);
    cublasLtMatrixLayoutInit(&b, trial.b, trial.b_rows, 32, trial.b_rows);
    cublasLtMatrixLayoutInit(&c, trial.c, trial.m, 32, trial.m);
    cublasLtMatrixLayoutInit(&d, trial.d, trial.m, 32, trial.m);
    set(&b, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, trial.b_batch);
    for (auto layout : {&a, &b, &c, &d})
        set(layout, CUBLASLT_MATRIX_LAYOUT_ORDER, int(trial.is_by_rows));
    Matmul matmul(lt, cublasComputeType_t(trial.compute), trial.scale, trial.ta, CUBLAS_OP_N);
    set(matmul.operation, CUBLASLT_MATMUL_DESC_EPILOGUE, trial.epilogue);
    if (trial.epilogue & CUBLASLT_EPILOGUE_BIAS && trial.has_bias)
        set(matmul.operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, memory.data);
    if (trial.aux_ld) {
        set(matmul.operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, memory.data + (32 << 10));
        set(matmul.operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t(trial.aux_ld));
    }
    if (trial.scale_mode) {
        set(matmul.operation, CUBLASLT_MATMUL_DESC_A_SCALE_MODE, trial.scale_mode);
        set(matmul.operation, CUBLASLT_MATMUL_DESC_B_SCALE_MODE, trial.scale_mode);
        set(matmul.operation, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, memory.data);
        set(matmul.operation, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, memory.data);
    }
    float one[4] = {1};
    return cublasLtMatmul(lt, matmul.operation, one, memory, &a, memory, &b, one, memory, &c, memory.data + (64 << 10),
                          &d, nullptr, memory.data + (128 << 10), 128 << 10, nullptr);
}

inline void test_lt_statuses(cublasLtHandle_t lt)
{
    const int INVALID = CUBLAS_STATUS_INVALID_VALUE, LACKING = CUBLAS_STATUS_NOT_SUPPORTED;
#define GIVES(status, ...) EXPECT(try_matmul(lt, {__VA_ARGS__}) == (status))
#define FP8 .a = CUDA_R_8F_E4M3, .c = CUDA_R_16BF
    GIVES(0);
    GIVES(INVALID, .b_rows = 16);
    GIVES(INVALID, .b_batch = 2);
    GIVES(LACKING, .b = CUDA_R_16BF);
    GIVES(LACKING, .scale = CUDA_R_16F);
    GIVES(INVALID, .epilogue = 3);
    GIVES(INVALID, .epilogue = CUBLASLT_EPILOGUE_BIAS, .has_bias = false);
    GIVES(LACKING, .epilogue = CUBLASLT_EPILOGUE_BIAS, .is_by_rows = true);
    GIVES(INVALID, .epilogue = CUBLASLT_EPILOGUE_RELU_AUX, .aux_ld = 64);
    GIVES(INVALID, .epilogue = CUBLASLT_EPILOGUE_GELU_AUX, .aux_ld = 36);
    GIVES(compute_capability() >= 89 ? 0 : LACKING, FP8);
    GIVES(compute_capability() == 90 ? 0 : LACKING, FP8, .scale_mode = CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F);
    GIVES(LACKING, FP8, .scale_mode = CUBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0);
    GIVES(LACKING, FP8, .ta = CUBLAS_OP_N);
    GIVES(LACKING, FP8, .k = 24);
    GIVES(LACKING, .a = CUDA_R_8F_E5M2, .c = CUDA_R_16F);
    cublasLtMatmulDescOpaque_t operation;
    size_t bytes = 0;
    int value = 0;
    CALL(cublasLtMatmulDescInit(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    EXPECT(set(&operation, CUBLASLT_MATMUL_DESC_TRANSA, int64_t(1)) == INVALID);
    EXPECT(set(&operation, cublasLtMatmulDescAttributes_t(99), 1) == INVALID);
    CALL(cublasLtMatmulDescGetAttribute(&operation, CUBLASLT_MATMUL_DESC_EPILOGUE, &value, sizeof value, nullptr));
    CALL(cublasLtMatmulDescGetAttribute(&operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, nullptr, 0, &bytes));
    EXPECT(value == CUBLASLT_EPILOGUE_DEFAULT && bytes == sizeof(void *));
}
