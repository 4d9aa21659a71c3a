/* Typical kernels against the format's budget of 0.02 bytes a warp instruction, and random ones against entropy. */
#include "tests/support/test.h"
#include "tests/support/trace_builder.h"
#include "tests/traces/random_kernel.h"
#include "traces/survey.h"

#define ARRAY_A UINT64_C(0x7f3a40000000)
#define ARRAY_B UINT64_C(0x7f3a62000000)
#define ARRAY_C UINT64_C(0x7f3a84000000)

enum line { MATH, LOAD_A = 12, LOAD_B, LOAD_C, SHARED, STORE, WAIT, TENSOR_LOAD, EXIT };
static const char *const lines[] = {"FFMA",
                                    "FFMA",
                                    "FFMA",
                                    "FFMA",
                                    "FFMA",
                                    "FFMA",
                                    "FFMA",
                                    "FFMA",
                                    "FFMA",
                                    "FFMA",
                                    "FFMA",
                                    "FFMA",
                                    "LDG ; sets=1",
                                    "LDG ; sets=1",
                                    "LDG ; sets=1",
                                    "LDS ; sets=1",
                                    "STG ; sets=1",
                                    "SYNCS.PHASECHK ; sets=1 values=2",
                                    "UTMALDG ; values=12",
                                    "EXIT ; recorded",
                                    NULL};

struct cost {
    double bytes, instructions;
};

/* Of the whole file. */
static struct cost cost_of(void (*warp)(struct test_warp *), struct dimensions grid, uint32_t threads)
{
    struct trace *trace = build_trace(
        &(struct test_kernel){.lines = lines, .warp = warp, .threads = threads, .operation.launch.grid = grid});
    struct error error;
    CU_ASSERT(trace_verify(trace, &error));
    const struct trace_summary *summary = trace_summary(trace);
    struct cost cost = {(double)summary->file_bytes, (double)summary->operations[0].launch.warp_instructions};
    trace_close(trace);
    return cost;
}

/* A tenth of the budget, although these kernels are small and do less arithmetic than real ones. */
static bool is_tiny(struct cost cost)
{
    return cost.bytes < 0.002 * cost.instructions;
}

static void vector_add(struct test_warp *warp)
{
    warp_run(warp, MATH, LOAD_A);
    warp_access(warp, LOAD_A, ARRAY_A + 128 * warp->index, 4);
    warp_access(warp, LOAD_B, ARRAY_B + 128 * warp->index, 4);
    warp_access(warp, STORE, ARRAY_C + 128 * warp->index, 4);
    warp_run(warp, EXIT, 1);
}

TEST(a_vector_add_is_tiny)
{
    CU_ASSERT(is_tiny(cost_of(vector_add, (struct dimensions){16384, 1, 1}, 256)));
}

static void grid_stride(struct test_warp *warp)
{
    for (uint64_t line = warp->index; line < 200000; line += 1056) {
        warp_run(warp, MATH + 8, 4);
        warp_access(warp, LOAD_A, ARRAY_A + 128 * line, 4);
        warp_access(warp, STORE, ARRAY_C + 128 * line, 4);
    }
}

TEST(a_grid_stride_loop_is_tiny)
{
    CU_ASSERT(is_tiny(cost_of(grid_stride, (struct dimensions){132, 1, 1}, 256)));
}

/* Blocks of 16 x 16 threads on 256 x 256 matrices: a warp covers two rows. */
static void tile_access(struct test_warp *warp, uint32_t line, uint64_t matrix, uint64_t row, uint64_t column)
{
    struct lane_operands operands = strided_operands(ALL_LANES, 0, 0);
    for (uint64_t lane = 0; lane < WARP_LANES; lane++)
        operands.addresses[0][lane] =
            matrix + 4 * ((16 * row + 2 * warp->warp + lane / 16) * 256 + 16 * column + lane % 16);
    warp_operands(warp, line, &operands);
}

static void tiled_gemm(struct test_warp *warp)
{
    for (uint64_t k = 0; k < 16; k++) {
        tile_access(warp, LOAD_A, ARRAY_A, warp->block / 16, k);
        tile_access(warp, LOAD_B, ARRAY_B, k, warp->block % 16);
        for (uint64_t i = 0; i < 8; i++) {
            warp_access(warp, SHARED, 128 * warp->warp + 16 * i, 0);
            warp_run(warp, MATH, 4);
        }
    }
    tile_access(warp, STORE, ARRAY_C, warp->block / 16, warp->block % 16);
}

TEST(a_tiled_gemm_is_tiny)
{
    CU_ASSERT(is_tiny(cost_of(tiled_gemm, (struct dimensions){16, 16, 1}, 256)));
}

static void transpose(struct test_warp *warp)
{
    uint64_t x = warp->block % 100 * 32, y = warp->block / 100 * 8 + warp->warp;
    warp_run(warp, MATH, LOAD_A);
    warp_access(warp, LOAD_A, ARRAY_A + 4 * (y * 3200 + x), 4);
    warp_access(warp, STORE, ARRAY_C + 4 * (x * 1600 + y), 4 * 1600);
}

TEST(a_transpose_is_tiny)
{
    CU_ASSERT(is_tiny(cost_of(transpose, (struct dimensions){100, 200, 1}, 256)));
}

/* 512 x 128 x 64 points, of which those on the faces are left alone. */
static void stencil(struct test_warp *warp)
{
    uint64_t x = warp->block % 16, y = warp->block / 16 % 32 * 4 + warp->warp, z = warp->block / (16 * 32);
    uint64_t centre = 4 * ((z * 128 + y) * 512 + 32 * x);
    warp_run(warp, MATH, 6);
    if (y % 127 == 0 || z % 63 == 0)
        return;
    warp->mask = ALL_LANES << (x == 0) & ALL_LANES >> (x == 15);
    warp_run(warp, MATH, LOAD_A);
    warp_access(warp, LOAD_A, ARRAY_A + centre - 4, 4);
    warp_access(warp, LOAD_B, ARRAY_A + centre + 4 * 512, 4);
    warp_access(warp, LOAD_C, ARRAY_A + centre - 4 * 512 * 128, 4);
    warp_access(warp, STORE, ARRAY_C + centre, 4);
}

TEST(a_stencil_with_borders_is_tiny)
{
    CU_ASSERT(is_tiny(cost_of(stencil, (struct dimensions){16, 32, 64}, 128)));
}

/* Persistent blocks take tiles in a swizzled order. Warp 0 fills a ring of five stages, and the others wait for it. */
static void tensor_gemm(struct test_warp *warp)
{
    uint32_t turn = 0;
    for (uint32_t tile = (uint32_t)warp->block; tile < 512; tile += 132) {
        uint32_t row = tile / 128 * 8 + tile % 8, column = tile / 8 % 16;
        for (uint32_t k = 0; k < 64; k++, turn++) {
            uint32_t stage = turn % 5;
            struct lane_operands operands = strided_operands(ALL_LANES, 0x30000 + 8 * stage, 0);
            operands.values[MBARRIER_PARITY] = turn / 5 % 2;
            warp_operands(warp, WAIT, &operands);
            warp_run(warp, MATH, LOAD_A);
            const struct lane_operands load = {
                .mask = 1, .values = {0x400 + 0x8000 * stage, 0x30040 + 8 * stage, 0, 1, 64 * k, 128 * row}};
            if (warp->warp == 0)
                warp_operands(warp, TENSOR_LOAD, &load);
        }
        for (uint64_t i = 0; warp->warp && i < 16; i++)
            warp_access(warp, STORE, ARRAY_C + (128 * row + 16 * (warp->warp - 1) + i) * 8192 + 512 * column, 16);
    }
}

TEST(a_persistent_gemm_with_tensor_copies_is_tiny)
{
    CU_ASSERT(is_tiny(cost_of(tensor_gemm, (struct dimensions){132, 1, 1}, 288)));
}

static void gather(struct test_warp *warp)
{
    uint64_t state = mix_bits(warp->index);
    struct lane_operands operands = strided_operands(ALL_LANES, 0, 0);
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        operands.addresses[0][lane] = ARRAY_B + 16 * (next_random(&state) % (1 << 21));
    warp_access(warp, LOAD_A, ARRAY_A + 128 * warp->index, 4);
    warp_operands(warp, LOAD_B, &operands);
    warp_access(warp, STORE, ARRAY_C + 512 * warp->index, 16);
}

TEST(a_random_gather_is_within_a_tenth_of_its_entropy)
{
    double entropy_bytes = 16384.0 * WARP_LANES * 21 / 8;
    CU_ASSERT(cost_of(gather, (struct dimensions){2048, 1, 1}, 256).bytes < 1.1 * entropy_bytes);
}

static void coin_flips(struct test_warp *warp)
{
    uint64_t state = mix_bits(warp->index);
    for (uint64_t turn = 0; turn < 64; turn++) {
        warp->mask = ALL_LANES;
        warp_access(warp, LOAD_A, ARRAY_A + 128 * (64 * warp->index + turn), 4);
        warp->mask = (uint32_t)next_random(&state);
        warp_access(warp, STORE, ARRAY_C + 128 * (64 * warp->index + turn), 4);
        warp->mask = ~warp->mask;
        warp_run(warp, MATH, 4);
    }
}

TEST(random_divergence_is_within_a_third_of_its_entropy)
{
    double entropy_bytes = 1024.0 * 64 * WARP_LANES / 8;
    CU_ASSERT(cost_of(coin_flips, (struct dimensions){128, 1, 1}, 256).bytes < 1.33 * entropy_bytes);
}

static void row_lookup(struct test_warp *warp)
{
    uint64_t state = mix_bits(warp->index);
    for (uint64_t turn = 0; turn < 64; turn++) {
        uint64_t row = ARRAY_A + 1024 * (next_random(&state) % (1 << 18));
        warp_access(warp, LOAD_A, row, 16);
        warp_access(warp, LOAD_B, row + 512, 16);
    }
}

TEST(random_rows_are_within_a_half_of_their_entropy)
{
    double entropy_bytes = 1024.0 * 64 * 18 / 8;
    CU_ASSERT(cost_of(row_lookup, (struct dimensions){128, 1, 1}, 256).bytes < 1.5 * entropy_bytes);
}

TEST(a_repeated_launch_adds_only_its_operation)
{
    const struct test_kernel kernel = {.lines = lines, .warp = gather, .blocks = 64};
    struct trace *once = build_trace(&kernel);
    struct trace_writer *writer = build_begin();
    for (unsigned i = 0; i < 10; i++)
        build_kernel(writer, &kernel);
    struct trace *often = build_end(writer);
    CU_ASSERT(trace_summary(often)->file_bytes < trace_summary(once)->file_bytes + 100);
    trace_close(once);
    trace_close(often);
}
