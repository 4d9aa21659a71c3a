/* A profile does not say which tensors are the same. So each layer of one pass through the model is taken to have
 * weights of its own, and the work is to find where passes end: at a profiler's step, at a backward pass, where the
 * layers that take the model's input come round again, and where a whole model's layers repeat. */
#include "frontend/profile/footprint.h"

#include <math.h>
#include <string.h>

enum {
    MAX_WEIGHT_CLASSES = 4096,
    MAX_IMAGE_CHANNELS = 4,
    LEAST_MODEL_WEIGHTS = 24, /* more than one layer has */
};

static const struct weight_row {
    const char *name;
    unsigned argument;
} weight_rows[] = {{"embedding", 0},
                   {"embedding_bag", 0},
                   {"_embedding_bag", 0},
                   {"_embedding_bag_forward_only", 0},
                   {"convolution", 1},
                   {"_convolution", 1},
                   {"mm", 1},
                   {"_int_mm", 1},
                   {"_scaled_mm", 1},
                   {"_grouped_mm", 1},
                   {"_scaled_grouped_mm", 1},
                   {"_weight_int4pack_mm", 1},
                   {"_weight_int8pack_mm", 1},
                   {"linear", 1},
                   {"addmm", 2},
                   {"_addmm_activation", 2}};

static const struct weight_row *weight_row_of(const char *short_name)
{
    for (size_t i = 0; i < COUNT_OF(weight_rows); i++)
        if (!strcmp(weight_rows[i].name, short_name))
            return &weight_rows[i];
    return NULL;
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    return b ? greatest_common_divisor(b, a % b) : a;
}

void footprint_end_pass(struct footprint *footprint)
{
    uint64_t turns = 0, uses = 0;
    struct weight_class *weights = footprint->weights.items;
    for (size_t i = 0; i < footprint->weights.count; i++) {
        turns = greatest_common_divisor(weights[i].uses, turns);
        uses += weights[i].uses;
    }
    turns = turns && !footprint->has_entry && uses / turns >= LEAST_MODEL_WEIGHTS ? turns : 1;
    for (size_t i = 0; i < footprint->weights.count; i++) {
        weights[i].most_uses =
            weights[i].uses / turns > weights[i].most_uses ? weights[i].uses / turns : weights[i].most_uses;
        weights[i].uses = 0;
    }
    footprint->most_saved_bytes = fmax(footprint->most_saved_bytes, footprint->saved_bytes);
    footprint->most_gradient_bytes = fmax(footprint->most_gradient_bytes, footprint->gradient_bytes);
    footprint->saved_bytes = footprint->gradient_bytes = 0;
    footprint->has_entry = footprint->has_left_entry = false;
}

static void add_weight(struct footprint *footprint, double bytes, bool is_entry)
{
    if ((is_entry && footprint->has_left_entry) || footprint->saved_bytes > 0)
        footprint_end_pass(footprint);
    footprint->has_entry |= is_entry;
    footprint->has_left_entry |= !is_entry;
    size_t at = 0;
    while (at < footprint->weights.count && footprint->weights.items[at].bytes != bytes)
        at++;
    if (at < footprint->weights.count)
        footprint->weights.items[at].uses++;
    else if (at < MAX_WEIGHT_CLASSES)
        footprint->is_out_of_memory |= !array_push(&footprint->weights, (struct weight_class){bytes, .uses = 1});
}

/* Outside a layer, a product's second matrix is taken for weights only if it is the larger one. */
static bool is_plain_product(const struct translation *call, const char *short_name, bool is_in_linear)
{
    return !strcmp(short_name, "mm") && !is_in_linear &&
           tensor_elements(argument_at(call, 0)) >= tensor_elements(argument_at(call, 1));
}

void footprint_add_call(struct footprint *footprint, const struct translation *call, const char *short_name,
                        bool is_in_linear, bool is_forward)
{
    const struct weight_row *row = weight_row_of(short_name);
    bool has_weights = row && !is_plain_product(call, short_name, is_in_linear);
    const struct argument *weights = has_weights ? argument_at(call, row->argument) : NULL;
    double weight_bytes = weights ? tensor_bytes(call, weights) : 0;
    double call_bytes = call->count ? 0 : call_tensor_bytes(call) - weight_bytes;
    for (const struct op *op = call->ops; op < call->ops + call->count; op++) {
        struct op_amounts amounts = op_amounts(op);
        call_bytes = fmax(call_bytes, amounts_bytes(amounts) - (weights ? amounts.weight_bytes : 0));
    }
    footprint->largest_call_bytes = fmax(footprint->largest_call_bytes, call_bytes);
    if (weight_bytes > 0 && is_forward)
        add_weight(footprint, weight_bytes,
                   strstr(short_name, "embedding") || (strstr(short_name, "convolution") &&
                                                       tensor_size(argument_at(call, 0), 1) <= MAX_IMAGE_CHANNELS));
}

/* What a gradient reads and the kernel before did not make is weights, and activations that were kept for it. A
 * forward operator among the gradients means checkpointing, which keeps few of those. */
void footprint_add_gradient_op(struct footprint *footprint, const struct op *op)
{
    footprint->is_recomputed |= op->kind == OP_CONV || op->kind == OP_ATTENTION || op->kind == OP_SOFTMAX ||
                                op->kind == OP_LAYERNORM || op->kind == OP_BATCHNORM;
    footprint->saved_bytes += op_amounts(op).weight_bytes;
}

/* A label is "Optimizer.step#AdamW.step". SGD's momentum is optional, and others keep at least nothing. */
void footprint_add_optimizer(struct footprint *footprint, const char *label)
{
    bool has_two = (strstr(label, "Adam") && !strstr(label, "bit")) || strstr(label, "Adadelta");
    bool has_one = strstr(label, "RMSprop") || strstr(label, "Adagrad") || strstr(label, "Muon");
    footprint->state_copies = fmax(footprint->state_copies, has_two ? 2 : has_one);
}

/* A backward pass starts with the weights and the saved activations, and ends with the weights and their gradients. */
struct footprint_sum footprint_sum(struct footprint *footprint)
{
    footprint_end_pass(footprint);
    struct footprint_sum sum = {0};
    double weight_bytes = 0;
    FOR_EACH (class, &footprint->weights) {
        weight_bytes += class->bytes * (double)class->most_uses;
        sum.least_bytes += class->bytes;
    }
    double gradient_bytes = footprint->most_gradient_bytes;
    double saved_bytes = footprint->is_recomputed ? 0 : footprint->most_saved_bytes;
    sum.bytes = fmax(weight_bytes + gradient_bytes, saved_bytes) + footprint->state_copies * gradient_bytes +
                footprint->largest_call_bytes;
    sum.least_bytes += footprint->largest_call_bytes;
    return sum;
}

void footprint_free(struct footprint *footprint)
{
    array_free(&footprint->weights);
}
