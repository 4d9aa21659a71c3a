/* The blocks that `emulate --sample` recorded of a grid are the share of a few SMs. They are replayed on a slice of the
 * GPU: those SMs, with their share of L2's slices, DRAM's channels and the rate at which blocks start. */
#ifndef DECODE_SLICE_H
#define DECODE_SLICE_H

/* A slice has at least these SMs, or clusters of them. Of a grid of many waves, a sample has at least these waves. */
enum { LEAST_SLICE_SMS = 2, LEAST_SLICE_WAVES = 4 };

#endif
