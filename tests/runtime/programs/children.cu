// Launches from the device, in each kind of stream.
#include "expect.cuh"

__global__ void descend(int *number, int depth)
{
    *number = *number * 10 + depth;
    if (depth > 1)
        descend<<<1, 1>>>(number, depth - 1);
}

__global__ void parent(int *numbers)
{
    cudaStream_t own;
    cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(numbers, 9);
    descend<<<1, 1>>>(numbers, 3);
    append<<<1, 1>>>(numbers, 7);
    append<<<1, 1, 0, own>>>(numbers + 1, 1);
    append<<<1, 1, 0, own>>>(numbers + 1, 2);
    append<<<1, 1, 0, cudaStreamFireAndForget>>>(numbers + 2, 5);
    cudaStreamDestroy(own);
    numbers[3] = 1 + cudaGetLastError();
}

int main()
{
    int *numbers = zeros<int>(4);
    parent<<<1, 1>>>(numbers);
    EXPECT(fetch(numbers) == 32179 && fetch(numbers + 1) == 12 && fetch(numbers + 2) == 5 && fetch(numbers + 3) == 1);
    puts("passed");
}
