/* Times the steps of a workload on one card, one at a time. */
#ifndef MODEL_STEPS_H
#define MODEL_STEPS_H

#include "common/cache_state.h"
#include "model/workload.h"

struct step_model;

/* NULL when memory ran out. */
struct step_model *step_model_create(const struct workload *workload, const struct arch *arch, enum cache_start cache);
void step_model_free(struct step_model *model);

/* For a step that is no copy. `prediction` starts zeroed, and gets all but a name and a place; it needs
 * kernel_result_free even after a failure. `kernel_count` is how many a library would launch. */
bool step_model_time(struct step_model *model, const struct step *step, struct kernel_result *prediction,
                     uint32_t *kernel_count, struct error *error);

/* These two give false when memory ran out. The second needs the finished result. */
bool note_timing_method(const struct op *op, struct result *result);
bool note_fusion(struct step_model *model, const struct workload *workload, struct result *result);

#endif
