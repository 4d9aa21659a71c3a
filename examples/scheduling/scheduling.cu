// The same work with one warp for each scheduler, with independent instructions in that warp, and with more warps.
#include "../lesson.cuh"

#ifndef CHAINS
#define CHAINS 4
#endif

constexpr int FEW_THREADS = 128, MANY_THREADS = 1024; // on each SM
constexpr int STEPS = 8192, LOADS = 64;               // of each of the few threads
static_assert(STEPS % CHAINS == 0, "CHAINS must be a power of two");

// Each chain counts by `step`, and each of its multiply-adds needs the one before.
template <int CHAIN_COUNT> __device__ void count_up(float *total, float one, float step, int steps)
{
    float chains[CHAIN_COUNT], sum = 0;
    for (int c = 0; c < CHAIN_COUNT; c++)
        chains[c] = c;
#pragma unroll 64
    for (int i = 0; i < steps / CHAIN_COUNT; i++)
        for (int c = 0; c < CHAIN_COUNT; c++)
            chains[c] = fmaf(chains[c], one, step);
    for (int c = 0; c < CHAIN_COUNT; c++)
        sum += chains[c] - c;
    total[thread_index()] = sum;
}

__global__ void math_one_chain(float *total, float one, int steps) { count_up<1>(total, one, 1, steps); }
__global__ void math_four_chains(float *total, float one, int steps) { count_up<CHAINS>(total, one, 1, steps); }
__global__ void math_many_warps(float *total, float one, int steps) { count_up<1>(total, one, 1, steps); }

// Unrolling lets a warp have several loads on their way.
template <int UNROLL> __device__ void add_up(float *total, const float *values, int loads)
{
    float sum = 0;
#pragma unroll UNROLL
    for (int i = 0; i < loads; i++)
        sum += values[i * gridDim.x * blockDim.x + thread_index()];
    total[thread_index()] = sum;
}

__global__ void load_one_at_a_time(float *total, const float *values, int loads) { add_up<1>(total, values, loads); }
__global__ void load_four_at_a_time(float *total, const float *values, int loads) { add_up<4>(total, values, loads); }
__global__ void load_many_warps(float *total, const float *values, int loads) { add_up<1>(total, values, loads); }

int main()
{
    int blocks = sm_count();
    DeviceArray<float> ones(std::vector<float>(blocks * FEW_THREADS * LOADS, 1)), total(blocks * MANY_THREADS);
    auto run = [&](const char *name, auto kernel, int threads, auto input, int work) {
        int share = work * FEW_THREADS / threads;
        total.clear();
        kernel<<<blocks, threads>>>(total, input, share);
        verify(name, total.download(), std::vector<float>(blocks * threads, share));
    };
    run("math_one_chain", math_one_chain, FEW_THREADS, 1.0f, STEPS);
    run("math_four_chains", math_four_chains, FEW_THREADS, 1.0f, STEPS);
    run("math_many_warps", math_many_warps, MANY_THREADS, 1.0f, STEPS);
    const float *values = ones;
    run("load_one_at_a_time", load_one_at_a_time, FEW_THREADS, values, LOADS);
    run("load_four_at_a_time", load_four_at_a_time, FEW_THREADS, values, LOADS);
    run("load_many_warps", load_many_warps, MANY_THREADS, values, LOADS);
}
