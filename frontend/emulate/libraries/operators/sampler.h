/* A spatial transformer: an affine map makes a grid of points, and an image is read at them by bilinear interpolation.
 * Coordinates run from -1 at the middle of the first pixel to 1 at the middle of the last, and zeros lie outside. */
#ifndef FRONTEND_EMULATE_LIBRARIES_OPERATORS_SAMPLER_H
#define FRONTEND_EMULATE_LIBRARIES_OPERATORS_SAMPLER_H

#include "frontend/emulate/libraries/call.h"

/* In the backward pass, y is a gradient and is read. */
struct sampler {
    struct call call;
    struct tensor x, y;                      /* batch, channels, height, width */
    struct tensor grid;                      /* batch, y's height, y's width, then the point's column and row */
    struct tensor x_gradient, grid_gradient; /* absent in the forward pass */
};

enum status sampler_submit(struct sampler *sampler, stream_handle stream);

/* In the backward pass both are gradients, and the maps' is the result. */
struct affine_grid {
    struct call call;
    struct tensor maps; /* batch, 2, 3 */
    struct tensor grid;
    bool is_backward;
};

enum status affine_grid_submit(struct affine_grid *affine, stream_handle stream);

#endif
