/* Pooling, resizing, padding and unfolding. Unless said otherwise, a rule's `variant` is the number of dimensions that
 * it works along, which are the tensor's last. */
#include "model/aten/rules.h"

#include <math.h>

enum { DIMENSIONS = 3, WRITES_INDICES = 4, DILATES = 8, INDEX_BYTES = 8 };

static int dimensions_of(const struct translation *translation)
{
    return (int)(translation->rule->variant & DIMENSIONS);
}

static double pixels_of(const struct translation *translation, const struct argument *images)
{
    double pixels = 1;
    for (int i = -dimensions_of(translation); i < 0; i++)
        pixels *= tensor_size(images, i);
    return pixels;
}

static double planes_of(const struct translation *translation, const struct argument *images)
{
    return tensor_elements(images) / fmax(1, pixels_of(translation, images));
}

/* One value may stand for all dimensions. */
static double product_at(struct translation *translation, size_t index)
{
    double product = 1;
    for (int i = 0; i < dimensions_of(translation); i++)
        product *= argument_value(translation, index, (size_t)i, 1);
    return product;
}

/* A thread makes one output from its taps, and writes where it found a maximum if the gradient will need that. */
static void emit_taps(struct translation *translation, const char *function, double outputs, double taps)
{
    const struct argument *images = argument_at(translation, 0);
    double bytes = element_bytes(translation, images);
    emit_pass(translation, images,
              (struct pass){function, outputs * taps, fmin(stored_bytes(translation, images), outputs * taps * bytes),
                            outputs * (bytes + (translation->rule->variant & WRITES_INDICES ? INDEX_BYTES : 0)), true});
}

/* The arguments are window, stride, padding, perhaps dilation, and whether a window may overhang the end. */
static void pool(struct translation *translation)
{
    const struct argument *images = argument_at(translation, 0);
    bool dilates = translation->rule->variant & DILATES, overhangs = argument_flag(translation, 4 + dilates);
    double outputs = planes_of(translation, images);
    for (int i = 0; i < dimensions_of(translation); i++) {
        double size = tensor_size(images, i - dimensions_of(translation));
        double window = argument_value(translation, 1, (size_t)i, 1),
               stride = argument_value(translation, 2, (size_t)i, window);
        double pad = argument_value(translation, 3, (size_t)i, 0),
               dilation = dilates ? argument_value(translation, 4, (size_t)i, 1) : 1;
        double steps = (overhangs ? ceil : floor)((size + 2 * pad - dilation * (window - 1) - 1) / stride);
        /* No window starts in the padding at the end. */
        outputs *= steps + 1 - (overhangs && steps * stride >= size + pad);
    }
    emit_taps(translation, "pool", outputs, product_at(translation, 1));
}

/* The windows cover the image, whatever its size. */
static void adaptive_pool(struct translation *translation)
{
    const struct argument *images = argument_at(translation, 0);
    double outputs = planes_of(translation, images) * product_at(translation, 1);
    emit_taps(translation, "pool", outputs, outputs ? fmax(1, tensor_elements(images) / outputs) : 0);
}

/* Each pixel of the input looks at the windows that cover it. */
static void pool_gradient(struct translation *translation)
{
    const struct argument *gradient = argument_at(translation, 0), *images = argument_at(translation, 1);
    double index_bytes = translation->rule->variant & WRITES_INDICES ? INDEX_BYTES * tensor_elements(gradient) : 0;
    emit_fill(translation, images, tensor_elements(images));
    emit_pass(translation, images,
              (struct pass){"pool_backward", tensor_elements(images), stored_bytes(translation, gradient) + index_bytes,
                            tensor_bytes(translation, images), true});
}

/* An overload that takes factors in place of sizes calls this one. */
static void emit_resize(struct translation *translation, double taps_along)
{
    if (argument_at(translation, 1)->element == ELEMENT_NONE && translation->call->has_values)
        leave_to_children(translation);
    emit_taps(translation, taps_along > 1 ? "pool" : "copy",
              planes_of(translation, argument_at(translation, 0)) * product_at(translation, 1),
              pow(taps_along, dimensions_of(translation)));
}

static void nearest(struct translation *translation)
{
    emit_resize(translation, 1);
}

static void linear(struct translation *translation)
{
    emit_resize(translation, 2);
}

static void cubic(struct translation *translation)
{
    emit_resize(translation, 4);
}

/* The third argument is the input's shape. */
static void resize_gradient(struct translation *translation)
{
    const struct argument *gradient = argument_at(translation, 0);
    double inputs = argument_product(translation, 2);
    emit_pass(translation, gradient,
              (struct pass){translation->rule->function, fmax(inputs, tensor_elements(gradient)),
                            stored_bytes(translation, gradient), inputs * element_bytes(translation, gradient), true});
}

/* The amounts come in pairs, from the last dimension on. */
static void pad(struct translation *translation)
{
    const struct argument *images = argument_at(translation, 0);
    double outputs = planes_of(translation, images);
    for (size_t i = 0; i < (size_t)dimensions_of(translation); i++)
        outputs *= tensor_size(images, -1 - (int)i) + argument_value(translation, 1, 2 * i, 0) +
                   argument_value(translation, 1, 2 * i + 1, 0);
    emit_taps(translation, "pool", outputs, 1);
}

/* The gradient is added into a cleared tensor. */
static void emit_sum_into(struct translation *translation, double elements)
{
    const struct argument *gradient = argument_at(translation, 0);
    emit_fill(translation, gradient, elements);
    emit_pass(translation, gradient,
              (struct pass){"pool", tensor_elements(gradient), stored_bytes(translation, gradient),
                            elements * element_bytes(translation, gradient), true});
}

static void pad_gradient(struct translation *translation)
{
    emit_sum_into(translation, tensor_elements(argument_at(translation, 1)));
}

static void unfold_gradient(struct translation *translation)
{
    emit_sum_into(translation, argument_product(translation, 1));
}

/* The arguments are window, dilation, padding and stride. */
static void image_to_columns(struct translation *translation)
{
    const struct argument *images = argument_at(translation, 0);
    double outputs = planes_of(translation, images) * product_at(translation, 1);
    for (size_t i = 0; i < 2; i++) {
        double reach = argument_value(translation, 2, i, 1) * (argument_value(translation, 1, i, 1) - 1) + 1;
        double span = tensor_size(images, (int)i - 2) + 2 * argument_value(translation, 3, i, 0);
        outputs *= floor((span - reach) / argument_value(translation, 4, i, 1)) + 1;
    }
    emit_taps(translation, "pool", outputs, 1);
}

/* The arguments begin with the image's size and the window. */
static void columns_to_image(struct translation *translation)
{
    const struct argument *columns = argument_at(translation, 0);
    double planes = tensor_elements(columns) / fmax(1, tensor_size(columns, -1)) / product_at(translation, 2);
    emit_pass(translation, columns,
              (struct pass){"pool", tensor_elements(columns), stored_bytes(translation, columns),
                            planes * product_at(translation, 1) * element_bytes(translation, columns), true});
}

/* The grid has two coordinates for each pixel of the result. The modes are bilinear, nearest and bicubic. */
static void sample_grid(struct translation *translation)
{
    const struct argument *images = argument_at(translation, 0), *grid = argument_at(translation, 1);
    double mode = argument_value(translation, 2, 0, 0), bytes = element_bytes(translation, images);
    double outputs = tensor_size(images, 1) * tensor_elements(grid) / 2, taps = outputs * (mode == 0   ? 4
                                                                                           : mode == 1 ? 1
                                                                                                       : 16);
    emit_pass(translation, images,
              (struct pass){"pool", taps,
                            fmin(stored_bytes(translation, images), taps * bytes) + stored_bytes(translation, grid),
                            outputs * bytes, true});
}

// clang-format off
#define ROW(own, signature, translate, variant) {.name = (own), signature, translate, TAKES_INTEGERS, NULL, variant}
#define RESIZE(own, signature, translate, dimensions, gradient_function) \
    ROW(own, "T" signature, translate, dimensions), \
    {.name = own "_backward", "T." signature, resize_gradient, 0, gradient_function, dimensions}
#define PAD(own, dimensions) ROW(own, "T.", pad, dimensions), ROW(own "_backward", "TT.", pad_gradient, dimensions)

const struct rule image_rules[] = {
    ROW("max_pool1d", "T.....", pool, 1 | DILATES | WRITES_INDICES),
    ROW("max_pool2d_with_indices", "T.....", pool, 2 | DILATES | WRITES_INDICES),
    ROW("max_pool3d_with_indices", "T.....", pool, 3 | DILATES | WRITES_INDICES),
    ROW("avg_pool2d", "T......", pool, 2), ROW("avg_pool3d", "T......", pool, 3),
    ROW("_adaptive_avg_pool2d", "T.", adaptive_pool, 2), ROW("_adaptive_avg_pool3d", "T.", adaptive_pool, 3),
    ROW("adaptive_max_pool2d", "T.", adaptive_pool, 2 | WRITES_INDICES),
    ROW("adaptive_max_pool3d", "T.", adaptive_pool, 3 | WRITES_INDICES),
    ROW("max_pool2d_with_indices_backward", "TT.....T", pool_gradient, WRITES_INDICES),
    ROW("max_pool3d_with_indices_backward", "TT.....T", pool_gradient, WRITES_INDICES),
    ROW("adaptive_max_pool2d_backward", "TTT", pool_gradient, WRITES_INDICES),
    ROW("adaptive_max_pool3d_backward", "TTT", pool_gradient, WRITES_INDICES),
    ROW("avg_pool2d_backward", "TT......", pool_gradient, 0), ROW("avg_pool3d_backward", "TT......", pool_gradient, 0),
    ROW("_adaptive_avg_pool2d_backward", "TT", pool_gradient, 0), ROW("_adaptive_avg_pool3d_backward", "TT", pool_gradient, 0),

    RESIZE("upsample_nearest1d", "..", nearest, 1, "pool"), RESIZE("upsample_nearest2d", "...", nearest, 2, "pool"),
    RESIZE("upsample_nearest3d", "....", nearest, 3, "pool"), RESIZE("_upsample_nearest_exact2d", "...", nearest, 2, "pool"),
    RESIZE("upsample_linear1d", "...", linear, 1, "pool_backward"),
    RESIZE("upsample_bilinear2d", "....", linear, 2, "pool_backward"),
    RESIZE("upsample_trilinear3d", ".....", linear, 3, "pool_backward"),
    RESIZE("upsample_bicubic2d", "....", cubic, 2, "pool_backward"),
    ROW("grid_sampler_2d", "TT...", sample_grid, 2),

    PAD("reflection_pad1d", 1), PAD("reflection_pad2d", 2), PAD("reflection_pad3d", 3),
    PAD("replication_pad1d", 1), PAD("replication_pad2d", 2), PAD("replication_pad3d", 3),
    ROW("im2col", "T....", image_to_columns, 2), ROW("col2im", "T.....", columns_to_image, 2),
    ROW("unfold_backward", "T....", unfold_gradient, 0),
    {0},
};
// clang-format on
