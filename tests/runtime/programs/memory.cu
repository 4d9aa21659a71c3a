// Every kind of allocation, copy and variable.
#include "expect.cuh"

#include <thread>
#include <vector>

__constant__ int factors[4] = {1, 2, 3, 4};
__device__ int counter = 5;
__device__ int *kept;

__global__ void scale(int *values) { values[threadIdx.x] *= factors[threadIdx.x]; }
__global__ void count() { atomicAdd(&counter, 1); }
__global__ void take_from_heap() { *(kept = (int *)malloc(sizeof(int))) = 77; }
__global__ void give_to_heap(int *result) { *result = *kept, free(kept); }

struct Odd {
    char letter;
    double real;
};
__global__ void take_odd_arguments(double *sum, char a, Odd b, short c, double4_32a d)
{
    *sum = a + b.letter + b.real + c + d.w;
}

static void variables()
{
    int values[4] = {5, 5, 5, 5}, nine = 9, *device = zeros<int>(4), *address;
    CHECK(cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpyToSymbol(factors, &nine, sizeof nine, 2 * sizeof nine));
    scale<<<1, 4>>>(device);
    EXPECT(fetch(device + 1) == 10 && fetch(device + 2) == 45);
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++)
        threads.emplace_back([] { count<<<2, 3>>>(); });
    for (std::thread &thread : threads)
        thread.join();
    CHECK(cudaMemcpyFromSymbol(&nine, counter, sizeof nine));
    CHECK(cudaGetSymbolAddress((void **)&address, counter));
    EXPECT(nine == 29 && fetch(address) == 29);
    take_from_heap<<<1, 1>>>();
    give_to_heap<<<1, 1>>>(device);
    EXPECT(fetch(device) == 77);
    double *sum = zeros<double>(1);
    take_odd_arguments<<<1, 1>>>(sum, 1, {2, 0.5}, 30, {0, 0, 0, 400});
    EXPECT(fetch(sum) == 433.5);
}

static void pitched()
{
    char text[2][3][4] = {{"abc", "def", "ghi"}, {"jkl", "mno", "pqr"}}, corner[2][2];
    cudaMemcpy3DParms copy = {};
    CHECK(cudaMalloc3D(&copy.dstPtr, copy.extent = make_cudaExtent(4, 3, 2)));
    copy.srcPtr = make_cudaPitchedPtr(text, 4, 4, 3);
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&copy));
    size_t pitch = copy.dstPtr.pitch;
    char *second = (char *)copy.dstPtr.ptr + 3 * pitch;
    CHECK(cudaMemset2D(second + 2, pitch, '-', 1, 2));
    CHECK(cudaMemcpy2D(corner, 2, second + pitch + 1, pitch, 2, 2, cudaMemcpyDeviceToHost));
    EXPECT(corner[0][0] == 'n' && corner[0][1] == '-' && corner[1][0] == 'q' && corner[1][1] == 'r');
}

static cudaMemoryType type_of(const void *pointer)
{
    cudaPointerAttributes attributes;
    CHECK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
}

static void on_the_host()
{
    int *pinned, *mapped, *pooled;
    CHECK(cudaHostAlloc(&pinned, sizeof(int), cudaHostAllocMapped));
    CHECK(cudaHostGetDevicePointer(&mapped, pinned, 0));
    CHECK(cudaMallocAsync(&pooled, sizeof(int), 0));
    *pinned = 4;
    append<<<1, 1>>>(mapped, 2);
    CHECK(cudaDeviceSynchronize());
    EXPECT(*pinned == 42);
    EXPECT(type_of(pinned) == cudaMemoryTypeHost && type_of(pooled) == cudaMemoryTypeDevice);
    EXPECT(type_of(&pinned) == cudaMemoryTypeUnregistered);
    CHECK(cudaFreeAsync(pooled, 0));
    CHECK(cudaFreeHost(pinned));
}

int main()
{
    variables();
    pitched();
    on_the_host();
    int value;
    CHECK(cudaDeviceReset());
    CHECK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
    EXPECT(value == 5);
    puts("passed");
}
