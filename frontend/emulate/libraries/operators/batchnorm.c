#include "frontend/emulate/libraries/operators/batchnorm.h"

#include <math.h>

struct moments {
    double mean, variance;
};

static struct moments moments_of(const double *values, int64_t count)
{
    struct moments moments = {0};
    for (int64_t i = 0; i < count; i++)
        moments.mean += values[i];
    moments.mean /= (double)count;
    for (int64_t i = 0; i < count; i++)
        moments.variance += (values[i] - moments.mean) * (values[i] - moments.mean);
    moments.variance /= (double)count;
    return moments;
}

static double number_of(struct tensor tensor, int64_t channel, double otherwise)
{
    return tensor_scalar(tensor_at(tensor, channel), otherwise);
}

static void blend_number(struct tensor tensor, int64_t channel, double value, struct blend blend)
{
    tensor_blend(tensor_at(tensor, channel), blend.alpha, &value, blend.beta);
}

/* `values` hold the channel's x, and get its result. */
static void normalize(const struct batchnorm *norm, int64_t channel, double *values, int64_t count)
{
    struct moments moments = {number_of(norm->running_mean, channel, 0), number_of(norm->running_variance, channel, 1)};
    if (norm->kind == NORMALIZE_TRAINING)
        moments = moments_of(values, count);
    double inverse_deviation = 1 / sqrt(moments.variance + norm->epsilon);
    double scale = number_of(norm->scale, channel, 1), bias = number_of(norm->bias, channel, 0);
    for (int64_t i = 0; i < count; i++)
        values[i] = (values[i] - moments.mean) * inverse_deviation * scale + bias;
    if (norm->kind == NORMALIZE_INFERENCE)
        return;
    struct blend running = {norm->momentum, 1 - norm->momentum}, anew = {1, 0};
    blend_number(norm->running_mean, channel, moments.mean, running);
    blend_number(norm->running_variance, channel, moments.variance * (double)count / (double)(count - 1), running);
    blend_number(norm->saved_mean, channel, moments.mean, anew);
    blend_number(norm->saved_inverse_deviation, channel, inverse_deviation, anew);
}

static void normalize_backward(const struct batchnorm *norm, int64_t channel, double *values, int64_t count)
{
    TEMPORARY double *gradients = tensor_values(tensor_part(norm->y_gradient, 1, channel, 1));
    struct moments moments = moments_of(values, count);
    double mean = number_of(norm->saved_mean, channel, moments.mean);
    double inverse_deviation =
        number_of(norm->saved_inverse_deviation, channel, 1 / sqrt(moments.variance + norm->epsilon));
    double scale = number_of(norm->scale, channel, 1), scale_gradient = 0, bias_gradient = 0;
    for (int64_t i = 0; i < count; i++) {
        values[i] = (values[i] - mean) * inverse_deviation;
        scale_gradient += gradients[i] * values[i];
        bias_gradient += gradients[i];
    }
    for (int64_t i = 0; i < count; i++)
        values[i] =
            scale * inverse_deviation * (gradients[i] - (bias_gradient + values[i] * scale_gradient) / (double)count);
    blend_number(norm->scale_gradient, channel, scale_gradient, norm->parameter_blend);
    blend_number(norm->bias_gradient, channel, bias_gradient, norm->parameter_blend);
}

static void compute(const struct call *call)
{
    const struct batchnorm *norm = (const struct batchnorm *)call;
    for (int64_t channel = 0; channel < norm->x.sizes[1]; channel++) {
        struct tensor x = tensor_part(norm->x, 1, channel, 1);
        TEMPORARY double *values = tensor_values(x);
        (norm->kind == NORMALIZE_BACKWARD ? normalize_backward : normalize)(norm, channel, values, tensor_count(&x));
        tensor_blend(tensor_part(norm->result, 1, channel, 1), norm->blend.alpha, values, norm->blend.beta);
    }
}

static void list_result(struct call *call, const char *role, struct tensor tensor, struct blend blend)
{
    (blend.beta != 0 ? call_updates : call_writes)(call, role, tensor);
}

enum status batchnorm_submit(struct batchnorm *norm, stream_handle stream)
{
    static const char *const ops[] = {"batchnorm", "batchnorm_inference", "batchnorm_backward"};
    struct call *call = &norm->call;
    bool is_training = norm->kind == NORMALIZE_TRAINING;
    *call = (struct call){"cudnn", ops[norm->kind], .compute = compute};
    call_reads(call, "x", norm->x);
    call_reads(call, "dy", norm->y_gradient);
    list_result(call, norm->kind == NORMALIZE_BACKWARD ? "dx" : "y", norm->result, norm->blend);
    call_reads(call, "scale", norm->scale);
    call_reads(call, "bias", norm->bias);
    list_result(call, "dscale", norm->scale_gradient, norm->parameter_blend);
    list_result(call, "dbias", norm->bias_gradient, norm->parameter_blend);
    (is_training ? call_updates : call_reads)(call, "running_mean", norm->running_mean);
    (is_training ? call_updates : call_reads)(call, "running_variance", norm->running_variance);
    (is_training ? call_writes : call_reads)(call, "mean", norm->saved_mean);
    (is_training ? call_writes : call_reads)(call, "inverse_deviation", norm->saved_inverse_deviation);
    return call_submit(call, sizeof *norm, stream);
}
