/* Finds the library operators of a PyTorch program that ran under
 * torch.autograd.profiler.emit_nvtx(record_shapes=True), and predicts them as operators. */
#ifndef MODEL_TRACE_OPERATORS_H
#define MODEL_TRACE_OPERATORS_H

#include "archs/arch.h"
#include "common/cache_state.h"
#include "common/result.h"
#include "traces/reader.h"

/* `kernels` has an entry for each operation. Of an operator's launches, the one that multiplies most gets its whole
 * time, and the others none. Fails if the trace has no such ranges. */
bool model_operators(struct trace *trace, const struct arch *arch, enum cache_start cache,
                     struct kernel_result *kernels, struct result *result, struct error *error);

#endif
