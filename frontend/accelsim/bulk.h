/* A bulk copy's line lists every global address, where a trace holds a tensor map and coordinates. So the addresses are
 * fitted to boxes, and the boxes of one instruction and shape share a map that is made for them. A copy that no single
 * box describes becomes several executions of its instruction. */
#ifndef FRONTEND_ACCELSIM_BULK_H
#define FRONTEND_ACCELSIM_BULK_H

#include "common/array.h"
#include "common/hash_map.h"
#include "traces/tensor_map.h"

/* Starts zeroed, and can be reused for each line. Free with array_free(&copy.ranges). */
struct bulk_copy {
    uint32_t mbarrier, multicast_mask;
    uint32_t fill_bytes;               /* for elements out of bounds, which have no address */
    ARRAY(struct tensor_range) ranges; /* neighbours are joined */
};

/* `fields` are those after the width. False if they are malformed, or memory ran out. */
bool bulk_copy_parse(const char *fields, uint64_t width_bytes, struct bulk_copy *copy);

struct box_shape {
    uint64_t window; /* the GiB in which the boxes start, so that a coordinate can reach them all */
    uint64_t strides_bytes[TENSOR_MAX_RANK];
    uint32_t counts[TENSOR_MAX_RANK]; /* the first of elements; 0 past the rank */
    uint32_t element_bytes, instruction_id;
    uint32_t is_fill; /* it lies out of bounds */
};

struct box_map {
    struct box_shape shape;
    uint64_t lowest_address, highest_address; /* at which a box starts */
};

/* A kernel's maps. Starts zeroed. Free both members. */
struct box_table {
    ARRAY(struct box_map) maps;
    HASH_MAP(struct box_shape, uint32_t) map_of_shape; /* an index into `maps` */
};

/* Takes the box that starts at range `*first` out of the copy, and gives its map. False if there are too many maps. */
bool box_take(struct box_table *table, struct bulk_copy *copy, size_t *first, uint32_t instruction_id, bool is_fill,
              uint32_t *map);

/* Both only after the last box_take. The coordinate is a box's first; its others are 0. */
struct tensor_map box_map_encode(const struct box_map *map);
uint32_t box_coordinate(const struct box_map *map, uint64_t address);

#endif
