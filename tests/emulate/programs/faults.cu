// Mistakes in each memory space and each kind of wait. The argument names one; its line ends with that name.
#include <cstdint>
#include <cstring>
#include <cuda/barrier>

#define MISTAKE(name) __global__ void name(int *out, int one)

__constant__ int table[8];

MISTAKE(shared_after)
{
    __shared__ int tile[64];
    tile[threadIdx.x + one] = one; // shared_after
    __syncthreads();
    *out = tile[0];
}

MISTAKE(shared_before)
{
    extern __shared__ int dynamic[];
    *out = dynamic[int(threadIdx.x) - one]; // shared_before
}

MISTAKE(shared_misaligned)
{
    extern __shared__ int dynamic[];
    *out = *reinterpret_cast<double *>(dynamic + one * threadIdx.x); // shared_misaligned
}

MISTAKE(local_after)
{
    volatile int values[16];
    values[threadIdx.x * one] = one; // local_after
    *out = values[one];
}

MISTAKE(constant_after)
{
    *out = table[threadIdx.x]; // constant_after
}

MISTAKE(freed)
{
    atomicAdd(out + 1024 * 1024 * one, threadIdx.x); // freed
}

__device__ __noinline__ void descend(int *out, int depth)
{
    if (depth)
        descend(out, depth + 1);
    atomicAdd(out, depth);
}

MISTAKE(recursion)
{
    descend(out, one);
}

MISTAKE(wild_call)
{
    *out = reinterpret_cast<int (*)(int)>(out + one)(one);
}

MISTAKE(two_barriers)
{
    if (threadIdx.x < 32 * one)
        asm volatile("bar.sync 1;"); // two_barriers
    else
        __syncthreads();
}

MISTAKE(divergent_barrier)
{
    for (unsigned i = 0; i < threadIdx.x; i++) {
        *out += one;
        __syncthreads();
    }
    __syncthreads();
    *out = one;
}

__device__ __noinline__ void meet_some(unsigned lanes)
{
    __syncwarp(lanes);
}

MISTAKE(unequal_masks)
{
    if (threadIdx.x % 2 == one)
        meet_some(~0U << one);
    else
        *out = __shfl_sync(~0U, threadIdx.x, 3);
}

MISTAKE(short_of_arrivals)
{
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (threadIdx.x == 0)
        init(&barrier, blockDim.x + one);
    __syncthreads();
    barrier.arrive_and_wait(); // short_of_arrivals
}

MISTAKE(trapping)
{
    if (threadIdx.x == 33 * one)
        __trap(); // trapping
}

MISTAKE(texture_fetch)
{
    *out = tex1Dfetch<int>(one, threadIdx.x); // texture_fetch
}

MISTAKE(tensor_copy)
{
    static __device__ __align__(64) unsigned map[32];
    asm volatile("cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {%1, %1}];" ::"l"(map), "r"(one)); // tensor_copy
}

MISTAKE(half_a_warpgroup)
{
    asm volatile("wgmma.fence.sync.aligned;"
                 "wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {%0, %1}, %2, %2, 1, 1, 1, 0, 0;"
                 "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                 : "+r"(*out), "+r"(one)
                 : "l"(out));
}

int main(int, char **argv)
{
    int *out, *stale, *later;
    cudaMalloc(&out, 4);
    cudaMalloc(&stale, 8 << 20);
    cudaMalloc(&later, 4);
    cudaFree(stale);
#define OFFER(name) strcmp(argv[1], #name) ? void() : name<<<1, 64, 256>>>(out, 1)
    OFFER(shared_before), OFFER(shared_misaligned), OFFER(local_after), OFFER(constant_after), OFFER(freed);
    OFFER(recursion), OFFER(wild_call), OFFER(two_barriers), OFFER(unequal_masks), OFFER(trapping);
    OFFER(texture_fetch), OFFER(tensor_copy), OFFER(short_of_arrivals), OFFER(divergent_barrier);
    OFFER(half_a_warpgroup);
    if (strcmp(argv[1], "shared_after") == 0)
        shared_after<<<1, 64>>>(out, 1);
    return cudaDeviceSynchronize() != cudaSuccess;
}
