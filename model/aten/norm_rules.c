/* Softmax and the normalizations, in both passes. */
#include "model/aten/context.h"

#include "common/text.h"

#include <math.h>

static struct op rows_op(const struct translation *translation, enum op_kind kind, const struct argument *tensor,
                         double cols)
{
    return (struct op){.kind = kind,
                       .dtype = storage_type(translation, tensor),
                       .rows = cols ? floor(tensor_elements(tensor) / cols) : 0,
                       .cols = cols,
                       .vector = kind == OP_RMSNORM ? 4 : 0,
                       .is_channels_last =
                           (kind == OP_BATCHNORM || kind == OP_BATCHNORM_BACKWARD) && tensor_runs_along(tensor, 1)};
}

static double size_named_at(struct translation *translation, size_t index)
{
    return tensor_size(argument_at(translation, 0), argument_dimension(translation, index));
}

/* A GPU's autocast runs a softmax in FP32, between two casts. A CPU's does not. */
static void in_full_precision(struct translation *translation, void (*rule)(struct translation *))
{
    static const enum data_type full = TYPE_FP32;
    const struct argument *tensor = argument_at(translation, 0);
    double elements = tensor_elements(tensor);
    bool casts = translation->is_autocast && element_bytes(translation, tensor) == 2;
    if (casts) {
        emit_pass(translation, tensor, (struct pass){"copy", elements, 2 * elements, 4 * elements, true});
        translation->dtype = &full;
    }
    rule(translation);
    if (casts)
        emit_pass(translation, tensor, (struct pass){"copy", elements, 4 * elements, 2 * elements, false});
}

/* How the third argument gives the result's type. */
enum { WIDENS_IF_TRUE, NAMES_TYPE };

static void softmax_alone(struct translation *translation)
{
    const struct argument *input = argument_at(translation, 0);
    struct op op = rows_op(translation, OP_SOFTMAX, input, size_named_at(translation, 1));
    enum element result = translation->rule->variant == NAMES_TYPE ? argument_element(translation, 2, input->element)
                          : argument_flag(translation, 2)          ? ELEMENT_FP32
                                                                   : input->element;
    op.written_bytes = tensor_elements(input) * element_bytes(translation, OF_TYPE(result));
    emit(translation, op);
}

static void softmax(struct translation *translation)
{
    in_full_precision(translation, softmax_alone);
}

/* The scores of a padded batch in nn.MultiheadAttention, along the keys. */
static void softmax_of_scores(struct translation *translation)
{
    const struct argument *scores = argument_at(translation, 0);
    emit(translation, rows_op(translation, OP_SOFTMAX, scores, tensor_size(scores, -1)));
}

static void log_softmax_gradient(struct translation *translation)
{
    const struct argument *gradient = argument_at(translation, 0);
    struct op op = rows_op(translation, OP_SOFTMAX_BACKWARD, gradient, size_named_at(translation, 2));
    op.written_bytes = tensor_elements(gradient) *
                       element_bytes(translation, OF_TYPE(argument_element(translation, 3, gradient->element)));
    emit(translation, op);
}

/* On a GPU it first multiplies the gradient by the output. */
static void softmax_gradient_alone(struct translation *translation)
{
    const struct argument *gradient = argument_at(translation, 0), *output = argument_at(translation, 1);
    double bytes = tensor_bytes(translation, output);
    emit_pass(translation, gradient,
              (struct pass){"mul", tensor_elements(output), stored_bytes(translation, gradient) + bytes, bytes,
                            !tensor_is_dense(gradient) || !tensors_lie_alike(gradient, output)});
    log_softmax_gradient(translation);
}

static void softmax_gradient(struct translation *translation)
{
    in_full_precision(translation, softmax_gradient_alone);
}

/* A gradient's last argument may say that the input needs none. Only the sums for the weights then remain.
 * Where that is not recorded, a later operator has to take the input's gradient. */
static void emit_gradients(struct translation *translation, struct op op, double weights)
{
    const struct argument *wanted = argument_at(translation, translation->inputs - 1);
    bool has_mask = text_starts_with(translation->rule->name, "native_");
    if (has_mask && !wanted->is_recorded && !find_tensor(translation, AFTER, has_shape_of, argument_at(translation, 0)))
        decline(translation, NO_SETTINGS);
    if (wanted->value_element == ELEMENT_BOOL && !wanted->sizes[0])
        op = (struct op){.kind = OP_REDUCE,
                         .dtype = op.dtype,
                         .rows = weights,
                         .cols = floor(op.rows * op.cols / weights),
                         .outer = 1,
                         .read_bytes = 2 * tensor_bytes(translation, argument_at(translation, 0))};
    emit(translation, op);
}

/* `variant` is the place of the weight, which has the normalized shape. That shape follows the last large tensor. */
static void emit_norm(struct translation *translation, enum op_kind kind)
{
    const struct argument *weight = argument_at(translation, translation->rule->variant);
    double length = is_tensor(weight) ? tensor_elements(weight)
                                      : argument_product(translation, is_tensor(argument_at(translation, 1)) ? 2 : 1);
    struct op op = rows_op(translation, kind, argument_at(translation, 0), length);
    if (kind == OP_LAYERNORM_BACKWARD) {
        emit_gradients(translation, op, length);
        return;
    }
    /* No weights count as one byte, since 0 stands for the usual ones. */
    op.weight_bytes = fmax(1, tensor_bytes(translation, weight) +
                                  tensor_bytes(translation, argument_at(translation, translation->rule->variant + 1)));
    emit(translation, op);
}

static void layer_norm(struct translation *translation)
{
    emit_norm(translation, OP_LAYERNORM);
}

static void rms_norm(struct translation *translation)
{
    emit_norm(translation, OP_RMSNORM);
}

static void norm_gradients(struct translation *translation)
{
    emit_norm(translation, OP_LAYERNORM_BACKWARD);
}

static struct op channels_op(const struct translation *translation, enum op_kind kind)
{
    const struct argument *images = argument_at(translation, 0);
    return rows_op(translation, kind, images, tensor_elements(images) / fmax(1, tensor_size(images, 1)));
}

/* cuDNN's one kernel takes FP32; PyTorch's own first inverts the deviations. */
static void batch_norm_in_inference(struct translation *translation)
{
    const struct argument *images = argument_at(translation, 0);
    double channels = tensor_size(images, 1), bytes = tensor_bytes(translation, images);
    if (storage_type(translation, images) != TYPE_FP32 && bytes > 0)
        emit_pass(translation, images, (struct pass){"sqrt", channels, 4 * channels, 4 * channels, true});
    emit_pass(translation, images, (struct pass){"scale_channels", tensor_elements(images), bytes, bytes, false});
}

static void batch_norm_in_training(struct translation *translation)
{
    emit(translation, channels_op(translation, OP_BATCHNORM));
}

static bool counts_a_batch(const struct event *sum)
{
    const struct argument *counter = call_argument(sum ? sum->call : NULL, 0);
    return counter->element == ELEMENT_INT64 && !counter->rank;
}

/* Without running statistics it can only be training. Where the flag is not recorded, a module in training shows by
 * counting its batches. */
static void batch_norm(struct translation *translation)
{
    bool has_counted = !translation->call->has_values && (counts_a_batch(find_preceding(translation, "aten::add")) ||
                                                          counts_a_batch(find_preceding(translation, "aten::add_")));
    if (!is_tensor(argument_at(translation, 3)) || has_counted || argument_flag(translation, 5))
        batch_norm_in_training(translation);
    else
        batch_norm_in_inference(translation);
}

static void batch_norm_gradients(struct translation *translation)
{
    emit_gradients(translation, channels_op(translation, OP_BATCHNORM_BACKWARD),
                   tensor_size(argument_at(translation, 0), 1));
}

/* A block sums each group of an image, as it would a channel. The gradient's call has a mean for each. */
static void group_norm(struct translation *translation)
{
    const struct argument *images = argument_at(translation, 0);
    bool is_backward = translation->rule->variant;
    double rows = is_backward ? tensor_elements(argument_at(translation, 2))
                              : tensor_size(images, 0) * argument_value(translation, 6, 0, 1);
    struct op op = {.kind = is_backward ? OP_BATCHNORM_BACKWARD : OP_BATCHNORM,
                    .dtype = storage_type(translation, images),
                    .rows = rows,
                    .cols = floor(tensor_elements(images) / rows)};
    if (is_backward)
        emit_gradients(translation, op, tensor_size(images, 1));
    else
        emit(translation, op);
}

/* Each slice of a weight is scaled to a length of its own. `variant` is 1 backwards, where a gradient comes first. */
static void weight_norm(struct translation *translation)
{
    const struct argument *weight = argument_at(translation, 0);
    double slices = tensor_elements(argument_at(translation, 1 + translation->rule->variant));
    emit(translation, (struct op){.kind = translation->rule->variant ? OP_BATCHNORM_BACKWARD : OP_BATCHNORM,
                                  .dtype = storage_type(translation, weight),
                                  .rows = slices,
                                  .cols = floor(tensor_elements(weight) / slices)});
}

// clang-format off
#define ROW(own, signature, translate, variant) {.name = (own), signature, translate, 0, NULL, variant}

const struct rule norm_rules[] = {
    ROW("_softmax", "T..", softmax, WIDENS_IF_TRUE), ROW("_log_softmax", "T..", softmax, WIDENS_IF_TRUE),
    ROW("_safe_softmax", "T..", softmax, NAMES_TYPE), ROW("_nested_tensor_softmax_with_shape", "T.", softmax_of_scores, 0),
    ROW("_softmax_backward_data", "TT.x", softmax_gradient, 0),
    ROW("_log_softmax_backward_data", "TT.x", log_softmax_gradient, 0),
    ROW("native_layer_norm", "T.tt.", layer_norm, 2), ROW("native_layer_norm_backward", "TT.TTtt.", norm_gradients, 5),
    {.name = "rms_norm", "T.t.", rms_norm, 0, NULL, 2, norm_gradients, "rms_norm_backward"},
    ROW("_fused_rms_norm", "T.t.", rms_norm, 2), ROW("_fused_rms_norm_backward", "TT.Tt.", norm_gradients, 4),
    ROW("native_batch_norm", "Ttttt...", batch_norm, 0), ROW("cudnn_batch_norm", "Ttttt...", batch_norm, 0),
    ROW("_native_batch_norm_legit", "Ttttt...|Ttt...", batch_norm, 0),
    ROW("_native_batch_norm_legit_no_training", "Ttttt..", batch_norm_in_inference, 0),
    ROW("_batch_norm_with_update", "Ttttt..", batch_norm_in_training, 0),
    ROW("native_batch_norm_backward", "TTttttt...", batch_norm_gradients, 0),
    {.name = "cudnn_batch_norm_backward", "TTttttt.t", batch_norm_gradients, TAKES_INTEGERS},
    ROW("native_group_norm", "Ttt.....", group_norm, 0), ROW("native_group_norm_backward", "TTTTt.....", group_norm, 1),
    ROW("_weight_norm_interface", "TT.", weight_norm, 0), ROW("_weight_norm_interface_backward", "TTTT.", weight_norm, 1),
    {0},
};
// clang-format on
