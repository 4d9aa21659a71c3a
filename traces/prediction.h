/* A warp's starts, the first address or value of each slot that it uses, follow from those of earlier warps. */
#ifndef TRACES_PREDICTION_H
#define TRACES_PREDICTION_H

#include "traces/format.h"

#include <stddef.h>

/* Warp i is expected at warp (i - near) + warp (i - far) - warp (i - near - far): the fourth corner of a
 * parallelogram. With far 0 it is a copy of warp (i - near), and with near 0 it is all zeros. */
struct predictor {
    uint32_t near, far;
};

/* One warp of a chunk. */
struct row {
    uint32_t sequences[STRAND_COUNT];
    struct predictor predictor;
    uint32_t first_start, start_count;
};

/* The row that row `index` is described against: the same warp of the previous block, else the previous warp. */
static inline struct row reference_row(const struct row *rows, size_t index, unsigned block_warps)
{
    if (index == 0)
        return (struct row){0};
    return rows[index >= block_warps ? index - block_warps : index - 1];
}

static inline bool predictor_fits(struct predictor predictor, size_t index)
{
    return (uint64_t)predictor.near + predictor.far <= index;
}

static inline uint64_t start_of(const struct row *row, const uint64_t *starts, uint32_t position)
{
    return position < row->start_count ? starts[row->first_start + position] : 0;
}

static inline uint64_t predict_start(const struct row *row, struct predictor predictor, const uint64_t *starts,
                                     uint32_t position)
{
    if (!predictor.near)
        return 0;
    const struct row *near = row - predictor.near;
    uint64_t expected = start_of(near, starts, position);
    if (predictor.far)
        expected += start_of(row - predictor.far, starts, position) - start_of(near - predictor.far, starts, position);
    return expected;
}

#endif
