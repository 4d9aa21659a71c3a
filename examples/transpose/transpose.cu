// A matrix transpose in three steps, beside a copy that moves the same bytes.
#include "../lesson.cuh"

#ifndef PADDING
#define PADDING 1
#endif

constexpr int N = 2048, TILE = 32, BLOCK_ROWS = 8;

__global__ void copy(float *out, const float *in)
{
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int row = 0; row < TILE; row += BLOCK_ROWS)
        out[(y + row) * N + x] = in[(y + row) * N + x];
}

__global__ void naive(float *out, const float *in)
{
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int row = 0; row < TILE; row += BLOCK_ROWS) {
        float value = in[(y + row) * N + x];
        out[x * N + y + row] = value; // lanes write a whole row apart
    }
}

template <int PITCH> __device__ void through_tile(float *out, const float *in)
{
    __shared__ float tile[TILE][PITCH];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int row = 0; row < TILE; row += BLOCK_ROWS)
        tile[threadIdx.y + row][threadIdx.x] = in[(y + row) * N + x];
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x, y = blockIdx.x * TILE + threadIdx.y;
    for (int row = 0; row < TILE; row += BLOCK_ROWS)
        out[(y + row) * N + x] = tile[threadIdx.x][threadIdx.y + row]; // a warp reads a column of the tile
}

__global__ void tiled(float *out, const float *in) { through_tile<TILE>(out, in); }
__global__ void padded(float *out, const float *in) { through_tile<TILE + PADDING>(out, in); }

int main()
{
    std::vector<float> matrix(N * N), transposed(N * N);
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            matrix[y * N + x] = transposed[x * N + y] = y * N + x;
    DeviceArray<float> in(matrix), out(N * N);
    auto run = [&](const char *name, auto kernel, const std::vector<float> &expected) {
        out.clear();
        kernel<<<dim3(N / TILE, N / TILE), dim3(TILE, BLOCK_ROWS)>>>(out, in);
        verify(name, out.download(), expected);
    };
    run("copy", copy, matrix);
    run("naive", naive, transposed);
    run("tiled", tiled, transposed);
    run("padded", padded, transposed);
}
