// Thrust, CUB and WMMA, against the host's own algorithms.
#include "expect.cuh"

#include <algorithm>
#include <cub/cub.cuh>
#include <mma.h>
#include <numeric>
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <vector>

constexpr int COUNT = 30011, BINS = 50, SIDE = 32;

struct IsOdd {
    __host__ __device__ bool operator()(int value) const
    {
        return value & 1;
    }
};

struct LastDigitLess {
    __host__ __device__ bool operator()(int a, int b) const
    {
        return a % 10 < b % 10;
    }
};

static void try_algorithms()
{
    std::vector<int> values(COUNT), wanted(COUNT);
    for (unsigned i = 0; i < COUNT; i++)
        values[i] = i * 2654435761U >> 16;
    int *in = managed_zeros<int>(COUNT), *out = managed_zeros<int>(COUNT);
    std::copy(values.begin(), values.end(), in);
    auto as_wanted = [&](int i) { return wanted[i]; };

    expect("reduce", thrust::reduce(thrust::device, in, in + COUNT) == std::accumulate(in, in + COUNT, 0));
    thrust::inclusive_scan(thrust::device, in, in + COUNT, out);
    std::partial_sum(in, in + COUNT, wanted.begin());
    expect_each("scan", out, COUNT, as_wanted);

    thrust::transform(thrust::device, in, in + COUNT - 1, in + 1, out, cuda::std::minus<int>());
    expect_each("transform", out, COUNT - 1, [&](int i) { return values[i] - values[i + 1]; });

    int kept = thrust::copy_if(thrust::device, in, in + COUNT, out, IsOdd()) - out;
    expect("count of copy_if", kept == std::copy_if(in, in + COUNT, wanted.begin(), IsOdd()) - wanted.begin());
    expect_each("copy_if", out, kept, as_wanted);

    size_t bytes = 1 << 20;
    cub::DeviceHistogram::HistogramEven(managed_zeros<char>(bytes), bytes, in, out, BINS + 1, 0, 1000 * BINS, COUNT);
    expect_each("histogram", out, BINS,
                [&](int bin) { return std::count_if(in, in + COUNT, [&](int value) { return value / 1000 == bin; }); });

    thrust::stable_sort(thrust::device, in, in + COUNT, LastDigitLess());
    wanted = values;
    std::stable_sort(wanted.begin(), wanted.end(), LastDigitLess());
    expect_each("merge sort", in, COUNT, as_wanted);

    thrust::sort(thrust::device, in, in + COUNT);
    std::sort(wanted.begin(), wanted.end());
    expect_each("radix sort", in, COUNT, as_wanted);
}

template <typename In, typename Sum, int M, int N> __global__ void multiply(const In *a, const In *b, Sum *c)
{
    using namespace nvcuda::wmma;
    fragment<matrix_a, M, N, 16, In, row_major> rows;
    fragment<matrix_b, M, N, 16, In, row_major> columns;
    fragment<accumulator, M, N, 16, Sum> sums;
    fill_fragment(sums, 0);
    for (int k = 0; k < SIDE; k += 16) {
        load_matrix_sync(rows, a + blockIdx.y * M * SIDE + k, SIDE);
        load_matrix_sync(columns, b + k * SIDE + blockIdx.x * N, SIDE);
        mma_sync(sums, rows, columns, sums);
    }
    store_matrix_sync(c + blockIdx.y * M * SIDE + blockIdx.x * N, sums, SIDE, mem_row_major);
}

template <typename In, typename Sum, int M, int N> static void try_wmma(const char *name)
{
    In *a = managed_zeros<In>(SIDE * SIDE), *b = managed_zeros<In>(SIDE * SIDE);
    Sum *c = managed_zeros<Sum>(SIDE * SIDE);
    for (int i = 0; i < SIDE * SIDE; i++)
        a[i] = In(i % 7 - 3), b[i] = In(i % 5 - 1);
    multiply<In, Sum, M, N><<<dim3(SIDE / N, SIDE / M), 32>>>(a, b, c);
    expect_each(name, c, SIDE * SIDE, [](int i) {
        int sum = 0;
        for (int k = 0; k < SIDE; k++)
            sum += ((i / SIDE * SIDE + k) % 7 - 3) * ((k * SIDE + i % SIDE) % 5 - 1);
        return sum;
    });
}

int main()
{
    try_algorithms();
    try_wmma<half, float, 16, 16>("WMMA of halves");
    try_wmma<half, half, 32, 8>("WMMA into halves");
    try_wmma<signed char, int, 16, 16>("WMMA of bytes");
    return verdict();
}
