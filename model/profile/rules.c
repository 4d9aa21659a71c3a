/* What rules read their arguments and emit their operators with. */
#include "model/profile/rules.h"

#include <math.h>
#include <string.h>

const struct argument *argument_at(const struct translation *translation, size_t index)
{
    static const struct argument none;
    return index < translation->call->count ? &translation->call->arguments[index] : &none;
}

/* A list of one value stands for all dimensions. */
double argument_value(const struct translation *translation, size_t index, size_t position, double fallback)
{
    const struct argument *argument = argument_at(translation, index);
    if (argument->element != ELEMENT_NONE || !argument->rank)
        return fallback;
    return argument->sizes[position < argument->rank ? position : argument->rank - 1U];
}

double tensor_elements(const struct argument *tensor)
{
    if (!is_tensor(tensor))
        return tensor->element == ELEMENT_LIST ? tensor->sizes[LIST_ELEMENTS] : 0;
    double elements = 1;
    for (unsigned i = 0; i < tensor->rank; i++)
        elements *= tensor->sizes[i];
    return elements;
}

double tensor_size(const struct argument *tensor, int dimension)
{
    dimension += dimension < 0 ? tensor->rank : 0;
    return dimension >= 0 && dimension < tensor->rank ? tensor->sizes[dimension] : 1;
}

bool tensor_runs_along(const struct argument *tensor, int dimension)
{
    dimension += dimension < 0 ? tensor->rank : 0;
    if (dimension < 0 || dimension >= tensor->rank)
        return false;
    return tensor->has_strides ? tensor->strides[dimension] == 1 : dimension == tensor->rank - 1;
}

static bool is_floating(const struct argument *tensor)
{
    return tensor->element >= ELEMENT_FP64 && tensor->element <= ELEMENT_FP8;
}

enum data_type product_type(const struct translation *translation, const struct argument *tensor)
{
    static const enum data_type types[ELEMENT_LIST + 1] = {[ELEMENT_FP64] = TYPE_FP64,
                                                           [ELEMENT_FP16] = TYPE_FP16,
                                                           [ELEMENT_BF16] = TYPE_BF16,
                                                           [ELEMENT_FP8] = TYPE_FP8,
                                                           [ELEMENT_BYTE] = TYPE_INT8};
    return translation->dtype && (is_floating(tensor) || tensor->element == ELEMENT_LIST) ? *translation->dtype
                                                                                          : types[tensor->element];
}

enum data_type storage_type(const struct translation *translation, const struct argument *tensor)
{
    enum data_type type = product_type(translation, tensor);
    return type == TYPE_TF32 ? TYPE_FP32 : type_bytes(type) == 1 ? TYPE_FP16 : type;
}

double element_bytes(const struct translation *translation, const struct argument *tensor)
{
    if (tensor->element == ELEMENT_BYTE || tensor->element == ELEMENT_FP8)
        return 1;
    return tensor->element == ELEMENT_INT64 ? 8 : type_bytes(storage_type(translation, tensor));
}

double tensor_bytes(const struct translation *translation, const struct argument *tensor)
{
    return tensor_elements(tensor) * element_bytes(translation, tensor);
}

void emit(struct translation *translation, struct op op)
{
    struct error ignored;
    bool has_no_rows = ROW_KINDS >> op.kind & 1 ? !(op.rows >= 1) : !(op.batch >= 1);
    if (translation->count < MAX_EMITTED && !has_no_rows && op_complete(&op, &ignored))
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

void emit_sum_of_columns(struct translation *translation, const struct argument *like, double columns, double length)
{
    emit(translation,
         (struct op){
             .kind = OP_REDUCE, .dtype = storage_type(translation, like), .rows = columns, .cols = length, .outer = 1});
}

const struct rule *rule_named(const char *short_name)
{
    const struct rule *const tables[] = {library_rules, native_rules};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct rule *rule = tables[i]; rule->name; rule++)
            if (!strcmp(rule->name, short_name))
                return rule;
    return NULL;
}

bool launches_nothing(const char *short_name)
{
    static const char names[] =
        " alias as_strided broadcast_tensors chunk detach empty empty_like empty_strided expand expand_as flatten "
        "is_nonzero item lift_fresh _local_scalar_dense mT narrow new_empty new_empty_strided _nnpack_available "
        "numpy_T permute record_stream reshape _reshape_alias resize resolve_conj resolve_neg result_type "
        "scalar_tensor select set slice split split_with_sizes squeeze t to _to_copy transpose type_as unbind "
        "unflatten unfold _unsafe_view unsqueeze view view_as contiguous feature_dropout is_same_size "
        "_has_compatible_shallow_copy_type view_as_real view_as_complex _fused_sdp_choice movedim ";
    size_t length = strlen(short_name);
    for (const char *at = names; length && (at = strstr(at + 1, short_name));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

bool translate(struct translation *translation)
{
    translation->rule->translate(translation);
    return !translation->declined;
}

bool translate_gradient(struct translation *translation)
{
    translation->rule->translate_gradient(translation);
    return !translation->declined;
}

double call_tensor_bytes(const struct translation *translation)
{
    double bytes = 0;
    for (size_t i = 0; i < translation->call->count; i++)
        bytes += tensor_bytes(translation, argument_at(translation, i));
    return bytes;
}

double call_least_flops(const char *short_name, const struct translation *translation)
{
    const struct argument *a = argument_at(translation, 0), *b = argument_at(translation, 1);
    return strcmp(short_name, "mm") ? 0 : 2 * tensor_elements(a) * tensor_size(b, -1);
}
