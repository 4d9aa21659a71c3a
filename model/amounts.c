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

double conv_output_height(const struct op *op)
{
    return output_length(op->height, op->filter_h, op->pad_h, op->stride_h, op->dilation_h);
}

double conv_output_width(const struct op *op)
{
    return output_length(op->width, op->filter_w, op->pad_w, op->stride_w, op->dilation_w);
}

/* The last query sees every key. */
double attention_pairs(const struct op *op)
{
    double side = fmin(op->seq_q, op->seq_kv);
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
    double rows = conv_output_height(op), columns = conv_output_width(op);
    double filter = op->filters * op->channels / op->groups * op->filter_h * op->filter_w;
    double planes = op->batch * op->channels * bytes;
    double touched = planes * fmin(op->height, rows * op->filter_h) * fmin(op->width, columns * op->filter_w);
    double features = op->batch * op->filters * rows * columns * bytes;
    double flops = 2 * op->batch * rows * columns * filter;
    if (op->kind == OP_CONV_DGRAD)
        return (struct op_amounts){flops, features, filter * bytes, planes * op->height * op->width};
    if (op->kind == OP_CONV_BACKWARD)
        return (struct op_amounts){2 * flops, features, touched + filter * bytes,
                                   planes * op->height * op->width + filter * bytes};
    if (op->kind == OP_CONV_WGRAD)
        return (struct op_amounts){flops, features, touched, filter * bytes};
    return (struct op_amounts){flops, touched, filter * bytes, features};
}

/* Forwards two products; backwards five, of which one makes the scores again. */
static struct op_amounts attention_amounts(const struct op *op, double bytes)
{
    double product_flops = 2 * op->batch * op->heads * attention_pairs(op) * op->head_dim;
    double queries = op->batch * op->heads * op->seq_q * op->head_dim * bytes;
    double cache = 2 * op->batch * op->kv_heads * op->seq_kv * op->head_dim * bytes;
    if (op->kind == OP_ATTENTION_BACKWARD)
        return (struct op_amounts){5 * product_flops, queries, 2 * queries + cache, queries + cache};
    double fresh = cache * fmin(1, op->seq_q / op->seq_kv);
    return (struct op_amounts){2 * product_flops, queries + fresh, cache - fresh, queries};
}

struct op_amounts op_amounts(const struct op *op)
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
