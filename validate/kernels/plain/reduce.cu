// Reductions and row-wise normalizations, through shared memory and shuffles.
#include "../case.cuh"

__global__ void reduce_interleaved(const float *in, float *out)
{
    __shared__ float partial[256];
    partial[threadIdx.x] = in[global_thread()];
    __syncthreads();
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        if (threadIdx.x % (2 * step) == 0)
            partial[threadIdx.x] += partial[threadIdx.x + step];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = partial[0];
}

CASE(reduce_divergent_tree, WARM)
{
    int count = 512 * KI;
    float *in = c.uniform<float>(count), *out = c.zeros<float>(count / 256);
    c.run([&] { reduce_interleaved<<<count / 256, 256>>>(in, out); });
    c.result(out, count / 256);
}

__global__ void reduce_sequential(const int *in, int *out)
{
    extern __shared__ int sums[];
    int i = 2 * blockIdx.x * blockDim.x + threadIdx.x;
    sums[threadIdx.x] = in[i] + in[i + blockDim.x];
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = sums[0];
}

CASE(reduce_sequential_tree, WARM_AND_COLD)
{
    int count = 3 * MI;
    int *in = c.uniform<int>(count, -100, 100), *out = c.zeros<int>(count / 1024);
    c.run([&] { reduce_sequential<<<count / 1024, 512, 512 * sizeof(int)>>>(in, out); });
    c.result(out, count / 1024);
}

// Every thread gets the sum.
template <typename T> __device__ T block_sum(T value)
{
    __shared__ T of_warp[32];
    value = warp_sum(value);
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = value;
    __syncthreads();
    return warp_sum(threadIdx.x % 32 < blockDim.x / 32 ? of_warp[threadIdx.x % 32] : T(0));
}

__global__ void dot_product(const double *a, const double *b, double *out, int count)
{
    double sum = 0;
    for (int i = global_thread(); i < count; i += grid_threads())
        sum += a[i] * b[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}

static void run_dot_product(Case &c, int count, int blocks)
{
    double *a = c.uniform<double>(count), *b = c.uniform<double>(count), *out = c.zeros<double>(blocks);
    c.run([&] { dot_product<<<blocks, 1024>>>(a, b, out, count); });
    c.result(out, blocks);
}

CASE(dot_fp64_96mb, WARM) { run_dot_product(c, 6 * MI, 256); }
CASE(dot_fp64_one_block, WARM_AND_COLD) { run_dot_product(c, MI, 1); }

__global__ void sum_lines(const float *in, float *out, int length, int line_stride, int item_stride)
{
    const float *line = in + (size_t)global_thread() * line_stride;
    float sum = 0;
    for (int k = 0; k < length; k++)
        sum += line[(size_t)k * item_stride];
    out[global_thread()] = sum;
}

static void run_sum_lines(Case &c, int lines, int length, int line_stride, int item_stride)
{
    float *in = c.uniform<float>(lines * length), *out = c.zeros<float>(lines);
    c.run([&] { sum_lines<<<lines / 128, 128>>>(in, out, length, line_stride, item_stride); });
    c.result(out, lines);
}

CASE(sum_columns, WARM_AND_COLD) { run_sum_lines(c, 4096, 1024, 1, 4096); }
CASE(sum_rows_by_thread, WARM_AND_COLD) { run_sum_lines(c, 8192, 400, 400, 1); }

__global__ void softmax_rows(const float *in, float *out, int width)
{
    size_t row = (size_t)(global_thread() / 32) * width;
    float largest = -INFINITY, sum = 0;
    for (int k = threadIdx.x % 32; k < width; k += 32)
        largest = fmaxf(largest, in[row + k]);
    for (int distance = 16; distance > 0; distance /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(FULL_WARP, largest, distance));
    for (int k = threadIdx.x % 32; k < width; k += 32)
        sum += expf(in[row + k] - largest);
    sum = warp_sum(sum);
    for (int k = threadIdx.x % 32; k < width; k += 32)
        out[row + k] = expf(in[row + k] - largest) / sum;
}

CASE(softmax_warp_per_row, WARM_AND_COLD)
{
    int rows = 2048, width = 1000;
    float *in = c.uniform<float>(rows * width, -4, 4), *out = c.zeros<float>(rows * width);
    c.run([&] { softmax_rows<<<rows / 4, 128>>>(in, out, width); });
    c.result(out, rows * width);
}

__global__ void layer_norm(const float4 *in, const float4 *gain, float4 *out)
{
    float4 v = in[global_thread()], g = gain[threadIdx.x];
    float width = 4 * blockDim.x, mean = block_sum(v.x + v.y + v.z + v.w) / width;
    v = make_float4(v.x - mean, v.y - mean, v.z - mean, v.w - mean);
    float scale = rsqrtf(block_sum(v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w) / width + 1e-5F);
    out[global_thread()] = make_float4(v.x * scale * g.x, v.y * scale * g.y, v.z * scale * g.z, v.w * scale * g.w);
}

CASE(layer_norm_block_per_row, WARM)
{
    int rows = 8192, width = 1024;
    float *in = c.uniform<float>(rows * width), *gain = c.uniform<float>(width), *out = c.zeros<float>(rows * width);
    c.run([&] { layer_norm<<<rows, width / 4>>>((float4 *)in, (float4 *)gain, (float4 *)out); });
    c.result(out, rows * width);
}
