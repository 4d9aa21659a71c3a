// A long grid in a loop, for sampling. It fails if any block or launch is left out.
#include "expect.cuh"

constexpr int ROWS = 4096, COLUMNS = 1024, PASSES = 4;

__global__ void add_rows(float *values)
{
    float &value = values[blockIdx.y * COLUMNS + blockIdx.x * blockDim.x + threadIdx.x];
    value += gridDim.y;
}

int main()
{
    float *values = zeros<float>(ROWS * COLUMNS);
    for (int pass = 0; pass < PASSES; pass++)
        add_rows<<<dim3(COLUMNS / 256, ROWS), 256>>>(values);
    printf("first %.0f\n", fetch(values));
    EXPECT(fetch(values + ROWS * COLUMNS - 1) == PASSES * ROWS);
}
