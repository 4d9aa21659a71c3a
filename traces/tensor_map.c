/* The fields' places come from the code that ptxas emits for tensormap.replace, and from maps that the driver encoded
 * from known parameters, which the tests keep. */
#include "traces/tensor_map.h"

#include "traces/operands.h"

#include <string.h>

enum word {
    WORD_FORMAT = 2,
    WORD_STRIDES,
    WORD_STRIDE_TOPS = 7,
    WORD_SIZES,
    WORD_STEPS = 13,
    WORD_BOX,
    WORD_PIXELS,
    WORD_BOX_BYTES,
    WORD_SWIZZLE_PERIOD = 18,
};

/* Where the fields of WORD_FORMAT start. */
enum { IM2COL_BIT, RANK_BIT = 4, TYPE_BIT = 7, INTERLEAVE_BIT = 11, SWIZZLE_BIT = 13, NAN_BIT = 15, TF32_BIT, L2_BIT };

enum { MAX_BOX_SIZE = 256, MAX_STEP = 8, STRIDE_BITS = 40 };
enum { STRIDE_UNIT_BYTES = 16, CORNER_BITS = 16, PIXEL_BITS = 10 };
enum { MAX_BOX_BYTES = 228 << 10 }; /* an SM's shared memory */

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

/* TF32 has the code of FP32, and a bit of its own. */
static const struct {
    uint8_t code, bytes;
} ELEMENTS[ELEMENT_COUNT] = {
    [ELEMENT_U8] = {0, 1},       [ELEMENT_U16] = {1, 2},   [ELEMENT_U32] = {2, 4},     [ELEMENT_S32] = {3, 4},
    [ELEMENT_U64] = {4, 8},      [ELEMENT_S64] = {5, 8},   [ELEMENT_F16] = {6, 2},     [ELEMENT_F32] = {7, 4},
    [ELEMENT_F64] = {9, 8},      [ELEMENT_BF16] = {10, 2}, [ELEMENT_F32_FTZ] = {8, 4}, [ELEMENT_TF32] = {7, 4},
    [ELEMENT_TF32_FTZ] = {8, 4},
};

static enum tensor_element element_of(const struct tensor_map *map)
{
    enum tensor_element element = ELEMENT_F32_FTZ;
    while (element > ELEMENT_U8 && ELEMENTS[element].code != field(map, WORD_FORMAT, TYPE_BIT, 4))
        element--;
    if (!field(map, WORD_FORMAT, TF32_BIT, 1))
        return element;
    return element == ELEMENT_F32 ? ELEMENT_TF32 : element == ELEMENT_F32_FTZ ? ELEMENT_TF32_FTZ : element;
}

/* A size that is 0, or `least_bytes` doubled up to twice, takes two bits. */
static uint32_t size_field(const struct tensor_map *map, unsigned first, uint32_t least_bytes)
{
    uint32_t code = field(map, WORD_FORMAT, first, 2);
    return code ? least_bytes << (code - 1) : 0;
}

static uint32_t size_code(uint32_t bytes, uint32_t least_bytes)
{
    return bytes ? lowest_bit(bytes / least_bytes) + 1 : 0;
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
    *layout = (struct tensor_layout){
        .base = (uint64_t)field(map, 1, 0, 32) << 32 | field(map, 0, 0, 32),
        .rank = (uint32_t)min_u64(field(map, WORD_FORMAT, RANK_BIT, 3) + 1, TENSOR_MAX_RANK),
        .element = element_of(map),
        .interleave_bytes = size_field(map, INTERLEAVE_BIT, 16),
        .swizzle_bytes = size_field(map, SWIZZLE_BIT, 32),
        .l2_promotion_bytes = size_field(map, L2_BIT, 64),
        .fills_with_nan = field(map, WORD_FORMAT, NAN_BIT, 1),
    };
    layout->element_bytes = ELEMENTS[layout->element].bytes;
    layout->is_im2col = field(map, WORD_FORMAT, IM2COL_BIT, 1) && layout->rank > 2;
    layout->strides_bytes[0] = layout->interleave_bytes ? layout->interleave_bytes : layout->element_bytes;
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

/* The engine ignores the step of dimension 0. In an interleaved tensor, that dimension counts groups of channels, which
 * are walked as rows of their own. */
uint32_t tensor_row_bytes(const struct tensor_layout *layout)
{
    return layout->interleave_bytes ? layout->interleave_bytes : layout->box[0] * ELEMENTS[layout->element].bytes;
}

static unsigned first_row_dimension(const struct tensor_layout *layout)
{
    return layout->interleave_bytes ? 0 : 1;
}

/* A copy takes one slice of an interleaved tensor's channels, whatever its box says. */
static uint32_t box_size(const struct tensor_layout *layout, unsigned dimension)
{
    return layout->interleave_bytes && dimension + 2 == layout->rank ? 1 : layout->box[dimension];
}

static uint32_t row_count(const struct tensor_layout *layout)
{
    uint64_t rows = layout->is_im2col ? layout->pixels : 1;
    for (unsigned i = first_row_dimension(layout); i < layout->rank && !layout->is_im2col; i++)
        rows *= divide_up(box_size(layout, i), layout->steps[i]);
    return (uint32_t)min_u64(rows, MAX_BOX_BYTES / tensor_row_bytes(layout));
}

/* The driver's own count, which it checks and notes in the map. Unlike the engine, it rounds down. */
static uint64_t declared_box_bytes(const struct tensor_layout *layout)
{
    uint64_t elements = layout->is_im2col ? (uint64_t)layout->pixels * layout->box[0] : 1;
    for (unsigned i = 0; i < layout->rank && !layout->is_im2col; i++)
        elements *= layout->box[i] / layout->steps[i];
    return elements * ELEMENTS[layout->element].bytes;
}

uint32_t tensor_box_bytes(const struct tensor_layout *layout)
{
    return row_count(layout) * tensor_row_bytes(layout);
}

static bool is_from_one_to(uint64_t value, uint64_t most)
{
    return value >= 1 && value <= most;
}

static bool is_size_or_none(uint32_t bytes, uint32_t least_bytes, uint32_t most_bytes)
{
    return bytes == 0 || (count_bits(bytes) == 1 && bytes >= least_bytes && bytes <= most_bytes);
}

static bool has_valid_corners(const struct tensor_layout *layout)
{
    int32_t limit = 1 << (CORNER_BITS / (layout->rank - 2) - 1);
    for (unsigned i = 0; i + 2 < layout->rank; i++) {
        int32_t lower = layout->lower_corner[i], upper = layout->upper_corner[i];
        if (lower < -limit || lower >= limit || upper < -limit || upper >= limit ||
            (int64_t)layout->sizes[i + 1] + upper <= lower)
            return false;
    }
    return true;
}

static bool has_valid_dimensions(const struct tensor_layout *layout)
{
    uint32_t alignment_bytes = (uint32_t)max_u64(STRIDE_UNIT_BYTES, layout->interleave_bytes);
    bool is_valid = layout->base % alignment_bytes == 0;
    for (unsigned i = 0; i < layout->rank; i++) {
        uint64_t stride = i ? layout->strides_bytes[i] : 0;
        is_valid &= is_from_one_to(layout->sizes[i], UINT64_C(1) << 32) && is_from_one_to(layout->steps[i], MAX_STEP) &&
                    stride % alignment_bytes == 0 && stride >> STRIDE_BITS == 0 &&
                    (is_from_one_to(layout->box[i], MAX_BOX_SIZE) || (i && layout->is_im2col));
    }
    return is_valid;
}

bool tensor_layout_is_valid(const struct tensor_layout *layout)
{
    unsigned least_rank = layout->is_im2col || layout->interleave_bytes ? 3 : 1;
    if (layout->rank < least_rank || layout->rank > TENSOR_MAX_RANK || (unsigned)layout->element >= ELEMENT_COUNT ||
        !is_size_or_none(layout->interleave_bytes, 16, 32) || !is_size_or_none(layout->swizzle_bytes, 32, 128) ||
        !is_size_or_none(layout->l2_promotion_bytes, 64, 256) || !has_valid_dimensions(layout))
        return false;
    if ((layout->fills_with_nan && layout->element < ELEMENT_F16) || declared_box_bytes(layout) > MAX_BOX_BYTES)
        return false;
    if (layout->is_im2col && !(is_from_one_to(layout->pixels, 1 << PIXEL_BITS) && has_valid_corners(layout)))
        return false;
    uint32_t row_bytes = tensor_row_bytes(layout);
    if (layout->interleave_bytes)
        return layout->interleave_bytes == 16 || layout->swizzle_bytes == 32;
    return row_bytes % STRIDE_UNIT_BYTES == 0 && (!layout->swizzle_bytes || row_bytes <= layout->swizzle_bytes);
}

static uint32_t format_word(const struct tensor_layout *layout)
{
    return (uint32_t)layout->is_im2col << IM2COL_BIT | (layout->rank - 1) << RANK_BIT |
           (uint32_t)ELEMENTS[layout->element].code << TYPE_BIT |
           size_code(layout->interleave_bytes, 16) << INTERLEAVE_BIT |
           size_code(layout->swizzle_bytes, 32) << SWIZZLE_BIT | (uint32_t)layout->fills_with_nan << NAN_BIT |
           (uint32_t)(layout->element >= ELEMENT_TF32) << TF32_BIT |
           size_code(layout->l2_promotion_bytes, 64) << L2_BIT;
}

static uint32_t corners_word(const struct tensor_layout *layout)
{
    uint32_t word = 0, bits = CORNER_BITS / (layout->rank - 2), mask = (1U << bits) - 1;
    for (unsigned i = 0; i + 2 < layout->rank; i++)
        word |= ((uint32_t)layout->lower_corner[i] & mask) << i * bits | ((uint32_t)layout->upper_corner[i] & mask)
                                                                             << (CORNER_BITS + i * bits);
    return word;
}

struct tensor_map tensor_map_encode(const struct tensor_layout *layout)
{
    uint32_t words[TENSOR_MAP_BYTES / sizeof(uint32_t)] = {
        [WORD_FORMAT] = format_word(layout),
        [WORD_STEPS] = (layout->box[0] - 1) << 24,
        [WORD_BOX] = layout->is_im2col ? corners_word(layout) : 0,
        [WORD_PIXELS] = layout->is_im2col ? layout->pixels - 1 : 0,
        [WORD_BOX_BYTES] = (uint32_t)declared_box_bytes(layout),
        [WORD_SWIZZLE_PERIOD] = layout->swizzle_bytes ? 8 * layout->swizzle_bytes : STRIDE_UNIT_BYTES,
    };
    for (unsigned i = 0; i < layout->rank; i++) {
        words[WORD_SIZES + i] = (uint32_t)(layout->sizes[i] - 1);
        words[WORD_STEPS] |= (layout->steps[i] - 1) << 3 * i;
    }
    for (unsigned i = 1; i < layout->rank; i++) {
        uint64_t stride = layout->strides_bytes[i] / STRIDE_UNIT_BYTES;
        words[WORD_STRIDES + i - 1] = (uint32_t)stride;
        words[WORD_STRIDE_TOPS] |= (uint32_t)(stride >> 32) << 4 * (i - 1);
        words[WORD_BOX] |= layout->is_im2col ? 0 : (layout->box[i] - 1) << 8 * (i - 1);
    }
    struct tensor_map map;
    memcpy(map.bytes, words, sizeof words);
    tensor_map_set_base(&map, layout->base);
    return map;
}

void tensor_map_set_base(struct tensor_map *map, uint64_t base)
{
    memcpy(map->bytes, &base, sizeof base);
}

void tensor_walk_begin(struct tensor_walk *walk, const struct tensor_layout *layout, const uint32_t *values)
{
    *walk = (struct tensor_walk){layout, .row_count = row_count(layout)};
    for (unsigned i = 0; i < layout->rank; i++)
        walk->position[i] = walk->origin[i] = (int32_t)values[BULK_COORDINATES + i];
    for (unsigned i = 0; layout->is_im2col && i + 2 < layout->rank; i++)
        walk->offsets[i] = values[BULK_IM2COL_OFFSETS + i];
    if (walk->origin[0] < 0 && !layout->interleave_bytes)
        walk->skipped_bytes = (uint32_t)-walk->origin[0] * layout->element_bytes;
}

static void next_row(struct tensor_walk *walk)
{
    const struct tensor_layout *layout = walk->layout;
    for (unsigned i = first_row_dimension(layout); i < layout->rank; i++) {
        walk->position[i] += layout->steps[i];
        if (walk->position[i] < walk->origin[i] + box_size(layout, i))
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
    int64_t start = walk->position[0], first = start < 0 ? 0 : start;
    int64_t end = start + (layout->interleave_bytes ? 1 : layout->box[0]);
    if (end > (int64_t)layout->sizes[0])
        end = (int64_t)layout->sizes[0];
    range->address = layout->base + (uint64_t)first * layout->strides_bytes[0];
    range->bytes = (uint32_t)((uint64_t)(end - first) * layout->strides_bytes[0]);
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
    while (walk->walked_rows < walk->row_count) {
        bool is_in_bounds = row_in_bounds(walk, range);
        walk->walked_rows++;
        (walk->layout->is_im2col ? next_pixel : next_row)(walk);
        if (is_in_bounds)
            return true;
    }
    return false;
}
