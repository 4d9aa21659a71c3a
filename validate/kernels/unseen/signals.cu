// Signal and image kernels, which the timing model was never tuned on.
#include "../case.cuh"

constexpr int FFT_POINTS = 512;

__global__ void fft_in_shared(const float2 *in, float2 *out)
{
    __shared__ float2 points[FFT_POINTS];
    const float2 *row = in + blockIdx.x * FFT_POINTS;
    for (int i = threadIdx.x; i < FFT_POINTS; i += blockDim.x)
        points[__brev(i) >> 23] = row[i];
    for (int half = 1; half < FFT_POINTS; half *= 2) {
        __syncthreads();
        int step = threadIdx.x & (half - 1), first = 2 * (threadIdx.x - step) + step;
        float sine, cosine;
        __sincosf(-3.14159265F * step / half, &sine, &cosine);
        float2 a = points[first], b = points[first + half];
        float2 turned = make_float2(b.x * cosine - b.y * sine, b.x * sine + b.y * cosine);
        points[first] = make_float2(a.x + turned.x, a.y + turned.y);
        points[first + half] = make_float2(a.x - turned.x, a.y - turned.y);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < FFT_POINTS; i += blockDim.x)
        out[blockIdx.x * FFT_POINTS + i] = points[i];
}

CASE(fft_2048_rows, WARM)
{
    int count = 2048 * FFT_POINTS;
    float *in = c.uniform<float>(2 * count), *out = c.zeros<float>(2 * count);
    c.run([&] { fft_in_shared<<<2048, FFT_POINTS / 2>>>((float2 *)in, (float2 *)out); });
    c.result(out, 2 * count);
}

__global__ void median_of_nine(const unsigned char *in, unsigned char *out, int width)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, values[9];
#pragma unroll
    for (int i = 0; i < 9; i++)
        values[i] = in[(y + i / 3) * (width + 2) + x + i % 3];
#pragma unroll
    for (int i = 0; i < 5; i++)
#pragma unroll
        for (int j = i + 1; j < 9; j++) {
            int low = min(values[i], values[j]);
            values[j] = max(values[i], values[j]);
            values[i] = low;
        }
    out[y * width + x] = values[4];
}

CASE(median_filter_1080p, COLD)
{
    auto *in = c.uniform<unsigned char>(1922 * 1082, 0, 255);
    auto *out = c.zeros<unsigned char>(1920 * 1080);
    c.run([&] { median_of_nine<<<dim3(1920 / 32, 1080 / 8), dim3(32, 8)>>>(in, out, 1920); });
    c.result(out, 1920 * 1080);
}

__global__ void haar_step(const float *in, float *out, int side)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, half = side / 2;
    const float *cell = in + 2 * y * side + 2 * x;
    float a = cell[0], b = cell[1], d = cell[side], e = cell[side + 1];
    out[y * side + x] = a + b + d + e;
    out[y * side + half + x] = a - b + d - e;
    out[(half + y) * side + x] = a + b - d - e;
    out[(half + y) * side + half + x] = a - b - d + e;
}

CASE(haar_wavelet_3584, WARM)
{
    int side = 3584;
    float *in = c.uniform<float>(side * side), *out = c.zeros<float>(side * side);
    c.run([&] { haar_step<<<dim3(side / 128, side / 8), dim3(64, 4)>>>(in, out, side); });
    c.result(out, side * side);
}

__global__ void biquad_per_channel(const float *in, float *out, int samples)
{
    float first = 0, second = 0;
    for (int i = 0; i < samples; i++) {
        float x = in[i * grid_threads() + global_thread()], y = 0.2F * x + first;
        first = 0.4F * x + 0.3F * y + second;
        second = 0.2F * x - 0.1F * y;
        out[i * grid_threads() + global_thread()] = y;
    }
}

CASE(biquad_3072_channels, COLD)
{
    float *in = c.uniform<float>(3072 * 600), *out = c.zeros<float>(3072 * 600);
    c.run([&] { biquad_per_channel<<<32, 96>>>(in, out, 600); });
    c.result(out, 3072 * 600);
}
