// Streaming kernels, with working sets inside L2, near its capacity and beyond it.
#include "../case.cuh"

__global__ void vector_add(const float *a, const float *b, float *sum, int count)
{
    int i = global_thread();
    if (i < count)
        sum[i] = a[i] + b[i];
}

static void run_vector_add(Case &c, int count, int block)
{
    float *a = c.uniform<float>(count), *b = c.uniform<float>(count), *sum = c.zeros<float>(count);
    c.run([&] { vector_add<<<blocks_for(count, block), block>>>(a, b, sum, count); });
    c.result(sum, count);
}

CASE(vector_add_5mb, WARM_AND_COLD) { run_vector_add(c, 400000, 256); }
CASE(vector_add_18mb, WARM_AND_COLD) { run_vector_add(c, 1500000, 256); }
CASE(vector_add_120mb, WARM) { run_vector_add(c, 10000000, 256); }
CASE(vector_add_one_warp_blocks, WARM) { run_vector_add(c, MI, 32); }
CASE(vector_add_1024_thread_blocks, COLD) { run_vector_add(c, 3 * MI, 1024); }

__global__ void copy_float4(const float4 *__restrict__ in, float4 *__restrict__ out, int count)
{
    for (int i = global_thread(); i < count; i += grid_threads())
        out[i] = in[i];
}

static void run_copy(Case &c, int floats, int blocks)
{
    float *in = c.uniform<float>(floats), *out = c.zeros<float>(floats);
    c.run([&] { copy_float4<<<blocks, 256>>>((float4 *)in, (float4 *)out, floats / 4); });
    c.result(out, floats);
}

CASE(copy_32mb, WARM_AND_COLD) { run_copy(c, 4 * MI, 4096); }
CASE(copy_256mb, WARM) { run_copy(c, 32 * MI, 2048); }
CASE(copy_on_8_sms, WARM_AND_COLD) { run_copy(c, 2 * MI, 8); }

__global__ void triad(double *a, const double *b, const double *c, double scale, size_t count)
{
    for (size_t i = global_thread(); i < count; i += grid_threads())
        a[i] = b[i] + scale * c[i];
}

static void run_triad(Case &c, size_t count)
{
    double *a = c.zeros<double>(count), *b = c.uniform<double>(count), *d = c.uniform<double>(count);
    c.run([&] { triad<<<1024, 256>>>(a, b, d, 0.4, count); });
    c.result(a, count);
}

CASE(triad_42mb, WARM) { run_triad(c, 1750000); }
CASE(triad_72mb, WARM_AND_COLD) { run_triad(c, 3000000); }

__global__ void scale_in_place(float2 *values, float scale, float offset)
{
    float2 pair = values[global_thread()];
    values[global_thread()] = make_float2(pair.x * scale + offset, pair.y * scale + offset);
}

static void run_scale(Case &c, int floats)
{
    float *values = c.uniform<float>(floats);
    c.run([&] { scale_in_place<<<floats / 2 / 512, 512>>>((float2 *)values, -1, 0.25F); });
    c.result(values, floats);
}

CASE(scale_in_place_20mb, WARM_AND_COLD) { run_scale(c, 5 * MI); }
CASE(scale_in_place_64mb, WARM) { run_scale(c, 16 * MI); }

__global__ void fill_ramp(int4 *out, int count)
{
    for (int i = global_thread(); i < count; i += grid_threads())
        out[i] = make_int4(4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3);
}

static void run_fill(Case &c, int count)
{
    int *out = c.zeros<int>(count);
    c.run([&] { fill_ramp<<<2000, 256>>>((int4 *)out, count / 4); });
    c.result(out, count);
}

CASE(fill_16mb, WARM_AND_COLD) { run_fill(c, 4 * MI); }
CASE(fill_128mb, WARM) { run_fill(c, 32 * MI); }

__global__ void checksum(const uint4 *__restrict__ in, unsigned *out, int count)
{
    unsigned sum = 0;
#pragma unroll 4
    for (int i = global_thread(); i < count; i += grid_threads()) {
        uint4 item = in[i];
        sum += item.x ^ item.y ^ item.z ^ item.w;
    }
    out[global_thread()] = sum;
}

static void run_checksum(Case &c, int count)
{
    unsigned *in = c.uniform<unsigned>(count, 0, 1e9F), *out = c.zeros<unsigned>(512 * 256);
    c.run([&] { checksum<<<512, 256>>>((uint4 *)in, out, count / 4); });
    c.result(out, 512 * 256);
}

CASE(read_16mb, WARM_AND_COLD) { run_checksum(c, 4 * MI); }
CASE(read_36mb, WARM) { run_checksum(c, 9 * MI); }
CASE(read_160mb, WARM) { run_checksum(c, 40 * MI); }
