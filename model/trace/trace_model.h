/* Predicts a trace with the analytic model's help. Streams, copies and totals are the simulator's in either case. */
#ifndef MODEL_TRACE_TRACE_MODEL_H
#define MODEL_TRACE_TRACE_MODEL_H

#include "sim/sim.h"

struct trace_methods {
    bool models_operators; /* library kernels inside PyTorch's NVTX ranges, as the operator that they compute */
    bool models_the_rest;  /* otherwise the other launches are replayed */
};

/* As sim_run, which it calls. */
bool trace_predict(struct trace *trace, const struct arch *arch, const struct sim_options *options,
                   struct trace_methods methods, struct result *result, struct error *error);

#endif
