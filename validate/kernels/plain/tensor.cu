// Tensor cores through WMMA, and asynchronous copies into shared memory.
#include "../case.cuh"

#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;

template <typename T> using RowsOfA = wmma::fragment<wmma::matrix_a, 16, 16, 16, T, wmma::row_major>;
template <typename T> using ColumnsOfB = wmma::fragment<wmma::matrix_b, 16, 16, 16, T, wmma::col_major>;
template <typename T> using Sums = wmma::fragment<wmma::accumulator, 16, 16, 16, T>;

// A warp per 16 x 16 tile, straight from global memory.
template <typename In, typename Out> __global__ void wmma_direct(const In *a, const In *b, Out *product, int side)
{
    int row = (blockIdx.y * 4 + threadIdx.y) * 16, column = global_thread() / 32 * 16;
    RowsOfA<In> a_part;
    ColumnsOfB<In> b_part;
    Sums<Out> sums;
    wmma::fill_fragment(sums, 0);
    for (int k = 0; k < side; k += 16) {
        wmma::load_matrix_sync(a_part, a + row * side + k, side);
        wmma::load_matrix_sync(b_part, b + column * side + k, side);
        wmma::mma_sync(sums, a_part, b_part, sums);
    }
    wmma::store_matrix_sync(product + row * side + column, sums, side, wmma::mem_row_major);
}

template <typename In, typename Out> static void run_direct(Case &c, int side, float largest)
{
    In *a = c.uniform<In>(side * side, -largest, largest), *b = c.uniform<In>(side * side, -largest, largest);
    Out *product = c.zeros<Out>(side * side);
    c.run([&] { wmma_direct<<<dim3(side / 64, side / 64), dim3(128, 4)>>>(a, b, product, side); });
    c.result(product, side * side);
}

CASE(wmma_direct_fp16_768, WARM_AND_COLD) { run_direct<half, float>(c, 768, 1); }
CASE(wmma_direct_int8_640, WARM) { run_direct<signed char, int>(c, 640, 100); }

constexpr int TILE = 128, STEP = 32, PITCH = STEP + 8;
using SharedTile = half[TILE][PITCH];

template <bool ASYNCHRONOUS> __device__ void load_tile(SharedTile &tile, const half *source, int depth)
{
#pragma unroll
    for (int pass = 0; pass < 2; pass++) {
        int row = pass * 64 + threadIdx.x / 4, column = threadIdx.x % 4 * 8;
        if (ASYNCHRONOUS)
            __pipeline_memcpy_async(&tile[row][column], source + row * depth + column, sizeof(uint4));
        else
            *(uint4 *)&tile[row][column] = *(const uint4 *)(source + row * depth + column);
    }
}

__device__ void multiply_tiles(const half *a, const half *b, Sums<float> (&sums)[8])
{
#pragma unroll
    for (int k = 0; k < STEP; k += 16) {
        RowsOfA<half> a_parts[4];
        ColumnsOfB<half> b_parts[2];
        for (int i = 0; i < 4; i++)
            wmma::load_matrix_sync(a_parts[i], a + i * 16 * PITCH + k, PITCH);
        for (int i = 0; i < 2; i++)
            wmma::load_matrix_sync(b_parts[i], b + i * 16 * PITCH + k, PITCH);
        for (int i = 0; i < 8; i++)
            wmma::mma_sync(sums[i], a_parts[i / 2], b_parts[i % 2], sums[i]);
    }
}

// Eight warps of 64 x 32 results each, with two buffers in shared memory.
template <bool ASYNCHRONOUS>
__global__ void wmma_staged(const half *a, const half *b, float *product, int side, int depth)
{
    __shared__ __align__(32) SharedTile a_tiles[2], b_tiles[2];
    int top = threadIdx.x / 128 * 64, left = threadIdx.x / 32 % 4 * 32;
    Sums<float> sums[8];
    for (auto &sum : sums)
        wmma::fill_fragment(sum, 0);
    for (int step = 0; step <= depth / STEP; step++) {
        if (step < depth / STEP) {
            load_tile<ASYNCHRONOUS>(a_tiles[step % 2], a + blockIdx.y * TILE * depth + step * STEP, depth);
            load_tile<ASYNCHRONOUS>(b_tiles[step % 2], b + blockIdx.x * TILE * depth + step * STEP, depth);
        }
        if (ASYNCHRONOUS)
            __pipeline_commit();
        if (step > 0)
            multiply_tiles(a_tiles[1 - step % 2][top], b_tiles[1 - step % 2][left], sums);
        if (ASYNCHRONOUS)
            __pipeline_wait_prior(0);
        __syncthreads();
    }
    float *corner = product + (blockIdx.y * TILE + top) * side + blockIdx.x * TILE + left;
#pragma unroll
    for (int i = 0; i < 8; i++)
        wmma::store_matrix_sync(corner + i / 2 * 16 * side + i % 2 * 16, sums[i], side, wmma::mem_row_major);
}

template <bool ASYNCHRONOUS> static void run_staged(Case &c, int side, int depth)
{
    half *a = c.uniform<half>(side * depth), *b = c.uniform<half>(side * depth);
    float *product = c.zeros<float>(side * side);
    c.run([&] { wmma_staged<ASYNCHRONOUS><<<dim3(side / TILE, side / TILE), 256>>>(a, b, product, side, depth); });
    c.result(product, side * side);
}

CASE(wmma_shared_1024, WARM_AND_COLD) { run_staged<false>(c, 1024, 1024); }
CASE(wmma_cp_async_2048, WARM) { run_staged<true>(c, 2048, 1024); }

constexpr int STAGES = 4;

__global__ void sum_squares_pipelined(const float4 *in, float *out, int steps)
{
    __shared__ float4 stages[STAGES][256];
    float sum = 0;
    for (int step = 0; step < steps + STAGES - 1; step++) {
        if (step < steps)
            __pipeline_memcpy_async(&stages[step % STAGES][threadIdx.x], in + step * grid_threads() + global_thread(),
                                    sizeof(float4));
        __pipeline_commit();
        __pipeline_wait_prior(STAGES - 1);
        if (step >= STAGES - 1) {
            float4 v = stages[(step + 1) % STAGES][threadIdx.x];
            sum += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
        }
    }
    out[global_thread()] = sum;
}

CASE(cp_async_stream_64mb, WARM_AND_COLD)
{
    int threads = 128 * 256, steps = 128;
    float *in = c.uniform<float>(4 * threads * steps), *out = c.zeros<float>(threads);
    c.run([&] { sum_squares_pipelined<<<threads / 256, 256>>>((float4 *)in, out, steps); });
    c.result(out, threads);
}
