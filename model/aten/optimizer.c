#include "model/aten/optimizer.h"

#include <math.h>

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
