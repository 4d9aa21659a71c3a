/* A convolution or one of its gradients. Sums and a ReLU may follow it. */
#include "frontend/emulate/libraries/cudnn/graph.h"

#include <math.h>

/* cudnnBackendAttributeName_t */
enum { RELU_LOWER_CLIP = 3, RELU_UPPER_CLIP, RELU_SLOPE };
enum { CONVOLUTION_MODE = 101, CONVOLUTION_DILATIONS, CONVOLUTION_STRIDES, CONVOLUTION_PADDING = 105 };

/* The attributes of each operation, in the order of enum convolving. */
static const struct names {
    enum descriptor_kind kind;
    int alpha, beta, settings, x, w, y;
} all_names[] = {
    {KIND_CONVOLUTION, 700, 701, 702, 704, 703, 705},
    {KIND_DATA_GRADIENT, 706, 707, 708, 710, 709, 711},
    {KIND_FILTER_GRADIENT, 712, 713, 714, 716, 715, 717},
};

enum { CROSS_CORRELATION = 1 };

static bool is_plain_relu(const struct descriptor *operation)
{
    const struct descriptor *settings = pointwise_settings(operation);
    return pointwise_of(operation) == POINTWISE_RELU && real_of(settings, RELU_LOWER_CLIP, 0) == 0 &&
           real_of(settings, RELU_SLOPE, 0) == 0 && real_of(settings, RELU_UPPER_CLIP, INFINITY) > 1e38;
}

/* Follows the operations after the convolution. Returns their number, and moves `result` to the last one's. */
static int64_t read_epilogue(const struct dnn_graph *graph, const struct descriptor **result,
                             struct convolution *convolution)
{
    int64_t count = 0;
    for (const struct descriptor *next;
         !tensor_is_stored(*result) && !convolution->has_relu && (next = operation_with(graph, POINTWISE_X, *result));
         count++) {
        bool adds = pointwise_of(next) == POINTWISE_ADD && tensor_is_stored(child_of(next, POINTWISE_B));
        struct tensor added = graph_tensor(graph, adds ? child_of(next, POINTWISE_B) : NULL);
        double scale = real_of(next, POINTWISE_B_SCALE, 1);
        if (real_of(next, POINTWISE_X_SCALE, 1) != 1)
            break;
        if (adds && scale == 1 && !convolution->bias.type && tensor_count(&added) == added.sizes[1]) {
            convolution->bias = added;
        } else if (adds && !convolution->z.type) {
            convolution->z = added;
            convolution->z_scale = scale;
        } else if (!(convolution->has_relu = is_plain_relu(next))) {
            break;
        }
        *result = child_of(next, POINTWISE_Y);
    }
    return count;
}

static void read_convolution(const struct dnn_graph *graph, const struct descriptor *operation,
                             const struct names *names, struct convolution *convolution)
{
    const struct descriptor *settings = child_of(operation, names->settings);
    const struct descriptor *tensors[] = {child_of(operation, names->y), child_of(operation, names->x),
                                          child_of(operation, names->w)};
    convolution->kind = (enum convolving)(names - all_names);
    int64_t following = read_epilogue(graph, &tensors[convolution->kind], convolution);
    if (operation_at(graph, following + 1) || integer_of(settings, CONVOLUTION_MODE) != CROSS_CORRELATION)
        library_unsupported("cuDNN's convolution with a flipped filter, or fused with more than sums and a ReLU");
    convolution->y = graph_tensor(graph, tensors[CONVOLVE_INTO_Y]);
    convolution->x = graph_tensor(graph, tensors[CONVOLVE_INTO_X]);
    convolution->w = graph_tensor(graph, tensors[CONVOLVE_INTO_W]);
    convolution->alpha = real_of(operation, names->alpha, 1);
    convolution->beta = real_of(operation, names->beta, 0);
    for (int i = 0; i < MAX_SPATIAL_RANK; i++) {
        convolution->padding[i] = integer_at(settings, CONVOLUTION_PADDING, i);
        convolution->stride[i] = integer_at(settings, CONVOLUTION_STRIDES, i);
        convolution->dilation[i] = integer_at(settings, CONVOLUTION_DILATIONS, i);
    }
}

bool graph_read_convolution(const struct dnn_graph *graph, struct convolution *convolution)
{
    const struct descriptor *operation;
    for (int64_t i = 0; (operation = operation_at(graph, i)); i++) {
        for (const struct names *names = all_names; names < all_names + COUNT_OF(all_names); names++) {
            if (operation->kind == names->kind) {
                read_convolution(graph, operation, names, convolution);
                return true;
            }
        }
    }
    return false;
}

enum status graph_check_convolution(const struct convolution *convolution)
{
    const struct tensor *x = &convolution->x, *w = &convolution->w, *y = &convolution->y;
    if (x->rank < 3 || x->rank > 2 + MAX_SPATIAL_RANK || w->rank != x->rank || y->rank != x->rank ||
        tensor_count(x) <= 0 || tensor_count(w) <= 0 || tensor_count(y) <= 0 || x->sizes[0] != y->sizes[0] ||
        y->sizes[1] != w->sizes[0] || x->sizes[1] % w->sizes[1] || w->sizes[0] % (x->sizes[1] / w->sizes[1]))
        return refuse(STATUS_INVALID_VALUE, "the sizes of the convolution's tensors do not fit together");
    return STATUS_OK;
}
