/* Convolutions in one to three dimensions, which a GPU hands to cuDNN. A transposed convolution is the input's gradient
 * of a plain one, whose images are its results. */
#include "model/aten/context.h"

#include <math.h>

enum { SPATIAL_RANK = 3, MAX_INFERRED_STRIDE = 64 };

/* A stride of 2 turns 7 pixels into 4. */
static const double LEAST_STRIDE_LOG2 = 0.8;

/* A plain convolution. Missing dimensions are the first, and have size 1. */
struct geometry {
    const struct argument *filter;
    struct argument images, features; /* its input and its output */
    double stride[SPATIAL_RANK], pad[SPATIAL_RANK], dilation[SPATIAL_RANK];
};

static double spatial_size(const struct argument *tensor, int dimension)
{
    return dimension < SPATIAL_RANK + 2 - tensor->rank ? 1 : tensor_size(tensor, dimension - SPATIAL_RANK);
}

static double reach(const struct geometry *geometry, int dimension)
{
    return geometry->dilation[dimension] * (spatial_size(geometry->filter, dimension) - 1) + 1;
}

static double feature_size(const struct geometry *geometry, int dimension)
{
    double span = spatial_size(&geometry->images, dimension) + 2 * geometry->pad[dimension];
    return floor((span - reach(geometry, dimension)) / geometry->stride[dimension]) + 1;
}

static struct geometry start_geometry(struct translation *translation, const struct argument *input,
                                      const struct argument *filter)
{
    if (filter->rank < 3 || filter->rank > SPATIAL_RANK + 2 || input->rank != filter->rank)
        decline(translation, "an unknown number of dimensions");
    return (struct geometry){filter, *input, *input, .stride = {1, 1, 1}, .dilation = {1, 1, 1}};
}

/* The arguments from `at` on are stride, padding, dilation, transposed, output padding and groups. The tensor that the
 * call makes gets its sizes here. */
static void read_settings(struct translation *translation, size_t at, bool is_transposed, struct geometry *geometry)
{
    struct argument *made = is_transposed ? &geometry->images : &geometry->features;
    made->sizes[1] = is_transposed ? geometry->filter->sizes[1] * argument_value(translation, at + 5, 0, 1)
                                   : geometry->filter->sizes[0];
    for (int own = 0, i = SPATIAL_RANK + 2 - made->rank; i < SPATIAL_RANK; own++, i++) {
        double usual_pad = floor(spatial_size(geometry->filter, i) / 2);
        geometry->stride[i] = argument_value(translation, at, (size_t)own, 1);
        geometry->pad[i] = argument_value(translation, at + 1, (size_t)own, usual_pad);
        geometry->dilation[i] = argument_value(translation, at + 2, (size_t)own, 1);
        if (geometry->stride[i] < 1 || geometry->dilation[i] < 1 || geometry->pad[i] < 0)
            decline(translation, "impossible sizes");
        double output_pad = is_transposed ? argument_value(translation, at + 4, (size_t)own, 0) : 0;
        if (output_pad >= geometry->stride[i])
            decline(translation, "output padding of a whole stride");
        made->sizes[2 + own] = is_transposed ? (made->sizes[2 + own] - 1) * geometry->stride[i] - 2 * geometry->pad[i] +
                                                   reach(geometry, i) + output_pad
                                             : feature_size(geometry, i);
    }
}

/* Any settings that turn the images into the features give the same work. The stride is the nearest to the ratio of
 * their sizes that does so with the usual amount of padding, or else with any. */
static bool infer_dimension(struct geometry *geometry, int i)
{
    double features = spatial_size(&geometry->features, i), images = spatial_size(&geometry->images, i);
    double taps = spatial_size(geometry->filter, i), best = INFINITY;
    struct geometry tried = *geometry;
    for (int stride = 1; stride <= MAX_INFERRED_STRIDE; stride++) {
        tried.stride[i] = stride;
        for (int dilation = 1; dilation <= (stride == 1 && taps > 1 ? MAX_INFERRED_STRIDE : 1); dilation++) {
            tried.dilation[i] = dilation;
            tried.pad[i] = fmax(0, ceil(((features - 1) * stride + reach(&tried, i) - images) / 2));
            double oddness =
                fabs(stride - images / features) + (dilation + (tried.pad[i] >= taps)) * MAX_INFERRED_STRIDE;
            if (feature_size(&tried, i) == features && oddness < best) {
                best = oddness;
                *geometry = tried;
            }
        }
    }
    return isfinite(best);
}

static void infer_settings(struct translation *translation, struct geometry *geometry)
{
    for (int i = 0; i < SPATIAL_RANK; i++)
        if (!infer_dimension(geometry, i))
            decline(translation, NO_SETTINGS);
}

struct wanted_result {
    const struct argument *input, *filter;
    bool is_transposed, may_equal_input;
};

static bool may_be_result(const struct argument *tensor, const void *context)
{
    const struct wanted_result *wanted = context;
    return tensor->rank == wanted->input->rank && tensor->sizes[0] == wanted->input->sizes[0] &&
           (wanted->is_transposed ? fmod(tensor->sizes[1], wanted->filter->sizes[1]) == 0
                                  : tensor->sizes[1] == wanted->filter->sizes[0]) &&
           (wanted->may_equal_input ||
            (!tensors_have_one_shape(tensor, wanted->input) && !tensors_have_one_shape(tensor, wanted->filter)));
}

/* A child may shape the result or add the bias to it; else the next operator takes it. */
static void find_result(struct translation *translation, bool is_transposed, struct geometry *geometry)
{
    struct wanted_result wanted = {argument_at(translation, 0), geometry->filter, is_transposed, true};
    const struct event *shaping = find_descendant(translation, "aten::as_strided_");
    const struct argument *result = shaping ? call_argument(shaping->call, 0) : NULL;
    result = result && may_be_result(result, &wanted) ? result : NULL;
    wanted.may_equal_input = false;
    result = result ? result : find_tensor(translation, NEXT, may_be_result, &wanted);
    wanted.may_equal_input = true;
    result = result ? result : find_tensor(translation, NEXT, may_be_result, &wanted);
    wanted.may_equal_input = false;
    result = result ? result : find_tensor(translation, BELOW, may_be_result, &wanted);
    /* A call that nothing names may be a transposed one. */
    bool is_named = is_transposed || is_named_around(translation, "conv1d") || is_named_around(translation, "conv2d") ||
                    is_named_around(translation, "conv3d");
    if (!result || (!is_named && result->sizes[result->rank - 1] > tensor_size(wanted.input, -1))) {
        decline(translation, NO_SETTINGS);
        return;
    }
    *(is_transposed ? &geometry->images : &geometry->features) = *result;
    infer_settings(translation, geometry);
}

static bool has_channels_last(const struct argument *tensor)
{
    return tensor_runs_along(tensor, 1) && !tensor_runs_along(tensor, -1);
}

static void emit_convolution(struct translation *translation, const struct geometry *geometry, enum op_kind kind)
{
    const struct argument *images = &geometry->images, *filter = geometry->filter;
    enum data_type dtype = product_type(translation, filter);
    if (tensor_elements(&geometry->features) == 0)
        return;
    emit(translation, (struct op){.kind = kind,
                                  .dtype = type_bytes(dtype) == 1 ? TYPE_FP16 : dtype,
                                  .allows_tf32 = true,
                                  .is_channels_last = has_channels_last(images) || has_channels_last(filter),
                                  .batch = images->sizes[0],
                                  .channels = images->sizes[1],
                                  .filters = filter->sizes[0],
                                  .groups = floor(images->sizes[1] / fmax(1, filter->sizes[1])),
                                  .depth = spatial_size(images, 0),
                                  .height = spatial_size(images, 1),
                                  .width = spatial_size(images, 2),
                                  .filter_d = spatial_size(filter, 0),
                                  .filter_h = spatial_size(filter, 1),
                                  .filter_w = spatial_size(filter, 2),
                                  .stride_d = geometry->stride[0],
                                  .stride_h = geometry->stride[1],
                                  .stride_w = geometry->stride[2],
                                  .pad_d = geometry->pad[0],
                                  .pad_h = geometry->pad[1],
                                  .pad_w = geometry->pad[2],
                                  .dilation_d = geometry->dilation[0],
                                  .dilation_h = geometry->dilation[1],
                                  .dilation_w = geometry->dilation[2]});
}

static bool has_settings(const struct translation *translation)
{
    return translation->call->has_values || translation->infers_settings;
}

/* cuDNN leaves the bias to a kernel of its own. PyTorch's depthwise kernel adds it itself. */
static void convolution(struct translation *translation)
{
    const struct argument *input = argument_at(translation, 0);
    struct geometry geometry = start_geometry(translation, input, argument_at(translation, 1));
    if (translation->declined)
        return;
    bool is_transposed = has_settings(translation) ? argument_flag(translation, 6)
                                                   : is_named_around(translation, "conv_transpose") ||
                                                         is_named_around(translation, "convolution_transpose");
    if (has_settings(translation))
        read_settings(translation, 3, is_transposed, &geometry);
    else
        find_result(translation, is_transposed, &geometry);
    emit_convolution(translation, &geometry, is_transposed ? OP_CONV_DGRAD : OP_CONV);
    const struct op *op = &translation->ops[0];
    if (!translation->count || !is_tensor(argument_at(translation, 2)) ||
        (op->groups == op->channels && op->groups > 1 && !op->is_channels_last && !is_transposed))
        return;
    double bytes = op_amounts(op).output_bytes;
    emit_pass(translation, input, (struct pass){"add", bytes / type_bytes(op->dtype), bytes, bytes, true});
}

/* Before PyTorch 1.11 each library had a gradient of its own, which took the input first and had a child for each part.
 */
enum { CURRENT, OLDER, OLDER_TRANSPOSED };

/* Without a recorded mask, a gradient was wanted if a tensor of its shape is used soon after. */
static bool wants_gradient(struct translation *translation, size_t position, const struct argument *like)
{
    if (translation->rule->variant != CURRENT)
        return is_named_around(translation, position ? "_backward_weight" : "_backward_input");
    if (has_settings(translation))
        return argument_value(translation, 10, position, position < 2) != 0;
    return find_tensor(translation, AFTER, has_shape_of, like);
}

/* The features have a channel for each filter. If both tensors have, the features are the smaller, unless padding or
 * dilation could explain the difference. */
static bool was_transposed(struct translation *translation, const struct argument *gradient,
                           const struct argument *input, const struct argument *filter)
{
    if (translation->rule->variant != CURRENT)
        return translation->rule->variant == OLDER_TRANSPOSED;
    if (has_settings(translation))
        return argument_flag(translation, 7);
    if (input->sizes[1] != filter->sizes[0] || gradient->sizes[1] != filter->sizes[0])
        return input->sizes[1] == filter->sizes[0];
    double growth = tensor_elements(gradient) / tensor_elements(input);
    if (growth != 1 && fabs(log2(growth)) < (input->rank - 2) * LEAST_STRIDE_LOG2)
        decline(translation, NO_SETTINGS);
    return growth > 1;
}

static void convolution_gradients(struct translation *translation)
{
    bool is_older = translation->rule->variant != CURRENT;
    const struct argument *gradient = argument_at(translation, is_older), *input = argument_at(translation, !is_older),
                          *filter = argument_at(translation, 2);
    struct geometry geometry = start_geometry(translation, input, filter);
    if (translation->declined)
        return;
    bool is_transposed = was_transposed(translation, gradient, input, filter);
    if (has_settings(translation) && !is_older) {
        read_settings(translation, 4, is_transposed, &geometry);
    } else {
        *(is_transposed ? &geometry.images : &geometry.features) = *gradient;
        infer_settings(translation, &geometry);
    }
    double channels = tensor_size(gradient, 1);
    bool wants_input = wants_gradient(translation, 0, input), wants_filter = wants_gradient(translation, 1, filter);
    if (!wants_input && !wants_filter && (is_older || !has_settings(translation)))
        decline(translation, NO_SETTINGS);
    if (wants_input && wants_filter && !is_transposed) {
        emit_convolution(translation, &geometry, OP_CONV_BACKWARD);
    } else {
        if (wants_input)
            emit_convolution(translation, &geometry, is_transposed ? OP_CONV : OP_CONV_DGRAD);
        if (wants_filter)
            emit_convolution(translation, &geometry, OP_CONV_WGRAD);
    }
    /* A batch norm nearby has parameters of a bias's shape, so only the next operator counts. */
    bool wants_bias = is_older ? is_named_around(translation, "aten::sum")
                      : has_settings(translation)
                          ? wants_gradient(translation, 2, NULL)
                          : find_child(translation, "aten::sum") ||
                                find_tensor(translation, NEXT, has_shape_of, &(struct argument){{channels}, .rank = 1});
    if (wants_bias)
        emit_sum_of_columns(translation, gradient, channels, tensor_elements(gradient) / channels);
}

const struct rule convolution_rules[] = {
    {.name = "convolution", "TTt......", convolution},
    {.name = "_convolution", "TTt..........", convolution},
    {.name = "convolution_backward", "TTT........", convolution_gradients},
    {.name = "cudnn_convolution_backward", "TTT........", convolution_gradients, .variant = OLDER},
    {.name = "mkldnn_convolution_backward", "TTT........", convolution_gradients, .variant = OLDER},
    {.name = "cudnn_convolution_transpose_backward",
     "TTT.........",
     convolution_gradients,
     .variant = OLDER_TRANSPOSED},
    {0},
};
