/* The operators that PyTorch's own kernels run: elementwise ones, reductions, normalizations, pooling and indexing. */
#include "model/profile/rules.h"

#include <math.h>

enum { INDEX_BYTES = 8 };

/* Leaves out the dimensions along which it only repeats. */
static double stored_elements(const struct argument *tensor)
{
    double elements = 1;
    for (unsigned i = 0; i < tensor->rank; i++)
        elements *= tensor->has_strides && tensor->strides[i] == 0 ? 1 : tensor->sizes[i];
    return elements;
}

static bool is_dense(const struct argument *tensor)
{
    double span = 1;
    for (unsigned i = 0; i < tensor->rank; i++)
        span += (tensor->sizes[i] - 1) * tensor->strides[i];
    return !tensor->has_strides || fabs(span / tensor_elements(tensor) - 1) < 1e-5;
}

static bool lie_alike(const struct argument *a, const struct argument *b)
{
    for (unsigned i = 0; a->rank == b->rank && i < a->rank; i++)
        if (a->sizes[i] > 1 && a->strides[i] != b->strides[i])
            return false;
    return tensor_elements(a) == tensor_elements(b);
}

/* Loads are wide only if every tensor is dense, and all have one shape, order and type. */
static struct pass describe_pass(const struct translation *translation, const struct argument **widest)
{
    struct pass pass = {.function = translation->rule->function};
    double sizes[MAX_RANK] = {1, 1, 1, 1, 1, 1};
    const struct argument *first = NULL;
    unsigned seen = 0;
    *widest = argument_at(translation, 0);
    for (size_t i = 0; i < translation->call->count && seen < translation->rule->inputs; i++) {
        const struct argument *tensor = argument_at(translation, i);
        seen += is_tensor(tensor);
        if (!is_tensor(tensor) || tensor->rank == 0)
            continue;
        for (int back = 0; back < MAX_RANK; back++)
            sizes[back] = sizes[back] == 1 ? tensor_size(tensor, -1 - back) : sizes[back];
        first = first ? first : tensor;
        pass.is_strided |= !is_dense(tensor) || !lie_alike(first, tensor) ||
                           (tensor->element != ELEMENT_BYTE && first->element != ELEMENT_BYTE &&
                            element_bytes(translation, tensor) != element_bytes(translation, first));
        pass.read_bytes += stored_elements(tensor) * element_bytes(translation, tensor);
        if (tensor == first || element_bytes(translation, tensor) > element_bytes(translation, *widest))
            *widest = tensor;
    }
    pass.elements = sizes[0] * sizes[1] * sizes[2] * sizes[3] * sizes[4] * sizes[5];
    pass.written_bytes = pass.elements * element_bytes(translation, *widest);
    return pass;
}

static void elementwise(struct translation *translation)
{
    const struct argument *widest;
    struct pass pass = describe_pass(translation, &widest);
    emit_pass(translation, widest, pass);
}

static void comparison(struct translation *translation)
{
    const struct argument *widest;
    struct pass pass = describe_pass(translation, &widest);
    pass.written_bytes = pass.elements;
    emit_pass(translation, widest, pass);
}

static void power(struct translation *translation)
{
    const struct argument *widest;
    struct pass pass = describe_pass(translation, &widest);
    pass.function = is_tensor(argument_at(translation, 1)) ? "pow" : "pow_scalar";
    emit_pass(translation, widest, pass);
}

static void fill(struct translation *translation)
{
    const struct argument *tensor = argument_at(translation, 0);
    emit_pass(translation, tensor,
              (struct pass){translation->rule->function, tensor_elements(tensor), 0, tensor_bytes(translation, tensor),
                            !is_dense(tensor)});
}

/* A number is wrapped in a tensor and cast on the host. Of the casts, only those from FP32 down have wide loads. */
static void copy(struct translation *translation)
{
    const struct argument *target = argument_at(translation, 0), *source = argument_at(translation, 1);
    bool is_cast = target->element != source->element;
    bool is_needless =
        is_cast && translation->dtype && target->element <= ELEMENT_BF16 && source->element <= ELEMENT_BF16;
    bool is_narrowing =
        source->element == ELEMENT_FP32 && (target->element == ELEMENT_FP16 || target->element == ELEMENT_BF16);
    if (target->rank == 0 || is_needless)
        return;
    emit_pass(translation, target,
              (struct pass){"copy", tensor_elements(target),
                            stored_elements(source) * element_bytes(translation, source),
                            tensor_bytes(translation, target),
                            !is_dense(target) || !lie_alike(target, source) || (is_cast && !is_narrowing)});
}

static void dropout(struct translation *translation)
{
    const struct argument *tensor = argument_at(translation, 0);
    double elements = tensor_elements(tensor), bytes = tensor_bytes(translation, tensor);
    if (argument_value(translation, 1, 0, 1) != 0 && argument_value(translation, 2, 0, 1) != 0)
        emit_pass(translation, tensor, (struct pass){"dropout", elements, bytes, bytes + elements, false});
}

static void dropout_gradient(struct translation *translation)
{
    const struct argument *tensor = argument_at(translation, 0);
    double elements = tensor_elements(tensor), bytes = tensor_bytes(translation, tensor);
    emit_pass(translation, tensor, (struct pass){"mul", elements, bytes + elements, bytes, false});
}

static void concatenate(struct translation *translation)
{
    const struct argument *list = argument_at(translation, 0);
    double bytes = tensor_bytes(translation, list);
    emit_pass(translation, list,
              (struct pass){"copy", tensor_elements(list), bytes, bytes, list->sizes[LIST_SLACK] > 0});
}

static void reduce(struct translation *translation)
{
    const struct argument *tensor = argument_at(translation, 0),
                          *dimensions = argument_at(translation, translation->rule->inputs);
    double length = 1;
    bool is_outer = true;
    for (unsigned i = 0; dimensions->element == ELEMENT_NONE && i < dimensions->rank; i++) {
        int dimension = (int)fmax(-MAX_RANK, fmin(dimensions->sizes[i], MAX_RANK));
        length *= tensor_size(tensor, dimension);
        is_outer &= !tensor_runs_along(tensor, dimension);
    }
    bool is_whole = dimensions->element != ELEMENT_NONE || !dimensions->rank ||
                    translation->call->count <= translation->rule->inputs + 1;
    length = is_whole ? tensor_elements(tensor) : length;
    emit(translation, (struct op){.kind = OP_REDUCE,
                                  .dtype = storage_type(translation, tensor),
                                  .rows = floor(tensor_elements(tensor) / length),
                                  .cols = length,
                                  .outer = is_outer && !is_whole});
}

static void emit_rows(struct translation *translation, enum op_kind kind, const struct argument *tensor, double cols)
{
    emit(translation, (struct op){.kind = kind,
                                  .dtype = storage_type(translation, tensor),
                                  .rows = floor(tensor_elements(tensor) / cols),
                                  .cols = cols,
                                  .vector = kind == OP_RMSNORM ? 4 : 0,
                                  .is_channels_last = (kind == OP_BATCHNORM || kind == OP_BATCHNORM_BACKWARD) &&
                                                      tensor_runs_along(tensor, 1)});
}

static double size_named_at(const struct translation *translation, size_t index)
{
    return tensor_size(argument_at(translation, 0),
                       (int)fmax(-MAX_RANK, fmin(argument_value(translation, index, 0, -1), MAX_RANK)));
}

/* A GPU's autocast runs a softmax in FP32, between two casts. A CPU's does not. */
static void in_full_precision(struct translation *translation, void (*translate)(struct translation *))
{
    static const enum data_type full = TYPE_FP32;
    const struct argument *tensor = argument_at(translation, 0);
    double elements = tensor_elements(tensor);
    bool casts = translation->is_autocast && element_bytes(translation, tensor) == 2;
    if (casts) {
        emit_pass(translation, tensor, (struct pass){"copy", elements, 2 * elements, 4 * elements, true});
        translation->dtype = &full;
    }
    translate(translation);
    if (casts)
        emit_pass(translation, tensor, (struct pass){"copy", elements, 4 * elements, 2 * elements, false});
}

static void softmax_alone(struct translation *translation)
{
    emit_rows(translation, OP_SOFTMAX, argument_at(translation, 0), size_named_at(translation, 1));
}

static void softmax(struct translation *translation)
{
    in_full_precision(translation, softmax_alone);
}

static void log_softmax_gradient(struct translation *translation)
{
    emit_rows(translation, OP_SOFTMAX_BACKWARD, argument_at(translation, 0), size_named_at(translation, 2));
}

/* On a GPU it first multiplies the gradient by the output. */
static void softmax_gradient_alone(struct translation *translation)
{
    elementwise(translation);
    log_softmax_gradient(translation);
}

static void softmax_gradient(struct translation *translation)
{
    in_full_precision(translation, softmax_gradient_alone);
}

static double normalized_length(const struct translation *translation, size_t index)
{
    const struct argument *shape = argument_at(translation, index);
    double length = shape->rank ? 1 : tensor_size(argument_at(translation, 0), -1);
    for (unsigned i = 0; i < shape->rank; i++)
        length *= shape->sizes[i];
    return length;
}

static void layer_norm(struct translation *translation)
{
    emit_rows(translation, OP_LAYERNORM, argument_at(translation, 0), normalized_length(translation, 1));
}

static void rms_norm(struct translation *translation)
{
    emit_rows(translation, OP_RMSNORM, argument_at(translation, 0), normalized_length(translation, 1));
}

/* `inputs` is the place of the normalized shape. */
static void norm_gradients(struct translation *translation)
{
    emit_rows(translation, OP_LAYERNORM_BACKWARD, argument_at(translation, 0),
              normalized_length(translation, translation->rule->inputs));
}

static void batch_norm(struct translation *translation)
{
    const struct argument *images = argument_at(translation, 0);
    if (argument_value(translation, 5, 0, 1) != 0) {
        emit_rows(translation, OP_BATCHNORM, images, tensor_elements(images) / tensor_size(images, 1));
        return;
    }
    /* cuDNN's one kernel takes FP32; PyTorch's own first inverts the deviations. */
    double channels = tensor_size(images, 1), bytes = tensor_bytes(translation, images);
    if (storage_type(translation, images) != TYPE_FP32)
        emit_pass(translation, images, (struct pass){"sqrt", channels, 4 * channels, 4 * channels, true});
    emit_pass(translation, images, (struct pass){"scale_channels", tensor_elements(images), bytes, bytes, false});
}

static void batch_norm_gradients(struct translation *translation)
{
    const struct argument *images = argument_at(translation, 0);
    emit_rows(translation, OP_BATCHNORM_BACKWARD, images, tensor_elements(images) / tensor_size(images, 1));
}

/* A block sums each group of an image, as it would a channel, and `inputs` is the place of their number. */
static void group_norm(struct translation *translation)
{
    const struct argument *images = argument_at(translation, 0);
    double rows = tensor_size(images, 0) * fmax(1, argument_value(translation, translation->rule->inputs, 0, 1));
    emit(translation, (struct op){.kind = is_tensor(argument_at(translation, 3)) ? OP_BATCHNORM_BACKWARD : OP_BATCHNORM,
                                  .dtype = storage_type(translation, images),
                                  .rows = rows,
                                  .cols = floor(tensor_elements(images) / rows)});
}

static void pool(struct translation *translation)
{
    const struct argument *images = argument_at(translation, 0);
    double taps = 1, spread = 1;
    for (size_t i = 0; i < 2; i++) {
        taps *= argument_value(translation, 1, i, 2);
        spread *= fmax(1, argument_value(translation, 2, i, argument_value(translation, 1, i, 2)));
    }
    double outputs = tensor_elements(images) / spread,
           output_bytes = element_bytes(translation, images) + translation->rule->inputs * INDEX_BYTES;
    emit_pass(translation, images,
              (struct pass){"pool", outputs * taps, tensor_bytes(translation, images), outputs * output_bytes, true});
}

/* Each pixel of the input looks at the windows that cover it. */
static void pool_gradient(struct translation *translation)
{
    const struct argument *gradient = argument_at(translation, 0), *images = argument_at(translation, 1);
    double bytes = tensor_bytes(translation, images),
           index_bytes = translation->rule->inputs * INDEX_BYTES * tensor_elements(gradient);
    emit_pass(translation, images, (struct pass){"fill", tensor_elements(images), 0, bytes, false});
    emit_pass(translation, images,
              (struct pass){"pool_backward", tensor_elements(images), tensor_bytes(translation, gradient) + index_bytes,
                            bytes, true});
}

static void resize(struct translation *translation)
{
    const struct argument *images = argument_at(translation, 0);
    double pixels = tensor_size(images, -1) * tensor_size(images, -2);
    double outputs =
        tensor_elements(images) / pixels * argument_value(translation, 1, 0, 1) * argument_value(translation, 1, 1, 1);
    emit_pass(translation, images,
              (struct pass){translation->rule->function, fmax(outputs, tensor_elements(images)),
                            tensor_bytes(translation, images), outputs * element_bytes(translation, images), true});
}

static void emit_lookup(struct translation *translation, const struct argument *table, double rows, double cols)
{
    emit(translation,
         (struct op){
             .kind = OP_EMBEDDING, .dtype = storage_type(translation, table), .rows = rows, .cols = floor(cols)});
}

static void embedding(struct translation *translation)
{
    const struct argument *table = argument_at(translation, 0);
    emit_lookup(translation, table, tensor_elements(argument_at(translation, 1)), tensor_size(table, -1));
}

static void select_rows(struct translation *translation)
{
    const struct argument *table = argument_at(translation, 0);
    emit_lookup(translation, table, tensor_elements(argument_at(translation, 2)),
                tensor_elements(table) / size_named_at(translation, 1));
}

/* `inputs` is the place of a tensor with an element for each one moved. */
static void scatter(struct translation *translation)
{
    const struct argument *tensor = argument_at(translation, 0);
    double elements = tensor_elements(argument_at(translation, translation->rule->inputs)),
           bytes = element_bytes(translation, tensor);
    emit_pass(translation, tensor,
              (struct pass){"add", elements, elements * (bytes + INDEX_BYTES), elements * bytes, true});
}

/* It clears the table's gradient, and a block for every 32 columns then goes through all the rows. */
static void embedding_gradient(struct translation *translation)
{
    const struct argument *gradient = argument_at(translation, 0);
    double cols = tensor_size(gradient, -1), elements = tensor_elements(gradient),
           bytes = tensor_bytes(translation, gradient);
    double table_elements = argument_value(translation, 2, 0, 0) * cols;
    emit_pass(translation, gradient,
              (struct pass){"fill", table_elements, 0, table_elements * element_bytes(translation, gradient), false});
    emit(translation, (struct op){.kind = OP_ELEMENTWISE,
                                  .dtype = storage_type(translation, gradient),
                                  .function = function_named("pool"),
                                  .rows = 1,
                                  .cols = elements,
                                  .read_bytes = 2 * bytes,
                                  .written_bytes = bytes,
                                  .block_elements = ceil(32 * fmin(elements / cols, 4096))});
}

/* One block picks an element from each row. */
static void pick_losses(struct translation *translation)
{
    const struct argument *targets = argument_at(translation, 1);
    emit_sum_of_columns(translation, argument_at(translation, 0), 1, tensor_elements(targets));
}

static void loss_gradient(struct translation *translation)
{
    const struct argument *scores = argument_at(translation, 1);
    emit_pass(translation, scores,
              (struct pass){"fill", tensor_elements(scores), 0, tensor_bytes(translation, scores), false});
    emit_sum_of_columns(translation, scores, 1, tensor_elements(argument_at(translation, 2)));
}

/* A radix sort makes a pass for every 8 bits of its keys. */
static void sort(struct translation *translation)
{
    const struct argument *keys = argument_at(translation, 0);
    double bytes = tensor_bytes(translation, keys) + INDEX_BYTES * tensor_elements(keys);
    for (int pass = 0; pass < (int)element_bytes(translation, keys); pass++)
        emit_pass(translation, keys,
                  (struct pass){"pool", tensor_elements(keys), bytes, translation->rule->inputs * bytes, true});
}

// clang-format off
#define ROW(name, translate, function, inputs) {name, translate, function, inputs, NULL, NULL}
#define PASS(name, function, inputs) ROW(name, elementwise, function, inputs)
#define RULE(name, translate, inputs) ROW(name, translate, "add", inputs)

const struct rule native_rules[] = {
    PASS("add", "add", 2), PASS("sub", "add", 2), PASS("rsub", "add", 2), PASS("mul", "mul", 2), PASS("div", "div", 2),
    PASS("floor_divide", "div", 2), PASS("remainder", "div", 2), PASS("fmod", "div", 2), PASS("reciprocal", "div", 1),
    PASS("maximum", "add", 2), PASS("minimum", "add", 2), PASS("lerp", "add", 3), PASS("addcmul", "mul", 3),
    PASS("addcdiv", "div", 3), PASS("where", "add", 3), PASS("masked_fill", "add", 2), PASS("neg", "relu", 1),
    PASS("abs", "relu", 1), PASS("sign", "relu", 1), PASS("sgn", "relu", 1), PASS("floor", "relu", 1),
    PASS("ceil", "relu", 1), PASS("round", "relu", 1), PASS("relu", "relu", 1), PASS("clamp", "relu", 1),
    PASS("clamp_min", "relu", 1), PASS("clamp_max", "relu", 1), PASS("threshold", "relu", 1),
    PASS("leaky_relu", "relu", 1), PASS("_prelu_kernel", "mul", 2), PASS("hardswish", "relu", 1),
    PASS("hardsigmoid", "relu", 1), PASS("nan_to_num", "relu", 1), PASS("gelu", "gelu", 1), PASS("erf", "gelu", 1),
    PASS("silu", "silu", 1), PASS("mish", "pow", 1), PASS("glu", "silu", 1), PASS("elu", "exp", 1),
    PASS("softplus", "pow", 1), PASS("sigmoid", "sigmoid", 1), PASS("log_sigmoid_forward", "pow", 1),
    PASS("tanh", "tanh", 1), PASS("exp", "exp", 1), PASS("expm1", "exp", 1), PASS("log", "gelu", 1),
    PASS("log1p", "gelu", 1), PASS("log2", "gelu", 1), PASS("sin", "gelu", 1), PASS("cos", "gelu", 1),
    PASS("sqrt", "sqrt", 1), PASS("rsqrt", "sqrt", 1), PASS("bitwise_and", "add", 2), PASS("bitwise_or", "add", 2),
    PASS("bitwise_not", "relu", 1), PASS("triu", "pool", 1), PASS("tril", "pool", 1), PASS("flip", "pool", 1),
    PASS("roll", "pool", 1), PASS("cumsum", "pool", 1), PASS("im2col", "pool", 1), PASS("col2im", "pool", 1),
    PASS("reflection_pad2d", "pool", 1), PASS("replication_pad2d", "pool", 1),
    PASS("threshold_backward", "mul", 2), PASS("hardtanh_backward", "mul", 2), PASS("leaky_relu_backward", "mul", 2),
    PASS("hardswish_backward", "mul", 2), PASS("hardsigmoid_backward", "mul", 2), PASS("sigmoid_backward", "mul", 2),
    PASS("tanh_backward", "mul", 2), PASS("gelu_backward", "gelu", 2), PASS("silu_backward", "silu", 2),
    PASS("elu_backward", "exp", 2), PASS("softplus_backward", "silu", 2), PASS("mish_backward", "pow", 2),
    PASS("mse_loss", "mul", 2), PASS("mse_loss_backward", "mul", 3), PASS("smooth_l1_loss", "mul", 2),
    PASS("smooth_l1_loss_backward", "mul", 3), PASS("binary_cross_entropy", "pow", 2),
    PASS("binary_cross_entropy_backward", "div", 3), PASS("native_dropout_backward", "mul", 2),

    RULE("eq", comparison, 2), RULE("ne", comparison, 2), RULE("lt", comparison, 2), RULE("le", comparison, 2),
    RULE("gt", comparison, 2), RULE("ge", comparison, 2), RULE("logical_and", comparison, 2),
    RULE("logical_or", comparison, 2), RULE("logical_not", comparison, 1), RULE("isneginf", comparison, 1),
    RULE("pow", power, 2), RULE("copy", copy, 2), RULE("cat", concatenate, 1),
    ROW("fill", fill, "fill", 0), ROW("zero", fill, "fill", 0), ROW("bernoulli", fill, "dropout", 0),
    ROW("uniform", fill, "dropout", 0), ROW("normal", fill, "pow", 0), ROW("random", fill, "dropout", 0),
    ROW("exponential", fill, "pow", 0),
    {"dropout", dropout, NULL, 0, dropout_gradient, "dropout_backward"}, RULE("native_dropout", dropout, 0),

    RULE("sum", reduce, 1), RULE("mean", reduce, 1), RULE("amax", reduce, 1), RULE("amin", reduce, 1),
    RULE("max", reduce, 1), RULE("min", reduce, 1), RULE("argmax", reduce, 1), RULE("argmin", reduce, 1),
    RULE("prod", reduce, 1), RULE("all", reduce, 1), RULE("any", reduce, 1), RULE("var", reduce, 1),
    RULE("std", reduce, 1), RULE("var_mean", reduce, 1), RULE("dot", reduce, 1), RULE("linalg_vector_norm", reduce, 2),

    RULE("_softmax", softmax, 0), RULE("_log_softmax", softmax, 0), RULE("_safe_softmax", softmax, 0),
    RULE("_softmax_backward_data", softmax_gradient, 2), RULE("_log_softmax_backward_data", log_softmax_gradient, 0),
    RULE("native_layer_norm", layer_norm, 0), RULE("native_layer_norm_backward", norm_gradients, 2),
    {"rms_norm", rms_norm, NULL, 1, norm_gradients, "rms_norm_backward"},
    RULE("_fused_rms_norm_backward", norm_gradients, 2),
    RULE("native_batch_norm", batch_norm, 0), RULE("cudnn_batch_norm", batch_norm, 0),
    RULE("native_batch_norm_backward", batch_norm_gradients, 0), RULE("cudnn_batch_norm_backward", batch_norm_gradients, 0),
    RULE("native_group_norm", group_norm, 6), RULE("native_group_norm_backward", group_norm, 8),

    RULE("max_pool2d_with_indices", pool, 1), RULE("avg_pool2d", pool, 0),
    RULE("max_pool2d_with_indices_backward", pool_gradient, 1), RULE("avg_pool2d_backward", pool_gradient, 0),
    RULE("_adaptive_avg_pool2d_backward", pool_gradient, 0), ROW("_adaptive_avg_pool2d", resize, "pool", 0),
    ROW("upsample_nearest2d", resize, "copy", 0), ROW("upsample_bilinear2d", resize, "pool", 0),
    PASS("upsample_nearest2d_backward", "pool", 1), PASS("upsample_bilinear2d_backward", "pool_backward", 1),

    RULE("embedding", embedding, 0), RULE("_embedding_bag", embedding, 0),
    RULE("_embedding_bag_forward_only", embedding, 0), RULE("index_select", select_rows, 0),
    RULE("embedding_dense_backward", embedding_gradient, 0), RULE("gather", scatter, 2), RULE("scatter", scatter, 2),
    RULE("scatter_add", scatter, 2), RULE("index_add", scatter, 3), RULE("index_copy", scatter, 3),
    RULE("_index_put_impl", scatter, 2), RULE("nll_loss_forward", pick_losses, 0),
    RULE("nll_loss2d_forward", pick_losses, 0), RULE("nll_loss_backward", loss_gradient, 0),
    RULE("nll_loss2d_backward", loss_gradient, 0), RULE("sort", sort, 1), RULE("topk", sort, 0),
    {0},
};
// clang-format on
