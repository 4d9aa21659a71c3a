// Public kernels on vectors: streams, sums, square roots and working sets.
#ifndef VALIDATE_PUBLIC_VECTORS_CUH
#define VALIDATE_PUBLIC_VECTORS_CUH

constexpr double FACTOR = 0.4, NEVER = 123.456;
constexpr int SLABS = 32, CHUNK = 2048, MAX_BLOCK = 1024;

__device__ inline int global_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <typename T> __global__ void vector_add(const T *a, const T *b, T *c, int n)
{
    int i = global_thread();
    if (i < n)
        c[i] = a[i] + b[i];
}

template <typename T> __global__ void dot_product(const T *a, const T *b, T *sums, int n)
{
    __shared__ T slots[MAX_BLOCK];
    T sum = 0;
    for (int j = global_thread(); j < n; j += gridDim.x * blockDim.x)
        sum += a[j] * b[j];
    slots[threadIdx.x] = sum;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (threadIdx.x < stride)
            slots[threadIdx.x] += slots[threadIdx.x + stride];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = slots[0];
}

__global__ void stream_dot(const double *a, const double *b, double *sums, int n)
{
    __shared__ double slots[MAX_BLOCK];
    slots[threadIdx.x] = 0;
    for (int j = global_thread(); j < n; j += gridDim.x * blockDim.x)
        slots[threadIdx.x] += a[j] * b[j];
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (threadIdx.x < stride)
            slots[threadIdx.x] += slots[threadIdx.x + stride];
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = slots[0];
}

enum Stream { COPY, MULTIPLY, ADD, TRIAD };

template <Stream KIND> __global__ void stream(const double *a, const double *b, double *out, int)
{
    int i = global_thread();
    out[i] = KIND == COPY ? a[i] : KIND == MULTIPLY ? FACTOR * a[i] : KIND == ADD ? a[i] + b[i] : a[i] + FACTOR * b[i];
}

enum Capped { FILL, READ, SCALE, TRIAD3, TRIAD4, STENCIL };

template <Capped KIND>
__global__ void capped(double *a, const double *__restrict__ b, const double *__restrict__ c,
                       const double *__restrict__ d, int n, bool uses_ballast)
{
    extern __shared__ double ballast[];
    int i = global_thread();
    if (KIND == STENCIL ? i < 1 || i >= n - 1 : i >= n)
        return;
    if (uses_ballast)
        ballast[threadIdx.x] = i;
    if (KIND == FILL)
        a[i] = FACTOR;
    else if (KIND == SCALE)
        a[i] = FACTOR * b[i];
    else if (KIND == TRIAD3)
        a[i] = FACTOR * b[i] + c[i];
    else if (KIND == TRIAD4)
        a[i] = b[i] * d[i] + c[i];
    else if (KIND == STENCIL)
        a[i] = 0.5 * b[i - 1] - b[i] + 0.5 * b[i + 1];
    else if (b[i] == NEVER)
        a[i] = NEVER;
    if (uses_ballast)
        a[i] = ballast[threadIdx.x ^ 1];
}

template <typename T> __global__ void sqrt_loop(T *values, T limit, int n)
{
    int i = global_thread();
    if (i >= n)
        return;
    T value = values[i];
    while (sqrt(value) < limit)
        value += 1;
    values[i] = value;
}

__global__ void reread(const double *__restrict__ buffer, double *out, int chunks_per_slab, int first_block)
{
    const double *chunk = buffer + (first_block + blockIdx.x) % chunks_per_slab * CHUNK;
    double sum = 0;
    for (int slab = 0; slab < SLABS; slab++, chunk += chunks_per_slab * CHUNK)
        sum += chunk[threadIdx.x] * chunk[threadIdx.x + CHUNK / 2];
    if (sum == NEVER)
        *out = sum;
}

// `place` keeps where the chain was left.
__global__ void pointer_chase(void **place, int loads)
{
    void **next = static_cast<void **>(*place);
#pragma unroll 32
    for (int load = 0; load < loads; load++) {
        __builtin_assume(__isGlobal(next));
        next = static_cast<void **>(*next);
    }
    *place = next;
}

// Leaves the caches as earlier turns of the chain would: four lanes read the sectors of each line, in its order.
__global__ void walk_lines(void *const *buffer, int lines, size_t stride, void **out)
{
    int line = threadIdx.x / 4 * stride % lines, step = blockDim.x / 4 * stride % lines;
    for (int done = threadIdx.x / 4; done < lines; done += blockDim.x / 4) {
        if (!buffer[line * 16 + threadIdx.x % 4 * 4])
            *out = nullptr;
        line += line + step < lines ? step : step - lines;
    }
}

#endif
