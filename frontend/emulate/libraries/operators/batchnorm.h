/* Batch normalization: each channel gets a mean of `bias` and a deviation of `scale`. */
#ifndef FRONTEND_EMULATE_LIBRARIES_OPERATORS_BATCHNORM_H
#define FRONTEND_EMULATE_LIBRARIES_OPERATORS_BATCHNORM_H

#include "frontend/emulate/libraries/call.h"

enum normalizing { NORMALIZE_TRAINING, NORMALIZE_INFERENCE, NORMALIZE_BACKWARD };

/* A result becomes alpha times its new value plus beta times its old one. */
struct blend {
    double alpha, beta;
};

/* x and the tensors like it have a batch, channels and any more dimensions. The others have a number for each channel.
 */
struct batchnorm {
    struct call call;
    enum normalizing kind;
    struct tensor x, y_gradient;
    struct tensor result; /* y, or x's gradient */
    struct tensor scale, bias, scale_gradient, bias_gradient;
    struct tensor running_mean, running_variance;
    struct tensor saved_mean, saved_inverse_deviation; /* from training, for the gradients */
    double epsilon, momentum;
    struct blend blend, parameter_blend;
};

enum status batchnorm_submit(struct batchnorm *norm, stream_handle stream);

#endif
