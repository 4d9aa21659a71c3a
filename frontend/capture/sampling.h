/* What --sample leaves out: launches that repeat a traced one, and all but the start of a large grid. */
#ifndef FRONTEND_CAPTURE_SAMPLING_H
#define FRONTEND_CAPTURE_SAMPLING_H

#include "common/array.h"
#include "traces/operation.h"

struct traced_shape {
    uint64_t shape, work;
    uint32_t count; /* of the latest traced launches of this shape that had this work */
};

typedef ARRAY(struct traced_shape) traced_shapes;

/* `work` is a digest of the code and the arguments: one grid can multiply matrices of any depth. A repeat gets the time
 * of the latest traced launch of its name and shape, so only that one is compared. Shapes are those of whole grids. */
bool sampling_is_repeat(const traced_shapes *traced, const struct launch *launch, uint64_t work);
void sampling_note_traced(traced_shapes *traced, const struct launch *launch, uint64_t work);

/* The part of the grid to keep, given how many of its blocks the GPU holds at once. */
struct dimensions sampling_kept_grid(const struct launch *launch, uint64_t wave_blocks);

#endif
