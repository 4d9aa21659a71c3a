// Threads that wait for each other: cooperative groups, barriers, pipelines, locks and clusters.
#include "expect.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;
constexpr int THREADS = 128, BLOCKS = 6, ALL = THREADS * BLOCKS;

__global__ void tiles(int *out)
{
#if __CUDA_ARCH__ < 800 // later targets use the driver's reserved shared memory
    __shared__ cg::block_tile_memory<THREADS> scratch;
    auto block = cg::this_thread_block(scratch);
#else
    auto block = cg::this_thread_block();
#endif
    auto eight = cg::tiled_partition<8>(block);
    auto wide = cg::tiled_partition<64>(block);
    int i = threadIdx.x, value = cg::inclusive_scan(eight, 1) + 10 * cg::reduce(wide, i, cg::greater<int>());
    if (i % 3 == 0) {
        auto some = cg::coalesced_threads();
        value += 10000 * some.shfl(i, 0);
    }
    auto same = cg::labeled_partition(cg::tiled_partition<32>(block), i % 4);
    out[i] = value + cg::reduce(same, 1, cg::plus<int>());
}

__global__ void pass_along(int *values, int turns)
{
    auto grid = cg::this_grid();
    for (int turn = 0, i = grid.thread_rank(); turn < turns; turn++) {
        int next = values[(i + THREADS) % ALL] + i;
        grid.sync();
        values[i] = next;
        grid.sync();
    }
}

__global__ void count_under_lock(int *words)
{
    while (atomicCAS(&words[1], 0, 1))
        ;
    __threadfence();
    *(volatile int *)words = *(volatile int *)words + 1;
    __threadfence();
    atomicExch(&words[1], 0);
}

// Each block waits for a later one, and each warp for a later one.
__global__ void relay(int *flags)
{
    __shared__ volatile int turn;
    turn = -1;
    __syncthreads();
    if (threadIdx.x == THREADS - 1) {
        cuda::atomic_ref<int, cuda::thread_scope_device> later(flags[blockIdx.x + 1]);
        if (blockIdx.x + 1 < BLOCKS)
            later.wait(0);
        turn = later.load() + 1;
    } else if (threadIdx.x == 0) {
        while (turn < 0)
            ;
        atomicExch(&flags[blockIdx.x], turn);
    }
}

__global__ void named_barriers(int *out)
{
    __shared__ int handed[64];
    if (threadIdx.x >= 64) {
        handed[threadIdx.x - 64] = threadIdx.x;
        asm volatile("bar.arrive 3, 128;" ::: "memory");
    } else {
        asm volatile("bar.sync %0, %1;" ::"r"(blockDim.y + 2), "r"(blockDim.x) : "memory");
        out[threadIdx.x] = handed[63 - threadIdx.x];
    }
}

__global__ void stage(const int *in, int *out)
{
    __shared__ int first[THREADS], second[THREADS], third[THREADS];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cg::this_thread_block();
    int i = threadIdx.x;
    if (i == 0)
        init(&barrier, THREADS);
    auto pipeline = cuda::make_pipeline(block, &state);
    cg::memcpy_async(block, first, in, sizeof first);
    cg::wait(block);
    cuda::memcpy_async(&second[i], in + THREADS + i, sizeof(int), barrier);
    barrier.arrive_and_wait();
    int sum = first[THREADS - 1 - i] + second[THREADS - 1 - i];
    for (int turn = 2; turn < 5; turn++) {
        pipeline.producer_acquire();
        cuda::memcpy_async(&third[i], in + turn * THREADS + i, sizeof(int), pipeline);
        pipeline.producer_commit();
        pipeline.consumer_wait();
        sum += third[THREADS - 1 - i];
        pipeline.consumer_release();
        barrier.wait(barrier.arrive());
    }
    out[i] = sum;
}

#if __CUDA_ARCH_LIST__ >= 900
__global__ void __cluster_dims__(3, 1, 1) read_neighbour(int *out)
{
    __shared__ int mine[THREADS], visits;
    auto cluster = cg::this_cluster();
    mine[threadIdx.x] = blockIdx.x;
    visits = 0;
    cluster.sync();
    int next = (cluster.block_rank() + 1) % cluster.num_blocks();
    int value = *cluster.map_shared_rank(&mine[threadIdx.x], next);
    atomicAdd(cluster.map_shared_rank(&visits, 0), 1);
    cluster.sync();
    out[cg::this_grid().thread_rank()] = value + 10 * visits + 10000 * cg::this_grid().cluster_rank();
}
#endif

int main()
{
    int *out = managed_zeros<int>(ALL), turns = 2;
    tiles<<<1, THREADS>>>(out);
    expect_each("tiles", out, THREADS,
                [](int i) { return i % 8 + 9 + 10 * (i | 63) + (i % 3 ? 0 : 10000 * ((i / 32 * 32 + 2) / 3 * 3)); });

    int *values = managed_zeros<int>(ALL);
    void *arguments[] = {&values, &turns};
    cudaLaunchCooperativeKernel((void *)pass_along, BLOCKS, THREADS, arguments);
    expect_each("grid.sync", values, ALL, [](int i) { return i + (i + THREADS) % ALL; });

    int *words = managed_zeros<int>(2);
    count_under_lock<<<2, 40>>>(words);
    expect_each("a spin lock", words, 1, [](int) { return 80; });

    int *flags = managed_zeros<int>(BLOCKS + 1);
    relay<<<BLOCKS, THREADS>>>(flags);
    expect_each("waiting for later threads", flags, BLOCKS, [](int i) { return BLOCKS - i; });

    named_barriers<<<1, THREADS>>>(out);
    expect_each("named barriers", out, 64, [](int i) { return 127 - i; });

    for (int i = 0; i < ALL; i++)
        values[i] = i;
    stage<<<1, THREADS>>>(values, out);
    expect_each("asynchronous copies", out, THREADS, [](int i) { return 5 * (THREADS - 1 - i) + 10 * THREADS; });

#if __CUDA_ARCH_LIST__ >= 900
    read_neighbour<<<BLOCKS, THREADS>>>(out);
    expect_each("clusters", out, ALL, [](int i) {
        int block = i / THREADS;
        return block / 3 * 10003 + (block + 1) % 3 + (block % 3 ? 0 : 30 * THREADS);
    });
#endif
    return verdict();
}
