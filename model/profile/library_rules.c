/* The operators that a GPU hands to cuBLAS, cuDNN or a fused attention kernel. */
#include "model/profile/rules.h"

#include <math.h>

static void emit_product(struct translation *translation, const struct argument *a, const struct argument *b,
                         enum epilogue epilogue)
{
    bool b_is_vector = b->rank == 1;
    emit(translation, (struct op){.kind = OP_GEMM,
                                  .dtype = product_type(translation, a),
                                  .epilogue = epilogue,
                                  .batch = tensor_size(a, -3),
                                  .m = tensor_size(a, -2),
                                  .k = tensor_size(a, -1),
                                  .n = b_is_vector ? 1 : tensor_size(b, -1),
                                  .a_is_transposed = a->rank > 1 && !tensor_runs_along(a, -1),
                                  .b_is_transposed = b_is_vector || !tensor_runs_along(b, -1)});
}

static void emit_linear(struct translation *translation, const struct argument *like, double m, double n, double k)
{
    emit(translation, (struct op){.kind = OP_GEMM,
                                  .dtype = product_type(translation, like),
                                  .epilogue = EPILOGUE_BIAS,
                                  .batch = 1,
                                  .m = m,
                                  .n = n,
                                  .k = k,
                                  .b_is_transposed = true});
}

static void product(struct translation *translation)
{
    emit_product(translation, argument_at(translation, 0), argument_at(translation, 1), EPILOGUE_NONE);
}

static void product_with_sum(struct translation *translation)
{
    bool is_bias = argument_at(translation, 0)->rank <= 1;
    emit_product(translation, argument_at(translation, 1), argument_at(translation, 2),
                 is_bias ? EPILOGUE_BIAS : EPILOGUE_ACCUMULATE);
}

/* One dimension is taken as an image of one row, and three as more images and a filter with more channels. The
 * arguments from `settings` on are stride, padding, dilation, transposed, output padding and groups. */
static struct op convolution_op(const struct translation *translation, const struct argument *image,
                                const struct argument *filter, size_t settings)
{
    bool is_flat = filter->rank == 3, is_deep = filter->rank == 5;
    size_t h = is_deep, w = is_flat ? 0 : h + 1;
    double depth = is_deep ? ceil(tensor_size(image, 2) / fmax(1, argument_value(translation, settings, 0, 1))) : 1;
    enum data_type dtype = product_type(translation, image);
    return (struct op){
        .dtype = type_bytes(dtype) == 1 ? TYPE_FP16 : dtype,
        .allows_tf32 = true,
        .is_channels_last = (tensor_runs_along(image, 1) && !tensor_runs_along(image, -1)) ||
                            (tensor_runs_along(filter, 1) && !tensor_runs_along(filter, -1)),
        .batch = tensor_size(image, 0) * depth,
        .channels = tensor_size(image, 1) * (is_deep ? tensor_size(filter, 2) : 1),
        .height = is_flat ? 1 : tensor_size(image, -2),
        .width = tensor_size(image, -1),
        .filters = tensor_size(filter, 0),
        .filter_h = is_flat ? 1 : tensor_size(filter, -2),
        .filter_w = tensor_size(filter, -1),
        .stride_h = is_flat ? 1 : argument_value(translation, settings, h, 1),
        .stride_w = argument_value(translation, settings, w, 1),
        .pad_h = is_flat ? 0 : argument_value(translation, settings + 1, h, floor(tensor_size(filter, -2) / 2)),
        .pad_w = argument_value(translation, settings + 1, w, floor(tensor_size(filter, -1) / 2)),
        .dilation_h = is_flat ? 1 : argument_value(translation, settings + 2, h, 1),
        .dilation_w = argument_value(translation, settings + 2, w, 1),
        .groups = floor(tensor_size(image, 1) / fmax(1, tensor_size(filter, 1))),
    };
}

/* A transposed convolution is the input's gradient of the one that would undo it. */
static struct op undoing_op(const struct translation *translation, const struct argument *image,
                            const struct argument *filter, size_t settings)
{
    struct op op = convolution_op(translation, image, filter, settings);
    op.groups = argument_value(translation, settings + 5, 0, 1);
    op.channels = tensor_size(filter, 1) * op.groups;
    op.height = (op.height - 1) * op.stride_h - 2 * op.pad_h + op.dilation_h * (op.filter_h - 1) + 1;
    op.width = (op.width - 1) * op.stride_w - 2 * op.pad_w + op.dilation_w * (op.filter_w - 1) + 1;
    return op;
}

/* cuDNN leaves the bias to a kernel of its own. */
static void convolution(struct translation *translation)
{
    const struct argument *image = argument_at(translation, 0), *filter = argument_at(translation, 1);
    bool is_transposed = argument_value(translation, 6, 0, 0) != 0;
    struct op op = (is_transposed ? undoing_op : convolution_op)(translation, image, filter, 3);
    op.kind = is_transposed ? OP_CONV_DGRAD : OP_CONV;
    emit(translation, op);
    if (!translation->count || !is_tensor(argument_at(translation, 2)) ||
        (op.groups == op.channels && op.groups > 1 && !op.is_channels_last))
        return;
    double bytes = op_amounts(&translation->ops[0]).output_bytes;
    emit_pass(translation, image, (struct pass){"add", bytes / type_bytes(op.dtype), bytes, bytes, true});
}

static void convolution_gradients(struct translation *translation)
{
    const struct argument *gradient = argument_at(translation, 0), *image = argument_at(translation, 1),
                          *filter = argument_at(translation, 2);
    bool is_transposed = argument_value(translation, 7, 0, 0) != 0;
    bool wants_input = argument_value(translation, 10, 0, 1) != 0,
         wants_filter = argument_value(translation, 10, 1, 1) != 0;
    struct op op = (is_transposed ? undoing_op : convolution_op)(translation, image, filter, 4);
    op.kind = wants_input && wants_filter ? OP_CONV_BACKWARD : wants_input ? OP_CONV_DGRAD : OP_CONV_WGRAD;
    if (wants_input || wants_filter)
        emit(translation, op);
    double channels = tensor_size(gradient, 1);
    if (argument_value(translation, 10, 2, 0) != 0)
        emit_sum_of_columns(translation, gradient, channels, tensor_elements(gradient) / channels);
}

/* From query, key and value at `first`, shaped batch x heads x tokens x size. */
static void emit_attention(struct translation *translation, enum op_kind kind, size_t first, size_t causal)
{
    const struct argument *query = argument_at(translation, first), *key = argument_at(translation, first + 1);
    double heads = tensor_size(query, -3), tokens = tensor_size(query, -2), size = tensor_size(query, -1);
    emit(translation, (struct op){.kind = kind,
                                  .dtype = storage_type(translation, query),
                                  .batch = tensor_elements(query) / (heads * tokens * size),
                                  .heads = heads,
                                  .kv_heads = fmin(heads, tensor_size(key, -3)),
                                  .head_dim = size,
                                  .seq_q = tokens,
                                  .seq_kv = tensor_size(key, -2),
                                  .causal = argument_value(translation, causal, 0, 0) != 0});
}

static void attention(struct translation *translation)
{
    emit_attention(translation, OP_ATTENTION, 0, 5);
}

static void attention_gradients(struct translation *translation)
{
    emit_attention(translation, OP_ATTENTION_BACKWARD, 0, 5);
}

/* Where the forward call is not in the profile. `inputs` is the place of is_causal. */
static void back_end_gradients(struct translation *translation)
{
    emit_attention(translation, OP_ATTENTION_BACKWARD, 1, translation->rule->inputs);
}

/* The fast path of nn.MultiheadAttention in inference. */
static void whole_attention_layer(struct translation *translation)
{
    const struct argument *query = argument_at(translation, 0);
    double width = tensor_size(query, -1), tokens = tensor_elements(query) / width,
           heads = argument_value(translation, 4, 0, ceil(width / 64));
    emit_linear(translation, query, tokens, 3 * width, width);
    emit(translation, (struct op){.kind = OP_ATTENTION,
                                  .dtype = storage_type(translation, query),
                                  .batch = tensor_size(query, -3),
                                  .heads = heads,
                                  .head_dim = floor(width / heads),
                                  .seq_q = tensor_size(query, -2)});
    emit_linear(translation, query, tokens, width, width);
}

/* One layer and direction of an LSTM: the inputs' product at once, and the state's at every step. */
static void emit_recurrence(struct translation *translation, double products)
{
    const struct argument *input = argument_at(translation, 0), *weights = argument_at(translation, 2);
    double steps = tensor_size(input, 0), batch = tensor_size(input, 1), gates = tensor_size(weights, 0),
           hidden = tensor_size(weights, 1);
    double state_bytes = batch * gates * element_bytes(translation, input);
    emit_linear(translation, input, steps * batch * products, gates, tensor_size(input, 2));
    if (products > 1)
        emit_linear(translation, input, gates, hidden, steps * batch);
    translation->first_repeated = translation->count;
    translation->repeats = (size_t)fmin(fmax(steps - 1, 0), 1 << 16);
    emit_linear(translation, input, batch, gates, hidden);
    emit_pass(translation, input, (struct pass){"sigmoid", batch * gates, 2 * state_bytes, state_bytes, false});
    for (size_t i = 0; i < translation->count; i++)
        translation->ops[i].allows_tf32 = translation->ops[i].kind == OP_GEMM;
}

static void recurrence(struct translation *translation)
{
    emit_recurrence(translation, 1);
}

static void recurrence_gradients(struct translation *translation)
{
    emit_recurrence(translation, 2);
}

const struct rule library_rules[] = {
    {.name = "mm", product},
    {.name = "bmm", product},
    {.name = "mv", product},
    {.name = "_int_mm", product},
    {.name = "_scaled_mm", product},
    {.name = "addmm", product_with_sum},
    {.name = "addmv", product_with_sum},
    {.name = "baddbmm", product_with_sum},
    {.name = "_addmm_activation", product_with_sum},
    {.name = "convolution", convolution},
    {.name = "_convolution", convolution},
    {.name = "convolution_backward", convolution_gradients},
    {.name = "scaled_dot_product_attention",
     attention,
     .translate_gradient = attention_gradients,
     "scaled_dot_product_attention_backward"},
    {.name = "_scaled_dot_product_flash_attention_for_cpu_backward", back_end_gradients, .inputs = 7},
    {.name = "_scaled_dot_product_flash_attention_backward", back_end_gradients, .inputs = 11},
    {.name = "_scaled_dot_product_efficient_attention_backward", back_end_gradients, .inputs = 11},
    {.name = "_scaled_dot_product_cudnn_attention_backward", back_end_gradients, .inputs = 14},
    {.name = "_native_multi_head_attention", whole_attention_layer},
    {.name = "mkldnn_rnn_layer", recurrence},
    {.name = "mkldnn_rnn_layer_backward", recurrence_gradients},
    {0},
};
