/* Predicts a whole program: it follows the streams, copies and the host, and has one of the engines time each kernel.
 */
#ifndef PREDICT_PREDICT_H
#define PREDICT_PREDICT_H

#include "model/workload.h"
#include "sim/sim.h"

/* Which engine times what. */
struct trace_methods {
    bool models_operators; /* library kernels inside PyTorch's NVTX ranges, as the operator that they compute */
    bool models_the_rest;  /* otherwise a trace's other launches are replayed */
};

struct prediction_options {
    struct sim_options replay; /* the analytic model reads only its `cache` */
    /* Launches for which this is false take no time. It gets the replay's context. NULL keeps all. */
    bool (*keeps_kernel)(void *context, const char *mangled_name);
    struct trace_methods methods;
    /* For a caller that times many pieces of one program: see predict/recall.h. The operations before `first_timed`
     * then only warm L2, and may take no time. */
    struct known_launches *known; /* or NULL */
    uint32_t first_timed;
};

/* `result` starts zeroed, and needs result_free even after a failure. */
bool predict_trace(struct trace *trace, const struct arch *arch, const struct prediction_options *options,
                   struct result *result, struct error *error);
bool predict_workload(const struct workload *workload, const struct arch *arch, enum cache_start cache,
                      struct result *result, struct error *error);

#endif
