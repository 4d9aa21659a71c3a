// cuBLAS against plain loops.
#pragma once

#include "matrix.cuh"

struct Types {
    cublasComputeType_t compute;
    cudaDataType scale, factors, result;
};

inline const Types TYPES[] = {
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
    {CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
    {CUBLAS_COMPUTE_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
    {CUBLAS_COMPUTE_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16F, CUDA_R_16F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F},
    {CUBLAS_COMPUTE_32I, CUDA_R_32I, CUDA_R_8I, CUDA_R_32I},
    {CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
};

inline bool choose_pointer_mode(cublasHandle_t handle)
{
    bool is_on_device = between(0, 1);
    CALL(cublasSetPointerMode(handle, is_on_device ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST));
    return is_on_device;
}

// `row` is that of TYPES, and `form` one of: single, strided, by pointers, and the same through a function for the
// type.
inline void test_gemm(cublasHandle_t h, int row, int form)
{
    Types types = TYPES[row];
    bool is_int8 = types.factors == CUDA_R_8I, is_on_device = choose_pointer_mode(h);
    int unit = is_int8 ? 4 : 1, m = unit * between(1, 9), n = unit * between(1, 9),
        k = unit * between(1, row < 4 ? 600 : 30);
    int batch = form % 3 ? between(1, 3) : 1;
    cublasOperation_t ta = is_int8 ? CUBLAS_OP_T : some_op(), tb = is_int8 ? CUBLAS_OP_N : some_op();
    Matrix a(types.factors, ta ? k : m, ta ? m : k, batch, unit), b(types.factors, tb ? n : k, tb ? k : n, batch, unit);
    Matrix c(types.result, m, n, batch, unit);
    Scalar alpha(types.scale, is_on_device), beta(types.scale, is_on_device);
#define SINGLE h, ta, tb, m, n, k, alpha, a, a.ld, b, b.ld, beta, c, c.ld
#define STRIDED h, ta, tb, m, n, k, alpha, a, a.ld, a.stride, b, b.ld, b.stride, beta, c, c.ld, c.stride, batch
#define POINTED(T) \
    h, ta, tb, m, n, k, alpha, (T **)a.pointers, a.ld, (T **)b.pointers, b.ld, beta, (T **)c.pointers, c.ld, batch
#define TYPED(letter, T, wide)                                       \
    (form == 3   ? cublas##letter##gemm##wide(SINGLE)                \
     : form == 4 ? cublas##letter##gemmStridedBatched##wide(STRIDED) \
                 : cublas##letter##gemmBatched##wide(POINTED(T)))
    if (form >= 3 && row < 5)
        CALL(row == 0   ? TYPED(S, float, )
             : row == 1 ? TYPED(D, double, _64)
             : row == 2 ? TYPED(C, cuComplex, _64)
             : row == 3 ? TYPED(Z, cuDoubleComplex, )
                        : TYPED(H, __half, ));
    else if (form % 3 == 0)
        CALL(cublasGemmEx(h, ta, tb, m, n, k, alpha, a, a.type, a.ld, b, b.type, b.ld, beta, c, c.type, c.ld,
                          types.compute, CUBLAS_GEMM_DEFAULT));
    else if (form % 3 == 1)
        CALL(cublasGemmStridedBatchedEx_64(h, ta, tb, m, n, k, alpha, a, a.type, a.ld, a.stride, b, b.type, b.ld,
                                           b.stride, beta, c, c.type, c.ld, c.stride, batch, types.compute,
                                           CUBLAS_GEMM_DEFAULT));
    else
        CALL(cublasGemmBatchedEx(h, ta, tb, m, n, k, alpha, a.pointers, a.type, a.ld, b.pointers, b.type, b.ld, beta,
                                 c.pointers, c.type, c.ld, batch, types.compute, CUBLAS_GEMM_DEFAULT));
    for_each(c, [&](Number &value, int i, int j, int index) {
        value = *alpha * sum(k, [&](int l) { return a.as(ta, i, l, index) * b.as(tb, l, j, index); }) + *beta * value;
    });
    EXPECT(c.is_right());
}

// Three products on parts of the same matrices, in two groups.
inline void test_grouped_gemm(cublasHandle_t h)
{
    Matrix a(CUDA_R_32F, 9, 9, 3), b(CUDA_R_32F, 9, 9, 3), c(CUDA_R_32F, 9, 9, 3);
    cublasOperation_t ta[] = {CUBLAS_OP_N, CUBLAS_OP_T}, tb[] = {CUBLAS_OP_T, CUBLAS_OP_N};
    int m[] = {3, 9}, n[] = {5, 2}, k[] = {7, 4}, lda[] = {a.ld, a.ld}, ldb[] = {b.ld, b.ld}, ldc[] = {c.ld, c.ld},
        sizes[] = {2, 1};
    float alpha[] = {1, -2}, beta[] = {0, 3};
    CALL(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST));
    CALL(cublasSgemmGroupedBatched(h, ta, tb, m, n, k, alpha, (float **)a.pointers, lda, (float **)b.pointers, ldb,
                                   beta, (float **)c.pointers, ldc, 2, sizes));
    for_each(c, [&](Number &value, int i, int j, int index) {
        int g = index / 2;
        if (i < m[g] && j < n[g])
            value = double(alpha[g]) *
                        sum(k[g], [&](int l) { return a.as(ta[g], i, l, index) * b.as(tb[g], l, j, index); }) +
                    double(beta[g]) * value;
    });
    EXPECT(c.is_right());
}

// A vector whose increment may be negative.
struct Vector : Matrix {
    int increment;

    Vector(cudaDataType type, int length, bool may_run_backwards = true) : Matrix(type, 1, length)
    {
        increment = may_run_backwards && between(0, 1) ? -ld : ld;
    }

    Number &operator[](int index)
    {
        return at(0, increment < 0 ? columns - 1 - index : index);
    }
};

inline void test_vectors(cublasHandle_t h)
{
    int m = between(1, 20), n = between(1, 20);
    bool is_on_device = choose_pointer_mode(h);
    cublasOperation_t op = some_op();
    Matrix a(CUDA_C_32F, op ? n : m, op ? m : n), outer(CUDA_C_32F, m, n);
    Vector x(CUDA_C_32F, n), y(CUDA_C_32F, m), z(CUDA_C_32F, n);
    Scalar alpha(CUDA_C_32F, is_on_device), beta(CUDA_C_32F, is_on_device);
    CALL(cublasCgerc(h, m, n, alpha, y, y.increment, x, x.increment, outer, outer.ld));
    for_each(outer, [&](Number &value, int i, int j, int) { value += *alpha * y[i] * conj(x[j]); });
    CALL(cublasCgemv(h, op, a.rows, a.columns, alpha, a, a.ld, x, x.increment, beta, y, y.increment));
    for (int i = 0; i < m; i++)
        y[i] = *alpha * sum(n, [&](int j) { return a.as(op, i, j) * x[j]; }) + *beta * y[i];
    CALL(cublasCaxpy(h, n, alpha, x, x.increment, z, z.increment));
    CALL(cublasCswap_64(h, n, x, x.increment, z, z.increment));
    for (int i = 0; i < n; i++)
        std::swap(x[i], z[i] += *alpha * x[i]);
    EXPECT(outer.is_right() && x.is_right() && y.is_right() && z.is_right());

    cuComplex dot;
    CALL(cublasCdotc(h, n, x, x.increment, z, z.increment, is_on_device ? (cuComplex *)beta : &dot));
    beta.values[0] = sum(n, [&](int i) { return conj(x[i]) * z[i]; });
    EXPECT(is_on_device ? beta.is_right() : Number(dot.x, dot.y) == *beta);
}

inline void test_reductions(cublasHandle_t h)
{
    int n = between(1, 50), largest, least, wanted_largest = 0, wanted_least = 0;
    double norm, sizes, twice = 2;
    Vector x(CUDA_C_64F, n, false), copy(CUDA_C_64F, n);
    auto size = [&](int i) { return fabs(x[i].real()) + fabs(x[i].imag()); };
    CALL(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST));
    CALL(cublasZdscal(h, n, &twice, x, x.increment));
    CALL(cublasZcopy(h, n, x, x.increment, copy, copy.increment));
    CALL(cublasDznrm2(h, n, x, x.increment, &norm));
    CALL(cublasDzasum(h, n, x, x.increment, &sizes));
    CALL(cublasIzamax(h, n, x, x.increment, &largest));
    CALL(cublasIzamin(h, n, x, x.increment, &least));
    for (int i = 0; i < n; i++) {
        copy[i] = x[i] *= 2;
        wanted_largest = size(i) > size(wanted_largest) ? i : wanted_largest;
        wanted_least = size(i) < size(wanted_least) ? i : wanted_least;
    }
    EXPECT(copy.is_right() && sizes == sum(n, size) && largest == wanted_largest + 1 && least == wanted_least + 1);
    EXPECT(abs(norm * norm - sum(n, [&](int i) { return x[i] * conj(x[i]); })) < 1e-9);
}

inline void test_sums(cublasHandle_t h)
{
    int m = between(1, 9), n = between(1, 9);
    bool is_on_device = choose_pointer_mode(h), is_right_side = between(0, 1);
    cublasOperation_t ta = some_op(), tb = some_op();
    Matrix a(CUDA_C_32F, ta ? n : m, ta ? m : n), b(CUDA_C_32F, tb ? n : m, tb ? m : n), c(CUDA_C_32F, m, n);
    Vector x(CUDA_C_32F, is_right_side ? n : m);
    Scalar alpha(CUDA_C_32F, is_on_device), beta(CUDA_C_32F, is_on_device);
    CALL(cublasCgeam(h, ta, tb, m, n, alpha, a, a.ld, beta, b, b.ld, c, c.ld));
    CALL(cublasCdgmm(h, cublasSideMode_t(is_right_side), m, n, c, c.ld, x, x.increment, c, c.ld));
    for_each(c, [&](Number &value, int i, int j, int) {
        value = (*alpha * a.as(ta, i, j) + *beta * b.as(tb, i, j)) * x[is_right_side ? j : i];
    });
    EXPECT(c.is_right());
}

// `kind` is symmetric, Hermitian or triangular.
inline void test_square_products(cublasHandle_t h, int kind)
{
    int m = between(1, 9), n = between(0, 9) ? between(1, 9) : 300;
    bool is_on_device = choose_pointer_mode(h);
    auto side = cublasSideMode_t(between(0, 1));
    auto uplo = cublasFillMode_t(between(0, 1));
    auto diag = cublasDiagType_t(between(0, 1));
    cublasOperation_t op = kind == 2 ? some_op() : CUBLAS_OP_N;
    int size = side ? n : m;
    Matrix a(CUDA_C_64F, size, size), b(CUDA_C_64F, m, n), c(CUDA_C_64F, m, n);
    Vector x(CUDA_C_64F, size), y(CUDA_C_64F, size);
    Scalar alpha(CUDA_C_64F, is_on_device), beta(CUDA_C_64F, is_on_device);
    if (kind == 2) {
        CALL(cublasZtrmm(h, side, uplo, op, diag, m, n, alpha, a, a.ld, b, b.ld, c, c.ld));
        CALL(cublasZtrmv(h, uplo, op, diag, size, a, a.ld, x, x.increment));
    } else {
        CALL((kind ? cublasZhemm : cublasZsymm)(h, side, uplo, m, n, alpha, a, a.ld, b, b.ld, beta, c, c.ld));
        CALL((kind ? cublasZhemv : cublasZsymv)(h, uplo, size, alpha, a, a.ld, x, x.increment, beta, y, y.increment));
    }
    for_each(a, [&](Number &value, int i, int j, int) {
        if (i == j)
            value = kind == 1 ? value.real() : kind == 2 && diag ? 1 : value;
        else if ((i < j) != uplo)
            value = kind == 2 ? 0 : kind ? conj(a.at(j, i)) : a.at(j, i);
    });
    for_each(c, [&](Number &value, int i, int j, int) {
        value = *alpha * sum(size, [&](int l) {
            return side ? b.at(i, l) * a.as(op, l, j) : a.as(op, i, l) * b.at(l, j);
        }) + (kind == 2 ? 0 : *beta * value);
    });
    std::vector<Number> products;
    for (int i = 0; i < size; i++)
        products.push_back(sum(size, [&](int j) { return a.as(op, i, j) * x[j]; }));
    for (int i = 0; i < size; i++)
        (kind == 2 ? x[i] : y[i]) = kind == 2 ? products[i] : *alpha * products[i] + *beta * y[i];
    EXPECT(c.is_right() && x.is_right() && y.is_right());
}

// Four updates of one triangle, one after another.
inline void test_updates(cublasHandle_t h, bool is_hermitian)
{
    int n = between(1, 9), k = between(1, 9);
    bool is_on_device = choose_pointer_mode(h);
    auto uplo = cublasFillMode_t(between(0, 1));
    cublasOperation_t op = between(0, 1) ? CUBLAS_OP_N : is_hermitian ? CUBLAS_OP_C : CUBLAS_OP_T;
    Matrix a(CUDA_C_32F, op ? k : n, op ? n : k), b(CUDA_C_32F, op ? k : n, op ? n : k), c(CUDA_C_32F, n, n);
    Vector x(CUDA_C_32F, n), y(CUDA_C_32F, n);
    Scalar alpha(CUDA_C_32F, is_on_device), gamma(is_hermitian ? CUDA_R_32F : CUDA_C_32F, is_on_device);
    for (int i = 0; i < n; i++)
        c.at(i, i).imag(0);
    c.upload();
    if (is_hermitian) {
        CALL(cublasCherk(h, uplo, op, n, k, gamma, a, a.ld, gamma, c, c.ld));
        CALL(cublasCher2k(h, uplo, op, n, k, alpha, a, a.ld, b, b.ld, gamma, c, c.ld));
        CALL(cublasCher(h, uplo, n, gamma, x, x.increment, c, c.ld));
        CALL(cublasCher2(h, uplo, n, alpha, x, x.increment, y, y.increment, c, c.ld));
    } else {
        CALL(cublasCsyrk(h, uplo, op, n, k, gamma, a, a.ld, gamma, c, c.ld));
        CALL(cublasCsyr2k(h, uplo, op, n, k, alpha, a, a.ld, b, b.ld, gamma, c, c.ld));
        CALL(cublasCsyr(h, uplo, n, gamma, x, x.increment, c, c.ld));
        CALL(cublasCsyr2(h, uplo, n, alpha, x, x.increment, y, y.increment, c, c.ld));
    }
    auto turned = [&](Number value) { return is_hermitian ? conj(value) : value; };
    for_each(c, [&](Number &value, int i, int j, int) {
        auto product = [&](Matrix &p, Matrix &q) {
            return sum(k, [&](int l) { return p.as(op, i, l) * turned(q.as(op, j, l)); });
        };
        if (i != j && (i < j) != uplo)
            return;
        value = *gamma * product(a, a) + *gamma * value;
        value = *alpha * product(a, b) + turned(*alpha) * product(b, a) + *gamma * value;
        value += *gamma * x[i] * turned(x[j]) + *alpha * x[i] * turned(y[j]) + turned(*alpha) * y[i] * turned(x[j]);
    });
    EXPECT(c.is_right());
}

// A captured call runs at each launch of its graph, with the alpha that it was given and the data that it finds. The
// product is large enough to be remembered, so this also shows that changed inputs and results are noticed.
inline void test_capture(cublasHandle_t h)
{
    Matrix a(CUDA_R_32F, 104, 104), c(CUDA_R_32F, 104, 104);
    float alpha = 2, beta = 0;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamCreate(&stream);
    CALL(cublasSetStream(h, stream));
    CALL(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST));
    CALL(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    CALL(cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 104, 104, 104, &alpha, a, a.ld, a, a.ld, &beta, c, c.ld));
    CALL(cudaStreamEndCapture(stream, &graph));
    CALL(cudaGraphInstantiate(&executable, graph, 0));
    EXPECT(c.is_right());
    alpha = 5;
    for (int turn = 0; turn < 4; turn++) {
        a.at(50, 50) += turn == 2;
        a.upload();
        if (turn == 3)
            cudaMemset(c, 0, sizeof(float) * 104);
        CALL(cudaGraphLaunch(executable, stream));
        for_each(c, [&](Number &value, int i, int j, int) {
            value = 2.0 * sum(104, [&](int l) { return a.at(i, l) * a.at(l, j); });
        });
        EXPECT(c.is_right());
    }
    CALL(cublasSetStream(h, nullptr));
}

inline void test_copies()
{
    Matrix a(CUDA_R_32F, 3, 2);
    float given[] = {1, 2, 3, 0, 4, 5, 6, 0}, row[] = {0, 0, 0};
    CALL(cublasSetMatrix(3, 2, sizeof(float), given, 4, a, a.ld));
    for_each(a, [&](Number &value, int i, int j, int) { value = given[4 * j + i]; });
    CALL(cublasGetVector(2, sizeof(float), a, a.ld, row, 2));
    EXPECT(a.is_right() && row[0] == 1 && row[1] == 0 && row[2] == 4);
}
