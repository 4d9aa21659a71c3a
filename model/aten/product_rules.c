/* Products of matrices, which a GPU hands to cuBLAS or CUTLASS. */
#include "model/aten/rules.h"

#include <math.h>

static bool is_half(enum element element)
{
    return element == ELEMENT_FP16 || element == ELEMENT_BF16;
}

/* cuBLAS needs the elements of a row, or those of a column, to be neighbours. Any other matrix is copied first. */
static bool needs_copy(const struct argument *matrix)
{
    if (!matrix->has_strides || tensor_size(matrix, -1) == 1 || tensor_size(matrix, -2) == 1)
        return false;
    double along_row = matrix->strides[matrix->rank - 1], along_column = matrix->strides[matrix->rank - 2];
    return fmin(along_row, along_column) != 1;
}

/* The bytes that the product then reads, in its own type. */
static double prepare_factor(struct translation *translation, const struct argument *factor)
{
    bool is_copied = needs_copy(factor);
    if (is_copied)
        emit_pass(translation, factor,
                  (struct pass){"copy", tensor_elements(factor), stored_bytes(translation, factor),
                                tensor_bytes(translation, factor), true});
    return (is_copied ? tensor_elements(factor) : tensor_stored_elements(factor)) *
           type_bytes(product_type(translation, factor)) * (is_complex(factor->element) ? 2 : 1);
}

/* A complex product has the work of a real one with twice the columns and twice the depth. */
static struct op product_op(struct translation *translation, const struct argument *a, const struct argument *b,
                            enum epilogue epilogue)
{
    bool b_is_vector = b->rank == 1;
    double parts = is_complex(a->element) ? 2 : 1;
    if (a->element != b->element || a->element == ELEMENT_COMPLEX32)
        decline(translation, "types that a GPU does not multiply");
    if (a->rank < 2 || a->rank > 3 || tensor_size(a, -1) != tensor_size(b, b_is_vector ? -1 : -2))
        decline(translation, "factors whose sizes do not match");
    struct op op = {.kind = OP_GEMM,
                    .dtype = product_type(translation, a),
                    .epilogue = epilogue,
                    .batch = tensor_size(a, -3),
                    .m = tensor_size(a, -2),
                    .k = parts * tensor_size(a, -1),
                    .n = parts * (b_is_vector ? 1 : tensor_size(b, -1)),
                    .a_is_transposed = !tensor_runs_along(a, -1) && !needs_copy(a),
                    .b_is_transposed = b_is_vector || (!tensor_runs_along(b, -1) && !needs_copy(b))};
    if (op.batch * op.m * op.n == 0)
        return op;
    op.read_bytes = prepare_factor(translation, a);
    op.weight_bytes = prepare_factor(translation, b);
    return op;
}

/* `result` is ELEMENT_NONE for the usual type. */
static void emit_product(struct translation *translation, struct op op, enum element result)
{
    double outputs = op.batch * op.m * op.n, bytes = type_bytes(op.dtype);
    if (op.k == 0) {
        emit_fill(translation, argument_at(translation, 0),
                  outputs / (is_complex(argument_at(translation, 0)->element) ? 2 : 1));
        return;
    }
    op.written_bytes = translation->dtype ? 0 : outputs * element_size(result);
    op.read_bytes += op.epilogue == EPILOGUE_ACCUMULATE ? op_amounts(&op).output_bytes : 0;
    op.weight_bytes += op.epilogue == EPILOGUE_BIAS ? op.n * bytes : 0;
    emit(translation, op);
}

static void product(struct translation *translation)
{
    emit_product(translation,
                 product_op(translation, argument_at(translation, 0), argument_at(translation, 1), EPILOGUE_NONE),
                 argument_element(translation, 2, ELEMENT_NONE));
}

static void integer_product(struct translation *translation)
{
    if (argument_at(translation, 0)->element != ELEMENT_INT8 && !translation->infers_settings)
        decline(translation, "types that a GPU does not multiply");
    product(translation);
}

enum { PLAIN_SUM, SUM_OVER_BATCH, ACTIVATION };

/* The overload with a result's type has it before beta. A beta that is not recorded changes no work. */
static void product_with_sum(struct translation *translation)
{
    const struct argument *addend = argument_at(translation, 0), *b = argument_at(translation, 2);
    bool has_type = translation->inputs == 6 && translation->rule->variant != ACTIVATION;
    const struct argument *beta = argument_at(translation, 3 + has_type);
    enum epilogue epilogue = beta->is_recorded && beta->sizes[0] == 0 ? EPILOGUE_NONE
                             : addend->rank == 1 && b->rank > 1 && addend->sizes[0] == tensor_size(b, -1)
                                 ? EPILOGUE_BIAS
                                 : EPILOGUE_ACCUMULATE;
    struct op op = product_op(translation, argument_at(translation, 1), b, epilogue);
    if (translation->rule->variant == SUM_OVER_BATCH) {
        op.k *= op.batch;
        op.batch = 1;
    }
    emit_product(translation, op, has_type ? argument_element(translation, 3, ELEMENT_NONE) : ELEMENT_NONE);
}

/* `variant` is the place of the bias. The result's type follows it, after a scale in the first version. */
static void scaled_product(struct translation *translation)
{
    const struct argument *a = argument_at(translation, 0), *b = argument_at(translation, 1);
    size_t bias = translation->rule->variant;
    if (a->element != ELEMENT_FP8 && !translation->infers_settings)
        decline(translation, "types that a GPU does not multiply");
    struct op op =
        product_op(translation, a, b, is_tensor(argument_at(translation, bias)) ? EPILOGUE_BIAS : EPILOGUE_NONE);
    emit_product(translation, op, argument_element(translation, bias + (bias == 4 ? 2 : 1), ELEMENT_FP8));
}

/* Each weight is stored in `variant` bits, and widened as it is loaded. The last tensor has a scale for each output. */
static void product_of_packed_weights(struct translation *translation)
{
    const struct argument *a = argument_at(translation, 0), *weights = argument_at(translation, 1),
                          *scales = argument_at(translation, translation->inputs - 1);
    struct op op =
        linear_op(translation, a, tensor_size(a, 0), tensor_size(scales, scales->rank > 1), tensor_size(a, 1));
    if (a->rank != 2 || !is_floating(a->element) ||
        8 * tensor_bytes(translation, weights) != op.n * op.k * translation->rule->variant)
        decline(translation, "weights that are packed in an unknown way");
    op.dtype = storage_type(translation, a);
    op.epilogue = EPILOGUE_NONE;
    op.weight_bytes = tensor_bytes(translation, weights) + tensor_bytes(translation, scales);
    emit(translation, op);
}

/* A factor of two dimensions is cut into groups at offsets that the profile lacks. The work is the same for any
 * offsets, and the groups are taken to be as equal as they can be. `variant` is the place of the offsets. */
static void grouped_product(struct translation *translation)
{
    const struct argument *a = argument_at(translation, 0), *b = argument_at(translation, 1),
                          *offsets = argument_at(translation, translation->rule->variant);
    if (!is_floating(a->element) || b->rank < 2 || b->rank > 3 || (a->rank + b->rank < 6 && !is_tensor(offsets)))
        decline(translation, "unknown arguments");
    struct op op = product_op(translation, a, b, EPILOGUE_NONE);
    op.read_bytes = op.weight_bytes = 0;
    size_t type = translation->rule->variant + (translation->rule->variant == 4 ? 3 : 2);
    enum element result = argument_element(translation, type, is_half(a->element) ? a->element : ELEMENT_NONE);
    if (a->rank == 3 && b->rank == 3) {
        emit_product(translation, op, result);
        return;
    }
    double *cut = b->rank == 3 ? &op.m : a->rank == 3 ? &op.n : &op.k;
    double groups = tensor_elements(offsets), shorter = floor(*cut / groups), longer_groups = fmod(*cut, groups);
    for (int is_longer = 0; is_longer < 2; is_longer++) {
        op.batch = is_longer ? longer_groups : groups - longer_groups;
        *cut = shorter + is_longer;
        if (op.batch > 0 && op.m * op.n > 0)
            emit_product(translation, op, result);
    }
}

// clang-format off
const struct rule product_rules[] = {
    {.name = "mm", "TT|TT.", product, TAKES_COMPLEX},
    {.name = "bmm", "TT|TT.", product, TAKES_COMPLEX},
    {.name = "mv", "TT", product, TAKES_COMPLEX},
    {.name = "_int_mm", "TT", integer_product, TAKES_INTEGERS},
    {.name = "addmm", "TTT..|TTT...", product_with_sum, TAKES_COMPLEX},
    {.name = "addmv", "TTT..", product_with_sum, TAKES_COMPLEX},
    {.name = "baddbmm", "TTT..|TTT...", product_with_sum, TAKES_COMPLEX},
    {.name = "addbmm", "TTT..", product_with_sum, TAKES_COMPLEX, .variant = SUM_OVER_BATCH},
    {.name = "_addmm_activation", "TTT...", product_with_sum, .variant = ACTIVATION},
    {.name = "_scaled_mm", "TTTTtt..", scaled_product, TAKES_FP8, .variant = 4},
    {.name = "_scaled_mm_v2", "TTL..L..t...", scaled_product, TAKES_FP8, .variant = 8},
    {.name = "_weight_int8pack_mm", "TTT", product_of_packed_weights, TAKES_INTEGERS, .variant = 8},
    {.name = "_weight_int4pack_mm", "TT.T", product_of_packed_weights, TAKES_INTEGERS, .variant = 4},
    {.name = "_weight_int4pack_mm_for_cpu", "TT.T", product_of_packed_weights, TAKES_INTEGERS, .variant = 4},
    {.name = "_grouped_mm", "TTtt.", grouped_product, TAKES_INTEGERS, .variant = 2},
    {.name = "_scaled_grouped_mm", "TTTTttt..", grouped_product, TAKES_INTEGERS | TAKES_FP8, .variant = 4},
    {.name = "_scaled_grouped_mm_v2", "TTL..L..tt...", grouped_product, TAKES_INTEGERS | TAKES_FP8, .variant = 8},
    {0},
};
// clang-format on
