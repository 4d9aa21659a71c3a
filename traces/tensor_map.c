/* The fields' places come from the code that ptxas emits for tensormap.replace, and from maps that the driver encoded
 * from known parameters, which the tests keep. */
#include "traces/tensor_map.h"

#include "traces/operands.h"

#include <string.h>

enum word { WORD_FORMAT = 2, WORD_STRIDES, WORD_STRIDE_TOPS = 7, WORD_SIZES, WORD_STEPS = 13, WORD_BOX, WORD_PIXELS };
enum { STRIDE_UNIT_BYTES = 16, CORNER_BITS = 16, PIXEL_BITS = 10 };
enum { MAX_BOX_BYTES = 256 << 10 }; /* more than any shared memory */

static uint32_t field(const struct tensor_map *map, unsigned word, unsigned first, unsigned count)
{
    uint32_t bits;
    memcpy(&bits, map->bytes + word * sizeof bits, sizeof bits);
    return (uint32_t)(bits >> first & ((UINT64_C(1) << count) - 1));
}

static int32_t signed_field(const struct tensor_map *map, unsigned word, unsigned first, unsigned count)
{
    int32_t sign = 1 << (count - 1);
    return ((int32_t)field(map, word, first, count) ^ sign) - sign;
}

static uint32_t element_bytes_of(const struct tensor_map *map)
{
    /* u8, u16, u32, s32, u64, s64, f16, f32, f32.ftz, f64, bf16, tf32, tf32.ftz */
    static const uint8_t by_type[16] = {1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4, 1, 1, 1};
    return by_type[field(map, WORD_FORMAT, 7, 4)];
}

/* The spatial dimensions share 16 bits for each corner. */
static void decode_im2col(const struct tensor_map *map, struct tensor_layout *layout)
{
    unsigned bits = CORNER_BITS / (layout->rank - 2);
    for (unsigned i = 0; i + 2 < layout->rank; i++) {
        layout->lower_corner[i] = signed_field(map, WORD_BOX, i * bits, bits);
        layout->upper_corner[i] = signed_field(map, WORD_BOX, CORNER_BITS + i * bits, bits);
    }
    layout->pixels = field(map, WORD_PIXELS, 0, PIXEL_BITS) + 1;
}

void tensor_map_decode(const struct tensor_map *map, struct tensor_layout *layout)
{
    uint32_t swizzle = field(map, WORD_FORMAT, 13, 2), promotion = field(map, WORD_FORMAT, 17, 2);
    *layout = (struct tensor_layout){
        .base = (uint64_t)field(map, 1, 0, 32) << 32 | field(map, 0, 0, 32),
        .rank = (uint32_t)min_u64(field(map, WORD_FORMAT, 4, 3) + 1, TENSOR_MAX_RANK),
        .element_bytes = element_bytes_of(map),
        .swizzle_bytes = swizzle ? 16U << swizzle : 0,
        .l2_promotion_bytes = promotion ? 32U << promotion : 0,
    };
    layout->is_im2col = field(map, WORD_FORMAT, 0, 1) && layout->rank > 2;
    layout->strides_bytes[0] = layout->element_bytes;
    layout->box[0] = field(map, WORD_STEPS, 24, 8) + 1;
    for (unsigned i = 0; i < layout->rank; i++) {
        layout->sizes[i] = (uint64_t)field(map, WORD_SIZES + i, 0, 32) + 1;
        layout->steps[i] = field(map, WORD_STEPS, 3 * i, 3) + 1;
    }
    for (unsigned i = 1; i < layout->rank; i++) {
        uint64_t top = field(map, WORD_STRIDE_TOPS, 4 * (i - 1), 4);
        layout->strides_bytes[i] = (top << 32 | field(map, WORD_STRIDES + i - 1, 0, 32)) * STRIDE_UNIT_BYTES;
        layout->box[i] = layout->is_im2col ? 0 : field(map, WORD_BOX, 8 * (i - 1), 8) + 1;
    }
    if (layout->is_im2col)
        decode_im2col(map, layout);
}

struct tensor_map tensor_map_encode(const struct tensor_layout *layout)
{
    static const uint32_t type_by_bytes[] = {[1] = 0, [2] = 1, [4] = 2, [8] = 4};
    uint32_t words[TENSOR_MAP_BYTES / sizeof(uint32_t)] = {(uint32_t)layout->base, (uint32_t)(layout->base >> 32)};
    words[WORD_FORMAT] = (layout->rank - 1) << 4 | type_by_bytes[layout->element_bytes] << 7;
    words[WORD_STEPS] = (layout->box[0] - 1) << 24;
    for (unsigned i = 0; i < layout->rank; i++)
        words[WORD_SIZES + i] = (uint32_t)(layout->sizes[i] - 1);
    for (unsigned i = 1; i < layout->rank; i++) {
        uint64_t stride = layout->strides_bytes[i] / STRIDE_UNIT_BYTES;
        words[WORD_STRIDES + i - 1] = (uint32_t)stride;
        words[WORD_STRIDE_TOPS] |= (uint32_t)(stride >> 32) << 4 * (i - 1);
        words[WORD_BOX] |= (layout->box[i] - 1) << 8 * (i - 1);
    }
    struct tensor_map map;
    memcpy(map.bytes, words, sizeof words);
    return map;
}

/* The engine ignores the step of dimension 0. */
static uint32_t row_bytes(const struct tensor_layout *layout)
{
    return layout->box[0] * layout->element_bytes;
}

static uint32_t row_count(const struct tensor_layout *layout)
{
    uint64_t rows = layout->is_im2col ? layout->pixels : 1;
    for (unsigned i = 1; i < layout->rank && !layout->is_im2col; i++)
        rows *= divide_up(layout->box[i], layout->steps[i]);
    return (uint32_t)min_u64(rows, MAX_BOX_BYTES / row_bytes(layout));
}

uint32_t tensor_box_bytes(const struct tensor_layout *layout)
{
    return row_count(layout) * row_bytes(layout);
}

void tensor_walk_begin(struct tensor_walk *walk, const struct tensor_layout *layout, const uint32_t *values)
{
    *walk = (struct tensor_walk){layout, .rows_left = row_count(layout)};
    for (unsigned i = 0; i < layout->rank; i++)
        walk->position[i] = walk->origin[i] = (int32_t)values[BULK_COORDINATES + i];
    for (unsigned i = 0; layout->is_im2col && i + 2 < layout->rank; i++)
        walk->offsets[i] = values[BULK_IM2COL_OFFSETS + i];
}

static void next_row(struct tensor_walk *walk)
{
    const struct tensor_layout *layout = walk->layout;
    for (unsigned i = 1; i < layout->rank; i++) {
        walk->position[i] += layout->steps[i];
        if (walk->position[i] < walk->origin[i] + layout->box[i])
            return;
        walk->position[i] = walk->origin[i];
    }
}

/* Pixels run through the box that the two corners span, and then on into the next image. */
static void next_pixel(struct tensor_walk *walk)
{
    const struct tensor_layout *layout = walk->layout;
    for (unsigned i = 1; i + 1 < layout->rank; i++) {
        walk->position[i] += layout->steps[i];
        if (walk->position[i] < (int64_t)layout->sizes[i] + layout->upper_corner[i - 1])
            return;
        walk->position[i] = layout->lower_corner[i - 1];
    }
    walk->position[layout->rank - 1]++;
}

static bool row_in_bounds(const struct tensor_walk *walk, struct tensor_range *range)
{
    const struct tensor_layout *layout = walk->layout;
    int64_t first = walk->origin[0] < 0 ? 0 : walk->origin[0], end = walk->origin[0] + layout->box[0];
    if (end > (int64_t)layout->sizes[0])
        end = (int64_t)layout->sizes[0];
    range->address = layout->base + (uint64_t)first * layout->element_bytes;
    range->bytes = (uint32_t)(end - first) * layout->element_bytes;
    for (unsigned i = 1; i < layout->rank; i++) {
        uint64_t index = (uint64_t)walk->position[i] + (i <= TENSOR_MAX_SPATIAL ? walk->offsets[i - 1] : 0);
        if (index >= layout->sizes[i])
            return false;
        range->address += index * layout->strides_bytes[i];
    }
    return first < end;
}

bool tensor_walk_next(struct tensor_walk *walk, struct tensor_range *range)
{
    while (walk->rows_left) {
        bool is_in_bounds = row_in_bounds(walk, range);
        walk->rows_left--;
        (walk->layout->is_im2col ? next_pixel : next_row)(walk);
        if (is_in_bounds)
            return true;
    }
    return false;
}
