// A bandwidth benchmark as courses wrote it before CUDA 13, with managed memory at its end.
#include "expect.cuh"

__managed__ int total = 3;

__global__ void copy(float4 *out, const float4 *in)
{
    out[blockIdx.x * blockDim.x + threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
}
__global__ void add_to_total(const int *value) { total += *value; }

int main(int argc, char **argv)
{
    cudaDeviceProp card;
    int clockRate;
    CHECK(cudaGetDeviceProperties(&card, 0));
    CHECK(cudaDeviceGetAttribute(&clockRate, cudaDevAttrClockRate, 0));
    EXPECT(clockRate == card.clockRate && card.deviceOverlap);
    printf("%s: %d.%d, %d SMs, %d MHz, %d bits, peak %.0f GB/s\n", card.name, card.major, card.minor,
           card.multiProcessorCount, card.clockRate / 1000, card.memoryBusWidth,
           2.0 * card.memoryClockRate * (card.memoryBusWidth / 8) / 1e6);

    int count = 1 << 20, passes = argc > 1 ? atoi(argv[1]) : 1;
    float4 *in = zeros<float4>(count), *out = zeros<float4>(count);
    cudaEvent_t start, stop;
    float milliseconds;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    CHECK(cudaEventRecord(start));
    for (int pass = 0; pass < passes; pass++)
        copy<<<count / 256, 256>>>(out, in);
    CHECK(cudaEventRecord(stop));
    CHECK(cudaThreadSynchronize());
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    printf("%.3f us, %.0f GB/s\n", milliseconds * 1e3, 2.0 * passes * count * sizeof *in / milliseconds / 1e6);

    int *value;
    CHECK(cudaMallocManaged(&value, sizeof *value));
    *value = total + 1;
    CHECK(cudaMemPrefetchAsync(value, sizeof *value, 0));
    add_to_total<<<1, 1>>>(value);
    add_to_total<<<1, 1>>>(&total);
    CHECK(cudaDeviceSynchronize());
    EXPECT(total == 14);
}
