/* Turns the estimate for an operator into an entry of a result. */
#ifndef MODEL_ENTRY_H
#define MODEL_ENTRY_H

#include "model/estimate.h"

/* Fills in all but the entry's name and place. False when memory ran out. */
bool kernel_from_estimate(const struct arch *arch, const struct op *op, const struct estimate *estimate,
                          struct kernel_result *kernel);

/* Marks an entry that only moves a call's tensors as a lower bound for that call. */
void kernel_make_bound(const struct arch *arch, enum data_type dtype, double least_flops, struct kernel_result *kernel);

#endif
