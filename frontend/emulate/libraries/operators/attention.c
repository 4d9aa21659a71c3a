#include "frontend/emulate/libraries/operators/attention.h"

#include "frontend/emulate/libraries/operators/dropout.h"
#include "frontend/emulate/libraries/operators/multiply.h"

#include <math.h>

enum { HEADS = 1, POSITIONS, FEATURES };
enum { QUERIES_AT_ONCE = 256 };

/* Dense copies of one sequence's tensors. Results start as zeros. */
struct sequence {
    double *q, *k, *v, *o, *log_sums, *o_gradient, *q_gradient, *k_gradient, *v_gradient;
};

/* Some queries of one head. */
struct strip {
    int64_t batch, head, first, count;
};

static double *rows_of(const struct attention *attention, const struct tensor *tensor, double *values,
                       struct strip strip)
{
    int64_t head = strip.head / (attention->q.sizes[HEADS] / tensor->sizes[HEADS]);
    bool is_of_keys = tensor == &attention->k || tensor == &attention->v;
    return values + (head * tensor->sizes[POSITIONS] + (is_of_keys ? 0 : strip.first)) * tensor->sizes[FEATURES];
}

static double *scores_of(const struct attention *attention, const struct sequence *sequence, struct strip strip)
{
    const struct tensor *q = &attention->q, *k = &attention->k;
    int64_t keys = k->sizes[POSITIONS];
    struct tensor bias = tensor_broadcast(attention->bias, (int64_t[]){q->sizes[0], q->sizes[1], q->sizes[2], keys});
    TEMPORARY double *added =
        tensor_values(tensor_part(tensor_at(tensor_at(bias, strip.batch), strip.head), 0, strip.first, strip.count));
    double *scores = values_new(strip.count * keys);
    multiply_add(strip.count, keys, q->sizes[FEATURES], plain(rows_of(attention, q, sequence->q, strip)),
                 transposed(rows_of(attention, k, sequence->k, strip)), scores);
    for (int64_t query = 0, i = 0; query < strip.count; query++)
        for (int64_t key = 0; key < keys; key++, i++)
            scores[i] = attention->is_causal && key > strip.first + query
                            ? -INFINITY
                            : scores[i] * attention->scale + (added ? added[i] : 0);
    return scores;
}

/* Turns a query's scores into softmax's weights, and returns the logarithm of its denominator. A query that sees no key
 * gets zeros. */
static double apply_softmax(double *scores, int64_t count)
{
    double largest = -INFINITY, sum = 0;
    for (int64_t i = 0; i < count; i++)
        largest = scores[i] > largest || isnan(scores[i]) ? scores[i] : largest;
    for (int64_t i = 0; i < count; i++)
        sum += scores[i] = largest == -INFINITY ? 0 : exp(scores[i] - largest);
    for (int64_t i = 0; sum != 0 && i < count; i++)
        scores[i] /= sum;
    return largest + log(sum);
}

static double *dropout_factors(const struct attention *attention, struct strip strip)
{
    const struct tensor *q = &attention->q;
    int64_t keys = attention->k.sizes[POSITIONS];
    int64_t first = ((strip.batch * q->sizes[HEADS] + strip.head) * q->sizes[POSITIONS] + strip.first) * keys;
    uint64_t key = mix_bits(tensor_bits(attention->seed)) + tensor_bits(attention->offset);
    double *factors = values_new(strip.count * keys);
    for (int64_t i = 0; i < strip.count * keys; i++)
        factors[i] = dropout_factor(attention->dropout, key, first + i);
    return factors;
}

static void attend(const struct attention *attention, const struct sequence *sequence, struct strip strip)
{
    int64_t keys = attention->k.sizes[POSITIONS];
    TEMPORARY double *weights = scores_of(attention, sequence, strip);
    TEMPORARY double *factors = dropout_factors(attention, strip);
    double *log_sums = sequence->log_sums + strip.head * attention->q.sizes[POSITIONS] + strip.first;
    for (int64_t query = 0; query < strip.count; query++)
        log_sums[query] = apply_softmax(weights + query * keys, keys);
    for (int64_t i = 0; i < strip.count * keys; i++)
        weights[i] *= factors[i];
    multiply_add(strip.count, attention->v.sizes[FEATURES], keys, plain(weights),
                 plain(rows_of(attention, &attention->v, sequence->v, strip)),
                 rows_of(attention, &attention->o, sequence->o, strip));
}

/* The weights come from the stored denominators and o, as on a GPU: attention over several devices passes those of all
 * the keys with only some of the keys. */
static void attend_backward(const struct attention *attention, const struct sequence *sequence, struct strip strip)
{
    const struct tensor *q = &attention->q, *k = &attention->k, *v = &attention->v;
    int64_t keys = k->sizes[POSITIONS], features = q->sizes[FEATURES], value_features = v->sizes[FEATURES];
    const double *o = rows_of(attention, &attention->o, sequence->o, strip);
    const double *o_gradient = rows_of(attention, &attention->o, sequence->o_gradient, strip);
    const double *log_sums = sequence->log_sums + strip.head * q->sizes[POSITIONS] + strip.first;
    TEMPORARY double *weights = scores_of(attention, sequence, strip);
    TEMPORARY double *factors = dropout_factors(attention, strip);
    TEMPORARY double *gradients = values_new(strip.count * keys); /* of the weights, and then of the scores */
    multiply_add(strip.count, keys, value_features, plain(o_gradient),
                 transposed(rows_of(attention, v, sequence->v, strip)), gradients);
    for (int64_t query = 0; query < strip.count; query++) {
        double mean = 0;
        for (int64_t i = query * value_features; i < (query + 1) * value_features; i++)
            mean += o[i] * o_gradient[i];
        for (int64_t i = query * keys; i < (query + 1) * keys; i++) {
            double weight = weights[i] == -INFINITY ? 0 : exp(weights[i] - log_sums[query]);
            gradients[i] = attention->scale * weight * (gradients[i] * factors[i] - mean);
            weights[i] = weight * factors[i];
        }
    }
    multiply_add(keys, value_features, strip.count, transposed(weights), plain(o_gradient),
                 rows_of(attention, v, sequence->v_gradient, strip));
    multiply_add(keys, features, strip.count, transposed(gradients), plain(rows_of(attention, q, sequence->q, strip)),
                 rows_of(attention, k, sequence->k_gradient, strip));
    multiply_add(strip.count, features, keys, plain(gradients), plain(rows_of(attention, k, sequence->k, strip)),
                 rows_of(attention, q, sequence->q_gradient, strip));
}

static double *zeros_like(struct tensor tensor)
{
    tensor = tensor_at(tensor, 0);
    return values_new(tensor_count(&tensor));
}

static void compute_sequence(const struct attention *attention, int64_t batch)
{
    bool is_backward = attention->o_gradient.type;
    int64_t heads = attention->q.sizes[HEADS], queries = attention->q.sizes[POSITIONS];
    TEMPORARY double *q = tensor_values(tensor_at(attention->q, batch));
    TEMPORARY double *k = tensor_values(tensor_at(attention->k, batch));
    TEMPORARY double *v = tensor_values(tensor_at(attention->v, batch));
    TEMPORARY double *o = is_backward ? tensor_values(tensor_at(attention->o, batch)) : zeros_like(attention->o);
    TEMPORARY double *log_sums =
        is_backward ? tensor_values(tensor_at(attention->log_sums, batch)) : values_new(heads * queries);
    TEMPORARY double *o_gradient = tensor_values(tensor_at(attention->o_gradient, batch));
    TEMPORARY double *q_gradient = zeros_like(attention->q_gradient);
    TEMPORARY double *k_gradient = zeros_like(attention->k_gradient);
    TEMPORARY double *v_gradient = zeros_like(attention->v_gradient);
    struct sequence sequence = {q, k, v, o, log_sums, o_gradient, q_gradient, k_gradient, v_gradient};
    for (int64_t head = 0; head < heads; head++)
        for (int64_t first = 0; first < queries; first += QUERIES_AT_ONCE)
            (is_backward ? attend_backward : attend)(
                attention, &sequence,
                (struct strip){batch, head, first, (int64_t)min_u64(QUERIES_AT_ONCE, (uint64_t)(queries - first))});
    if (!is_backward) {
        tensor_write(tensor_at(attention->o, batch), o);
        tensor_write(tensor_at(attention->log_sums, batch), log_sums);
    }
    tensor_write(tensor_at(attention->q_gradient, batch), q_gradient);
    tensor_write(tensor_at(attention->k_gradient, batch), k_gradient);
    tensor_write(tensor_at(attention->v_gradient, batch), v_gradient);
}

static void compute(const struct call *call)
{
    const struct attention *attention = (const struct attention *)call;
    for (int64_t batch = 0; batch < attention->q.sizes[0]; batch++)
        compute_sequence(attention, batch);
}

enum status attention_submit(struct attention *attention, stream_handle stream)
{
    struct call *call = &attention->call;
    bool is_backward = attention->o_gradient.type;
    *call = (struct call){"cudnn", is_backward ? "attention_backward" : "attention", .compute = compute};
    call->multiply_adds =
        (is_backward ? 5 : 2) * (double)tensor_count(&attention->q) * (double)attention->k.sizes[POSITIONS];
    call_reads(call, "q", attention->q);
    call_reads(call, "k", attention->k);
    call_reads(call, "v", attention->v);
    call_reads(call, "bias", attention->bias);
    (is_backward ? call_reads : call_writes)(call, "o", attention->o);
    (is_backward ? call_reads : call_writes)(call, "log_sums", attention->log_sums);
    call_reads(call, "do", attention->o_gradient);
    call_writes(call, "dq", attention->q_gradient);
    call_writes(call, "dk", attention->k_gradient);
    call_writes(call, "dv", attention->v_gradient);
    call_reads(call, "seed", attention->seed);
    call_reads(call, "offset", attention->offset);
    if (attention->is_causal) {
        call_set(call, "causal", 1);
        call_set(call, "top_left", 1);
    }
    if (attention->dropout > 0)
        call_set(call, "dropout", attention->dropout);
    return call_submit(call, sizeof *attention, stream);
}
