/* The maps are as an H100's driver encoded them, but for the base address. */
#include "tests/support/test.h"
#include "traces/operands.h"
#include "traces/tensor_map.h"

#include <string.h>

enum { BASE = 0x10000000, MAP_WORDS = TENSOR_MAP_BYTES / 4 };

/* bf16, 1000 x 777 x 5, strides of 2048 and 1,638,400 bytes, a box of 64 x 96 x 1, swizzled by 128 bytes. */
static const uint32_t tiled[MAP_WORDS] = {BASE, 0, 0x46520, 0x80,       0x19000, 0, 0,      0, 0x3e7, 0x308,
                                          4,    0, 0,       0x3f000000, 0x5f,    0, 0x3000, 0, 0x400};

/* fp16, 64 channels of 56 x 30 x 8; corners (-1, -2) and (-3, -4); 32 channels of 128 pixels; every second column. */
static const uint32_t im2col[MAP_WORDS] = {BASE, 0, 0x60331, 8,          0x1c0,      0x3480, 0,      0, 0x3f, 0x37,
                                           0x1d, 7, 0,       0x1f000008, 0xfcfdfeff, 0x7f,   0x2000, 0, 0x10};

/* The same with three spatial dimensions: corners (-1, -2, -3) and (4, 5, -6); 16 channels of 1000 pixels. */
static const uint32_t im2col_5d[MAP_WORDS] = {BASE, 0,    0x60341, 8,         0xa0,       0xd20, 0x120c0, 0, 0x3f, 0x13,
                                              0x14, 0x15, 2,       0xf000440, 0x68a477df, 0x3e7, 0x7d00,  0, 0x10};

static struct tensor_layout layout_of(const uint32_t words[MAP_WORDS])
{
    struct tensor_map map;
    struct tensor_layout layout;
    memcpy(&map, words, sizeof map);
    tensor_map_decode(&map, &layout);
    return layout;
}

struct walked {
    uint32_t rows, bytes;
    uint64_t first, last;
};

static struct walked walk_with(const struct tensor_layout *layout, const uint32_t *values)
{
    struct walked walked = {0};
    struct tensor_walk walk;
    struct tensor_range range;
    for (tensor_walk_begin(&walk, layout, values); tensor_walk_next(&walk, &range); walked.rows++) {
        walked.first = walked.rows ? walked.first : range.address;
        walked.last = range.address;
        walked.bytes += range.bytes;
    }
    return walked;
}

static struct walked walk_at(const struct tensor_layout *layout, int32_t x, int32_t y, int32_t z)
{
    return walk_with(layout, (uint32_t[MAX_VALUES]){[BULK_COORDINATES] = x, y, z});
}

TEST(a_tiled_map_decodes_to_what_was_encoded)
{
    struct tensor_layout layout = layout_of(tiled);
    CU_ASSERT(layout.base == BASE && layout.rank == 3 && layout.element_bytes == 2 && !layout.is_im2col);
    CU_ASSERT(layout.sizes[0] == 1000 && layout.sizes[1] == 777 && layout.sizes[2] == 5);
    CU_ASSERT(layout.strides_bytes[1] == 2048 && layout.strides_bytes[2] == 1638400);
    CU_ASSERT_EQUAL(layout.swizzle_bytes, 128);
    CU_ASSERT_EQUAL(tensor_box_bytes(&layout), 64 * 96 * 2);
}

TEST(a_decoded_map_is_valid_and_encodes_to_the_drivers_bytes)
{
    const uint32_t *const maps[] = {tiled, im2col, im2col_5d};
    for (unsigned i = 0; i < 3; i++) {
        struct tensor_layout layout = layout_of(maps[i]);
        CU_ASSERT(tensor_layout_is_valid(&layout));
        CU_ASSERT(memcmp(tensor_map_encode(&layout).bytes, maps[i], TENSOR_MAP_BYTES) == 0);
    }
}

TEST(a_box_is_walked_by_rows_and_cut_at_the_edges)
{
    struct tensor_layout layout = layout_of(tiled);
    struct walked inside = walk_at(&layout, 64, 96, 2);
    CU_ASSERT(inside.rows == 96 && inside.bytes == 64 * 96 * 2);
    CU_ASSERT_EQUAL(inside.first, BASE + 64 * 2 + 96 * 2048 + 2 * 1638400);
    CU_ASSERT_EQUAL(inside.last, inside.first + 95 * 2048);
    CU_ASSERT_EQUAL(walk_at(&layout, 960, 768, 0).bytes, 40 * 9 * 2);
    CU_ASSERT_EQUAL(walk_at(&layout, -8, -6, 0).bytes, 56 * 90 * 2);
    CU_ASSERT_EQUAL(walk_at(&layout, 0, 0, 5).rows, 0);
}

TEST(an_im2col_map_decodes_to_what_was_encoded)
{
    struct tensor_layout layout = layout_of(im2col_5d);
    CU_ASSERT(layout.is_im2col && layout.rank == 5 && layout.steps[2] == 2 && layout.steps[3] == 3);
    CU_ASSERT(memcmp(layout.lower_corner, (int32_t[]){-1, -2, -3}, sizeof layout.lower_corner) == 0);
    CU_ASSERT(memcmp(layout.upper_corner, (int32_t[]){4, 5, -6}, sizeof layout.upper_corner) == 0);
    CU_ASSERT_EQUAL(tensor_box_bytes(&layout), 16 * 1000 * 2);
}

/* Columns -1, 1, ... 51 make 27 pixels a row, so 128 pixels end at the 20th of the fifth row. */
TEST(im2col_pixels_wrap_at_the_corners_and_are_moved_by_the_offsets)
{
    struct tensor_layout layout = layout_of(im2col);
    struct walked padded = walk_at(&layout, 0, -1, -2);
    CU_ASSERT_EQUAL(padded.rows, 26 + 26 + 19);
    struct walked moved =
        walk_with(&layout, (uint32_t[MAX_VALUES]){[BULK_COORDINATES] = 0, -1, -2, [BULK_IM2COL_OFFSETS] = 1, 2});
    CU_ASSERT(moved.rows == 128 && moved.first == BASE);
    CU_ASSERT_EQUAL(moved.last, BASE + (4 * 56 + 2 * 19) * 128);
}

TEST(any_bytes_give_a_walk_that_ends_within_its_box)
{
    for (uint64_t seed = 1; seed <= 500; seed++) {
        uint32_t words[MAP_WORDS];
        for (unsigned i = 0; i < MAP_WORDS; i++)
            words[i] = (uint32_t)mix_bits(seed * MAP_WORDS + i);
        struct tensor_layout layout = layout_of(words);
        CU_ASSERT(walk_at(&layout, 0, 1, 2).bytes <= tensor_box_bytes(&layout));
    }
}
