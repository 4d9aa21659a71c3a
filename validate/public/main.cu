// Runs rows of the public tables, each given as kernel,dtype,size,grid,block, and prints a CSV row for each launch.
#include "matrices.cuh"
#include "row.cuh"
#include "vectors.cuh"

#include <cmath>
#include <cstring>
#include <map>
#include <numeric>

template <typename T> using Plain = void (*)(const T *, const T *, T *, int);
using Runner = std::function<void(Row &)>;

// `arrays` counts those that are read or written in full.
template <typename T> static Runner on_vectors(Plain<T> kernel, size_t arrays)
{
    return [=](Row &row) {
        bool loops = row.blocks() * row.block.x < row.n;
        size_t piece = loops ? row.blocks() * row.block.x : row.block.x;
        Pass pass(row, divide_up(row.n, piece), piece, piece * arrays * sizeof(T));
        size_t items = pass.pieces_run() * piece;
        T *a = row.array<T>(items), *b = row.array<T>(items), *c = row.array<T>(items);
        pass.run(
            row, [&] { Row::copy_zeros(a, items), Row::copy_zeros(b, items); },
            [&](size_t first, size_t count) {
                size_t at = first * piece;
                kernel<<<loops ? row.blocks() : count, row.block>>>(a + at, b + at, c + at,
                                                                    std::min(count * piece, row.n));
            });
    };
}

template <typename T> static Runner on_matrices(Plain<T> kernel, size_t arrays)
{
    return [=](Row &row) {
        size_t piece_rows = divide_up(row.n, row.grid.y), items = row.n * row.n;
        Pass pass(row, row.grid.y, row.grid.x * row.block_threads(), piece_rows * row.n * arrays * sizeof(T));
        // Moving down the diagonal gives fresh data, whether the kernel takes rows or columns.
        auto offset = [&](size_t piece) { return divide_up(piece * piece_rows, TILE) * TILE * (row.n + 1); };
        size_t room = items + (pass.is_whole ? 0 : offset(pass.pieces_run()));
        T *a = row.array<T>(room), *b = row.array<T>(room), *c = row.array<T>(room);
        pass.run(
            row, [&] { Row::copy_zeros(a, items), Row::copy_zeros(b, arrays > 2 ? items : 1); },
            [&](size_t first, size_t count) {
                size_t at = offset(first);
                kernel<<<dim3(row.grid.x, count), row.block>>>(a + at, b + at, c + at, row.n);
            });
    };
}

template <typename Kernel> static size_t ballast_for_two_blocks(Kernel kernel, int threads)
{
    constexpr int CARVEOUT_PERCENT = 16, STEP_BYTES = 512;
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, CARVEOUT_PERCENT));
    for (size_t bytes = STEP_BYTES;; bytes += STEP_BYTES) {
        int per_sm = 0;
        check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, kernel, threads, bytes));
        if (per_sm <= 2)
            return bytes;
    }
}

template <Capped KIND> static Runner on_two_blocks_per_sm(size_t arrays)
{
    return [=](Row &row) {
        size_t piece = row.block.x, ballast_bytes = ballast_for_two_blocks(capped<KIND>, piece);
        Pass pass(row, row.blocks(), piece, piece * arrays * sizeof(double));
        size_t items = pass.pieces_run() * piece;
        double *a = row.array<double>(items), *b = row.array<double>(items);
        double *c = row.array<double>(items), *d = row.array<double>(items);
        pass.run(
            row, [] {},
            [&](size_t first, size_t count) {
                size_t at = first * piece;
                capped<KIND><<<count, piece, ballast_bytes>>>(a + at, b + at, c + at, d + at, count * piece, false);
            });
    };
}

static void run_reread(Row &row)
{
    size_t block_bytes = SLABS * CHUNK * sizeof(double);
    double *buffer = row.array<double>(row.n / sizeof(double)), *out = row.array<double>(1);
    Pass(row, row.blocks(), row.block.x, block_bytes, 1)
        .run(
            row, [] {},
            [&](size_t first, size_t count) { reread<<<count, row.block>>>(buffer, out, row.n / block_bytes, first); });
}

static void run_pointer_chase(Row &row)
{
    constexpr size_t LINE_WORDS = 16, LOADS = 1000000, SHORTER = 8000, LONGER = 24000;
    size_t lines = row.n / (LINE_WORDS * sizeof(void *));
    // A stride near the golden section has no more locality than a random order, and its trace is small.
    size_t stride = lines * 618 / 1000;
    while (std::gcd(stride, lines) != 1)
        stride++;

    std::vector<void *> chain(lines * LINE_WORDS);
    void **buffer = row.array<void *>(chain.size()), **place = row.array<void *>(1);
    auto word_of = [&](size_t load) { return load * stride % lines * LINE_WORDS + load / lines % LINE_WORDS; };
    for (size_t load = 0; load < chain.size(); load++)
        chain[word_of(load)] = buffer + word_of(load + 1);
    check(cudaMemcpy(buffer, chain.data(), chain.size() * sizeof(void *), cudaMemcpyHostToDevice));
    check(cudaMemcpy(place, &chain[word_of(chain.size() - 1)], sizeof(void *), cudaMemcpyHostToDevice));
    check(cudaFuncSetAttribute(pointer_chase, cudaFuncAttributePreferredSharedMemoryCarveout, 0));

    auto chase = [&](size_t loads) { pointer_chase<<<1, 1>>>(place, loads); };
    if (row.is_exact)
        return row.run_whole([] {}, [&] { chase(LOADS); });
    walk_lines<<<1, MAX_BLOCK>>>(buffer, lines, stride, place);
    row.weigh_launch(0);
    row.run_excerpts(SHORTER, LONGER, LOADS, 1, chase);
}

template <typename T> static void run_sqrt_loop(Row &row)
{
    constexpr size_t TURNS = 10000, STEP_TURNS = 8;
    T *values = row.array<T>(row.n);
    run_loop(
        row, sqrt_loop<T>, TURNS, STEP_TURNS, [] {},
        [&](size_t blocks, size_t turns) {
            Row::copy_zeros(values, row.n);
            sqrt_loop<<<blocks, row.block>>>(values, std::sqrt(T(turns)), row.n);
        });
}

static Runner on_product(void (*kernel)(Product), size_t step_turns = TILE)
{
    return [=](Row &row) {
        size_t items = row.n * row.n;
        float *a = row.array<float>(items), *b = row.array<float>(items), *c = row.array<float>(items);
        run_loop(
            row, kernel, row.n, step_turns, [&] { Row::copy_zeros(a, items), Row::copy_zeros(b, items); },
            [&](size_t blocks, size_t depth) {
                dim3 grid(std::min<size_t>(row.grid.x, blocks), divide_up(blocks, row.grid.x));
                kernel<<<grid, row.block>>>(Product{a, b, c, int(row.n), int(depth), int(blocks), 0.5F, 3});
            });
    };
}

template <Mapping MAPPING> static void run_product_shared(Row &row)
{
    on_product(row.block.x == 8    ? product_shared<8, MAPPING, false>
               : row.block.x == 16 ? product_shared<16, MAPPING, false>
                                   : product_shared<32, MAPPING, false>)(row);
}

template <typename T> static void add_typed_runners(std::map<std::string, Runner> &runners, const std::string &dtype)
{
    runners.insert({
        {"vector_add," + dtype, on_vectors<T>(vector_add<T>, 3)},
        {"sqrt_loop," + dtype, run_sqrt_loop<T>},
        {"matrix_copy," + dtype, on_matrices<T>(move_element<T, STRAIGHT>, 2)},
        {"transpose_strided_write," + dtype, on_matrices<T>(move_element<T, STRIDED_WRITE>, 2)},
        {"transpose_strided_read," + dtype, on_matrices<T>(move_element<T, STRIDED_READ>, 2)},
        {"transpose_strided_ldg," + dtype, on_matrices<T>(move_element<T, STRIDED_LDG>, 2)},
        {"transpose_shared," + dtype, on_matrices<T>(transpose_shared<T, 0>, 2)},
        {"transpose_padded," + dtype, on_matrices<T>(transpose_shared<T, 1>, 2)},
    });
}

// By kernel and element type.
static std::map<std::string, Runner> all_runners()
{
    std::map<std::string, Runner> runners = {
        {"dot_product,fp32", on_vectors<float>(dot_product<float>, 2)},
        {"stream_dot,fp64", on_vectors<double>(stream_dot, 2)},
        {"stream_copy,fp64", on_vectors<double>(stream<COPY>, 2)},
        {"stream_mul,fp64", on_vectors<double>(stream<MULTIPLY>, 2)},
        {"stream_add,fp64", on_vectors<double>(stream<ADD>, 3)},
        {"stream_triad,fp64", on_vectors<double>(stream<TRIAD>, 3)},
        {"capped_fill,fp64", on_two_blocks_per_sm<FILL>(1)},
        {"capped_read,fp64", on_two_blocks_per_sm<READ>(1)},
        {"capped_scale,fp64", on_two_blocks_per_sm<SCALE>(2)},
        {"capped_triad,fp64", on_two_blocks_per_sm<TRIAD3>(3)},
        {"capped_triad4,fp64", on_two_blocks_per_sm<TRIAD4>(4)},
        {"capped_stencil3,fp64", on_two_blocks_per_sm<STENCIL>(2)},
        {"reread,fp64", run_reread},
        {"pointer_chase,int64", run_pointer_chase},
        {"matrix_add,fp32", on_matrices<float>(matrix_add<false>, 3)},
        {"matrix_add_strided,fp32", on_matrices<float>(matrix_add<true>, 3)},
        {"tile_copy,fp32", on_matrices<float>(move_tile<false>, 2)},
        {"tile_transpose_naive,fp32", on_matrices<float>(move_tile<true>, 2)},
        {"tile_copy_shared,fp32", on_matrices<float>(move_tile_shared<false, 0>, 2)},
        {"tile_transpose_shared,fp32", on_matrices<float>(move_tile_shared<true, 0>, 2)},
        {"tile_transpose_padded,fp32", on_matrices<float>(move_tile_shared<true, 1>, 2)},
        {"matmul_global,fp32", on_product(product_global<COALESCED, false>)},
        {"matmul_global_strided,fp32", on_product(product_global<STRIDED, false>)},
        {"matmul_shared,fp32", run_product_shared<COALESCED>},
        {"matmul_shared_strided,fp32", run_product_shared<STRIDED>},
        {"sgemm_naive,fp32", on_product(product_global<COALESCED, true>)},
        {"sgemm_strided,fp32", on_product(product_global<STRIDED, true>)},
        {"sgemm_naive_by_column,fp32", on_product(product_global<BY_COLUMN, true>)},
        {"sgemm_shared,fp32", on_product(product_shared<TILE, COALESCED, true>)},
        {"sgemm_8x1,fp32", on_product(product_blocked<64, 1>, 16)},
        {"sgemm_8x8,fp32", on_product(product_blocked<128, 8>, 8)},
    };
    add_typed_runners<float>(runners, "fp32");
    add_typed_runners<double>(runners, "fp64");
    return runners;
}

static bool parse_shape(const char *text, dim3 &shape)
{
    return sscanf(text, "%ux%u", &shape.x, &shape.y) >= 1 && shape.x > 0 && shape.y > 0;
}

static bool run_row(Row &row)
{
    static const std::map<std::string, Runner> runners = all_runners();
    char kernel[64], dtype[16], grid[32], block[32];
    if (sscanf(row.text.c_str(), "%63[^,],%15[^,],%zu,%31[^,],%31s", kernel, dtype, &row.n, grid, block) != 5 ||
        row.n == 0 || !parse_shape(grid, row.grid) || !parse_shape(block, row.block))
        return false;
    auto runner = runners.find(std::string(kernel) + "," + dtype);
    if (runner != runners.end())
        runner->second(row);
    return runner != runners.end();
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fprintf(stderr, "usage: %s warm|copied exact|excerpts KERNEL,DTYPE,SIZE,GRID,BLOCK...\n", argv[0]);
        return 2;
    }
    puts("kernel,dtype,size,grid,block,weight");
    for (int i = 3; i < argc; i++) {
        Row row;
        row.text = argv[i];
        row.is_warm = strcmp(argv[1], "warm") == 0;
        row.is_exact = strcmp(argv[2], "exact") == 0;
        check(cudaGetDeviceProperties(&row.card, 0));
        if (!run_row(row))
            fprintf(stderr, "left out %s: there is no such kernel or shape\n", argv[i]);
    }
    return 0;
}
