// Indirect access: sparse matrices, gathers, scatters and a graph search.
#include "../case.cuh"

struct SparseRows {
    int rows;
    const unsigned *starts, *columns;
    const float *values;
};

// Row lengths vary from 1 to `longest`; columns lie within `band` of the diagonal.
static SparseRows random_rows(Case &c, int rows, int longest, int band)
{
    std::vector<unsigned> starts = {0}, columns;
    for (int row = 0; row < rows; row++) {
        for (int left = 1 + c.random_bits() % longest; left > 0; left--)
            columns.push_back((row + c.random_bits() % band) % rows);
        std::sort(columns.begin() + starts.back(), columns.end());
        starts.push_back(columns.size());
    }
    return {rows, c.upload(starts), c.upload(columns), c.uniform<float>(columns.size())};
}

__global__ void spmv_thread_per_row(SparseRows matrix, const float *x, float *y)
{
    int row = global_thread();
    if (row >= matrix.rows)
        return;
    float sum = 0;
    for (unsigned k = matrix.starts[row]; k < matrix.starts[row + 1]; k++)
        sum += matrix.values[k] * x[matrix.columns[k]];
    y[row] = sum;
}

__global__ void spmv_warp_per_row(SparseRows matrix, const float *x, float *y)
{
    int row = global_thread() / 32;
    float sum = 0;
    for (unsigned k = matrix.starts[row] + threadIdx.x % 32; k < matrix.starts[row + 1]; k += 32)
        sum += matrix.values[k] * x[matrix.columns[k]];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        y[row] = sum;
}

CASE(spmv_csr_thread_per_row, WARM_AND_COLD)
{
    SparseRows matrix = random_rows(c, 8000, 30, 2000);
    float *x = c.uniform<float>(matrix.rows), *y = c.zeros<float>(matrix.rows);
    c.run([&] { spmv_thread_per_row<<<blocks_for(matrix.rows, 128), 128>>>(matrix, x, y); });
    c.result(y, matrix.rows);
}

CASE(spmv_csr_warp_per_row, WARM_AND_COLD)
{
    SparseRows matrix = random_rows(c, 20000, 150, 20000);
    float *x = c.uniform<float>(matrix.rows), *y = c.zeros<float>(matrix.rows);
    c.run([&] { spmv_warp_per_row<<<matrix.rows / 8, 256>>>(matrix, x, y); });
    c.result(y, matrix.rows);
}

__global__ void spmv_ell(const unsigned *columns, const double *values, const double *x, double *y, int width)
{
    double sum = 0;
    for (int k = 0, i = global_thread(); k < width; k++, i += grid_threads())
        sum += values[i] * x[columns[i]];
    y[global_thread()] = sum;
}

CASE(spmv_ell_laplacian, WARM_AND_COLD)
{
    constexpr int SIDE = 96, ROWS = SIDE * SIDE * SIDE, WIDTH = 7;
    const int offsets[WIDTH] = {-SIDE * SIDE, -SIDE, -1, 0, 1, SIDE, SIDE * SIDE};
    unsigned *columns =
        c.generate<unsigned>(ROWS * WIDTH, [&](int i) { return (i % ROWS + offsets[i / ROWS] + ROWS) % ROWS; });
    double *values = c.uniform<double>(ROWS * WIDTH), *x = c.uniform<double>(ROWS), *y = c.zeros<double>(ROWS);
    c.run([&] { spmv_ell<<<ROWS / 256, 256>>>(columns, values, x, y, WIDTH); });
    c.result(y, ROWS);
}

__global__ void gather(const float *table, const unsigned *indices, float *out)
{
    out[global_thread()] = table[indices[global_thread()]];
}

static void run_gather(Case &c, int count, int table_size)
{
    float *table = c.uniform<float>(table_size), *out = c.zeros<float>(count);
    unsigned *indices = c.indices(count, table_size);
    c.run([&] { gather<<<count / 256, 256>>>(table, indices, out); });
    c.result(out, count);
}

CASE(gather_from_4mb, WARM_AND_COLD) { run_gather(c, 256 * KI, MI); }
CASE(gather_from_512mb, WARM_AND_COLD) { run_gather(c, 2 * MI, 128 * MI); }

__global__ void scatter(const float *in, const unsigned *places, float *out, size_t spacing)
{
    out[places[global_thread()] * spacing] = in[global_thread()];
}

static void run_scatter(Case &c, size_t count, size_t spacing)
{
    float *in = c.uniform<float>(count), *out = c.zeros<float>(count * spacing);
    unsigned *places = c.upload(c.permutation(count));
    c.run([&] { scatter<<<count / 256, 256>>>(in, places, out, spacing); });
    c.result(out, count * spacing);
}

CASE(scatter_into_2mb, WARM_AND_COLD) { run_scatter(c, 160 * KI, 3); }
CASE(scatter_into_160mb, WARM) { run_scatter(c, 1536 * KI, 27); }

__global__ void gather_rows(const float4 *table, const unsigned *rows, float4 *out)
{
    out[global_thread()] = table[(size_t)rows[global_thread() / 32] * 32 + threadIdx.x % 32];
}

CASE(gather_512_byte_rows, WARM_AND_COLD)
{
    int table_rows = 400000, count = 32 * KI;
    float *table = c.uniform<float>(table_rows * 128), *out = c.zeros<float>(count * 128);
    unsigned *rows = c.indices(count, table_rows);
    c.run([&] { gather_rows<<<count / 4, 128>>>((float4 *)table, rows, (float4 *)out); });
    c.result(out, count * 128);
}

__global__ void expand_frontier(SparseRows graph, const unsigned *levels, unsigned level, uint8_t *next_frontier)
{
    int node = global_thread();
    if (node >= graph.rows || levels[node] != level)
        return;
    for (unsigned k = graph.starts[node]; k < graph.starts[node + 1]; k++)
        if (levels[graph.columns[k]] > level)
            next_frontier[graph.columns[k]] = 1;
}

CASE(breadth_first_step, WARM_AND_COLD)
{
    SparseRows graph = random_rows(c, 60000, 12, 60000);
    unsigned *levels = c.indices(graph.rows, 8);
    uint8_t *next_frontier = c.zeros<uint8_t>(graph.rows);
    c.run([&] { expand_frontier<<<blocks_for(graph.rows, 512), 512>>>(graph, levels, 3, next_frontier); });
    c.result(next_frontier, graph.rows);
}
