// cuBLASLt against plain loops.
#pragma once

#include "blas.cuh"

struct Matmul {
    cublasLtHandle_t handle;
    cublasLtMatmulDesc_t operation;

    Matmul(cublasLtHandle_t handle, cublasComputeType_t compute, cudaDataType scale, cublasOperation_t ta,
           cublasOperation_t tb)
        : handle(handle)
    {
        CALL(cublasLtMatmulDescCreate(&operation, compute, scale));
        CALL(set(operation, CUBLASLT_MATMUL_DESC_TRANSA, ta));
        CALL(set(operation, CUBLASLT_MATMUL_DESC_TRANSB, tb));
    }
    ~Matmul()
    {
        cublasLtMatmulDescDestroy(operation);
    }

    // Asks for an algorithm, as programs do, and runs it.
    cublasStatus_t run(const void *alpha, Matrix &a, Matrix &b, const void *beta, Matrix &c, Matrix &d,
                       bool is_by_rows = false)
    {
        static void *workspace;
        size_t workspace_bytes = 32 << 20;
        if (!workspace)
            cudaMalloc(&workspace, workspace_bytes);
        Layout la(a, is_by_rows), lb(b, is_by_rows), lc(c, is_by_rows), ld(d, is_by_rows);
        cublasLtMatmulPreferenceOpaque_t preference;
        cublasLtMatmulHeuristicResult_t found;
        int count = 0;
        cublasLtMatmulPreferenceInit(&preference);
        cublasLtMatmulPreferenceSetAttribute(&preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_bytes,
                                             sizeof workspace_bytes);
        cublasStatus_t status =
            cublasLtMatmulAlgoGetHeuristic(handle, operation, la, lb, lc, ld, &preference, 1, &found, &count);
        if (status || !count)
            return status ? status : CUBLAS_STATUS_NOT_SUPPORTED;
        return cublasLtMatmul(handle, operation, alpha, a, la, b, lb, beta, c, lc, d, ld, &found.algo, workspace,
                              workspace_bytes, nullptr);
    }
};

// With `is_by_rows` every matrix is read as its transpose, so b comes first.
inline void test_matmul(cublasLtHandle_t handle, Types types, bool is_by_rows)
{
    bool is_int8 = types.factors == CUDA_R_8I, is_on_device = between(0, 1);
    int unit = is_int8 ? 4 : 1, m = unit * between(1, 9), n = unit * between(1, 9), k = unit * between(1, 30),
        batch = between(1, 3);
    cublasOperation_t ta = is_int8 ? CUBLAS_OP_T : some_op(), tb = is_int8 ? CUBLAS_OP_N : some_op();
    Matrix a(types.factors, ta ? k : m, ta ? m : k, batch, unit), b(types.factors, tb ? n : k, tb ? k : n, batch, unit);
    Matrix c(types.result, m, n, batch, unit);
    Scalar alpha(types.scale, is_on_device), beta(types.scale, is_on_device);
    Matmul matmul(handle, types.compute, types.scale, is_by_rows ? tb : ta, is_by_rows ? ta : tb);
    set(matmul.operation, CUBLASLT_MATMUL_DESC_POINTER_MODE, int(is_on_device));
    CALL(matmul.run(alpha, is_by_rows ? b : a, is_by_rows ? a : b, beta, c, c, is_by_rows));
    for_each(c, [&](Number &value, int i, int j, int index) {
        value = *alpha * sum(k, [&](int l) { return a.as(ta, i, l, index) * b.as(tb, l, j, index); }) + *beta * value;
    });
    EXPECT(c.is_right());
}

inline double gelu(double x)
{
    return x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
}

inline void test_epilogue(cublasLtHandle_t handle, cublasLtEpilogue_t epilogue)
{
    int m = 16 * between(1, 12), n = 8 * between(1, 3), k = 8 * between(1, 3);
    bool is_drelu = epilogue & 8, sums_d = epilogue & 16, is_dgelu = epilogue & 64, has_aux = epilogue & 128;
    bool is_mask = is_drelu || epilogue & CUBLASLT_EPILOGUE_RELU, sums_b = epilogue == CUBLASLT_EPILOGUE_BGRADB;
    cublasOperation_t tb = sums_b ? CUBLAS_OP_T : CUBLAS_OP_N;
    Matrix a(CUDA_R_16F, m, k, 1, 8), b(CUDA_R_16F, tb ? n : k, tb ? k : n, 1, 8), d(CUDA_R_16F, m, n, 1, 8);
    Matrix bias(CUDA_R_16F, sums_b ? n : m, 1), aux(is_mask ? CUDA_R_8U : CUDA_R_16F, is_mask ? m / 8 : m, n, 1, 16);
    for (Number &value : aux.values)
        value = is_mask ? between(0, 255) : value;
    aux.upload();
    // An eighth more keeps ReLU's input away from 0.
    for (Number &value : bias.values)
        value += 0.125;
    bias.upload();
    float alpha = 0.25, beta = 0;
    Matmul matmul(handle, CUBLAS_COMPUTE_32F, CUDA_R_32F, CUBLAS_OP_N, tb);
    set(matmul.operation, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    if (epilogue & CUBLASLT_EPILOGUE_BIAS || sums_d || epilogue >= CUBLASLT_EPILOGUE_BGRADA)
        set(matmul.operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.data);
    if (has_aux) {
        set(matmul.operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, aux.data);
        set(matmul.operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t(aux.ld * (is_mask ? 8 : 1)));
    }
    CALL(matmul.run(&alpha, a, b, &beta, d, d));
    for_each(d, [&](Number &value, int i, int j, int) {
        double x = 0.25 * sum(k, [&](int l) { return a.at(i, l) * b.as(tb, l, j); }).real();
        x += epilogue & CUBLASLT_EPILOGUE_BIAS ? bias.at(i, 0).real() : 0;
        Number &kept = aux.at(is_mask ? i / 8 : i, j);
        int mask = int(kept.real()), bit = 1 << i % 8;
        if (has_aux && !is_drelu && !is_dgelu)
            kept = !is_mask ? x : x > 0 ? mask | bit : mask & ~bit;
        value = is_drelu                            ? (mask & bit ? x : 0)
                : is_dgelu                          ? x * (gelu(kept.real() + 1e-5) - gelu(kept.real() - 1e-5)) / 2e-5
                : is_mask                           ? fmax(x, 0)
                : epilogue & CUBLASLT_EPILOGUE_GELU ? gelu(x)
                                                    : x;
    });
    for_each(bias, [&](Number &value, int i, int, int) {
        if (sums_d || epilogue >= CUBLASLT_EPILOGUE_BGRADA)
            value = sum(sums_d ? n : k, [&](int l) { return sums_d ? d.at(i, l) : sums_b ? b.at(i, l) : a.at(i, l); });
    });
    EXPECT(d.is_right(3e-3));
    EXPECT(bias.is_right(1e-2));
    // What lies between the columns of a mask is the library's to overwrite.
    if (is_mask)
        for (int j = 0; j < n; j++)
            cudaMemcpy(aux.data + j * aux.ld + aux.rows, &encode(aux.type, aux.values)[j * aux.ld + aux.rows],
                       aux.ld - aux.rows, cudaMemcpyHostToDevice);
    EXPECT(aux.is_right());
}

inline void test_alpha_vector(cublasLtHandle_t handle)
{
    Matrix a(CUDA_R_8I, 32, 16, 1, 16), b(CUDA_R_8I, 32, 8, 1, 16), d(CUDA_R_8I, 16, 8, 1, 16),
        alpha(CUDA_R_32F, 16, 1);
    for (Number &value : alpha.values)
        value *= 3.3;
    alpha.upload();
    Matmul matmul(handle, CUBLAS_COMPUTE_32I, CUDA_R_32F, CUBLAS_OP_T, CUBLAS_OP_N);
    set(matmul.operation, CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO);
    CALL(matmul.run(alpha, a, b, nullptr, d, d));
    for_each(d, [&](Number &value, int i, int j, int) {
        float exact =
            float(alpha.at(i, 0).real()) * float(sum(32, [&](int l) { return a.at(l, i) * b.at(l, j); }).real());
        value = fmin(fmax(rint(exact), -128), 127);
    });
    EXPECT(d.is_right(0.04));
}

// The scale of row `i` and step `l` of a factor, as cuBLASLt's manual lays them out.
inline Number scale_at(Matrix &scales, int mode, int rows, int k, int i, int l)
{
    int padded_blocks = ((k + 127) / 128 + 3) / 4 * 4;
    return scales.values[mode == 0   ? 0
                         : mode == 3 ? i
                         : mode == 4 ? l / 128 * rows + i
                                     : i / 128 * padded_blocks + l / 128];
}

// The modes are cublasLtMatmulMatrixScale_t.
inline void test_fp8(cublasLtHandle_t handle, cudaDataType result, int a_mode, int b_mode)
{
    int m = 256, n = b_mode == 5 ? 256 : 32, k = a_mode >= 4 ? 384 : 48;
    bool is_narrow = result == CUDA_R_8F_E4M3;
    Matrix a(CUDA_R_8F_E4M3, k, m, 1, 16), b(a_mode ? CUDA_R_8F_E4M3 : CUDA_R_8F_E5M2, k, n, 1, 16);
    Matrix c(is_narrow ? CUDA_R_16F : result, m, n, 1, 16), d(result, m, n, 1, 16);
    Matrix a_scales(CUDA_R_32F, 1024, 1), b_scales(CUDA_R_32F, 1024, 1), d_scale(CUDA_R_32F, 1, 1),
        amax(CUDA_R_32F, 1, 1);
    a_scales.values[0] = 0.5, b_scales.values[0] = 4, d_scale.values[0] = 8, amax.values[0] = 0;
    for (Matrix *scales : {&a_scales, &b_scales, &d_scale, &amax})
        scales->upload();
    float alpha = 1, beta = a_mode ? 0 : 1;
    Matmul matmul(handle, CUBLAS_COMPUTE_32F, CUDA_R_32F, CUBLAS_OP_T, CUBLAS_OP_N);
    set(matmul.operation, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, a_scales.data);
    set(matmul.operation, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, b_scales.data);
    set(matmul.operation, CUBLASLT_MATMUL_DESC_A_SCALE_MODE, a_mode);
    set(matmul.operation, CUBLASLT_MATMUL_DESC_B_SCALE_MODE, b_mode);
    if (is_narrow) {
        set(matmul.operation, CUBLASLT_MATMUL_DESC_D_SCALE_POINTER, d_scale.data);
        set(matmul.operation, CUBLASLT_MATMUL_DESC_AMAX_D_POINTER, amax.data);
    }
    if (!is_narrow && c.ld != d.ld)
        d.ld = c.ld = m, d.stride = c.stride = m * n;
    CALL(matmul.run(&alpha, a, b, &beta, c, d));
    for_each(d, [&](Number &value, int i, int j, int) {
        value = double(beta) * c.at(i, j) + sum(k, [&](int l) {
                    return a.at(l, i) * scale_at(a_scales, a_mode, m, k, i, l) * b.at(l, j) *
                           scale_at(b_scales, b_mode, n, k, j, l);
                });
        amax.values[0] = is_narrow ? fmax(amax.values[0].real(), abs(value)) : 0;
        value *= is_narrow ? 8 : 1;
    });
    EXPECT(d.is_right() && amax.is_right());
}

inline void test_transform(cublasLtHandle_t handle)
{
    Matrix a(CUDA_R_32F, 5, 7, 2), b(CUDA_R_32F, 7, 5, 2), c(CUDA_R_32F, 7, 5, 2);
    cublasLtMatrixTransformDesc_t transform;
    cublasOperation_t turn = CUBLAS_OP_T;
    float alpha = 2, beta = -1;
    CALL(cublasLtMatrixTransformDescCreate(&transform, CUDA_R_32F));
    CALL(cublasLtMatrixTransformDescSetAttribute(transform, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB, &turn, sizeof turn));
    CALL(cublasLtMatrixTransform(handle, transform, &alpha, a, Layout(a), &beta, b, Layout(b), c, Layout(c, true),
                                 nullptr));
    for_each(c, [&](Number &value, int i, int j, int index) { value = 2.0 * a.at(j, i, index) - b.at(i, j, index); });
    EXPECT(c.is_right());
}
