#include "frontend/accelsim/accelsim.h"

#include "common/array.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "traces/tensor_map.h"

#include <inttypes.h>
#include <stdio.h>

typedef ARRAY(uint64_t) address_list;

struct copy_case {
    uint64_t seed;
    unsigned width_bytes, fill_count;
    bool is_box;
    address_list addresses; /* of each transfer */
};

static uint64_t draw(struct copy_case *copy, uint64_t count)
{
    return mix_bits(++copy->seed) % count;
}

/* A box of three dimensions. Some lose rows, as an im2col copy does at an image's edge, and some are scattered. */
static struct copy_case draw_copy(uint64_t seed)
{
    struct copy_case copy = {.seed = seed << 32};
    copy.width_bytes = 1U << draw(&copy, 5);
    uint64_t kind = draw(&copy, 4), base = UINT64_C(0x7f0000000000) + 16 * draw(&copy, UINT64_C(1) << 30);
    uint64_t columns = 1 + draw(&copy, 64), rows = 1 + draw(&copy, 20), planes = 1 + draw(&copy, 3);
    uint64_t row_stride = kind == 1 ? columns * copy.width_bytes : 2048 + 16 * draw(&copy, 500);
    copy.is_box = kind == 0 && columns * copy.width_bytes <= 256;
    for (uint64_t row = 0; row < rows * planes; row++) {
        uint64_t start = kind == 3 ? base - draw(&copy, 1 << 30) : base + (row / rows << 24) + row % rows * row_stride;
        bool is_outside = kind == 2 && !draw(&copy, 4);
        copy.fill_count += is_outside ? columns : 0;
        for (uint64_t column = 0; column < columns && !is_outside; column++)
            CU_ASSERT_FATAL(array_push(&copy.addresses, start + column * copy.width_bytes));
    }
    return copy;
}

/* The count has the transfers out of bounds in it for odd seeds. */
static const char *write_copy(const struct copy_case *copy, uint64_t seed)
{
    const char *path = scratch_path("copy.traceg");
    FILE *file = fopen(path, "w");
    const uint64_t *addresses = copy->addresses.items;
    size_t count = copy->addresses.count, said_count = count + seed % 2 * copy->fill_count;
    fprintf(file,
            "-kernel name = k\n-grid dim = (1,1,1)\n-block dim = (1,1,1)\n-accelsim tracer version = 6\n#BEGIN_TB\n"
            "thread block = 0,0,0\nwarp = 0\ninsts = 2\n0000 00000001 0 UTMALDG.3D 0 %u 0x400 0 %zu %u ",
            copy->width_bytes, (count + copy->fill_count) * copy->width_bytes, copy->fill_count * copy->width_bytes);
    if (seed & 2)
        fprintf(file, "3 %zu", said_count);
    else
        fprintf(file, "4 0x%" PRIx64 " %zu", count ? addresses[0] : 0, said_count);
    for (size_t i = !(seed & 2); i < count; i++)
        fprintf(file, seed & 2 ? " 0x%" PRIx64 : " %" PRId64, addresses[i] - (seed & 2 ? 0 : addresses[i - 1]));
    fputs(" 0 0 NoVal\n0010 00000001 0 EXIT 0 0 0 0 NoVal\n#END_TB\n", file);
    fclose(file);
    return path;
}

static void check_copy(const struct copy_case *copy, struct trace *trace)
{
    struct error error;
    const struct launch *launch = &trace_summary(trace)->operations->launch;
    struct launch_reader *reader = launch_open(trace, 0, &error);
    struct block_trace *block = launch_read_block(reader, 0, &error);
    uint64_t moved_bytes = 0, counted_bytes = 0, wrong_bytes = 0, boxes = 0, width = copy->width_bytes;
    for (struct run run; cursor_next_run(block_warp(block, 0), &run) && run.first == 0; boxes++) {
        struct operands operands;
        struct tensor_layout layout;
        struct tensor_walk walk;
        cursor_next_operands(block_warp(block, 0), &operands);
        tensor_map_decode(&launch->tensor_maps[operands.values[BULK_TENSOR_MAP]], &layout);
        counted_bytes += tensor_box_bytes(&layout);
        tensor_walk_begin(&walk, &layout, operands.values);
        for (struct tensor_range range; tensor_walk_next(&walk, &range);)
            for (uint32_t i = 0; i < range.bytes; i++, moved_bytes++)
                wrong_bytes += moved_bytes / width >= copy->addresses.count ||
                               range.address + i != copy->addresses.items[moved_bytes / width] + moved_bytes % width;
    }
    CU_ASSERT(!wrong_bytes && moved_bytes == copy->addresses.count * width);
    CU_ASSERT_EQUAL(counted_bytes, moved_bytes + copy->fill_count * width);
    CU_ASSERT(!copy->is_box || boxes == 1);
    block_release(block);
    launch_close(reader);
}

TEST(an_imported_tensor_copy_moves_just_the_bytes_that_its_line_lists)
{
    for (uint64_t seed = 0; seed < 120; seed++) {
        struct error error;
        struct copy_case copy = draw_copy(seed);
        const char *path = scratch_path("copy.wct");
        CU_ASSERT_FATAL(accelsim_import(write_copy(&copy, seed), path, &(struct accelsim_notes){0}, &error));
        struct trace *trace = trace_open(path, &error);
        check_copy(&copy, trace);
        trace_close(trace);
        array_free(&copy.addresses);
    }
}
