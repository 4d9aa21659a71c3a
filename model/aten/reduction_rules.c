/* Reductions, scans and sorts. */
#include "model/aten/context.h"

#include <math.h>

/* A reduction's `variant`: what it writes for each row. */
enum {
    WIDENS_INTEGERS = 1, /* to 64 bits */
    TAKES_TYPE = 2,      /* as its last argument */
    REAL_VALUE = 4,
    TWO_VALUES = 8,
    BOOLEAN = 16,
    ONLY_INDEX = 32,
    ALSO_INDEX = 64,  /* if it is given a dimension */
    TAKES_ORDER = 128 /* before the dimensions */
};

enum { INDEX_BYTES = 8 };

/* A bit for each dimension that the result lacks or has as 1. 0 if it is no reduction of the input. */
static unsigned dimensions_lost(const struct argument *input, const struct argument *result)
{
    unsigned lost = 0, kept = 0;
    for (unsigned i = 0; i < input->rank; i++) {
        bool is_kept = kept < result->rank && result->sizes[kept] == input->sizes[i];
        lost |= (unsigned)!is_kept << i;
        kept += is_kept || (result->rank == input->rank && result->sizes[kept] == 1);
    }
    return kept == result->rank && result->rank ? lost : 0;
}

static bool is_reduction_of(const struct argument *tensor, const void *input)
{
    return dimensions_lost(input, tensor);
}

/* A bit for each. None, or an empty list, means all. Where they are not recorded, a child may show the result. */
static unsigned reduced_dimensions(struct translation *translation, size_t index)
{
    const struct argument *input = argument_at(translation, 0), *list = argument_at(translation, index);
    if (!translation->call->has_values) {
        const struct argument *result = find_tensor(translation, BELOW, is_reduction_of, input);
        result = result ? result : find_tensor(translation, NEXT, is_reduction_of, input);
        if (result || input->rank <= 1)
            return result ? dimensions_lost(input, result) : ~0U;
    }
    unsigned dimensions = 0;
    for (size_t i = 0; i == 0 || i < list->rank; i++) {
        double dimension = argument_value(translation, index, i, NAN);
        dimension += dimension < 0 ? input->rank : 0;
        dimensions |= dimension >= 0 && dimension < input->rank ? 1U << (unsigned)dimension : 0;
    }
    return dimensions ? dimensions : ~0U;
}

static enum element sum_element(struct translation *translation, unsigned variant)
{
    enum element element = argument_at(translation, 0)->element;
    element = variant & WIDENS_INTEGERS && is_integral(element) ? ELEMENT_INT64 : element;
    element = variant & TAKES_TYPE ? argument_element(translation, translation->inputs - 1, element) : element;
    return variant & BOOLEAN ? ELEMENT_BOOL : variant & REAL_VALUE ? element_real_part(element) : element;
}

/* The overloads without dimensions have at most one more argument. */
static void reduce(struct translation *translation)
{
    const struct argument *input = argument_at(translation, 0);
    unsigned variant = translation->rule->variant;
    size_t index = variant & TAKES_ORDER ? 2 : 1;
    bool is_whole = translation->inputs <= index + 1;
    unsigned dimensions = is_whole ? ~0U : reduced_dimensions(translation, index);
    double rows = 1, length = 1;
    bool is_outer = dimensions != ~0U;
    for (int i = 0; i < input->rank; i++) {
        *(dimensions >> i & 1 ? &length : &rows) *= input->sizes[i];
        is_outer &= !(dimensions >> i & 1 && tensor_runs_along(input, i));
    }
    double value_bytes = element_bytes(translation, OF_TYPE(sum_element(translation, variant)));
    double row_bytes = variant & ONLY_INDEX                ? INDEX_BYTES
                       : variant & ALSO_INDEX && !is_whole ? value_bytes + INDEX_BYTES
                       : variant & TWO_VALUES              ? 2 * value_bytes
                                                           : value_bytes;
    if (length == 0)
        emit_pass(translation, input, (struct pass){"fill", rows, 0, rows * row_bytes, false});
    emit(translation, (struct op){.kind = OP_REDUCE,
                                  .dtype = storage_type(translation, input),
                                  .rows = rows,
                                  .cols = length,
                                  .outer = is_outer,
                                  .read_bytes = stored_bytes(translation, input),
                                  .written_bytes = rows * row_bytes});
}

/* With a second tensor of any dimensions, max and min are other names of maximum and minimum. */
static void extreme(struct translation *translation)
{
    if (is_tensor(argument_at(translation, 1)) && translation->inputs == 2)
        leave_to_children(translation);
    else
        reduce(translation);
}

static void dot(struct translation *translation)
{
    const struct argument *a = argument_at(translation, 0), *b = argument_at(translation, 1);
    emit(translation, (struct op){.kind = OP_REDUCE,
                                  .dtype = storage_type(translation, a),
                                  .rows = 1,
                                  .cols = tensor_elements(a),
                                  .read_bytes = stored_bytes(translation, a) + stored_bytes(translation, b),
                                  .written_bytes = element_bytes(translation, a)});
}

static void scan(struct translation *translation)
{
    const struct argument *input = argument_at(translation, 0);
    const struct argument *result =
        is_in_place(translation) ? input : OF_TYPE(sum_element(translation, translation->rule->variant));
    double elements = tensor_elements(input);
    emit_pass(translation, result,
              (struct pass){"pool", elements, stored_bytes(translation, input),
                            elements * element_bytes(translation, result), !tensor_is_dense(input)});
}

/* A radix sort makes a pass for every 8 bits of its keys, and carries their indices along. */
static void sort(struct translation *translation)
{
    const struct argument *keys = argument_at(translation, 0);
    double bytes = tensor_bytes(translation, keys) + INDEX_BYTES * tensor_elements(keys);
    for (int pass = 0; pass < (int)element_bytes(translation, keys); pass++)
        emit_pass(
            translation, keys,
            (struct pass){"pool", tensor_elements(keys), pass ? bytes : stored_bytes(translation, keys), bytes, true});
}

/* A radix selection reads the keys once for every 8 bits, and writes only the winners. */
static void select_largest(struct translation *translation)
{
    const struct argument *keys = argument_at(translation, 0);
    double bytes = element_bytes(translation, keys), elements = tensor_elements(keys);
    double winners =
        elements / tensor_size(keys, argument_dimension(translation, 2)) * argument_value(translation, 1, 0, 1);
    for (int left = (int)bytes; winners > 0 && left > 0; left--)
        emit_pass(translation, keys,
                  (struct pass){"pool", elements, stored_bytes(translation, keys),
                                left == 1 ? winners * (bytes + INDEX_BYTES) : 0, true});
}

/* It clears the bins, and then counts into them. */
static void histogram(struct translation *translation)
{
    const struct argument *input = argument_at(translation, 0);
    double bins = argument_value(translation, 1, 0, 0);
    emit_fill(translation, input, bins);
    emit_pass(translation, input,
              (struct pass){"div", tensor_elements(input), stored_bytes(translation, input),
                            bins * element_bytes(translation, input), true});
}

/* Each value is looked up by bisection. `variant` is the place of the values, and the other tensor is sorted. */
static void search(struct translation *translation)
{
    const struct argument *values = argument_at(translation, translation->rule->variant),
                          *sorted = argument_at(translation, !translation->rule->variant);
    double elements = tensor_elements(values), probes = ceil(log2(tensor_size(sorted, -1) + 1));
    emit_pass(
        translation, values,
        (struct pass){"pool", elements * fmax(1, probes),
                      stored_bytes(translation, values) + fmin(stored_bytes(translation, sorted),
                                                               elements * probes * element_bytes(translation, sorted)),
                      elements * (argument_flag(translation, 2) ? 4 : INDEX_BYTES), true});
}

// clang-format off
#define ROW(own, signature, translate, types, variant) {.name = (own), signature, translate, types, NULL, variant}
#define REDUCE(own, signature, variant) ROW(own, signature, reduce, TAKES_ALL, variant)

const struct rule reduction_rules[] = {
    REDUCE("sum", "T.|T...", WIDENS_INTEGERS | TAKES_TYPE), REDUCE("nansum", "T...", WIDENS_INTEGERS | TAKES_TYPE),
    REDUCE("prod", "T.|T...", WIDENS_INTEGERS | TAKES_TYPE), REDUCE("mean", "T.|T...", TAKES_TYPE),
    REDUCE("amax", "T..", 0), REDUCE("amin", "T..", 0), REDUCE("aminmax", "T..", TWO_VALUES),
    REDUCE("argmax", "T..", ONLY_INDEX), REDUCE("argmin", "T..", ONLY_INDEX),
    REDUCE("all", "T|T..", BOOLEAN), REDUCE("any", "T|T..", BOOLEAN),
    REDUCE("var", "T.|T...", REAL_VALUE), REDUCE("std", "T.|T...", REAL_VALUE),
    ROW("var_mean", "T.|T...", reduce, 0, TWO_VALUES), ROW("std_mean", "T.|T...", reduce, 0, TWO_VALUES),
    REDUCE("linalg_vector_norm", "T....", TAKES_ORDER | TAKES_TYPE | REAL_VALUE),
    ROW("max", "TT|T|T..", extreme, TAKES_INTEGERS, ALSO_INDEX), ROW("min", "TT|T|T..", extreme, TAKES_INTEGERS, ALSO_INDEX),
    ROW("dot", "TT", dot, TAKES_COMPLEX, 0), ROW("vdot", "TT", dot, TAKES_COMPLEX, 0),
    ROW("cumsum", "T..", scan, TAKES_ALL, WIDENS_INTEGERS | TAKES_TYPE),
    ROW("cumprod", "T..", scan, TAKES_ALL, WIDENS_INTEGERS | TAKES_TYPE),
    ROW("sort", "T...", sort, TAKES_INTEGERS, 0), ROW("topk", "T....", select_largest, TAKES_INTEGERS, 0),
    ROW("histc", "T...", histogram, TAKES_INTEGERS, 0),
    ROW("bucketize", "TT..", search, TAKES_INTEGERS, 0), ROW("searchsorted", "TT....", search, TAKES_INTEGERS, 1),
    {0},
};
// clang-format on
