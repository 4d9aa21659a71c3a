/* Attention. A GPU runs it as one fused kernel where it has one for the arguments, and else as loose operators. */
#include "model/aten/context.h"

#include <math.h>

enum { MAX_FLASH_HEAD_DIM = 256, ALIGNED_BYTES = 16 };

// clang-format off
enum entry_point {
    PUBLIC, CPU, CPU_BACKWARD, FLASH, FLASH_BACKWARD, EFFICIENT, EFFICIENT_BACKWARD, CUDNN_BACKWARD, INNER_FLASH,
    INNER_FLASH_BACKWARD, INNER_EFFICIENT, INNER_EFFICIENT_BACKWARD
};

/* The places of an entry point's arguments, or 0. Key and value follow the query, which a gradient precedes. */
static const struct places {
    unsigned char query, mask, dropout, causal;
    /* These take batch x tokens x heads x size. With offsets, the first two are one, and the longest lengths follow. */
    unsigned char offsets, window;
} places[] = {
    [PUBLIC] = {0, 3, 4, 5, 0, 0},
    [CPU] = {0, 5, 3, 4, 0, 0},                [CPU_BACKWARD] = {1, 8, 6, 7, 0, 0},
    [FLASH] = {0, 0, 3, 4, 0, 0},              [FLASH_BACKWARD] = {1, 0, 10, 11, 0, 0},
    [EFFICIENT] = {0, 3, 5, 6, 0, 0},          [EFFICIENT_BACKWARD] = {1, 4, 9, 11, 0, 0},
    [CUDNN_BACKWARD] = {1, 8, 13, 14, 0, 0},
    [INNER_FLASH] = {0, 0, 7, 8, 3, 11},       [INNER_FLASH_BACKWARD] = {1, 0, 10, 11, 6, 15},
    [INNER_EFFICIENT] = {0, 3, 8, 9, 4, 13},   [INNER_EFFICIENT_BACKWARD] = {1, 4, 11, 14, 6, 18},
};
// clang-format on

/* Sequences of different lengths lie end to end, and only the longest length is recorded. */
static void read_inner_sizes(struct translation *translation, const struct places *at, struct op *op)
{
    const struct argument *query = argument_at(translation, at->query), *key = argument_at(translation, at->query + 1U),
                          *offsets = argument_at(translation, at->offsets);
    op->heads = tensor_size(query, -2);
    op->kv_heads = tensor_size(key, -2);
    op->seq_q = tensor_size(query, -3);
    op->seq_kv = tensor_size(key, -3);
    if (tensor_elements(offsets) > 1) {
        op->batch = tensor_elements(offsets) - 1;
        op->seq_q /= op->batch;
        op->seq_kv /= op->batch;
        if (op->seq_q != argument_value(translation, at->offsets + 2U, 0, 0) ||
            op->seq_kv != argument_value(translation, at->offsets + 3U, 0, 0))
            decline(translation, "sequences whose lengths are not recorded");
    }
    double window = argument_value(translation, at->window, 0, -1);
    if (window >= 0 && window < op->seq_kv)
        decline(translation, "a sliding window");
    /* FlashAttention's mask ends at the last key. The other kernel takes 1 for the top left, and 2 for that. */
    op->top_left = at->mask && argument_value(translation, at->causal, 0, 0) == 1;
}

static struct op attention_op(struct translation *translation, enum op_kind kind)
{
    const struct places *at = &places[translation->rule->variant];
    const struct argument *query = argument_at(translation, at->query), *key = argument_at(translation, at->query + 1U),
                          *value = argument_at(translation, at->query + 2U);
    struct op op = {.kind = kind,
                    .dtype = storage_type(translation, query),
                    .batch = tensor_size(query, -4),
                    .heads = tensor_size(query, -3),
                    .kv_heads = tensor_size(key, -3),
                    .head_dim = tensor_size(query, -1),
                    .value_dim = tensor_size(value, -1) == tensor_size(query, -1) ? 0 : tensor_size(value, -1),
                    .seq_q = tensor_size(query, -2),
                    .seq_kv = tensor_size(key, -2),
                    .causal = argument_flag(translation, at->causal),
                    .dropout = argument_flag(translation, at->dropout)};
    op.top_left = op.causal;
    if (query->rank > 4 || !is_floating(query->element) || op.batch != tensor_size(key, -4))
        decline(translation, "unknown arguments");
    if (at->offsets)
        read_inner_sizes(translation, at, &op);
    op.top_left = op.top_left && op.seq_q != op.seq_kv;
    if (at->mask)
        op.bias_bytes = tensor_stored_elements(argument_at(translation, at->mask)) * type_bytes(op.dtype);
    return op;
}

static void back_end(struct translation *translation)
{
    emit(translation,
         attention_op(translation, places[translation->rule->variant].query ? OP_ATTENTION_BACKWARD : OP_ATTENTION));
}

/* FlashAttention and cuDNN take 16-bit types. The memory-efficient kernel also takes FP32 and any aligned width, but no
 * heads that share keys. All want four dimensions, of which the last is contiguous. */
static bool gpu_would_fuse(const struct translation *translation)
{
    const struct argument *query = argument_at(translation, 0), *key = argument_at(translation, 1),
                          *value = argument_at(translation, 2);
    double bytes = element_bytes(translation, query), width = tensor_size(query, -1);
    for (const struct argument *tensor = query; tensor <= value; tensor++)
        if (tensor->rank != 4 || tensor->sizes[0] != query->sizes[0] ||
            (!tensor_runs_along(tensor, -1) && tensor_size(tensor, -1) > 1))
            return false;
    bool is_aligned =
        fmod(width * bytes, ALIGNED_BYTES) == 0 && fmod(tensor_size(value, -1) * bytes, ALIGNED_BYTES) == 0;
    bool suits_flash =
        width == tensor_size(value, -1) && width <= MAX_FLASH_HEAD_DIM && !is_tensor(argument_at(translation, 3));
    return bytes == 2 ? is_aligned || suits_flash : bytes == 4 && is_aligned && key->sizes[1] == query->sizes[1];
}

/* A GPU's profile names the back end that ran. A trace's range is only asked about if it ran a fused kernel. */
static bool is_fused(const struct translation *translation)
{
    if (translation->infers_settings || find_child(translation, "aten::_scaled_dot_product_flash_attention") ||
        find_child(translation, "aten::_scaled_dot_product_efficient_attention") ||
        find_child(translation, "aten::_scaled_dot_product_cudnn_attention"))
        return true;
    return (translation->dtype || !translation->is_of_gpu) && gpu_would_fuse(translation);
}

static void emit_loose_product(struct translation *translation, const struct op *op, double m, double n, double k)
{
    struct op product = linear_op(translation, argument_at(translation, 0), m, n, k);
    product.dtype = op->dtype;
    product.epilogue = EPILOGUE_NONE;
    product.batch = op->batch * op->heads;
    emit(translation, product);
}

/* Only a CPU fuses this call. A GPU scales the queries and keys, gives each head its own keys and values, and stores
 * all the scores, whatever the mask. */
static void emit_loose(struct translation *translation, const struct op *op)
{
    const struct argument *query = argument_at(translation, 0);
    bool is_backward = op->kind == OP_ATTENTION_BACKWARD;
    double heads = op->batch * op->heads, bytes = type_bytes(op->dtype), value_dim = attention_value_dim(op);
    double square = op->seq_q * op->seq_kv, scores = heads * square;
    for (int is_second = 0; is_second < 2; is_second++) {
        double scaled = heads * (is_second ? op->seq_kv : op->seq_q) * op->head_dim;
        double shared = op->kv_heads < op->heads ? heads * op->seq_kv * (is_second ? value_dim : op->head_dim) : 0;
        emit_pass(translation, query, (struct pass){"mul_scalar", scaled, scaled * bytes, scaled * bytes, false});
        emit_pass(translation, query,
                  (struct pass){"copy", shared, shared * bytes * op->kv_heads / op->heads, shared * bytes, true});
    }
    /* A causal mask is a square of booleans, cut to a triangle and turned into numbers. */
    if (op->causal && !is_backward) {
        emit_fill(translation, OF_TYPE(ELEMENT_BOOL), square);
        emit_pass(translation, query, (struct pass){"pool", square, square, square, false});
        emit_pass(translation, query, (struct pass){"add", square, square, square * bytes, false});
    }
    emit_loose_product(translation, op, op->seq_q, op->seq_kv, is_backward ? value_dim : op->head_dim);
    if (is_backward || op->causal || op->bias_bytes)
        emit_pass(translation, query,
                  (struct pass){"add", scores, scores * bytes + (is_backward ? scores * bytes : op->bias_bytes),
                                scores * bytes, !is_backward});
    emit(translation, (struct op){.kind = is_backward ? OP_SOFTMAX_BACKWARD : OP_SOFTMAX,
                                  .dtype = op->dtype,
                                  .rows = heads * op->seq_q,
                                  .cols = op->seq_kv});
    if (op->dropout)
        emit_pass(translation, query, (struct pass){"dropout", scores, scores * bytes, scores * (bytes + 1), false});
    emit_loose_product(translation, op, op->seq_q, is_backward ? op->head_dim : value_dim, op->seq_kv);
    if (is_backward) {
        emit_loose_product(translation, op, op->seq_kv, op->head_dim, op->seq_q);
        emit_loose_product(translation, op, op->seq_kv, value_dim, op->seq_q);
    }
}

static void emit_attention(struct translation *translation, enum op_kind kind)
{
    const struct argument *mask = argument_at(translation, 3);
    if (!is_fused(translation)) {
        if (find_child(translation, "aten::_scaled_dot_product_attention_math")) {
            leave_to_children(translation);
            return;
        }
        struct op op = attention_op(translation, kind);
        emit_loose(translation, &op);
        return;
    }
    struct op op = attention_op(translation, kind);
    /* The kernels take a mask of numbers, which is made from one of booleans first. */
    if (mask->element == ELEMENT_BOOL && kind == OP_ATTENTION) {
        op.bias_bytes = tensor_elements(mask) * type_bytes(op.dtype);
        emit_pass(translation, argument_at(translation, 0),
                  (struct pass){"add", tensor_elements(mask), stored_bytes(translation, mask), op.bias_bytes, true});
    }
    emit(translation, op);
}

static void attention(struct translation *translation)
{
    emit_attention(translation, OP_ATTENTION);
}

static void attention_gradients(struct translation *translation)
{
    emit_attention(translation, OP_ATTENTION_BACKWARD);
}

/* The fast path of nn.MultiheadAttention in inference, which is fused unless it has a mask or returns its weights. */
static void whole_attention_layer(struct translation *translation)
{
    const struct argument *query = argument_at(translation, 0);
    double width = tensor_size(query, -1), tokens = tensor_elements(query) / width,
           heads = argument_value(translation, 4, 0, 1);
    bool is_loose = is_tensor(argument_at(translation, 9)) || argument_flag(translation, 10) ||
                    fmod(width / heads, 8) != 0 || element_bytes(translation, query) > 4;
    if (query->rank != 3 || !tensors_have_one_shape(query, argument_at(translation, 1)))
        decline(translation, "unknown arguments");
    struct op op = {.kind = OP_ATTENTION,
                    .dtype = storage_type(translation, query),
                    .batch = tensor_size(query, 0),
                    .heads = heads,
                    .kv_heads = heads,
                    .head_dim = floor(width / heads),
                    .seq_q = tensor_size(query, 1),
                    .seq_kv = tensor_size(query, 1)};
    emit(translation, linear_op(translation, query, tokens, 3 * width, width));
    if (is_loose)
        emit_loose(translation, &op);
    else
        emit(translation, op);
    emit(translation, linear_op(translation, query, tokens, width, width));
}

// clang-format off
#define BACK_END(own, signature, entry_point) {.name = (own), signature, back_end, TAKES_INTEGERS, .variant = (entry_point)}

const struct rule attention_rules[] = {
    {.name = "scaled_dot_product_attention", "TTTt....", attention, TAKES_INTEGERS, NULL, PUBLIC, attention_gradients,
     "scaled_dot_product_attention_backward"},
    BACK_END("_scaled_dot_product_flash_attention_for_cpu", "TTT..t.", CPU),
    BACK_END("_scaled_dot_product_flash_attention_for_cpu_backward", "TTTTTT..t.", CPU_BACKWARD),
    BACK_END("_scaled_dot_product_flash_attention", "TTT....", FLASH),
    BACK_END("_scaled_dot_product_flash_attention_backward", "TTTTTTtt....xx.", FLASH_BACKWARD),
    BACK_END("_scaled_dot_product_efficient_attention", "TTTt....", EFFICIENT),
    BACK_END("_scaled_dot_product_efficient_attention_backward", "TTTTtTTtt....", EFFICIENT_BACKWARD),
    BACK_END("_scaled_dot_product_cudnn_attention", "TTTt.....", EFFICIENT),
    BACK_END("_scaled_dot_product_cudnn_attention_backward", "TTTTTTttttt.....", CUDNN_BACKWARD),
    BACK_END("_flash_attention_forward", "TTTtt........tt", INNER_FLASH),
    BACK_END("_flash_attention_backward", "TTTTTTtt....tt...", INNER_FLASH_BACKWARD),
    BACK_END("_efficient_attention_forward", "TTTttt......t.", INNER_EFFICIENT),
    BACK_END("_efficient_attention_backward", "TTTTtTtt..T.tt......", INNER_EFFICIENT_BACKWARD),
    {.name = "_native_multi_head_attention", "TTT..TTTTt...", whole_attention_layer, TAKES_INTEGERS},
    {0},
};
// clang-format on
