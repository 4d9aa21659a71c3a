// Dense matrix products on the FP32 and FP64 units, from naive to register-blocked.
#include "../case.cuh"

template <typename T> __global__ void gemm_naive(const T *a, const T *b, T *product, int side, int depth)
{
    int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
    T sum = 0;
    for (int k = 0; k < depth; k++)
        sum += a[row * depth + k] * b[k * side + column];
    product[row * side + column] = sum;
}

template <typename T, int TILE> __global__ void gemm_tiled(const T *a, const T *b, T *product, int side, int depth)
{
    __shared__ T a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    T sum = 0;
    for (int first = 0; first < depth; first += TILE) {
        a_tile[y][x] = a[row * depth + first + x];
        b_tile[y][x] = b[(first + y) * side + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    product[row * side + column] = sum;
}

// 16 x 16 threads, each with PART x PART results in registers.
template <int PART> __global__ void gemm_blocked(const float *a, const float *b, float *product, int side, int depth)
{
    constexpr int TILE = 16 * PART, STEP = 8;
    __shared__ __align__(16) float a_tile[STEP][TILE], b_tile[STEP][TILE];
    int t = threadIdx.y * 16 + threadIdx.x, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    float sums[PART][PART] = {};
    for (int first = 0; first < depth; first += STEP) {
#pragma unroll
        for (int pass = 0; pass < STEP * TILE / 256; pass++) {
            int i = pass * 256 + t;
            a_tile[i % STEP][i / STEP] = a[(top + i / STEP) * depth + first + i % STEP];
            b_tile[i / TILE][i % TILE] = b[(first + i / TILE) * side + left + i % TILE];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < STEP; k++)
#pragma unroll
            for (int i = 0; i < PART * PART; i++)
                sums[i / PART][i % PART] +=
                    a_tile[k][threadIdx.y * PART + i / PART] * b_tile[k][threadIdx.x * PART + i % PART];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < PART * PART; i++)
        product[(top + threadIdx.y * PART + i / PART) * side + left + threadIdx.x * PART + i % PART] =
            sums[i / PART][i % PART];
}

template <typename T>
static void run_gemm(Case &c, void (*kernel)(const T *, const T *, T *, int, int), int side, int depth, int tile,
                     int block_side)
{
    T *a = c.uniform<T>(side * depth), *b = c.uniform<T>(side * depth), *product = c.zeros<T>(side * side);
    c.run(
        [&] { kernel<<<dim3(side / tile, side / tile), dim3(block_side, block_side)>>>(a, b, product, side, depth); });
    c.result(product, side * side);
}

CASE(gemm_naive_384, WARM_AND_COLD) { run_gemm<float>(c, gemm_naive, 384, 384, 16, 16); }
CASE(gemm_tiled_512, WARM_AND_COLD) { run_gemm<float>(c, gemm_tiled<float, 32>, 512, 512, 32, 32); }
CASE(gemm_tiled_fp64_384, WARM) { run_gemm<double>(c, gemm_tiled<double, 16>, 384, 384, 16, 16); }
CASE(gemm_blocked_4x4_768, WARM) { run_gemm<float>(c, gemm_blocked<4>, 768, 384, 64, 16); }
CASE(gemm_blocked_8x8_2048, WARM) { run_gemm<float>(c, gemm_blocked<8>, 2048, 256, 128, 16); }

__global__ void gemv_warp_per_row(const float *matrix, const float *x, float *y, int width)
{
    int row = global_thread() / 32;
    float sum = 0;
    for (int k = threadIdx.x % 32; k < width; k += 32)
        sum += matrix[(size_t)row * width + k] * x[k];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        y[row] = sum;
}

static void run_gemv(Case &c, int rows, int width)
{
    float *matrix = c.uniform<float>(rows * width), *x = c.uniform<float>(width), *y = c.zeros<float>(rows);
    c.run([&] { gemv_warp_per_row<<<rows / 8, 256>>>(matrix, x, y, width); });
    c.result(y, rows);
}

CASE(gemv_2048, WARM_AND_COLD) { run_gemv(c, 2048, 2048); }
CASE(gemv_6000x4096, WARM) { run_gemv(c, 6000, 4096); }

__global__ void nearest_centre(const float *points, const float *centres, int *nearest, int centre_count, int features)
{
    float best = INFINITY;
    int best_centre = 0;
    for (int centre = 0; centre < centre_count; centre++) {
        float distance = 0;
        for (int k = 0; k < features; k++) {
            float difference = points[k * grid_threads() + global_thread()] - centres[centre * features + k];
            distance += difference * difference;
        }
        best_centre = distance < best ? centre : best_centre;
        best = fminf(best, distance);
    }
    nearest[global_thread()] = best_centre;
}

CASE(k_means_assign, WARM_AND_COLD)
{
    int count = 150 * KI, centre_count = 6, features = 34;
    float *points = c.uniform<float>(count * features), *centres = c.uniform<float>(centre_count * features);
    int *nearest = c.zeros<int>(count);
    c.run([&] { nearest_centre<<<count / 256, 256>>>(points, centres, nearest, centre_count, features); });
    c.result(nearest, count);
}
