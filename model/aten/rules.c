/* Finds a call's rule, checks the call against it, and gives rules their arguments and a way to emit operators. */
#include "model/aten/rules.h"

#include "common/text.h"
#include "model/aten/context.h"

#include <math.h>
#include <string.h>

const struct rule *rule_named(const char *short_name)
{
    const struct rule *const tables[] = {product_rules,     convolution_rules, attention_rules, recurrent_rules,
                                         elementwise_rules, reduction_rules,   norm_rules,      image_rules,
                                         index_rules,       composite_rules,   list_rules};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct rule *rule = tables[i]; rule->name; rule++)
            if (!strcmp(rule->name, short_name))
                return rule;
    return NULL;
}

void decline(struct translation *translation, const char *reason)
{
    translation->declined = translation->declined ? translation->declined : reason;
}

void leave_to_children(struct translation *translation)
{
    translation->only_wraps |= !translation->declined && has_children(translation);
    decline(translation, "the operators that it calls are not recorded");
}

static bool fits_letter(const struct argument *argument, char letter)
{
    switch (letter) {
    case 'T':
        return is_tensor(argument);
    case 't':
        return is_tensor(argument) || argument->element == ELEMENT_NONE;
    case 'x':
        return argument->element != ELEMENT_LIST;
    case '*':
        return true;
    case 'L':
        return argument->element == ELEMENT_LIST;
    default:
        return !is_tensor(argument);
    }
}

/* Only the tensors that take its results may follow an overload's arguments. */
static bool fits_overload(const struct translation *translation, const char *letters, size_t count)
{
    for (size_t i = 0; i < count || i < translation->call->count; i++)
        if (!fits_letter(argument_at(translation, i), (char)(i < count ? letters[i] : 't')))
            return false;
    return true;
}

static void check_signature(struct translation *translation)
{
    for (const char *at = translation->rule->signature; *at; at += translation->inputs, at += *at == '|') {
        translation->inputs = strcspn(at, "|");
        if (fits_overload(translation, at, translation->inputs))
            return;
    }
    bool lacks_tensor = *translation->rule->signature == 'T' && argument_at(translation, 0)->element == ELEMENT_NONE;
    decline(translation, lacks_tensor ? "a nested tensor, whose sizes are not recorded" : "unknown arguments");
}

/* Where a profile has no strides, a sparse tensor shows in what the operator asks of it. */
bool has_other_layout(const struct translation *translation, const struct argument *tensor)
{
    if (!is_tensor(tensor) || !tensor->rank || tensor->has_strides)
        return false;
    return translation->call->has_strides || find_descendant(translation, "aten::_nnz") ||
           find_descendant(translation, "aten::_values") || find_descendant(translation, "aten::values") ||
           profile_has_strides(translation);
}

static void check_tensor(struct translation *translation, const struct argument *tensor)
{
    unsigned types = translation->rule->types;
    if (tensor->element == ELEMENT_UNKNOWN)
        decline(translation, "a quantized, unknown or unrecorded type");
    else if (is_complex(tensor->element) && !(types & TAKES_COMPLEX))
        decline(translation, "a complex type");
    else if (is_integral(tensor->element) && !(types & TAKES_INTEGERS))
        decline(translation, "an integer type");
    else if (tensor->element == ELEMENT_FP8 && !(types & TAKES_FP8))
        decline(translation, "an 8-bit type");
    else if (tensor->is_folded)
        decline(translation, "a tensor of over 10 dimensions");
    else if (has_other_layout(translation, tensor))
        decline(translation, "a sparse or opaque layout");
}

static bool apply(struct translation *translation, void (*rule)(struct translation *))
{
    check_signature(translation);
    for (size_t i = 0; i < translation->inputs && !translation->declined; i++)
        if (is_tensor(argument_at(translation, i)))
            check_tensor(translation, argument_at(translation, i));
    if (!translation->declined)
        rule(translation);
    if (translation->declined)
        translation->count = translation->repeats = 0;
    return !translation->declined;
}

bool translate(struct translation *translation)
{
    return apply(translation, translation->rule->translate);
}

bool translate_gradient(struct translation *translation)
{
    return apply(translation, translation->rule->translate_gradient);
}

const struct argument *argument_at(const struct translation *translation, size_t index)
{
    return call_argument(translation->call, index);
}

/* A profile without values still tells None from a number, but not from a list in its oldest releases. */
double argument_value(struct translation *translation, size_t index, size_t position, double if_none)
{
    const struct argument *argument = argument_at(translation, index);
    bool is_none =
        argument->element == ELEMENT_NONE && (translation->call->has_values || index >= translation->call->count);
    if (!argument->is_recorded && !is_none && !translation->infers_settings)
        decline(translation, NO_SETTINGS);
    if (!argument->is_recorded || !argument->rank)
        return if_none;
    return argument->sizes[position < argument->rank ? position : argument->rank - 1U];
}

bool argument_flag(struct translation *translation, size_t index)
{
    return argument_value(translation, index, 0, 0) != 0;
}

int argument_dimension(struct translation *translation, size_t index)
{
    return (int)fmax(-MAX_RANK, fmin(argument_value(translation, index, 0, -1), MAX_RANK));
}

enum element argument_element(struct translation *translation, size_t index, enum element if_none)
{
    if (argument_at(translation, index)->element != ELEMENT_VALUES)
        return if_none;
    enum element element = element_numbered(argument_value(translation, index, 0, -1));
    if (element == ELEMENT_UNKNOWN)
        decline(translation, "a quantized, unknown or unrecorded type");
    return element;
}

double argument_product(struct translation *translation, size_t index)
{
    double product = argument_value(translation, index, 0, 1);
    for (unsigned i = 1; i < argument_at(translation, index)->rank; i++)
        product *= argument_value(translation, index, i, 1);
    return product;
}

bool is_in_place(const struct translation *translation)
{
    return translation->event && text_ends_with(translation->event->name, "_");
}

enum data_type product_type(const struct translation *translation, const struct argument *tensor)
{
    static const enum data_type types[ELEMENT_VALUES + 1] = {
        [ELEMENT_FP64] = TYPE_FP64, [ELEMENT_FP16] = TYPE_FP16,  [ELEMENT_BF16] = TYPE_BF16, [ELEMENT_FP8] = TYPE_FP8,
        [ELEMENT_BOOL] = TYPE_INT8, [ELEMENT_UINT8] = TYPE_INT8, [ELEMENT_INT8] = TYPE_INT8};
    bool is_replaced = translation->dtype && (is_floating(tensor->element) || tensor->element == ELEMENT_LIST);
    return is_replaced ? *translation->dtype : types[element_real_part(tensor->element)];
}

enum data_type storage_type(const struct translation *translation, const struct argument *tensor)
{
    enum data_type type = product_type(translation, tensor);
    return type == TYPE_TF32 ? TYPE_FP32 : type_bytes(type) == 1 ? TYPE_FP16 : type;
}

double element_bytes(const struct translation *translation, const struct argument *tensor)
{
    bool follows_dtype =
        tensor->element == ELEMENT_LIST || (is_floating(tensor->element) && tensor->element != ELEMENT_FP8);
    return follows_dtype ? type_bytes(storage_type(translation, tensor)) : element_size(tensor->element);
}

double tensor_bytes(const struct translation *translation, const struct argument *tensor)
{
    return tensor_elements(tensor) * element_bytes(translation, tensor);
}

double stored_bytes(const struct translation *translation, const struct argument *tensor)
{
    return tensor_stored_elements(tensor) * element_bytes(translation, tensor);
}

static bool has_empty_tensor(const struct translation *translation)
{
    for (size_t i = 0; i < translation->inputs; i++)
        if (is_tensor(argument_at(translation, i)) && !tensor_elements(argument_at(translation, i)))
            return true;
    return false;
}

/* Byte counts that the sizes imply anyway would only lengthen the operator's description. */
static void drop_implied_bytes(struct op *op)
{
    struct op plain = *op;
    plain.read_bytes = plain.weight_bytes = plain.written_bytes = 0;
    struct op_amounts implied = op_amounts(&plain);
    op->read_bytes = op->read_bytes == implied.input_bytes ? 0 : op->read_bytes;
    op->weight_bytes = op->weight_bytes == implied.weight_bytes ? 0 : op->weight_bytes;
    op->written_bytes = op->written_bytes == implied.output_bytes ? 0 : op->written_bytes;
}

void emit(struct translation *translation, struct op op)
{
    struct error ignored;
    bool takes_rows = ROW_KINDS >> op.kind & 1;
    if (takes_rows && (op.rows == 0 || op.cols == 0))
        return;
    if (!((takes_rows ? op.rows : op.batch) >= 1) || !op_complete(&op, &ignored) || translation->count == MAX_EMITTED) {
        if (!has_empty_tensor(translation))
            decline(translation, "impossible sizes");
        return;
    }
    if (op.kind != OP_ELEMENTWISE)
        drop_implied_bytes(&op);
    translation->ops[translation->count++] = op;
}

void emit_pass(struct translation *translation, const struct argument *like, struct pass pass)
{
    emit(translation, (struct op){.kind = OP_ELEMENTWISE,
                                  .dtype = storage_type(translation, like),
                                  .function = function_named(pass.function),
                                  .rows = 1,
                                  .cols = ceil(pass.elements),
                                  .vector = pass.is_strided,
                                  .read_bytes = ceil(pass.read_bytes),
                                  .written_bytes = ceil(pass.written_bytes)});
}

void emit_fill(struct translation *translation, const struct argument *like, double elements)
{
    emit_pass(translation, like,
              (struct pass){"fill", elements, 0, elements * element_bytes(translation, like), false});
}

void emit_sum_of_columns(struct translation *translation, const struct argument *like, double columns, double length)
{
    emit(translation,
         (struct op){
             .kind = OP_REDUCE, .dtype = storage_type(translation, like), .rows = columns, .cols = length, .outer = 1});
}

struct op linear_op(const struct translation *translation, const struct argument *like, double m, double n, double k)
{
    return (struct op){.kind = OP_GEMM,
                       .dtype = product_type(translation, like),
                       .epilogue = EPILOGUE_BIAS,
                       .batch = 1,
                       .m = m,
                       .n = n,
                       .k = k,
                       .b_is_transposed = true};
}
