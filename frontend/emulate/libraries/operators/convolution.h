/* A convolution in up to three dimensions, or one of its two gradients. */
#ifndef FRONTEND_EMULATE_LIBRARIES_OPERATORS_CONVOLUTION_H
#define FRONTEND_EMULATE_LIBRARIES_OPERATORS_CONVOLUTION_H

#include "frontend/emulate/libraries/call.h"

enum { MAX_SPATIAL_RANK = 3 };

/* Which of the three tensors is the result. The others are read. */
enum convolving { CONVOLVE_INTO_Y, CONVOLVE_INTO_X, CONVOLVE_INTO_W };

/* result = relu(alpha * convolution + beta * result + z_scale * z + bias), where any of the last parts may be absent */
struct convolution {
    struct call call;
    enum convolving kind;
    struct tensor x, y; /* batch, channels, then the spatial dimensions */
    struct tensor w;    /* filters, the channels of a group, then the spatial dimensions */
    int64_t padding[MAX_SPATIAL_RANK], stride[MAX_SPATIAL_RANK], dilation[MAX_SPATIAL_RANK];
    double alpha, beta, z_scale;
    struct tensor z, bias; /* with the result's sizes, or with sizes of 1 */
    bool has_relu;
    const char *math;
};

static inline const struct tensor *convolution_result(const struct convolution *convolution)
{
    enum convolving kind = convolution->kind;
    return kind == CONVOLVE_INTO_Y ? &convolution->y : kind == CONVOLVE_INTO_X ? &convolution->x : &convolution->w;
}

enum status convolution_submit(struct convolution *convolution, stream_handle stream);

#endif
