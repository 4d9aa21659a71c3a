/* Reads a tensor map as the copy engine (TMA) does: which global bytes a copy at given coordinates touches. */
#ifndef TRACES_TENSOR_MAP_H
#define TRACES_TENSOR_MAP_H

#include "traces/operation.h"

enum { TENSOR_MAX_RANK = 5, TENSOR_MAX_SPATIAL = TENSOR_MAX_RANK - 2 };

/* Dimension 0 is the innermost. For im2col it is the channel, the last is the image, and those between are spatial. */
struct tensor_layout {
    uint64_t base;
    uint32_t rank, element_bytes;
    uint32_t swizzle_bytes;      /* 0, 32, 64 or 128 */
    uint32_t l2_promotion_bytes; /* 0, 64, 128 or 256 */
    bool is_im2col;
    uint64_t sizes[TENSOR_MAX_RANK], strides_bytes[TENSOR_MAX_RANK];
    uint32_t steps[TENSOR_MAX_RANK]; /* elements between those copied */
    uint32_t box[TENSOR_MAX_RANK];   /* im2col: only box[0], the channels of a pixel */
    uint32_t pixels;                 /* im2col: of one copy */
    int32_t lower_corner[TENSOR_MAX_SPATIAL], upper_corner[TENSOR_MAX_SPATIAL];
};

/* Any bytes decode to a layout that is safe to walk. */
void tensor_map_decode(const struct tensor_map *map, struct tensor_layout *layout);

/* For a tiled layout with steps of 1. Swizzling and promotion are left out. */
struct tensor_map tensor_map_encode(const struct tensor_layout *layout);

/* What one copy moves in shared memory and counts on its mbarrier, with the fill for elements out of bounds. */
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
    uint32_t rows_left;
};

/* `values` are those of a UTMA instruction's operands: see enum bulk_value. */
void tensor_walk_begin(struct tensor_walk *walk, const struct tensor_layout *layout, const uint32_t *values);
bool tensor_walk_next(struct tensor_walk *walk, struct tensor_range *range);

#endif
