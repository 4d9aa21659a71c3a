#include "model/profile/optimizer.h"

#include "common/text.h"

#include <math.h>
#include <string.h>

enum { CHUNK_ELEMENTS = 65536 };

void tensor_group_add(struct tensor_group *group, double elements, double tensors, enum data_type dtype)
{
    double each = ceil(elements / tensors);
    group->dtype = each > group->largest ? dtype : group->dtype;
    group->tensors += tensors;
    group->elements += elements;
    group->largest = fmax(group->largest, each);
}

bool tensor_group_op(const struct tensor_group *group, const struct function *function, double read_share,
                     double written_share, struct op *op)
{
    struct error ignored;
    double bytes = group->elements * type_bytes(group->dtype);
    *op = (struct op){.kind = OP_ELEMENTWISE,
                      .dtype = group->dtype,
                      .function = function,
                      .cols = group->elements,
                      .read_bytes = round(read_share * bytes),
                      .written_bytes = round(written_share * bytes),
                      .block_elements = fmin(group->largest, CHUNK_ELEMENTS)};
    return op_complete(op, &ignored);
}

bool list_operator_op(const char *name, const struct call *call, const struct tensor_group *parameters, struct op *op)
{
    struct tensor_group listed = {0};
    double lists = 0;
    for (size_t i = 0; i < call->count; i++)
        lists += call->arguments[i].element == ELEMENT_LIST;
    if (call->count && call->arguments[0].element == ELEMENT_LIST && call->arguments[0].sizes[LIST_TENSORS] > 0)
        tensor_group_add(&listed, call->arguments[0].sizes[LIST_ELEMENTS], call->arguments[0].sizes[LIST_TENSORS],
                         parameters->dtype);
    const struct tensor_group *group = listed.tensors ? &listed : parameters;
    if (text_starts_with(name, "_fused_sgd"))
        return tensor_group_op(group, function_named("mul"), 3, 2, op);
    if (text_starts_with(name, "_fused_"))
        return tensor_group_op(group, function_named("pow"), 4, 3, op);
    const char *function = strstr(name, "div") ? "div" : strstr(name, "sqrt") ? "sqrt" : "mul";
    return tensor_group_op(group, function_named(function), strstr(name, "zero") ? 0 : lists, !strstr(name, "norm"),
                           op);
}
