/* Takes one launch's records out of the rings and writes its warps to the trace. */
#ifndef FRONTEND_CAPTURE_DECODER_H
#define FRONTEND_CAPTURE_DECODER_H

#include "frontend/capture/instrument.h"
#include "traces/writer.h"

struct decoder;

/* `launch` gives the shapes of the grid, the blocks and the clusters. Only the blocks within `kept_grid`
 * are written, as a launch of that grid with a weight. */
struct decoder *decoder_create(const struct instrumented_kernel *kernel, const struct launch *launch,
                               struct dimensions kept_grid, struct rings *rings, struct trace_writer *writer,
                               struct error *error);

/* Reads what has arrived in one ring, and says whether there was anything. Different rings may be read on different
 * threads. After a failure it goes on making room, so that the kernel can end. */
bool decoder_read_ring(struct decoder *decoder, uint32_t ring);

/* The rings that the launch uses, apart from the signal ring, are those below this. */
uint32_t decoder_ring_count(const struct decoder *decoder);

/* Once the kernel has ended: reads what is left, and adds the operation with its tensor maps. Both free the decoder. */
bool decoder_finish(struct decoder *decoder, const struct operation *operation, struct error *error);
void decoder_discard(struct decoder *decoder);

#endif
