/* Operators that only allocate a tensor and have a child fill it. Fake tensors leave them without that child. */
#include "model/aten/context.h"

#include <math.h>

/* The source's layout is kept. */
static void emit_copy_as(struct translation *translation, enum element element, bool keeps_layout)
{
    const struct argument *source = argument_at(translation, 0);
    struct argument target = *source;
    target.element = element;
    if (!keeps_layout || !tensor_is_dense(source))
        for (int i = target.rank - 1; i >= 0 && target.has_strides; i--)
            target.strides[i] = i == target.rank - 1 ? 1 : target.strides[i + 1] * (float)target.sizes[i + 1];
    emit_copy(translation, &target, source);
}

static void cast(struct translation *translation)
{
    emit_copy_as(translation, argument_element(translation, 1, argument_at(translation, 0)->element), true);
}

/* Memory format 1 keeps the layout, as None does. */
static void clone(struct translation *translation)
{
    emit_copy_as(translation, argument_at(translation, 0)->element, argument_value(translation, 1, 0, 1) == 1);
}

/* `variant` is the place of the result's type. A tensor that comes first gives the usual one, and its shape unless a
 * shape follows it. Without a tensor, the number to fill with gives the type. */
static void create(struct translation *translation)
{
    const struct argument *like = argument_at(translation, 0);
    bool takes_shape = !is_tensor(like) || *translation->rule->name == 'n';
    enum element filler = translation->rule->variant == 2 ? argument_at(translation, 1)->value_element : ELEMENT_FP32;
    enum element usual = is_tensor(like) ? like->element : filler;
    const struct argument *result = OF_TYPE(argument_element(translation, translation->rule->variant, usual));
    double elements = takes_shape ? argument_product(translation, is_tensor(like)) : tensor_elements(like);
    emit_pass(
        translation, result,
        (struct pass){translation->rule->function, elements, 0, elements * element_bytes(translation, result), false});
}

static void emit_copy_into(struct translation *translation, double elements)
{
    const struct argument *source = argument_at(translation, 0);
    emit_pass(translation, source,
              (struct pass){"copy", elements, stored_bytes(translation, source),
                            elements * element_bytes(translation, source), true});
}

static void repeat(struct translation *translation)
{
    emit_copy_into(translation, tensor_elements(argument_at(translation, 0)) * argument_product(translation, 1));
}

/* The amounts come in pairs, from the last dimension on. Negative ones cut. */
static void pad_with_constant(struct translation *translation)
{
    const struct argument *source = argument_at(translation, 0);
    double elements = 1, kept = 1;
    for (size_t i = 0; i < source->rank; i++) {
        bool is_padded = 2 * i < argument_at(translation, 1)->rank || !i;
        double before = is_padded ? argument_value(translation, 1, 2 * i, 0) : 0,
               after = is_padded ? argument_value(translation, 1, 2 * i + 1, 0) : 0;
        elements *= tensor_size(source, -1 - (int)i) + before + after;
        kept *= tensor_size(source, -1 - (int)i) + fmin(before, 0) + fmin(after, 0);
    }
    double bytes = fmax(0, kept) * element_bytes(translation, source);
    emit_fill(translation, source, elements > kept ? elements : 0);
    emit_pass(translation, source, (struct pass){"copy", fmax(0, kept), bytes, bytes, true});
}

/* The second tensor goes into a copy of the first. */
static void replace_part(struct translation *translation)
{
    emit_copy_as(translation, argument_at(translation, 0)->element, true);
    emit_copy(translation, argument_at(translation, 1), argument_at(translation, 1));
}

/* The gradient of a view goes into zeros of the whole tensor's shape. */
static void view_gradient(struct translation *translation)
{
    emit_fill(translation, argument_at(translation, 0), argument_product(translation, 1));
    emit_copy_into(translation, tensor_elements(argument_at(translation, 0)));
}

// clang-format off
#define ROW(own, signature, translate, function, variant) \
    {.name = (own), signature, translate, TAKES_ALL, function, variant, .defers_to_children = true}

const struct rule composite_rules[] = {
    ROW("_to_copy", "T......", cast, NULL, 0), ROW("clone", "T.", clone, NULL, 0),
    ROW("zeros", ".....", create, "fill", 1), ROW("ones", ".....", create, "fill", 1),
    ROW("full", "......", create, "fill", 2), ROW("rand", ".....", create, "dropout", 1),
    ROW("randn", ".....", create, "pow", 1), ROW("zeros_like", "T.....", create, "fill", 1),
    ROW("ones_like", "T.....", create, "fill", 1), ROW("full_like", "T......", create, "fill", 2),
    ROW("rand_like", "T.....", create, "dropout", 1), ROW("randn_like", "T.....", create, "pow", 1),
    ROW("new_zeros", "T.....", create, "fill", 2), ROW("new_ones", "T.....", create, "fill", 2),
    ROW("new_full", "T......", create, "fill", 3), ROW("stack", "L.", concatenate, NULL, 0),
    ROW("repeat", "T.", repeat, NULL, 0), ROW("constant_pad_nd", "T..", pad_with_constant, NULL, 0),
    ROW("select_scatter", "TT..", replace_part, NULL, 0), ROW("slice_scatter", "TT....", replace_part, NULL, 0),
    /* On meta tensors the children of these two are not the ones that a GPU runs. */
    {.name = "select_backward", "T...", view_gradient, TAKES_ALL},
    {.name = "slice_backward", "T.....", view_gradient, TAKES_ALL},
    {0},
};
// clang-format on
