/* The least work and traffic of each operator, which no kernel's choice changes. */
#include "model/op.h"

#include <math.h>

enum { INDEX_BYTES = 8 };

double type_bytes(enum data_type dtype)
{
    static const double bytes[TYPE_COUNT] = {[TYPE_FP64] = 8, [TYPE_FP32] = 4, [TYPE_TF32] = 4, [TYPE_FP16] = 2,
                                             [TYPE_BF16] = 2, [TYPE_FP8] = 1,  [TYPE_INT8] = 1};
    return bytes[dtype];
}

static double output_length(double input, double filter, double pad, double stride, double dilation)
{
    return floor((input + 2 * pad - dilation * (filter - 1) - 1) / stride) + 1;
}

double conv_output_depth(const struct op *op)
{
    return output_length(op->depth, op->filter_d, op->pad_d, op->stride_d, op->dilation_d);
}

double conv_output_height(const struct op *op)
{
    return output_length(op->height, op->filter_h, op->pad_h, op->stride_h, op->dilation_h);
}

double conv_output_width(const struct op *op)
{
    return output_length(op->width, op->filter_w, op->pad_w, op->stride_w, op->dilation_w);
}

double conv_output_pixels(const struct op *op)
{
    return op->batch * conv_output_depth(op) * conv_output_height(op) * conv_output_width(op);
}

double conv_taps(const struct op *op)
{
    return op->filter_d * op->filter_h * op->filter_w;
}

double conv_stride_product(const struct op *op)
{
    return op->stride_d * op->stride_h * op->stride_w;
}

double attention_value_dim(const struct op *op)
{
    return op->value_dim ? op->value_dim : op->head_dim;
}

double attention_keys(const struct op *op)
{
    return op->top_left ? fmin(op->seq_q, op->seq_kv) : op->seq_kv;
}

double attention_pairs(const struct op *op)
{
    double side = fmin(op->seq_q, op->seq_kv);
    if (op->top_left)
        return op->seq_q * side - side * (side - 1) / 2;
    return op->causal ? side * op->seq_kv - side * (side - 1) / 2 : op->seq_q * op->seq_kv;
}

/* Products of 8-bit numbers are stored wider: FP8 as BF16, and INT8 as 32-bit sums. */
static struct op_amounts gemm_amounts(const struct op *op, double bytes)
{
    double output_element_bytes = op->dtype == TYPE_FP8 ? 2 : op->dtype == TYPE_INT8 ? 4 : bytes;
    double output = op->batch * op->m * op->n * output_element_bytes;
    double a = op->batch * op->m * op->k * (op->epilogue == EPILOGUE_QUANTIZE ? 2 : bytes);
    double b = op->batch * op->k * op->n * bytes + (op->epilogue == EPILOGUE_BIAS ? op->n * bytes : 0);
    return (struct op_amounts){2 * op->batch * op->m * op->n * op->k,
                               a + (op->epilogue == EPILOGUE_ACCUMULATE ? output : 0), b, output};
}

static struct op_amounts conv_amounts(const struct op *op, double bytes)
{
    double filter = op->filters * op->channels / op->groups * conv_taps(op);
    double pixel_bytes = op->batch * op->channels * bytes, images = pixel_bytes * op->depth * op->height * op->width;
    double touched = pixel_bytes * fmin(op->depth, conv_output_depth(op) * op->filter_d) *
                     fmin(op->height, conv_output_height(op) * op->filter_h) *
                     fmin(op->width, conv_output_width(op) * op->filter_w);
    double features = op->filters * conv_output_pixels(op) * bytes;
    double flops = 2 * conv_output_pixels(op) * filter;
    if (op->kind == OP_CONV_DGRAD)
        return (struct op_amounts){flops, features, filter * bytes, images};
    if (op->kind == OP_CONV_BACKWARD)
        return (struct op_amounts){2 * flops, features, touched + filter * bytes, images + filter * bytes};
    if (op->kind == OP_CONV_WGRAD)
        return (struct op_amounts){flops, features, touched, filter * bytes};
    return (struct op_amounts){flops, touched, filter * bytes, features};
}

/* Forwards two products; backwards five, of which one makes the scores again. */
static struct op_amounts attention_amounts(const struct op *op, double bytes)
{
    double value_dim = attention_value_dim(op), pairs = op->batch * op->heads * attention_pairs(op);
    double queries = op->batch * op->heads * op->seq_q * op->head_dim * bytes,
           outputs = op->batch * op->heads * op->seq_q * value_dim * bytes;
    double token = op->batch * op->kv_heads * (op->head_dim + value_dim) * bytes, cache = token * attention_keys(op);
    if (op->kind == OP_ATTENTION_BACKWARD)
        return (struct op_amounts){2 * pairs * (3 * op->head_dim + 2 * value_dim), outputs,
                                   queries + outputs + cache + op->bias_bytes, queries + token * op->seq_kv};
    double fresh = fmin(cache, token * op->seq_q);
    return (struct op_amounts){2 * pairs * (op->head_dim + value_dim), queries + fresh, cache - fresh + op->bias_bytes,
                               outputs};
}

static struct op_amounts amounts_of_sizes(const struct op *op)
{
    double bytes = type_bytes(op->dtype), elements = op->rows * op->cols, tensor = elements * bytes;
    switch (op->kind) {
    case OP_GEMM:
        return gemm_amounts(op, bytes);
    case OP_CONV:
    case OP_CONV_DGRAD:
    case OP_CONV_WGRAD:
    case OP_CONV_BACKWARD:
        return conv_amounts(op, bytes);
    case OP_ATTENTION:
    case OP_ATTENTION_BACKWARD:
        return attention_amounts(op, bytes);
    case OP_SOFTMAX:
        return (struct op_amounts){5 * elements, tensor, 0, tensor};
    case OP_SOFTMAX_BACKWARD:
    case OP_LAYERNORM_BACKWARD:
    case OP_BATCHNORM_BACKWARD:
        return (struct op_amounts){8 * elements, tensor, tensor, tensor};
    case OP_BATCHNORM:
        return (struct op_amounts){7 * elements, tensor, 0, tensor};
    case OP_LAYERNORM:
        return (struct op_amounts){7 * elements, tensor, 2 * op->cols * bytes, tensor};
    case OP_RMSNORM:
        return (struct op_amounts){4 * elements, tensor, op->cols * bytes, tensor};
    case OP_REDUCE:
        return (struct op_amounts){elements, tensor, 0, op->rows * bytes};
    case OP_EMBEDDING:
        return (struct op_amounts){0, op->rows * INDEX_BYTES, tensor, tensor};
    case OP_TRANSPOSE:
        return (struct op_amounts){0, tensor, 0, tensor};
    default:
        if (op->read_bytes || op->written_bytes)
            return (struct op_amounts){elements, op->read_bytes, 0, op->written_bytes};
        return (struct op_amounts){elements, op->function->inputs * tensor, 0, tensor};
    }
}

struct op_amounts op_amounts(const struct op *op)
{
    struct op_amounts amounts = amounts_of_sizes(op);
    amounts.input_bytes = op->read_bytes ? op->read_bytes : amounts.input_bytes;
    amounts.weight_bytes = op->weight_bytes ? op->weight_bytes : amounts.weight_bytes;
    amounts.output_bytes = op->written_bytes ? op->written_bytes : amounts.output_bytes;
    return amounts;
}
