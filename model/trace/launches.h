/* Times a trace's launches by formula, from a few blocks of each. */
#ifndef MODEL_TRACE_LAUNCHES_H
#define MODEL_TRACE_LAUNCHES_H

#include "sim/sim.h"

/* Fills in the entry of each traced launch that `options` keeps and whose `method` is still NULL. `kernels` has one for
 * each operation. Approximations are noted in `result`. */
bool model_launches(struct trace *trace, const struct arch *arch, const struct sim_options *options,
                    struct kernel_result *kernels, struct result *result, struct error *error);

#endif
