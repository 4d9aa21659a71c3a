/* Attention comes as one operation, or spelled out in products, reductions and pointwise operations as cuDNN's front
 * end does it. In that case its tensors are found by their places around the products. */
#include "frontend/emulate/libraries/cudnn/graph.h"

#include <math.h>

/* cudnnBackendAttributeName_t */
enum { POINTWISE_AXIS = 9, MATMUL_A = 1520, MATMUL_B, MATMUL_C, MATMUL_ROWS = 1525, REDUCTION_X = 1610, REDUCTION_Y };
enum { RANDOM_KEPT_SHARE = 2305, RANDOM_SEED = 2311, RANDOM_SETTINGS, RANDOM_OFFSET };
enum { MASK_X = 3000, MASK_Y = 3006, MASK_TEST, SOFTMAX_X = 3100, SOFTMAX_LOG_SUMS = 3102, SOFTMAX_USES_LOG2 = 3106 };
enum { FORWARD_Q = 2800, FORWARD_K, FORWARD_V, FORWARD_O, FORWARD_LOG_SUMS, FORWARD_SCALE };
enum { FORWARD_SCORE_GRAPH = 2811, FORWARD_SOFTMAX = 2814, FORWARD_SEED, FORWARD_OFFSET, FORWARD_DROPOUT = 2818 };
enum { BACKWARD_Q = 2851, BACKWARD_K, BACKWARD_V, BACKWARD_O, BACKWARD_LOG_SUMS, BACKWARD_SCALE };
enum { BACKWARD_DQ = 2859, BACKWARD_DK, BACKWARD_DV, BACKWARD_DO };
enum { BACKWARD_SCORE_GRAPH = 2867, BACKWARD_SEED = 2872, BACKWARD_OFFSET, BACKWARD_DROPOUT };

enum { POSITIONS = 2, FEATURES = 3 };

/* The descriptors of the operator's tensors. A spelled-out graph has k transposed, and for the gradients v too. */
struct parts {
    const struct descriptor *q, *k, *v, *o, *bias, *log_sums, *scale, *seed, *offset;
    const struct descriptor *o_gradient, *q_gradient, *k_gradient, *v_gradient;
};

static const struct descriptor *producer(const struct dnn_graph *graph, const struct descriptor *operation, int input)
{
    return operation_with(graph, POINTWISE_Y, child_of(operation, input));
}

/* An operation that names more descriptors than were read from it asks for something that is not emulated. */
static void check_all_read(const struct descriptor *operation, size_t read_count)
{
    size_t count = 0;
    for (size_t i = 0; operation && i < operation->attributes.count; i++)
        count += child_of(operation, operation->attributes.items[i].name) != NULL;
    if (count > read_count)
        graph_unsupported();
}

static bool is_index(const struct descriptor *operation, int64_t axis)
{
    return pointwise_of(operation) == POINTWISE_INDEX &&
           integer_of(pointwise_settings(operation), POINTWISE_AXIS) == axis;
}

/* It keeps the scores whose row is at least their column. */
static bool is_causal_mask(const struct dnn_graph *graph, const struct descriptor *operation)
{
    if (child_of(operation, MASK_X)) {
        check_all_read(operation, 3);
        return integer_of(operation, MASK_TEST) == POINTWISE_AT_LEAST;
    }
    const struct descriptor *test = producer(graph, operation, POINTWISE_CONDITION);
    return pointwise_of(operation) == POINTWISE_SELECT && pointwise_of(test) == POINTWISE_AT_LEAST &&
           is_index(producer(graph, test, POINTWISE_X), 2) && is_index(producer(graph, test, POINTWISE_B), 3);
}

/* One of the steps between the product of q and k and softmax's exponential. The last ones must come first. */
static void read_score_step(const struct dnn_graph *graph, const struct descriptor *step, struct parts *parts,
                            struct attention *attention)
{
    const struct descriptor *other = child_of(step, POINTWISE_B);
    enum pointwise mode = pointwise_of(step);
    if (mode == POINTWISE_SUBTRACT)
        parts->log_sums = other;
    else if (mode == POINTWISE_ADD && tensor_is_stored(other) && !parts->bias && !parts->scale)
        parts->bias = other;
    else if (mode == POINTWISE_MULTIPLY && !parts->scale && !tensor_is_stored(other))
        parts->scale = other;
    else if (is_causal_mask(graph, step))
        attention->is_causal = true;
    else
        graph_unsupported();
}

/* Goes back from the scores to the product of q and k, and returns that. */
static const struct descriptor *read_scores(const struct dnn_graph *graph, const struct descriptor *scores,
                                            struct parts *parts, struct attention *attention)
{
    for (int64_t steps = 0; operation_at(graph, steps); steps++) {
        const struct descriptor *mask = operation_with(graph, MASK_Y, scores);
        const struct descriptor *step = mask ? mask : operation_with(graph, POINTWISE_Y, scores);
        if (!step)
            break;
        read_score_step(graph, step, parts, attention);
        scores = child_of(step, mask ? MASK_X : POINTWISE_X);
    }
    return operation_with(graph, MATMUL_C, scores);
}

static const struct descriptor *log_sums_of(const struct descriptor *softmax)
{
    const struct descriptor *log_sums = child_of(softmax, SOFTMAX_LOG_SUMS);
    check_all_read(softmax, log_sums ? 3 : 2);
    if (integer_of(softmax, SOFTMAX_USES_LOG2))
        graph_unsupported();
    return log_sums;
}

/* A gradient may be summed over the heads that share it, or be copied from a wider type. */
static const struct descriptor *final_result(const struct dnn_graph *graph, const struct descriptor *product)
{
    const struct descriptor *result = child_of(product, MATMUL_C);
    const struct descriptor *sum = operation_with(graph, REDUCTION_X, result);
    const struct descriptor *copy = operation_with(graph, POINTWISE_X, result);
    return sum                                        ? child_of(sum, REDUCTION_Y)
           : pointwise_of(copy) == POINTWISE_IDENTITY ? child_of(copy, POINTWISE_Y)
                                                      : result;
}

static void read_product(const struct dnn_graph *graph, const struct descriptor *product, struct parts *parts)
{
    const struct descriptor *a = child_of(product, MATMUL_A), *b = child_of(product, MATMUL_B);
    if (!parts->o_gradient) {
        parts->v = b;
        parts->o = child_of(product, MATMUL_C);
    } else if (tensors_are_same(a, parts->o_gradient)) {
        parts->v = b;
    } else if (tensors_are_same(b, parts->o_gradient)) {
        parts->v_gradient = final_result(graph, product);
    } else {
        *(tensors_are_same(b, parts->q) ? &parts->k_gradient : &parts->q_gradient) = final_result(graph, product);
    }
}

/* Returns the scores, as softmax or its exponential takes them. */
static const struct descriptor *read_landmarks(const struct dnn_graph *graph, struct parts *parts,
                                               struct attention *attention, const struct descriptor **stored_sum)
{
    const struct descriptor *operation, *scores = NULL;
    for (int64_t i = 0; (operation = operation_at(graph, i)); i++) {
        enum pointwise mode = pointwise_of(operation);
        if (mode == POINTWISE_EXP) {
            if (scores)
                graph_unsupported();
            scores = child_of(operation, POINTWISE_X);
        } else if (child_of(operation, SOFTMAX_X)) {
            scores = child_of(operation, SOFTMAX_X);
            *stored_sum = log_sums_of(operation);
        } else if (mode == POINTWISE_ADD && tensor_is_stored(child_of(operation, POINTWISE_Y))) {
            *stored_sum = child_of(operation, POINTWISE_Y);
        } else if (mode == POINTWISE_MULTIPLY && tensor_is_stored(child_of(operation, POINTWISE_X))) {
            parts->o_gradient = child_of(operation, POINTWISE_X);
            parts->o = child_of(operation, POINTWISE_B);
        } else if (operation->kind == KIND_RANDOM) {
            parts->seed = child_of(operation, RANDOM_SEED);
            parts->offset = child_of(operation, RANDOM_OFFSET);
            attention->dropout = 1 - real_of(child_of(operation, RANDOM_SETTINGS), RANDOM_KEPT_SHARE, 1);
        }
    }
    return scores;
}

/* Any other result, such as a bias's gradient or the largest score, would go unwritten. */
static void check_results(const struct dnn_graph *graph, const struct parts *parts)
{
    const struct descriptor *operation;
    for (int64_t i = 0; (operation = operation_at(graph, i)); i++) {
        const struct descriptor *result = child_of(operation, REDUCTION_Y);
        if (child_of(operation, MATMUL_ROWS) ||
            (tensor_is_stored(result) && !tensors_are_same(result, parts->k_gradient) &&
             !tensors_are_same(result, parts->v_gradient)))
            graph_unsupported();
    }
}

static void read_spelled_out(const struct dnn_graph *graph, struct parts *parts, struct attention *attention)
{
    const struct descriptor *stored_sum = NULL, *operation;
    const struct descriptor *scores =
        read_scores(graph, read_landmarks(graph, parts, attention, &stored_sum), parts, attention);
    parts->q = child_of(scores, MATMUL_A);
    parts->k = child_of(scores, MATMUL_B);
    parts->log_sums = parts->o_gradient ? parts->log_sums : stored_sum;
    for (int64_t i = 0; (operation = operation_at(graph, i)); i++)
        if (operation->kind == KIND_MATMUL && operation != scores)
            read_product(graph, operation, parts);
    check_results(graph, parts);
}

/* The scores' bias and mask are in a graph of their own. */
static void read_whole(const struct dnn_graph *graph, const struct descriptor *whole, struct parts *parts,
                       struct attention *attention)
{
    bool is_forward = whole->kind == KIND_ATTENTION;
    const struct descriptor *softmax = child_of(whole, FORWARD_SOFTMAX), *step;
    struct dnn_graph steps = {child_of(whole, is_forward ? FORWARD_SCORE_GRAPH : BACKWARD_SCORE_GRAPH), graph->pack};
    for (int64_t i = 0; (step = operation_at(&steps, i)); i++)
        if (pointwise_of(step) != POINTWISE_INDEX && pointwise_of(step) != POINTWISE_AT_LEAST)
            read_score_step(&steps, step, parts, attention);
    if (parts->scale || parts->log_sums || operation_at(graph, 1))
        graph_unsupported();
    const struct {
        const struct descriptor **part;
        int forward_name, backward_name;
    } rows[] = {
        {&parts->q, FORWARD_Q, BACKWARD_Q},
        {&parts->k, FORWARD_K, BACKWARD_K},
        {&parts->v, FORWARD_V, BACKWARD_V},
        {&parts->o, FORWARD_O, BACKWARD_O},
        {&parts->log_sums, FORWARD_LOG_SUMS, BACKWARD_LOG_SUMS},
        {&parts->scale, FORWARD_SCALE, BACKWARD_SCALE},
        {&parts->seed, FORWARD_SEED, BACKWARD_SEED},
        {&parts->offset, FORWARD_OFFSET, BACKWARD_OFFSET},
        {&parts->o_gradient, -1, BACKWARD_DO},
        {&parts->q_gradient, -1, BACKWARD_DQ},
        {&parts->k_gradient, -1, BACKWARD_DK},
        {&parts->v_gradient, -1, BACKWARD_DV},
    };
    size_t read_count = (softmax != NULL) + (steps.operations != NULL);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        *rows[i].part = child_of(whole, is_forward ? rows[i].forward_name : rows[i].backward_name);
        read_count += *rows[i].part != NULL;
    }
    check_all_read(whole, read_count);
    parts->log_sums = softmax ? log_sums_of(softmax) : parts->log_sums;
    attention->dropout = real_of(whole, is_forward ? FORWARD_DROPOUT : BACKWARD_DROPOUT, 0);
}

static bool has_sizes(const struct tensor *tensor, int64_t batch, int64_t heads, int64_t positions, int64_t features)
{
    return !tensor->type || (tensor->rank == 4 && tensor->sizes[0] == batch && tensor->sizes[1] == heads &&
                             tensor->sizes[POSITIONS] == positions && tensor->sizes[FEATURES] == features);
}

static bool fits_together(const struct attention *attention)
{
    const int64_t *q = attention->q.sizes, *k = attention->k.sizes, *v = attention->v.sizes;
    const int64_t scores[] = {q[0], q[1], q[2], k[2]};
    bool fits = k[1] > 0 && v[1] > 0 && q[1] % k[1] == 0 && q[1] % v[1] == 0;
    for (int i = 0; attention->bias.type && i < 4; i++)
        fits &= attention->bias.rank == 4 && (attention->bias.sizes[i] == 1 || attention->bias.sizes[i] == scores[i]);
    return fits && attention->q.rank == 4 && has_sizes(&attention->q_gradient, q[0], q[1], q[2], q[3]) &&
           has_sizes(&attention->k, q[0], k[1], k[2], q[3]) &&
           has_sizes(&attention->k_gradient, q[0], k[1], k[2], q[3]) &&
           has_sizes(&attention->v, q[0], v[1], k[2], v[3]) &&
           has_sizes(&attention->v_gradient, q[0], v[1], k[2], v[3]) &&
           has_sizes(&attention->o, q[0], q[1], q[2], v[3]) &&
           has_sizes(&attention->o_gradient, q[0], q[1], q[2], v[3]) &&
           has_sizes(&attention->log_sums, q[0], q[1], q[2], 1);
}

void graph_read_attention(const struct dnn_graph *graph, struct attention *attention)
{
    const struct descriptor *first = operation_at(graph, 0);
    bool is_whole = first && (first->kind == KIND_ATTENTION || first->kind == KIND_ATTENTION_BACKWARD);
    struct parts parts = {0};
    if (is_whole)
        read_whole(graph, first, &parts, attention);
    else
        read_spelled_out(graph, &parts, attention);
    if (parts.o_gradient &&
        !(tensor_is_stored(parts.log_sums) && parts.q_gradient && parts.k_gradient && parts.v_gradient))
        graph_unsupported();
    if (!tensor_is_stored(parts.q) || !tensor_is_stored(parts.k) || !tensor_is_stored(parts.v) ||
        !tensor_is_stored(parts.o))
        graph_unsupported();
    /* The two passes state it in different ways, and must draw the same mask. */
    attention->dropout = round(attention->dropout * 1e6) / 1e6;
    attention->q = graph_tensor(graph, parts.q);
    attention->k = tensor_swapped(graph_tensor(graph, parts.k), POSITIONS, is_whole ? POSITIONS : FEATURES);
    attention->v =
        tensor_swapped(graph_tensor(graph, parts.v), POSITIONS, parts.o_gradient && !is_whole ? FEATURES : POSITIONS);
    attention->o = graph_tensor(graph, parts.o);
    attention->bias = graph_tensor(graph, parts.bias);
    attention->log_sums = graph_tensor(graph, tensor_is_stored(parts.log_sums) ? parts.log_sums : NULL);
    attention->o_gradient = graph_tensor(graph, parts.o_gradient);
    attention->q_gradient = graph_tensor(graph, parts.q_gradient);
    attention->k_gradient = graph_tensor(graph, parts.k_gradient);
    attention->v_gradient = graph_tensor(graph, parts.v_gradient);
    attention->seed = graph_tensor(graph, parts.seed);
    attention->offset = graph_tensor(graph, parts.offset);
    struct tensor scale = graph_tensor(graph, parts.scale);
    if (!fits_together(attention) || (scale.type && scale.place != PLACE_HOST))
        graph_unsupported();
    attention->scale = scale.address ? tensor_scalar(scale, 1) : 1;
}
