/* Times a trace's launches by formula, from a few blocks of each and the addresses of all. */
#ifndef MODEL_TRACE_LAUNCHES_H
#define MODEL_TRACE_LAUNCHES_H

#include "archs/arch.h"
#include "common/cache_state.h"
#include "common/extent.h"
#include "common/result.h"
#include "traces/reader.h"

struct launch_model;

/* NULL when memory ran out. */
struct launch_model *launch_model_create(struct trace *trace, const struct arch *arch);
void launch_model_free(struct launch_model *model);

/* Reads the blocks that stand for a traced launch. Approximations are noted in `result`. */
bool launch_model_read(struct launch_model *model, uint32_t operation, struct result *result, struct error *error);

/* These two meet L2 as the calls before them have left it. The launch must have been read, and `prediction` gets all
 * but a name and a place. */
bool launch_model_time(struct launch_model *model, uint32_t operation, struct kernel_result *prediction,
                       struct error *error);
void launch_model_pass_copy(struct launch_model *model, struct copy_residue residue);

/* For a library call: the share of an extent that a GPU's L2 holds, and a pass that leaves extents there. */
double launch_model_cached_share(const struct launch_model *model, uint32_t device, const struct extent *extent);
void launch_model_pass_extents(struct launch_model *model, uint32_t device, const struct extent *extents, size_t count);

#endif
