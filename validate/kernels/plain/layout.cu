// Regular access that coalesces badly: strides, offsets, arrays of structures, bytes and transposes.
#include "../case.cuh"

__global__ void strided_copy(const float *in, float *out, int in_stride, int out_stride, int offset)
{
    size_t i = global_thread();
    out[i * out_stride] = in[i * in_stride + offset];
}

static void run_strided(Case &c, size_t count, int in_stride, int out_stride, int offset)
{
    float *in = c.uniform<float>(count * in_stride + offset), *out = c.zeros<float>(count * out_stride);
    c.run([&] { strided_copy<<<count / 256, 256>>>(in, out, in_stride, out_stride, offset); });
    c.result(out, count * out_stride);
}

CASE(read_stride_8, WARM_AND_COLD) { run_strided(c, 512 * KI, 8, 1, 0); }
CASE(read_stride_64, WARM_AND_COLD) { run_strided(c, MI, 64, 1, 0); }
CASE(write_stride_4, WARM_AND_COLD) { run_strided(c, MI, 1, 4, 0); }
CASE(write_stride_33, WARM) { run_strided(c, 768 * KI, 1, 33, 0); }
CASE(read_misaligned, COLD) { run_strided(c, 4 * MI, 1, 1, 3); }

struct Particle {
    float x, y, z, vx, vy, vz, mass;
};

__global__ void move_particles(Particle *particles, float step, int count)
{
    int i = global_thread();
    if (i >= count)
        return;
    Particle &p = particles[i];
    p.x += step * p.vx;
    p.y += step * p.vy;
    p.z += step * p.vz;
}

CASE(particles_as_structures, WARM_AND_COLD)
{
    int count = 600000, floats = count * sizeof(Particle) / sizeof(float);
    float *particles = c.uniform<float>(floats);
    c.run([&] { move_particles<<<blocks_for(count, 128), 128>>>((Particle *)particles, 0.01F, count); });
    c.result(particles, floats);
}

__global__ void to_grey(const uint8_t *rgb, uint8_t *grey, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    const uint8_t *pixel = rgb + 3 * (y * width + x);
    grey[y * width + x] = 0.3F * pixel[0] + 0.59F * pixel[1] + 0.11F * pixel[2];
}

CASE(rgb_to_grey, WARM_AND_COLD)
{
    int width = 1920, height = 1080;
    uint8_t *rgb = c.uniform<uint8_t>(3 * width * height, 0, 255), *grey = c.zeros<uint8_t>(width * height);
    dim3 grid(blocks_for(width, 16), blocks_for(height, 16));
    c.run([&] { to_grey<<<grid, dim3(16, 16)>>>(rgb, grey, width, height); });
    c.result(grey, width * height);
}

__global__ void transpose_naive(const float *in, float *out, int side)
{
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    for (int row = 0; row < 32; row += 8)
        out[x * side + y + row] = in[(y + row) * side + x];
}

template <int PADDING> __global__ void transpose_tiled(const float *in, float *out, int side)
{
    __shared__ float tile[32][32 + PADDING];
    for (int row = threadIdx.y; row < 32; row += 8)
        tile[row][threadIdx.x] = in[(blockIdx.y * 32 + row) * side + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int row = threadIdx.y; row < 32; row += 8)
        out[(blockIdx.x * 32 + row) * side + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][row];
}

static void run_transpose(Case &c, void (*kernel)(const float *, float *, int), int side)
{
    float *in = c.uniform<float>(side * side), *out = c.zeros<float>(side * side);
    c.run([&] { kernel<<<dim3(side / 32, side / 32), dim3(32, 8)>>>(in, out, side); });
    c.result(out, side * side);
}

CASE(transpose_naive_1536, WARM_AND_COLD) { run_transpose(c, transpose_naive, 1536); }
CASE(transpose_conflicts_2048, WARM) { run_transpose(c, transpose_tiled<0>, 2048); }
CASE(transpose_padded_1024, WARM_AND_COLD) { run_transpose(c, transpose_tiled<1>, 1024); }
CASE(transpose_padded_4096, WARM) { run_transpose(c, transpose_tiled<1>, 4096); }
