// Public kernels on square matrices: sums, transposes and products.
#ifndef VALIDATE_PUBLIC_MATRICES_CUH
#define VALIDATE_PUBLIC_MATRICES_CUH

constexpr int TILE = 32, TILE_ROWS = 8;

__device__ inline int global_x() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ inline int global_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

template <bool STRIDED> __global__ void matrix_add(const float *a, const float *b, float *c, int n)
{
    int at = STRIDED ? global_x() * n + global_y() : global_y() * n + global_x();
    if (at < n * n)
        c[at] = a[at] + b[at];
}

enum Move { STRAIGHT, STRIDED_WRITE, STRIDED_READ, STRIDED_LDG };

template <typename T, Move MOVE> __global__ void move_element(const T *a, const T *, T *b, int n)
{
    int x = global_x(), y = global_y();
    if (x >= n || y >= n)
        return;
    const T *from = a + (MOVE == STRIDED_READ || MOVE == STRIDED_LDG ? x * n + y : y * n + x);
    b[MOVE == STRIDED_WRITE ? x * n + y : y * n + x] = MOVE == STRIDED_LDG ? __ldg(from) : *from;
}

template <typename T, int PADDING> __global__ void transpose_shared(const T *a, const T *, T *b, int n)
{
    __shared__ T tile[TILE][TILE + PADDING];
    int x = global_x(), y = global_y();
    if (x < n && y < n)
        tile[threadIdx.y][threadIdx.x] = a[y * n + x];
    __syncthreads();
    int row = blockIdx.x * TILE + threadIdx.y, column = blockIdx.y * TILE + threadIdx.x;
    if (row < n && column < n)
        b[row * n + column] = tile[threadIdx.x][threadIdx.y];
}

template <bool TRANSPOSES> __global__ void move_tile(const float *a, const float *, float *b, int n)
{
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int down = 0; down < TILE; down += TILE_ROWS)
        b[TRANSPOSES ? x * n + y + down : (y + down) * n + x] = a[(y + down) * n + x];
}

template <bool TRANSPOSES, int PADDING> __global__ void move_tile_shared(const float *a, const float *, float *b, int n)
{
    __shared__ float tile[TILE][TILE + PADDING];
    int tx = threadIdx.x, ty = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    for (int down = 0; down < TILE; down += TILE_ROWS)
        tile[ty + down][tx] = a[(top + ty + down) * n + left + tx];
    __syncthreads();
    for (int down = 0; down < TILE; down += TILE_ROWS)
        if (TRANSPOSES)
            b[(left + ty + down) * n + top + tx] = tile[tx][ty + down];
        else
            b[(top + ty + down) * n + left + tx] = tile[ty + down][tx];
}

// A whole product has `depth` = n and runs every block. An excerpt stops early in both.
struct Product {
    const float *a, *b;
    float *c;
    int n, depth, blocks;
    float alpha, beta;

    __device__ bool skips_block() const { return blockIdx.y * gridDim.x + blockIdx.x >= blocks; }

    template <bool SCALES> __device__ void store(int row, int column, float sum) const
    {
        c[row * n + column] = SCALES ? alpha * sum + beta * c[row * n + column] : sum;
    }
};

enum Mapping { COALESCED, STRIDED, BY_COLUMN };

template <Mapping MAPPING, bool SCALES> __global__ void product_global(Product p)
{
    int row = MAPPING == COALESCED ? global_y() : MAPPING == STRIDED ? global_x() : blockIdx.x * TILE + threadIdx.y;
    int column = MAPPING == COALESCED ? global_x() : MAPPING == STRIDED ? global_y() : blockIdx.y * TILE + threadIdx.x;
    if (p.skips_block() || (SCALES && MAPPING != COALESCED && (row >= p.n || column >= p.n)))
        return;
    float sum = 0;
    for (int k = 0; k < p.depth; k++)
        sum += p.a[row * p.n + k] * p.b[k * p.n + column];
    p.store<SCALES>(row, column, sum);
}

// The scaling one, SGEMM's, has blocks of one dimension.
template <int T, Mapping MAPPING, bool SCALES> __global__ void product_shared(Product p)
{
    __shared__ float of_a[T][T], of_b[T][T];
    if (p.skips_block())
        return;
    int tx = SCALES ? threadIdx.x % T : threadIdx.x, ty = SCALES ? threadIdx.x / T : threadIdx.y;
    int down = MAPPING == STRIDED ? tx : ty, across = MAPPING == STRIDED ? ty : tx;
    int row = (MAPPING == STRIDED ? blockIdx.x : blockIdx.y) * T + down;
    int column = (MAPPING == STRIDED ? blockIdx.y : blockIdx.x) * T + across;
    float sum = 0;
    for (int step = 0; step < p.depth / T; step++) {
        of_a[down][across] = p.a[row * p.n + step * T + across];
        of_b[down][across] = p.b[(step * T + down) * p.n + column];
        __syncthreads();
        for (int k = 0; k < T; k++)
            sum += of_a[down][k] * of_b[k][across];
        __syncthreads();
    }
    p.store<SCALES>(row, column, sum);
}

// A block makes SIDE by SIDE of C, and a thread 8 rows by COLUMNS of that.
template <int SIDE, int COLUMNS> __global__ void product_blocked(Product p)
{
    constexpr int STEP = 8, ROWS = 8, THREADS = SIDE * SIDE / (ROWS * COLUMNS);
    __shared__ float of_a[SIDE * STEP], of_b[STEP * SIDE];
    if (p.skips_block())
        return;
    int t = threadIdx.x, top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    int first_row = t / (SIDE / COLUMNS) * ROWS, first_column = t % (SIDE / COLUMNS) * COLUMNS;
    float sums[ROWS][COLUMNS] = {};
    for (int first_k = 0; first_k < p.depth; first_k += STEP) {
#pragma unroll
        for (int done = 0; done < SIDE * STEP; done += THREADS)
            of_a[done + t] = p.a[(top + (done + t) / STEP) * p.n + first_k + t % STEP];
#pragma unroll
        for (int done = 0; done < SIDE * STEP; done += THREADS)
            of_b[done + t] = p.b[(first_k + (done + t) / SIDE) * p.n + left + t % SIDE];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < STEP; k++)
#pragma unroll
            for (int i = 0; i < ROWS; i++)
#pragma unroll
                for (int j = 0; j < COLUMNS; j++)
                    sums[i][j] += of_a[(first_row + i) * STEP + k] * of_b[k * SIDE + first_column + j];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < ROWS; i++)
#pragma unroll
        for (int j = 0; j < COLUMNS; j++)
            p.store<true>(top + first_row + i, left + first_column + j, sums[i][j]);
}

#endif
