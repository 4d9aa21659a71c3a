#include "tests/support/test.h"
#include "tests/support/trace_builder.h"
#include "tests/traces/random_kernel.h"

#include "common/array.h"

static void assert_round_trip(struct random_kernel kernel)
{
    struct error error;
    struct trace_writer *writer = build_begin();
    CU_ASSERT(random_kernel_write(&kernel, writer, &error));
    struct trace *trace = build_end(writer);
    CU_ASSERT_EQUAL(random_kernel_compare(&kernel, trace, 0, &error), READ_SAME);
    trace_close(trace);
}

TEST(small_random_kernels_come_back_unchanged)
{
    static const uint32_t disorders[] = {0, 1, 20, 100};
    for (uint64_t seed = 1; seed <= 60; seed++) {
        uint64_t state = seed;
        uint64_t bits = next_random(&state);
        assert_round_trip((struct random_kernel){.seed = seed,
                                                 .grid = {1 + (bits & 3), 1 + (bits >> 2 & 3), 1 + (bits >> 4 & 1)},
                                                 .threads = 1 + (bits >> 8 & 255),
                                                 .instruction_count = 1 + (bits >> 20 & 63),
                                                 .runs = 1 + (bits >> 30 & 31),
                                                 .disorder_percent = disorders[seed % COUNT_OF(disorders)]});
    }
}

TEST(long_warps_come_back_unchanged)
{
    assert_round_trip((struct random_kernel){1, {2, 1, 1}, 64, 50, .runs = 8000});
    assert_round_trip((struct random_kernel){2, {2, 1, 1}, 64, 50, .runs = 8000, .disorder_percent = 50});
}

TEST(code_with_more_sites_than_a_warp_has_slots_comes_back_unchanged)
{
    assert_round_trip((struct random_kernel){3, {2, 1, 1}, 32, 20000, .runs = 5000, .disorder_percent = 2});
    assert_round_trip((struct random_kernel){4, {2, 1, 1}, 32, 2500, .runs = 5000, .disorder_percent = 2});
}

TEST(a_grid_of_many_chunks_written_by_threads_comes_back_unchanged)
{
    assert_round_trip(
        (struct random_kernel){5, {90, 40, 3}, 224, 30, .runs = 3, .disorder_percent = 10, .writer_threads = 3});
}

static void cut_anywhere(struct test_warp *warp)
{
    warp_run(warp, 0, 1);
    warp_access(warp, 1, 0x1000, 8);
    warp_run(warp, 2, 1);
    warp->mask = 0xf;
    warp_run(warp, 3, 1);
}

TEST(runs_that_follow_on_with_one_mask_are_joined)
{
    static const char *const lines[] = {"MOV R2 = R1", "@P0 LDG.E.64 R4:2 = R2:2 ; write=1 wait=0 wait=2 sets=1", "NOP",
                                        "EXIT", NULL};
    struct trace *trace = build_trace(&(struct test_kernel){.lines = lines, .warp = cut_anywhere});
    struct error error;
    struct launch_reader *reader = launch_open(trace, 0, &error);
    struct block_trace *block = launch_read_block(reader, 0, &error);
    struct run run;
    struct operands operands;
    CU_ASSERT(cursor_next_run(block_warp(block, 0), &run));
    CU_ASSERT(run.first == 0 && run.count == 3 && run.active_mask == ALL_LANES);
    cursor_next_operands(block_warp(block, 0), &operands);
    CU_ASSERT(operands.addresses[0].base == 0x1000 && operands.addresses[0].pattern->offsets_bytes[31] == 248);
    CU_ASSERT(cursor_next_run(block_warp(block, 0), &run));
    CU_ASSERT(run.first == 3 && run.count == 1 && run.active_mask == 0xf);
    CU_ASSERT_FALSE(cursor_next_run(block_warp(block, 0), &run));
    CU_ASSERT_EQUAL(trace_code(trace, 0, &error)->instructions[1].control.wait_mask, 5);
    block_release(block);
    launch_close(reader);
    trace_close(trace);
}

enum { LOOP_TURNS = 700 };

static uint64_t scattered_address(uint64_t warp_index, uint64_t turn)
{
    return mix_bits(warp_index * LOOP_TURNS + turn) | 1;
}

static void scatter(struct test_warp *warp)
{
    for (uint64_t turn = 0; turn < LOOP_TURNS; turn++)
        warp_access(warp, 0, scattered_address(warp->index, turn), 0);
}

static bool block_is_scattered(struct launch_reader *reader, uint64_t index)
{
    struct error error;
    struct block_trace *block = launch_read_block(reader, index, &error);
    bool is_same = block;
    for (uint64_t turn = 0; is_same && turn < LOOP_TURNS; turn++) {
        struct run run;
        struct operands operands;
        is_same = cursor_next_run(block_warp(block, 0), &run);
        cursor_next_operands(block_warp(block, 0), &operands);
        is_same &= operands.addresses[0].base == scattered_address(index, turn);
    }
    block_release(block);
    return is_same;
}

/* 4,000 warps of 9.8 kB pass the 32 MiB that the writer holds in memory. */
TEST(warps_that_were_spilled_to_disk_come_back_unchanged)
{
    enum { BLOCKS = 4000 };
    static const char *const lines[] = {"LDG ; sets=1", NULL};
    struct trace *trace = build_trace(&(struct test_kernel){.lines = lines, .warp = scatter, .blocks = BLOCKS});
    struct error error;
    struct launch_reader *reader = launch_open(trace, 0, &error);
    for (uint64_t index = 0; index < BLOCKS; index += 3)
        CU_ASSERT(block_is_scattered(reader, index));
    CU_ASSERT_PTR_NULL(launch_read_block(reader, BLOCKS, &error));
    launch_close(reader);
    trace_close(trace);
}
