// The stencil of stencil.c, written in CUDA.
#include "../lesson.cuh"

#include "stencil.h"

__global__ void smooth(float *out, const float *in)
{
    int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x > 0 && x < SIDE - 1 && y > 0 && y < SIDE - 1)
        out[y * SIDE + x] = MEAN_AROUND(in, y * SIDE + x);
}

int main()
{
    std::vector<float> heat(SIDE * SIDE), expected(SIDE * SIDE);
    prepare(heat.data(), expected.data());
    DeviceArray<float> in(heat), out(std::vector<float>(SIDE * SIDE));
    smooth<<<dim3(SIDE / 64, SIDE / 4), dim3(64, 4)>>>(out, in);
    verify("smooth", out.download(), expected);
}
