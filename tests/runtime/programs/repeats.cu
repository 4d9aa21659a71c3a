// Launches that look alike. Only some of them may be taken as done without running.
#include "expect.cuh"

__device__ int factor = 2;

__global__ void multiply(int *out, const int *in) { out[threadIdx.x] = *in * factor; }
__global__ void halve(int *value) { *value /= 2; }
__global__ void speak() { printf("spoken\n"); }

int main()
{
    int *out = zeros<int>(32), *in, three = 3;
    CHECK(cudaMallocHost(&in, sizeof *in));
    auto settles_on = [&](int expected) {
        for (int pass = 0; pass < 6; pass++)
            multiply<<<64, 32>>>(out, in);
        return fetch(out) == expected;
    };
    *in = 5;
    EXPECT(settles_on(10));
    *in = 6;
    EXPECT(settles_on(12));
    CHECK(cudaMemcpyToSymbol(factor, &three, sizeof three));
    EXPECT(settles_on(18));
    CHECK(cudaMemset(out, 0, sizeof *out));
    EXPECT(settles_on(18));
    for (int expected = 9; expected; expected /= 2) {
        halve<<<1, 1>>>(out);
        EXPECT(fetch(out) == expected);
    }
    for (int pass = 0; pass < 5; pass++)
        speak<<<1, 1>>>();
    CHECK(cudaDeviceSynchronize());
}
