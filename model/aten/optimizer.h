/* An optimizer's step. A CPU loops over the parameters; a GPU runs each operator once, over all of them. */
#ifndef MODEL_ATEN_OPTIMIZER_H
#define MODEL_ATEN_OPTIMIZER_H

#include "model/aten/rules.h"

/* Tensors that one operator goes over together. */
struct tensor_group {
    double tensors, elements, largest;
    enum data_type dtype;
};

void tensor_group_add(struct tensor_group *group, double elements, double tensors, enum data_type dtype);

/* `read_share` and `written_share` are in tensors like the group's. False if the group is empty. */
bool tensor_group_op(const struct tensor_group *group, const struct function *function, double read_share,
                     double written_share, struct op *op);

#endif
