// C = A x B, with each step reusing what it loads more often than the one before.
#include "../lesson.cuh"

#include <cuda_fp16.h>
#include <mma.h>

#ifndef PER_THREAD
#define PER_THREAD 4
#endif

constexpr int M = 1024, N = 512, K = 128, TILE = 16;
static_assert(N % (TILE * PER_THREAD) == 0, "PER_THREAD must be a power of two");

__global__ void naive(float *c, const float *a, const float *b)
{
    int column = blockIdx.x * TILE + threadIdx.x, row = blockIdx.y * TILE + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < K; k++)
        sum += a[row * K + k] * b[k * N + column];
    c[row * N + column] = sum;
}

// A thread makes SIDE x SIDE results, so each value that it reads from shared memory serves SIDE of them.
template <int SIDE> __device__ void multiply_tiles(float *c, const float *a, const float *b)
{
    __shared__ float a_tile[TILE * SIDE][TILE], b_tile[TILE][TILE * SIDE];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * TILE * SIDE + x, row = blockIdx.y * TILE * SIDE + y;
    float sums[SIDE][SIDE] = {};
    for (int first = 0; first < K; first += TILE) {
        for (int i = 0; i < SIDE; i++) {
            a_tile[y + i * TILE][x] = a[(row + i * TILE) * K + first + x];
            b_tile[y][x + i * TILE] = b[(first + y) * N + column + i * TILE];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE; k++)
            for (int i = 0; i < SIDE; i++)
                for (int j = 0; j < SIDE; j++)
                    sums[i][j] += a_tile[y + i * TILE][k] * b_tile[k][x + j * TILE];
        __syncthreads();
    }
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            c[(row + i * TILE) * N + column + j * TILE] = sums[i][j];
}

__global__ void tiled(float *c, const float *a, const float *b) { multiply_tiles<1>(c, a, b); }
__global__ void register_blocked(float *c, const float *a, const float *b) { multiply_tiles<PER_THREAD>(c, a, b); }

// A warp makes 2 x 2 tiles of results from FP16 inputs.
__global__ void tensor_cores(float *c, const half *a, const half *b)
{
    using namespace nvcuda::wmma;
    int column = (blockIdx.x * blockDim.y + threadIdx.y) * 2 * TILE, row = blockIdx.y * 2 * TILE;
    fragment<matrix_a, TILE, TILE, TILE, half, row_major> a_tiles[2];
    fragment<matrix_b, TILE, TILE, TILE, half, row_major> b_tiles[2];
    fragment<accumulator, TILE, TILE, TILE, float> sums[4];
    for (auto &sum : sums)
        fill_fragment(sum, 0);
    for (int k = 0; k < K; k += TILE) {
        for (int i = 0; i < 2; i++) {
            load_matrix_sync(a_tiles[i], a + (row + i * TILE) * K + k, K);
            load_matrix_sync(b_tiles[i], b + k * N + column + i * TILE, N);
        }
        for (int i = 0; i < 4; i++)
            mma_sync(sums[i], a_tiles[i / 2], b_tiles[i % 2], sums[i]);
    }
    for (int i = 0; i < 4; i++)
        store_matrix_sync(c + (row + i / 2 * TILE) * N + column + i % 2 * TILE, sums[i], N, mem_row_major);
}

static void multiply_on_cpu(float *c, const float *a, const float *b)
{
    for (int row = 0; row < M; row++)
        for (int k = 0; k < K; k++)
            for (int column = 0; column < N; column++)
                c[row * N + column] += a[row * K + k] * b[k * N + column];
}

int main()
{
    Random random;
    std::vector<float> a_values = random.eighths(M * K), b_values = random.eighths(K * N), expected(M * N);
    multiply_on_cpu(expected.data(), a_values.data(), b_values.data());
    DeviceArray<float> a(a_values), b(b_values), c(M * N);
    DeviceArray<half> a_half(std::vector<half>(a_values.begin(), a_values.end()));
    DeviceArray<half> b_half(std::vector<half>(b_values.begin(), b_values.end()));
    auto run = [&](const char *name, auto kernel, dim3 results, dim3 block, const auto &left, const auto &right) {
        c.clear();
        kernel<<<dim3(N / results.x, M / results.y), block>>>(c, left, right);
        verify(name, c.download(), expected);
    };
    dim3 square(TILE, TILE);
    run("naive", naive, square, square, a, b);
    run("tiled", tiled, square, square, a, b);
    run("register_blocked", register_blocked, dim3(TILE * PER_THREAD, TILE * PER_THREAD), square, a, b);
    run("tensor_cores", tensor_cores, dim3(8 * TILE, 2 * TILE), dim3(32, 4), a_half, b_half);
}
