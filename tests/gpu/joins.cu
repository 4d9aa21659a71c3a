// Ways for diverged lanes to meet again, or to leave, each in one warp so that its count can be followed by hand.
#include "scenario.cuh"

__device__ __noinline__ unsigned triple(unsigned n) { return 3 * n + 1; }

__device__ __noinline__ unsigned square(unsigned n) { return n * n; }

__device__ __noinline__ unsigned reverse(unsigned n) { return __brev(n); }

__device__ unsigned (*ways[])(unsigned) = {triple, square, reverse};

extern "C" __global__ void call_by_pointer(unsigned *words, unsigned groups)
{
    words[threadIdx.x] = ways[threadIdx.x % groups % 3](words[threadIdx.x]);
}

__device__ __noinline__ unsigned descend(unsigned *words, unsigned depth)
{
    if (depth > 0)
        words[threadIdx.x] += descend(words, depth - 1) * depth;
    return words[threadIdx.x];
}

extern "C" __global__ void recurse(unsigned *words, unsigned groups) { descend(words, 1 + threadIdx.x % groups); }

extern "C" __global__ void recurse_alike(unsigned *words, unsigned groups) { descend(words, groups); }

__device__ inline void work(unsigned *words, unsigned turns)
{
#pragma unroll 1
    for (unsigned turn = 0; turn < turns; turn++)
        atomicAdd(&words[threadIdx.x], turn);
}

// The second way out keeps the compiler from joining the lanes before the barrier.
extern "C" __global__ void meet_at_barrier(unsigned *words, unsigned groups)
{
#pragma unroll 1
    for (unsigned turn = 0; turn < threadIdx.x % groups; turn++)
        if (atomicAdd(&words[threadIdx.x], 1) == ~0U)
            return;
    __syncthreads();
    words[threadIdx.x] += words[32 + threadIdx.x];
}

extern "C" __global__ void meet_in_halves(unsigned *words, unsigned groups)
{
#pragma unroll 1
    for (unsigned turn = 0; turn < threadIdx.x % groups; turn++)
        if (atomicAdd(&words[threadIdx.x], 1) == ~0U)
            return;
    __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
    words[threadIdx.x] += __shfl_xor_sync(~0U, threadIdx.x, 1);
}

// A shuffle under a condition makes the compiler join by WARPSYNC.
extern "C" __global__ void meet_after_shuffle(unsigned *words, unsigned groups)
{
    if (threadIdx.x < 32 * groups) {
        unsigned other = __shfl_xor_sync(~0U, words[threadIdx.x], 1);
        work(words, threadIdx.x % groups);
        if (threadIdx.x % groups == 1)
            work(words, other % 2 + 1);
        else if (threadIdx.x % groups == 2)
            words[32 + threadIdx.x] = 1000 / (other | 1);
    }
    __syncthreads();
    words[threadIdx.x] += words[32 + threadIdx.x];
}

extern "C" __global__ void meet_in_shuffles(unsigned *words, unsigned groups)
{
    unsigned n = words[threadIdx.x], group = threadIdx.x % groups;
    if (group == 0)
        n = __shfl_up_sync(~0U, triple(n), 1);
    else if (group == 1)
        n = __shfl_up_sync(~0U, square(n), 1);
    else
        n = __shfl_up_sync(~0U, reverse(n), 1);
    words[threadIdx.x] = n;
}

extern "C" __global__ void leave_before_barrier(unsigned *words, unsigned groups)
{
    if (threadIdx.x % groups)
        return;
    work(words, 2);
    __syncthreads();
    words[threadIdx.x] += words[32 + threadIdx.x];
    __syncthreads();
    words[32 + threadIdx.x] = 1;
}

extern "C" __global__ void leave_before_join(unsigned *words, unsigned groups)
{
    if (threadIdx.x % groups)
        return;
    work(words, threadIdx.x / 16 + 1);
    __syncthreads();
    words[32 + threadIdx.x] = 1;
}

extern "C" __global__ void leave_while_awaited(unsigned *words, unsigned groups)
{
#pragma unroll 1
    for (unsigned turn = 0; turn < threadIdx.x % groups; turn++)
        if (atomicAdd(&words[threadIdx.x], 0) + turn == threadIdx.x + groups - 2)
            return;
    __syncthreads();
    words[threadIdx.x] += words[32 + threadIdx.x];
}

SCENARIO(joins)
{
    unsigned *words = counting_words(64);
    for (auto kernel : {leave_while_awaited, call_by_pointer, recurse, recurse_alike, meet_at_barrier, meet_in_halves,
                        meet_after_shuffle, meet_in_shuffles, leave_before_barrier, leave_before_join})
        for (unsigned groups = 1; groups <= 4; groups++)
            kernel<<<1, 32>>>(words, groups);
    print_words(words, 64);
}
