// Every product against plain loops.
#pragma once

#include "lt.cuh"

inline void test_values(cublasHandle_t handle, cublasLtHandle_t lt)
{
    for (int round = 0; round < 24; round++) {
        for (int row = 0; row < int(std::size(TYPES)); row++) {
            test_gemm(handle, row, round % 6);
            test_matmul(lt, TYPES[row], round % 2);
        }
        test_vectors(handle);
        test_reductions(handle);
        test_sums(handle);
        for (int kind = 0; kind < 3; kind++)
            test_square_products(handle, kind);
        test_updates(handle, round % 2);
    }
    test_grouped_gemm(handle);
    test_capture(handle);
    test_copies();
    for (cublasLtEpilogue_t epilogue :
         {CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_RELU, CUBLASLT_EPILOGUE_RELU_AUX_BIAS, CUBLASLT_EPILOGUE_DRELU,
          CUBLASLT_EPILOGUE_DRELU_BGRAD, CUBLASLT_EPILOGUE_GELU_BIAS, CUBLASLT_EPILOGUE_GELU_AUX,
          CUBLASLT_EPILOGUE_DGELU, CUBLASLT_EPILOGUE_DGELU_BGRAD, CUBLASLT_EPILOGUE_BGRADA, CUBLASLT_EPILOGUE_BGRADB})
        test_epilogue(lt, epilogue);
    test_alpha_vector(lt);
    test_transform(lt);
    if (compute_capability() >= 89)
        for (cudaDataType result : {CUDA_R_32F, CUDA_R_16BF, CUDA_R_8F_E4M3})
            test_fp8(lt, result, 0, 0);
    if (compute_capability() == 90)
        for (auto [a_mode, b_mode] : {std::pair{3, 3}, {4, 4}, {4, 5}, {5, 4}})
            test_fp8(lt, CUDA_R_32F, a_mode, b_mode);
    puts(failure_count ? "failed" : "passed");
}
