/* Times the launches of a trace that `emulate --sample` made, which say what buffers they use. A launch takes the
 * result of an earlier one of its `distinct` number if its buffers were used as recently as that one's were. That is
 * read from a list of the latest extents, so such a launch never touches L2's lines. */
#ifndef SIM_FAST_BUFFER_MEMO_H
#define SIM_FAST_BUFFER_MEMO_H

#include "sim/footprints.h"
#include "sim/sim.h"

struct buffer_memo;

/* NULL when memory ran out. All in `setup` must outlive it. */
struct buffer_memo *buffer_memo_create(const struct sim_setup *setup);
void buffer_memo_free(struct buffer_memo *memo);

/* From here on, no launch takes the result of one before. */
void buffer_memo_forget(struct buffer_memo *memo);

/* For a launch that would run alone: the replayed launch that stands for it. If that is NO_OPERATION, it must be
 * replayed, and will then stand for others. */
uint32_t buffer_memo_recall(struct buffer_memo *memo, uint32_t operation, const struct footprints *history,
                            const struct gpu *gpu);

/* Adds what a launch uses, in about the order in which it does. */
void footprints_add_launch(struct footprints *footprints, struct gpu *gpu, const struct launch *launch);

#endif
