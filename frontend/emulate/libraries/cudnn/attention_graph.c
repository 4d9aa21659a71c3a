/* Attention comes as one operation, or spelled out in products, reductions and pointwise operations as cuDNN's front
 * end does it. In that case its tensors are found by their places around the products. */
#include "frontend/emulate/libraries/cudnn/graph.h"

/* cudnnBackendAttributeName_t */
enum { POINTWISE_AXIS = 9, MATMUL_A = 1520, MATMUL_B, MATMUL_C, MATMUL_ROWS = 1525, REDUCTION_X = 1610, REDUCTION_Y };
enum { RANDOM_KEPT_SHARE = 2305, RANDOM_SEED = 2311, RANDOM_SETTINGS, RANDOM_OFFSET };
enum { WHOLE_Q = 2800, WHOLE_K, WHOLE_V, WHOLE_O, WHOLE_LOG_SUMS, WHOLE_SCALE, WHOLE_LAST_OTHER = 2810 };

enum { POSITIONS = 2, FEATURES = 3 };

/* The descriptors of the operator's tensors. A spelled-out graph has k transposed, and for the gradients v too. */
struct parts {
    const struct descriptor *q, *k, *v, *o, *bias, *log_sums, *scale, *seed, *offset;
    const struct descriptor *o_gradient, *q_gradient, *k_gradient, *v_gradient;
};

static _Noreturn void stop_at_unknown_graph(void)
{
    core_stop(
        "the program gives cuDNN a graph that is neither a convolution nor plain attention, which is not emulated; "
        "in PyTorch, choose another kernel with torch.backends.cuda.enable_cudnn_sdp(False)");
}

static const struct descriptor *producer(const struct dnn_graph *graph, const struct descriptor *operation, int input)
{
    return operation_with(graph, POINTWISE_Y, child_of(operation, input));
}

static bool is_index(const struct descriptor *operation, int64_t axis)
{
    return pointwise_of(operation) == POINTWISE_INDEX &&
           integer_of(pointwise_settings(operation), POINTWISE_AXIS) == axis;
}

/* It keeps the scores whose row is at least their column. */
static bool is_causal_mask(const struct dnn_graph *graph, const struct descriptor *selection)
{
    const struct descriptor *test = producer(graph, selection, POINTWISE_CONDITION);
    return pointwise_of(test) == POINTWISE_AT_LEAST && is_index(producer(graph, test, POINTWISE_X), 2) &&
           is_index(producer(graph, test, POINTWISE_B), 3);
}

/* Goes back from softmax's exponential to the product of q and k, and returns that. */
static const struct descriptor *read_scores(const struct dnn_graph *graph, const struct descriptor *step,
                                            struct parts *parts, struct attention *attention)
{
    for (const struct descriptor *earlier; (earlier = producer(graph, step, POINTWISE_X)); step = earlier) {
        const struct descriptor *other = child_of(earlier, POINTWISE_B);
        enum pointwise mode = pointwise_of(earlier);
        if (mode == POINTWISE_SUBTRACT)
            parts->log_sums = tensor_is_stored(other) ? other : NULL;
        else if (mode == POINTWISE_ADD && tensor_is_stored(other) && !parts->bias && !parts->scale)
            parts->bias = other;
        else if (mode == POINTWISE_MULTIPLY && !parts->scale && graph_tensor(graph, other).place == PLACE_HOST)
            parts->scale = other;
        else if (mode == POINTWISE_SELECT && is_causal_mask(graph, earlier))
            attention->is_causal = true;
        else
            stop_at_unknown_graph();
    }
    return operation_with(graph, MATMUL_C, child_of(step, POINTWISE_X));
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

/* Returns the exponential. */
static const struct descriptor *read_landmarks(const struct dnn_graph *graph, struct parts *parts,
                                               struct attention *attention, const struct descriptor **stored_sum)
{
    const struct descriptor *operation, *exponential = NULL;
    for (int64_t i = 0; (operation = operation_at(graph, i)); i++) {
        enum pointwise mode = pointwise_of(operation);
        if (mode == POINTWISE_EXP) {
            if (exponential)
                stop_at_unknown_graph();
            exponential = operation;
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
    return exponential;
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
            stop_at_unknown_graph();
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
    if (parts->o_gradient && !(parts->log_sums && parts->q_gradient && parts->k_gradient && parts->v_gradient))
        stop_at_unknown_graph();
}

static struct parts parts_of_whole(const struct dnn_graph *graph, const struct descriptor *whole)
{
    for (int name = WHOLE_SCALE + 1; name <= WHOLE_LAST_OTHER; name++)
        if (child_of(whole, name) || operation_at(graph, 1))
            stop_at_unknown_graph();
    return (struct parts){child_of(whole, WHOLE_Q),
                          child_of(whole, WHOLE_K),
                          child_of(whole, WHOLE_V),
                          child_of(whole, WHOLE_O),
                          .log_sums = child_of(whole, WHOLE_LOG_SUMS),
                          child_of(whole, WHOLE_SCALE)};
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
    bool is_whole = first && first->kind == KIND_ATTENTION;
    struct parts parts = is_whole ? parts_of_whole(graph, first) : (struct parts){0};
    if (!is_whole)
        read_spelled_out(graph, &parts, attention);
    if (!tensor_is_stored(parts.q) || !tensor_is_stored(parts.k) || !tensor_is_stored(parts.v) ||
        !tensor_is_stored(parts.o))
        stop_at_unknown_graph();
    attention->q = graph_tensor(graph, parts.q);
    attention->k = tensor_swapped(graph_tensor(graph, parts.k), POSITIONS, is_whole ? POSITIONS : FEATURES);
    attention->v = tensor_swapped(graph_tensor(graph, parts.v), POSITIONS, parts.o_gradient ? FEATURES : POSITIONS);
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
        stop_at_unknown_graph();
    attention->scale = scale.address ? tensor_scalar(scale, 1) : 1;
}
