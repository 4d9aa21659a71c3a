// Kernels whose samples could go wrong, each in its own way. The test compares them with a replay of all their blocks.
#include "expect.cuh"

constexpr int SIDE = 1024, ROWS = 3 * SIDE, COUNT = ROWS * SIDE, THREADS = 256, BINS = 8;

__device__ int own_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// It must find `from` in L2 just as far as the kernel before left it there.
__global__ void scale(float *to, const float *from) { to[own_index()] = 2 * from[own_index()] + 1; }

// Blocks share the sectors that they read.
__global__ void transpose(float *to, const float *from)
{
    to[own_index()] = from[own_index() % SIDE * ROWS + own_index() / SIDE];
}

// A block's work grows with its x.
__global__ void triangle(float *to)
{
    float value = threadIdx.x;
    for (int i = 0; i < 16 * blockIdx.x; i++)
        value = value * 0.5f + 1;
    to[(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x] = value;
}

// One wave of long blocks.
__global__ void stride(float *to, const float *from)
{
    for (int i = own_index(); i < COUNT; i += gridDim.x * blockDim.x)
        to[i] = from[i] + 1;
}

// All blocks queue at a few addresses.
__global__ void tally(float *bins, const float *from)
{
    if (from[own_index()] >= 0 && threadIdx.x % 4 == 0)
        atomicAdd(&bins[threadIdx.x / 32 % BINS], 1.5f);
}

// The blocks take more work until there is none, however few they are.
__global__ void claim(float *to, int *next)
{
    __shared__ int row;
    for (;; __syncthreads()) {
        if (threadIdx.x == 0)
            row = atomicAdd(next, 1);
        __syncthreads();
        if (row >= SIDE)
            return;
        float value = threadIdx.x;
        for (int i = 0; i < 400; i++)
            value = value * 0.5f + 1;
        to[row * blockDim.x + threadIdx.x] = value;
    }
}

int main()
{
    float *a = zeros<float>(COUNT), *b = zeros<float>(COUNT), *c = zeros<float>(COUNT), *bins = zeros<float>(BINS);
    int *next = zeros<int>(1);
    scale<<<COUNT / THREADS, THREADS>>>(b, a);
    scale<<<COUNT / THREADS, THREADS>>>(c, b);
    transpose<<<COUNT / THREADS, THREADS>>>(a, c);
    triangle<<<dim3(16, 192), 128>>>(b);
    stride<<<160, THREADS>>>(c, a);
    tally<<<COUNT / THREADS, THREADS>>>(bins, c);
    claim<<<80, THREADS>>>(b, next);
    CHECK(cudaDeviceSynchronize());
}
