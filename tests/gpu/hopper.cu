// Hopper's asynchronous units. For other targets these kernels are empty, and their scenarios are not run.
#include "scenario.cuh"

#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda/ptx>

namespace ptx = cuda::ptx;

constexpr unsigned SIDE = 128, TILE = 32;

extern "C" __global__ void tiling(const __grid_constant__ CUtensorMap map, unsigned *words)
{
#if __CUDA_ARCH__ >= 900
    __shared__ alignas(128) unsigned tile[TILE * TILE], row[TILE];
    __shared__ uint64_t arrived;
    const int corner[] = {int(blockIdx.x * TILE), int(blockIdx.y * TILE)};
    if (threadIdx.x == 0) {
        ptx::mbarrier_init(&arrived, 1);
        ptx::fence_proxy_async();
        ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &arrived,
                                       sizeof tile + sizeof row);
        ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &map, corner, &arrived);
        ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, row, words + SIDE * SIDE, sizeof row, &arrived);
    }
    __syncthreads();
    while (!ptx::mbarrier_try_wait_parity(&arrived, 0))
        continue;
    tile[threadIdx.x] += row[threadIdx.x % TILE];
    ptx::fence_proxy_async();
    __syncthreads();
    if (threadIdx.x == 0) {
        ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &map, corner, tile);
        ptx::cp_async_bulk_commit_group();
        ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
    }
#endif
}

SCENARIO(tensor_copies)
{
    unsigned *words = counting_words(SIDE * SIDE + TILE);
    const cuuint64_t sizes[] = {SIDE, SIDE}, strides[] = {SIDE * sizeof *words};
    const cuuint32_t box[] = {TILE, TILE}, steps[] = {1, 1};
    auto encode = (decltype(&cuTensorMapEncodeTiled))driver_function("cuTensorMapEncodeTiled");
    CUtensorMap map;
    encode(&map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, words, sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
           CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    tiling<<<dim3(SIDE / TILE, SIDE / TILE), 128>>>(map, words);
    print_words(words, SIDE * SIDE);
}

extern "C" __global__ void neighbouring(unsigned *words)
{
#if __CUDA_ARCH__ >= 900
    __shared__ unsigned shared[SIDE];
    auto cluster = cooperative_groups::this_cluster();
    shared[threadIdx.x] = words[grid_thread()];
    cluster.sync();
    words[grid_thread()] = *cluster.map_shared_rank(&shared[threadIdx.x], (cluster.block_rank() + 1) % 4);
    cluster.sync();
#endif
}

SCENARIO(clusters)
{
    unsigned *words = counting_words(8 * SIDE);
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {4, 1, 1};
    cudaLaunchConfig_t config = {8, SIDE, 0, nullptr, &cluster, 1};
    check(cudaLaunchKernelEx(&config, neighbouring, words));
    print_words(words, 8 * SIDE);
}
