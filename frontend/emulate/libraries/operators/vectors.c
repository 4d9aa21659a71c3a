#include "frontend/emulate/libraries/operators/vectors.h"

#include <complex.h>
#include <math.h>

static double complex number_at(const double *values, int64_t index, enum element type, bool is_conjugated)
{
    if (element_parts(type) == 1)
        return values[index];
    return __builtin_complex(values[2 * index], is_conjugated ? -values[2 * index + 1] : values[2 * index + 1]);
}

/* Real numbers are multiplied as such, since an infinity would leave a NaN in a complex product. */
static double complex times(double complex a, double complex b)
{
    return cimag(a) == 0 && cimag(b) == 0 ? creal(a) * creal(b) : a * b;
}

static void combine_one(const struct combination *all, int64_t batch)
{
    struct tensor x = tensor_at(all->x.tensor, batch), out = tensor_at(all->out, batch);
    TEMPORARY double *xs = tensor_values(x);
    TEMPORARY double *ys = tensor_values(all->kind == COMBINE_EXCHANGE ? out : tensor_at(all->y.tensor, batch));
    if (all->kind == COMBINE_EXCHANGE) {
        tensor_write(x, ys);
        tensor_write(out, xs);
        return;
    }
    TEMPORARY double *alpha = coefficient_values(&all->alpha, 0, 1);
    TEMPORARY double *beta = coefficient_values(&all->beta, 0, 1);
    int64_t count = tensor_count(&out), parts = element_parts(out.type);
    TEMPORARY double *results = values_new(count * parts);
    for (int64_t i = 0; i < count; i++) {
        double complex a = xs ? number_at(xs, i, x.type, all->x.is_conjugated) : 0;
        double complex b = ys ? number_at(ys, i, all->y.tensor.type, all->y.is_conjugated) : 0;
        double complex result = all->kind == COMBINE_PRODUCT ? times(a, b)
                                                             : times(__builtin_complex(alpha[0], alpha[1]), a) +
                                                                   times(__builtin_complex(beta[0], beta[1]), b);
        results[i * parts + parts - 1] = cimag(result);
        results[i * parts] = creal(result);
    }
    tensor_write(out, results);
}

static void combine(const struct call *call)
{
    const struct combination *combination = (const struct combination *)call;
    for (int64_t batch = 0; batch < combination->out.sizes[0]; batch++)
        combine_one(combination, batch);
}

enum status combination_submit(struct combination *combination, const char *library, stream_handle stream)
{
    struct call *call = &combination->call;
    *call = (struct call){library, "elementwise", .compute = combine};
    (combination->kind == COMBINE_EXCHANGE ? call_updates : call_reads)(call, "x", combination->x.tensor);
    call_reads(call, "z", combination->y.tensor);
    (combination->kind == COMBINE_EXCHANGE ? call_updates : call_writes)(call, "y", combination->out);
    call_reads(call, "alpha", combination->alpha.on_device);
    call_reads(call, "beta", combination->beta.on_device);
    return call_submit(call, sizeof *combination, stream);
}

static void reduce(const struct call *call)
{
    const struct reduction *reduction = (const struct reduction *)call;
    enum reducing kind = reduction->kind;
    TEMPORARY double *xs = tensor_values(reduction->x);
    TEMPORARY double *others = tensor_values(reduction->other);
    double complex result = 0;
    double best_size = 0;
    for (int64_t i = 0; i < reduction->x.sizes[0]; i++) {
        double complex x = number_at(xs, i, reduction->x.type, kind == REDUCE_CONJUGATE_DOT);
        double size = fabs(creal(x)) + fabs(cimag(x));
        if (others) {
            result += times(x, number_at(others, i, reduction->other.type, false));
        } else if (kind == REDUCE_NORM) {
            result = hypot(creal(result), cabs(x));
        } else if (kind == REDUCE_SIZES) {
            result += size;
        } else if (i == 0 || (kind == REDUCE_ARGMAX ? size > best_size : size < best_size)) {
            result = (double)i + 1;
            best_size = size;
        }
    }
    tensor_write(reduction->result, (double[]){creal(result), cimag(result)});
}

enum status reduction_submit(struct reduction *reduction, stream_handle stream)
{
    struct call *call = &reduction->call;
    *call = (struct call){"cublas", reduction->x.sizes[0] ? "reduce" : "elementwise", .compute = reduce};
    call_reads(call, "x", reduction->x);
    call_reads(call, "z", reduction->other);
    call_writes(call, "y", reduction->result);
    return call_submit(call, sizeof *reduction, stream);
}
