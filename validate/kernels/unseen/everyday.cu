// Kernels of images, finance, statistics and simulation, written after the last change to the timing model.
#include "../case.cuh"

__global__ void sobel_edges(const unsigned char *in, unsigned char *out, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    const unsigned char *up = in + (y - 1) * width + x, *row = up + width, *down = row + width;
    int across = up[1] + 2 * row[1] + down[1] - up[-1] - 2 * row[-1] - down[-1];
    int along = down[-1] + 2 * down[0] + down[1] - up[-1] - 2 * up[0] - up[1];
    out[y * width + x] = min(255, abs(across) + abs(along));
}

CASE(sobel_2560x1440, WARM)
{
    int width = 2560, height = 1440;
    auto *in = c.uniform<unsigned char>(width * height, 0, 255), *out = c.zeros<unsigned char>(width * height);
    c.run([&] { sobel_edges<<<dim3(width / 32, height / 8), dim3(32, 8)>>>(in, out, width, height); });
    c.result(out, width * height);
}

__global__ void rotate_bilinear(const float *in, float *out, int side, float cosine, float sine)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float u = fminf(fmaxf(cosine * x - sine * y + side / 8, 0), side - 2);
    float v = fminf(fmaxf(sine * x + cosine * y - side / 8, 0), side - 2);
    const float *corner = in + int(v) * side + int(u);
    float right = u - int(u), below = v - int(v);
    out[y * side + x] = (1 - below) * ((1 - right) * corner[0] + right * corner[1]) +
                        below * ((1 - right) * corner[side] + right * corner[side + 1]);
}

CASE(rotate_image_1280, WARM)
{
    int side = 1280;
    float *in = c.uniform<float>(side * side), *out = c.zeros<float>(side * side);
    c.run([&] { rotate_bilinear<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(in, out, side, 0.96F, 0.28F); });
    c.result(out, side * side);
}

constexpr int TREE_STEPS = 192;

__global__ void binomial_tree(const float *spots, float *prices)
{
    __shared__ float values[2][TREE_STEPS + 1];
    float spot = spots[blockIdx.x];
    for (int i = threadIdx.x; i <= TREE_STEPS; i += blockDim.x)
        values[0][i] = fmaxf(spot * expf(0.02F * (2 * i - TREE_STEPS)) - 100, 0);
    for (int step = 0; step < TREE_STEPS; step++) {
        __syncthreads();
        for (int i = threadIdx.x; i < TREE_STEPS - step; i += blockDim.x)
            values[~step & 1][i] = 0.501F * values[step & 1][i + 1] + 0.498F * values[step & 1][i];
    }
    if (threadIdx.x == 0)
        prices[blockIdx.x] = values[TREE_STEPS & 1][0];
}

CASE(binomial_700_options, WARM)
{
    float *spots = c.uniform<float>(700, 60, 140), *prices = c.zeros<float>(700);
    c.run([&] { binomial_tree<<<700, 96>>>(spots, prices); });
    c.result(prices, 700);
}

__global__ void covariances(const float *samples, float *out, int count, int features)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
    if (i < j)
        return;
    float sum = 0;
    for (int k = 0; k < count; k++)
        sum += samples[k * features + i] * samples[k * features + j];
    out[j * features + i] = out[i * features + j] = sum / (count - 1);
}

CASE(covariance_448_features, WARM)
{
    int count = 400, features = 448;
    float *samples = c.uniform<float>(count * features), *out = c.zeros<float>(features * features);
    c.run([&] { covariances<<<dim3(features / 32, features / 4), dim3(32, 4)>>>(samples, out, count, features); });
    c.result(out, features * features);
}

__global__ void advance_wave(const float *before, const float *now, const float *speeds, float *next, int side)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, at = y * side + x;
    if (x < 2 || y < 2 || x >= side - 2 || y >= side - 2)
        return;
    float near = now[at - 1] + now[at + 1] + now[at - side] + now[at + side];
    float far = now[at - 2] + now[at + 2] + now[at - 2 * side] + now[at + 2 * side];
    next[at] = 2 * now[at] - before[at] + speeds[at] * (4.0F / 3 * near - far / 12 - 5 * now[at]);
}

CASE(acoustic_wave_2304, WARM)
{
    int side = 2304, count = side * side;
    float *before = c.uniform<float>(count), *now = c.uniform<float>(count), *speeds = c.uniform<float>(count, 0, 0.3F);
    float *next = c.zeros<float>(count);
    c.run([&] { advance_wave<<<dim3(side / 64, side / 4), dim3(64, 4)>>>(before, now, speeds, next, side); });
    c.result(next, count);
}

__global__ void quantize_rows(const float4 *in, char4 *out, float *scales, int row_items)
{
    int row = global_thread() / 32, lane = threadIdx.x % 32;
    const float4 *items = in + row * row_items;
    float largest = 0;
    for (int i = lane; i < row_items; i += 32) {
        float4 item = items[i];
        largest = fmaxf(largest, fmaxf(fmaxf(fabsf(item.x), fabsf(item.y)), fmaxf(fabsf(item.z), fabsf(item.w))));
    }
    for (int distance = 16; distance > 0; distance /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(FULL_WARP, largest, distance));
    float scale = 127 / largest;
    for (int i = lane; i < row_items; i += 32) {
        float4 item = items[i];
        out[row * row_items + i] = make_char4(item.x * scale, item.y * scale, item.z * scale, item.w * scale);
    }
    if (lane == 0)
        scales[row] = scale;
}

CASE(quantize_9600_rows, WARM)
{
    int rows = 9600, width = 1536;
    float *in = c.uniform<float>(rows * width), *scales = c.zeros<float>(rows);
    auto *out = c.zeros<signed char>(rows * width);
    c.run([&] {
        quantize_rows<<<rows / 8, 256>>>(reinterpret_cast<float4 *>(in), reinterpret_cast<char4 *>(out), scales,
                                         width / 4);
    });
    c.result(out, rows * width);
}

__global__ void cipher_blocks(const uint2 *in, uint2 *out, uint4 key)
{
    uint2 block = in[global_thread()];
    for (unsigned round = 0, sum = 0; round < 32; round++) {
        sum += 0x9e3779b9U;
        block.x += ((block.y << 4) + key.x) ^ (block.y + sum) ^ ((block.y >> 5) + key.y);
        block.y += ((block.x << 4) + key.z) ^ (block.x + sum) ^ ((block.x >> 5) + key.w);
    }
    out[global_thread()] = block;
}

CASE(block_cipher_6mb, WARM)
{
    int count = 768 * KI;
    unsigned *in = c.uniform<unsigned>(2 * count, 0, 1e9F), *out = c.zeros<unsigned>(2 * count);
    c.run([&] {
        cipher_blocks<<<count / 192, 192>>>(reinterpret_cast<uint2 *>(in), reinterpret_cast<uint2 *>(out),
                                            {11, 22, 33, 44});
    });
    c.result(out, 2 * count);
}

__global__ void segment_means(const double *values, const unsigned *starts, double *means, int count)
{
    int segment = global_thread();
    if (segment >= count)
        return;
    double sum = 0;
    for (unsigned i = starts[segment]; i < starts[segment + 1]; i++)
        sum += values[i];
    means[segment] = sum / (starts[segment + 1] - starts[segment]);
}

CASE(segment_means_60k, WARM)
{
    int count = 60000;
    unsigned end = 0,
             *starts = c.generate<unsigned>(count + 1, [&](size_t) { return end += 1 + c.random_bits() % 40; });
    double *values = c.uniform<double>(end), *means = c.zeros<double>(count);
    c.run([&] { segment_means<<<blocks_for(count, 128), 128>>>(values, starts, means, count); });
    c.result(means, count);
}
