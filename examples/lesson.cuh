// What the lessons share: error checks, arrays on the device, repeatable random data, and a verdict.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cuda_profiler_api.h>
#include <vector>

inline void check(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
    exit(EXIT_FAILURE);
}

inline int sm_count()
{
    int count;
    check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
    return count;
}

// Converts to a pointer, so that a kernel takes it as it is.
template <typename T> class DeviceArray
{
  public:
    explicit DeviceArray(size_t count) : count(count) { check(cudaMalloc(&data, count * sizeof(T))); }
    explicit DeviceArray(const std::vector<T> &values) : DeviceArray(values.size())
    {
        check(cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
    }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray() { cudaFree(data); }

    operator T *() const { return data; }

    // Before each variant, so that none passes on the result of the one before.
    void clear() { check(cudaMemset(data, 0, count * sizeof(T))); }

    std::vector<T> download() const
    {
        std::vector<T> values(count);
        check(cudaGetLastError());
        check(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
        return values;
    }

  private:
    T *data;
    size_t count;
};

// A xorshift generator: the same numbers on every machine.
class Random
{
  public:
    uint32_t below(uint32_t limit)
    {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        return state % limit;
    }

    // Multiples of 1/8 from -1 to 1. Their sums of products are exact in any order, even from FP16 inputs.
    std::vector<float> eighths(size_t count)
    {
        std::vector<float> values(count);
        for (float &value : values)
            value = below(17) / 8.0f - 1;
        return values;
    }

  private:
    uint32_t state = 2463534242;
};

// Ends the program unless every value is within `tolerance` of the CPU's.
template <typename T>
void verify(const char *name, const std::vector<T> &found, const std::vector<T> &expected, double tolerance = 0)
{
    const T *a = found.data(), *b = expected.data();
    for (size_t i = 0, count = expected.size(); i < count; i++) {
        if (a[i] == b[i] || std::fabs(double(a[i]) - double(b[i])) <= tolerance)
            continue;
        printf("%s: WRONG, element %zu is %g and not %g\n", name, i, double(a[i]), double(b[i]));
        exit(EXIT_FAILURE);
    }
    printf("%s: correct\n", name);
}

// The time between events around whatever `work` puts into the default stream and the streams that it joins.
// It is rehearsed once: on a real GPU a first launch loads the code, which takes milliseconds, and the first calls
// after other work find the CPU's caches cold. `--profile-from-start off` keeps only the timed run in the report.
template <typename Work> float microseconds_of(Work work)
{
    cudaEvent_t start, stop;
    float milliseconds;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    auto run = [&] {
        check(cudaEventRecord(start));
        work();
        check(cudaEventRecord(stop));
        check(cudaEventSynchronize(stop));
    };
    run();
    check(cudaProfilerStart());
    run();
    check(cudaProfilerStop());
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(stop));
    return 1000 * milliseconds;
}

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ inline float warp_sum(float value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(0xffffffff, value, distance);
    return value;
}
