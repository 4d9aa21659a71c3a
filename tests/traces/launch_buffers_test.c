/* Launches that share an earlier one's blocks, on buffers of their own. */
#include "common/array.h"
#include "tests/support/test.h"
#include "tests/support/trace_builder.h"
#include "traces/launch_buffers.h"

#include <string.h>

enum { TABLE = 0x10000, FIRST_WEIGHTS = 0x200000, OTHER_WEIGHTS = 0x900000, UNLISTED = 0x700000, BYTES = 256 };

static const char *const lines[] = {"LDG.E R2 = R4:2 ; write=0 sets=1", "EXIT ; wait=0", NULL};
static const uint64_t traced_addresses[] = {TABLE, FIRST_WEIGHTS, FIRST_WEIGHTS + BYTES / 2, UNLISTED};

static void read_each_address(struct test_warp *warp)
{
    for (size_t i = 0; i < COUNT_OF(traced_addresses); i++)
        warp_access(warp, 0, traced_addresses[i], 4);
    warp_run(warp, 1, 1);
}

static struct trace_writer *begin_with_original(const struct launch_buffer buffers[2])
{
    struct trace_writer *writer = build_begin();
    struct operation operation = {.launch = {.distinct = 7, .whole_grid = {9, 8, 1}, .buffer_count = 2, buffers}};
    build_kernel(writer, &(struct test_kernel){.lines = lines, .warp = read_each_address, .operation = operation});
    return writer;
}

static void check_addresses(struct trace *trace, uint32_t operation, const uint64_t *expected)
{
    struct error error;
    struct launch_reader *reader = launch_open(trace, operation, &error);
    CU_ASSERT_FATAL(reader != NULL);
    struct block_trace *block = launch_read_block(reader, 0, &error);
    for (size_t i = 0; i < COUNT_OF(traced_addresses); i++) {
        struct run run;
        struct operands operands;
        CU_ASSERT(cursor_next_run(block_warp(block, 0), &run));
        cursor_next_operands(block_warp(block, 0), &operands);
        CU_ASSERT_EQUAL(operands.addresses[0].base, expected[i]);
    }
    block_release(block);
    launch_close(reader);
}

TEST(a_repeat_reads_the_shared_blocks_at_its_own_addresses)
{
    struct launch_buffer buffers[] = {
        {TABLE, BYTES, TABLE, 128, .is_read = true},
        {FIRST_WEIGHTS, BYTES, FIRST_WEIGHTS, 256, .is_written = true, .is_partial = true}};
    struct trace_writer *writer = begin_with_original(buffers);
    struct error error;
    buffers[1].address = OTHER_WEIGHTS;
    CU_ASSERT(trace_writer_repeat_launch(writer, 0, &(struct operation){.launch.buffers = buffers}, &error));
    struct trace *trace = build_end(writer);
    check_addresses(trace, 0, traced_addresses);
    check_addresses(trace, 1, (uint64_t[]){TABLE, OTHER_WEIGHTS, OTHER_WEIGHTS + BYTES / 2, UNLISTED});
    const struct launch *repeat = &trace_summary(trace)->operations[1].launch;
    CU_ASSERT(repeat->distinct == 7 && repeat->whole_grid.y == 8 && repeat->buffers[0].sampled_bytes == 128);
    CU_ASSERT(!repeat->buffers[1].is_read && repeat->buffers[1].is_written && repeat->buffers[1].is_partial);
    trace_close(trace);
}

TEST(buffers_that_overlap_or_are_empty_are_refused)
{
    const struct launch_buffer good[] = {{TABLE, BYTES, TABLE, .is_read = true},
                                         {FIRST_WEIGHTS, BYTES, FIRST_WEIGHTS, .is_read = true}};
    const struct launch_buffer bad[][2] = {{good[1], good[0]},
                                           {good[0], {OTHER_WEIGHTS, BYTES, TABLE + BYTES - 1, .is_read = true}},
                                           {good[0], {OTHER_WEIGHTS, 0, FIRST_WEIGHTS, .is_read = true}}};
    struct trace_writer *writer = begin_with_original(good);
    struct error error;
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        CU_ASSERT(!trace_writer_repeat_launch(writer, 0, &(struct operation){.launch.buffers = bad[i]}, &error));
        CU_ASSERT(strstr(error.message, "buffer") != NULL);
    }
    trace_writer_discard(writer);
}
