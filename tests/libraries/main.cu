// main GROUP: the tests of the stand-in for cuBLAS, in one program so that nvcc runs once. Build it with -std=c++20.
#include "statuses.cuh"
#include "values.cuh"

#include <string>

// The same product in FP32, with TF32 allowed, and in BF16. Each prints the microseconds between two events.
static void run_large_products(cublasHandle_t h)
{
    const int n = 1024;
    float *a, *c, one = 1, zero = 0, milliseconds;
    cudaEvent_t start, end;
    cudaMalloc(&a, sizeof(float) * n * n);
    cudaMalloc(&c, sizeof(float) * n * n);
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    for (int turn = 0; turn < 3; turn++) {
        cudaDataType type = turn == 2 ? CUDA_R_16BF : CUDA_R_32F;
        CALL(cublasSetMathMode(h, turn == 1 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH));
        cudaEventRecord(start);
        CALL(cublasGemmEx(h, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, type, n, a, type, n, &zero, c, type, n,
                          CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
        cudaEventRecord(end);
        cudaEventSynchronize(end);
        cudaEventElapsedTime(&milliseconds, start, end);
        printf("%.0f\n", 1000 * milliseconds);
    }
}

static void make_mistake(cublasHandle_t h, const std::string &mistake)
{
    float *a, on_host[64] = {}, one = 1;
    cudaMalloc(&a, sizeof on_host);
    if (mistake == "host")
        cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 8, 8, 8, &one, a, 8, on_host, 8, &one, a, 8);
    if (mistake == "beyond")
        cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 8, 8, 8, &one, a, 8, a, 8, &one, a, 9);
    if (mistake == "solve")
        cublasStrsm(h, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_UNIT, 8, 8, &one, a, 8, a, 8);
}

int main(int, char **arguments)
{
    std::string group = arguments[1];
    cublasHandle_t handle;
    cublasLtHandle_t lt;
    setvbuf(stdout, nullptr, _IOLBF, 0);
    CALL(cublasCreate(&handle));
    CALL(cublasLtCreate(&lt));
    if (group == "values")
        test_values(handle, lt);
    if (group == "statuses")
        show_blas_statuses(handle);
    if (group == "lt-statuses")
        test_lt_statuses(lt);
    if (group == "timed")
        run_large_products(handle);
    if (group == "mistake")
        make_mistake(handle, arguments[2]);
    return failure_count || cudaDeviceSynchronize();
}
