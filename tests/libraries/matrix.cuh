// Matrices of small random whole numbers, which every type holds exactly, with a copy on the host for plain loops.
#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_fp8.h>

#include <complex>
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

using Number = std::complex<double>;

inline std::mt19937 generator(1);
inline int failure_count;

inline int between(int least, int most)
{
    return least + generator() % (most - least + 1);
}

#define EXPECT(condition) \
    ((condition) ? (void)0 : (void)(failure_count++, printf("%s:%d: not %s\n", __FILE_NAME__, __LINE__, #condition)))
#define CALL(call) EXPECT((call) == 0)

inline bool is_complex(cudaDataType type)
{
    return type == CUDA_C_32F || type == CUDA_C_64F;
}

// Calls `use` with a value of the C++ type that holds one real number of `type`.
template <class Use> auto with_part(cudaDataType type, Use use)
{
    switch (type) {
    case CUDA_R_16F:
        return use(__half());
    case CUDA_R_16BF:
        return use(__nv_bfloat16());
    case CUDA_R_8F_E4M3:
        return use(__nv_fp8_e4m3());
    case CUDA_R_8F_E5M2:
        return use(__nv_fp8_e5m2());
    case CUDA_R_8I:
        return use(int8_t());
    case CUDA_R_8U:
        return use(uint8_t());
    case CUDA_R_32I:
        return use(int32_t());
    case CUDA_R_64F:
    case CUDA_C_64F:
        return use(double());
    default:
        return use(float());
    }
}

inline std::vector<char> encode(cudaDataType type, const std::vector<Number> &values)
{
    return with_part(type, [&](auto part) {
        std::vector<char> bytes;
        for (Number value : values)
            for (int i = 0; i <= is_complex(type); i++) {
                part = decltype(part)(i ? value.imag() : value.real());
                bytes.insert(bytes.end(), (char *)&part, (char *)(&part + 1));
            }
        return bytes;
    });
}

inline Number decode(cudaDataType type, const std::vector<char> &bytes, size_t index)
{
    return with_part(type, [&](auto part) {
        auto parts = (const decltype(part) *)bytes.data();
        return is_complex(type) ? Number(double(parts[2 * index]), double(parts[2 * index + 1])) : double(parts[index]);
    });
}

// Stored column by column, with gaps between columns and between the matrices of a batch.
struct Matrix {
    cudaDataType type;
    int rows, columns, batch, ld, stride;
    std::vector<Number> values;
    std::vector<char> bytes;
    char *data;
    void **pointers;

    Matrix(cudaDataType type, int rows, int columns, int batch = 1, int alignment = 1)
        : type(type), rows(rows), columns(columns), batch(batch)
    {
        ld = (rows + between(0, 2) + alignment - 1) / alignment * alignment;
        stride = ld * (columns + between(0, 1));
        for (int i = 0; i < batch * stride; i++)
            values.emplace_back(between(-2, 2), is_complex(type) ? between(-2, 2) : 0);
        cudaMalloc(&data, values.size() * sizeof(Number));
        cudaMalloc(&pointers, batch * sizeof(void *));
        upload();
        std::vector<void *> starts;
        for (int i = 0; i < batch; i++)
            starts.push_back(data + i * (bytes.size() / batch));
        cudaMemcpy(pointers, starts.data(), batch * sizeof(void *), cudaMemcpyHostToDevice);
    }
    Matrix(const Matrix &) = delete;
    ~Matrix()
    {
        cudaFree(data);
        cudaFree(pointers);
    }

    void upload()
    {
        bytes = encode(type, values);
        cudaMemcpy(data, bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
    }

    Number &at(int row, int column, int index = 0)
    {
        return values[index * stride + column * ld + row];
    }

    Number as(cublasOperation_t op, int row, int column, int index = 0)
    {
        return op == CUBLAS_OP_N   ? at(row, column, index)
               : op == CUBLAS_OP_T ? at(column, row, index)
                                   : conj(at(column, row, index));
    }

    template <class T> operator T *() const
    {
        return (T *)data;
    }

    // Whether the device holds `values`, gaps included, as nearly as the type and `tolerance` allow.
    bool is_right(double tolerance = 0)
    {
        std::vector<char> wanted = encode(type, values), found(wanted.size());
        cudaMemcpy(found.data(), data, found.size(), cudaMemcpyDeviceToHost);
        for (size_t i = 0; i < values.size(); i++) {
            Number one = decode(type, found, i), other = decode(type, wanted, i);
            if (!(abs(one - other) <= tolerance * (1 + abs(other)))) {
                printf("element %zu of %d x %d, type %d, is %g%+gi and not %g%+gi\n", i, rows, columns, type,
                       one.real(), one.imag(), other.real(), other.imag());
                return false;
            }
        }
        return true;
    }
};

// alpha or beta, on the host and on the device.
struct Scalar : Matrix {
    bool is_on_device;

    Scalar(cudaDataType type, bool is_on_device = false) : Matrix(type, 1, 1), is_on_device(is_on_device) {}

    Number operator*()
    {
        return values[0];
    }

    template <class T> operator T *() const
    {
        return (T *)(is_on_device ? data : bytes.data());
    }
};

template <class Term> Number sum(int count, Term term)
{
    Number total = 0;
    for (int i = 0; i < count; i++)
        total += term(i);
    return total;
}

template <class Visit> void for_each(Matrix &matrix, Visit visit)
{
    for (int index = 0; index < matrix.batch; index++)
        for (int column = 0; column < matrix.columns; column++)
            for (int row = 0; row < matrix.rows; row++)
                visit(matrix.at(row, column, index), row, column, index);
}

inline cublasOperation_t some_op()
{
    return cublasOperation_t(between(0, 2));
}

inline int compute_capability()
{
    cudaDeviceProp card;
    cudaGetDeviceProperties(&card, 0);
    return 10 * card.major + card.minor;
}

// Sets an attribute of one of cuBLASLt's descriptors.
template <class Value>
cublasStatus_t set(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t name, Value value)
{
    return cublasLtMatmulDescSetAttribute(operation, name, &value, sizeof value);
}

template <class Value>
cublasStatus_t set(cublasLtMatrixLayout_t layout, cublasLtMatrixLayoutAttribute_t name, Value value)
{
    return cublasLtMatrixLayoutSetAttribute(layout, name, &value, sizeof value);
}

// With `is_by_rows`, it describes the matrix's transpose.
struct Layout {
    cublasLtMatrixLayoutOpaque_t opaque;

    Layout(const Matrix &matrix, bool is_by_rows = false)
    {
        cublasLtMatrixLayoutInit(&opaque, matrix.type, is_by_rows ? matrix.columns : matrix.rows,
                                 is_by_rows ? matrix.rows : matrix.columns, matrix.ld);
        set(&opaque, CUBLASLT_MATRIX_LAYOUT_ORDER, is_by_rows ? CUBLASLT_ORDER_ROW : CUBLASLT_ORDER_COL);
        set(&opaque, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, matrix.batch);
        set(&opaque, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t(matrix.stride));
    }

    operator cublasLtMatrixLayout_t()
    {
        return &opaque;
    }
};
