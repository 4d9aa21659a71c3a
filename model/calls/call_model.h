/* Times a trace's library calls on one card. */
#ifndef MODEL_CALLS_CALL_MODEL_H
#define MODEL_CALLS_CALL_MODEL_H

#include "archs/arch.h"
#include "common/error.h"
#include "common/result.h"
#include "traces/library_call.h"

struct call_model;

/* Approximations are noted in `result`. NULL when memory ran out. */
struct call_model *call_model_create(const struct arch *arch, struct result *result);
void call_model_free(struct call_model *model);

/* `cached` has the share of each tensor that L2 holds when the call starts. `prediction` starts zeroed, and gets all
 * but a name and a place; it needs kernel_result_free even after a failure. `kernel_count` is how many the library
 * would launch. */
bool call_model_time(struct call_model *model, const struct library_call *call, const double *cached,
                     struct kernel_result *prediction, uint32_t *kernel_count, struct error *error);

#endif
