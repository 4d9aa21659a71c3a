/* A tensor map describes a tensor in global memory to the copy engine (TMA), and the box that one copy moves. This
 * reads and writes its 128 bytes, and says which global bytes a copy at given coordinates touches. */
#ifndef TRACES_TENSOR_MAP_H
#define TRACES_TENSOR_MAP_H

#include "traces/operation.h"

enum { TENSOR_MAX_RANK = 5, TENSOR_MAX_SPATIAL = TENSOR_MAX_RANK - 2 };

/* In the order of the driver's CUtensorMapDataType. FTZ types flush subnormals in reductions. */
enum tensor_element {
    ELEMENT_U8,
    ELEMENT_U16,
    ELEMENT_U32,
    ELEMENT_S32,
    ELEMENT_U64,
    ELEMENT_S64,
    ELEMENT_F16,
    ELEMENT_F32,
    ELEMENT_F64,
    ELEMENT_BF16,
    ELEMENT_F32_FTZ,
    ELEMENT_TF32,
    ELEMENT_TF32_FTZ,
    ELEMENT_COUNT
};

/* Dimension 0 is the innermost. For im2col it is the channel, the last is the image, and those between are spatial. */
struct tensor_layout {
    uint64_t base;
    uint32_t rank;
    enum tensor_element element;
    uint32_t element_bytes;      /* follows from `element`; encoding ignores it, and strides_bytes[0] too */
    uint32_t interleave_bytes;   /* 0, 16 or 32 */
    uint32_t swizzle_bytes;      /* 0, 32, 64 or 128 */
    uint32_t l2_promotion_bytes; /* 0, 64, 128 or 256 */
    bool fills_with_nan;         /* elements out of bounds, which are zeros otherwise */
    bool is_im2col;
    uint64_t sizes[TENSOR_MAX_RANK], strides_bytes[TENSOR_MAX_RANK];
    uint32_t steps[TENSOR_MAX_RANK]; /* elements between those copied */
    uint32_t box[TENSOR_MAX_RANK];   /* im2col: only box[0], the channels of a pixel */
    uint32_t pixels;                 /* im2col: of one copy */
    int32_t lower_corner[TENSOR_MAX_SPATIAL], upper_corner[TENSOR_MAX_SPATIAL];
};

/* Any bytes decode to a layout that is safe to walk. */
void tensor_map_decode(const struct tensor_map *map, struct tensor_layout *layout);

/* Whether the driver would encode it. A caller that fills the arrays must check the rank first. */
bool tensor_layout_is_valid(const struct tensor_layout *layout);

/* The bytes that the driver gives for a valid layout. */
struct tensor_map tensor_map_encode(const struct tensor_layout *layout);

void tensor_map_set_base(struct tensor_map *map, uint64_t base);

/* What one copy moves in shared memory and counts on its mbarrier, with the fill for elements out of bounds. */
uint32_t tensor_row_bytes(const struct tensor_layout *layout);
uint32_t tensor_box_bytes(const struct tensor_layout *layout);

struct tensor_range {
    uint64_t address;
    uint32_t bytes;
};

/* One copy's in-bounds global bytes, a row of the box (or a pixel) at a time. */
struct tensor_walk {
    const struct tensor_layout *layout;
    int64_t origin[TENSOR_MAX_RANK], position[TENSOR_MAX_RANK];
    uint32_t offsets[TENSOR_MAX_SPATIAL];
    uint32_t walked_rows, row_count; /* the range last given lies in the last row walked */
    uint32_t skipped_bytes;          /* of each row, before its range */
};

/* `values` are those of a UTMA instruction's operands: see enum bulk_value. */
void tensor_walk_begin(struct tensor_walk *walk, const struct tensor_layout *layout, const uint32_t *values);
bool tensor_walk_next(struct tensor_walk *walk, struct tensor_range *range);

#endif
