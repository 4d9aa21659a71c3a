/* The prediction for one operator on one card. */
#ifndef MODEL_ESTIMATE_H
#define MODEL_ESTIMATE_H

#include "common/cache_state.h"
#include "model/planners.h"

struct estimate {
    struct kernel_result kernel; /* with no name and no strings; its time includes op.overhead_us */
    struct plan plan;
};

/* For an operator that is measured by itself, at the end of a burst of calls that may have met the power limit. With
 * CACHE_PROGRAM, inputs are where the kernel before left them and weights are in DRAM. An operator's timing method
 * overrides `cache`. Fails if the card lacks the data type. */
bool estimate_op(const struct arch *arch, const struct constants *constants, const struct op *op,
                 enum cache_start cache, struct estimate *estimate, struct error *error);

/* For one call among others. Its energy is left unsettled, since the power limit acts on the whole program. `found` has
 * the shares of its tensors that L2 holds when it starts, or is NULL if only `cache` is known. */
bool estimate_op_in_program(const struct arch *arch, const struct constants *constants, const struct op *op,
                            enum cache_start cache, const struct residency *found, struct estimate *estimate,
                            struct error *error);

#endif
