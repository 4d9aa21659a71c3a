// Stencils and convolutions, whose neighbours come from L1, shared memory or registers.
#include "../case.cuh"

constexpr int RADIUS = 4;

__global__ void stencil_1d(const float *in, float *out)
{
    __shared__ float window[256 + 2 * RADIUS];
    int i = global_thread();
    window[threadIdx.x] = in[i];
    if (threadIdx.x < 2 * RADIUS)
        window[threadIdx.x + 256] = in[i + 256];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += window[threadIdx.x + k];
    out[i] = sum;
}

CASE(stencil_1d_shared, WARM_AND_COLD)
{
    int count = 2 * MI;
    float *in = c.uniform<float>(count + 2 * RADIUS), *out = c.zeros<float>(count);
    c.run([&] { stencil_1d<<<count / 256, 256>>>(in, out); });
    c.result(out, count);
}

template <typename T> __global__ void jacobi_2d(const T *in, T *out, int side)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= side - 1 || y >= side - 1)
        return;
    int i = y * side + x;
    out[i] = T(0.2) * (in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

template <typename T> static void run_jacobi(Case &c, int side, dim3 block)
{
    T *in = c.uniform<T>(side * side), *out = c.zeros<T>(side * side);
    c.run([&] { jacobi_2d<<<dim3(blocks_for(side, block.x), blocks_for(side, block.y)), block>>>(in, out, side); });
    c.result(out, side * side);
}

CASE(jacobi_2d_1400, WARM_AND_COLD) { run_jacobi<float>(c, 1400, dim3(16, 16)); }
CASE(jacobi_2d_fp64_2560, WARM) { run_jacobi<double>(c, 2560, dim3(64, 4)); }

// Each thread walks up a column and keeps three planes in registers.
__global__ void heat_3d(const float *__restrict__ in, float *__restrict__ out, int side, int depth)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= side - 1 || y >= side - 1)
        return;
    int plane = side * side, i = y * side + x;
    float below = in[i], here = in[i + plane];
    for (int z = 1; z < depth - 1; z++) {
        i += plane;
        float above = in[i + plane];
        out[i] = 0.4F * here + 0.1F * (below + above + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
        below = here;
        here = above;
    }
}

static void run_heat(Case &c, int side, int depth)
{
    int count = side * side * depth;
    float *in = c.uniform<float>(count), *out = c.zeros<float>(count);
    c.run([&] { heat_3d<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(in, out, side, depth); });
    c.result(out, count);
}

CASE(heat_3d_128, WARM_AND_COLD) { run_heat(c, 128, 128); }
CASE(heat_3d_512x40, WARM) { run_heat(c, 512, 40); }

__global__ void blur_27_point(const float *__restrict__ in, float *__restrict__ out, int side)
{
    int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, z = blockIdx.z * 4 + threadIdx.z;
    int padded = side + 2;
    float sum = 0;
    for (int k = 0; k < 27; k++)
        sum += in[((z + k / 9) * padded + y + k / 3 % 3) * padded + x + k % 3];
    out[(z * side + y) * side + x] = sum * (1.0F / 27);
}

CASE(blur_3d_27_point, WARM)
{
    int side = 96, count = side * side * side;
    float *in = c.uniform<float>((side + 2) * (side + 2) * (side + 2)), *out = c.zeros<float>(count);
    c.run([&] { blur_27_point<<<dim3(side / 8, side / 8, side / 4), dim3(8, 8, 4)>>>(in, out, side); });
    c.result(out, count);
}

constexpr int FILTER = 7, FIR_TAPS = 768;
__constant__ float weights[FIR_TAPS];

static void set_weights(Case &c)
{
    std::vector<float> values(FIR_TAPS);
    for (float &value : values)
        value = c.random_float();
    check(cudaMemcpyToSymbol(weights, values.data(), sizeof weights));
}

__global__ void convolve_2d(const float *in, float *out, int side)
{
    constexpr int TILE = 16 + FILTER - 1;
    __shared__ float tile[TILE][TILE];
    for (int k = threadIdx.y * 16 + threadIdx.x; k < TILE * TILE; k += 256) {
        int x = blockIdx.x * 16 + k % TILE - FILTER / 2, y = blockIdx.y * 16 + k / TILE - FILTER / 2;
        tile[k / TILE][k % TILE] = x >= 0 && y >= 0 && x < side && y < side ? in[y * side + x] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < FILTER * FILTER; k++)
        sum += weights[k] * tile[threadIdx.y + k / FILTER][threadIdx.x + k % FILTER];
    out[(blockIdx.y * 16 + threadIdx.y) * side + blockIdx.x * 16 + threadIdx.x] = sum;
}

CASE(convolve_7x7_constant, WARM_AND_COLD)
{
    int side = 1024;
    float *in = c.uniform<float>(side * side), *out = c.zeros<float>(side * side);
    set_weights(c);
    c.run([&] { convolve_2d<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(in, out, side); });
    c.result(out, side * side);
}

__global__ void fir_filter(const float *in, float *out, int taps)
{
    float sum = 0;
    for (int k = 0; k < taps; k++)
        sum += weights[k] * in[global_thread() + k];
    out[global_thread()] = sum;
}

CASE(fir_768_taps_constant, WARM)
{
    int count = 96 * KI;
    float *in = c.uniform<float>(count + FIR_TAPS), *out = c.zeros<float>(count);
    set_weights(c);
    c.run([&] { fir_filter<<<count / 128, 128>>>(in, out, FIR_TAPS); });
    c.result(out, count);
}
