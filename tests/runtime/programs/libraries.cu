// Thrust, CUB and cooperative groups, which ask the runtime much before they launch.
#include "expect.cuh"

#include <cooperative_groups.h>
#include <cub/device/device_scan.cuh>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

constexpr int COUNT = 20011; // a prime, so that multiplying permutes

__global__ void count_blocks(int *counts)
{
    atomicAdd(counts, threadIdx.x == 0);
    cooperative_groups::this_grid().sync();
    atomicAdd(counts + 1, threadIdx.x == 0 && *counts == gridDim.x);
}

static void cooperative()
{
    int *counts = zeros<int>(2), sms, per_sm;
    void *arguments[] = {&counts};
    CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, count_blocks, 512, 0));
    CHECK(cudaLaunchCooperativeKernel(count_blocks, sms * per_sm, 512, arguments));
    EXPECT(fetch(counts + 1) == sms * per_sm);
}

int main()
{
    thrust::device_vector<int> values(COUNT), sums(COUNT);
    thrust::sequence(values.begin(), values.end());
    thrust::transform(values.begin(), values.end(), values.begin(), thrust::placeholders::_1 * 7919 % COUNT);
    EXPECT(values[3] == 3 * 7919 % COUNT);
    EXPECT(thrust::reduce(values.begin(), values.end()) == COUNT * (COUNT - 1) / 2);
    thrust::sort(values.begin(), values.end());
    size_t bytes = 0;
    CHECK(cub::DeviceScan::InclusiveSum(nullptr, bytes, values.begin(), sums.begin(), COUNT));
    CHECK(cub::DeviceScan::InclusiveSum(zeros<char>(bytes), bytes, values.begin(), sums.begin(), COUNT));
    for (int i = 0; i < COUNT; i += 1000)
        EXPECT(values[i] == i && sums[i] == i * (i + 1) / 2);
    cooperative();
    puts("passed");
}
