/* PyTorch and Triton choose their kernels and grids by what they learn of the card. So a script runs again for a point
 * that changes such a key, and points that agree in those keys share a run. */
#ifndef CLI_SWEEP_RERUNS_H
#define CLI_SWEEP_RERUNS_H

#include "cli/study.h"

struct rerun {
    const struct input *first_run; /* the study's, on the GPU as it is */
    uint64_t seen_digest;          /* of the keys that the script goes by */
    size_t number;                 /* for study_trace_path; these follow the study's own */
    struct input input;
    struct error failure; /* empty if there is a trace */
};

/* Starts zeroed. */
struct reruns {
    ARRAY(struct rerun *) runs;
};

/* Gives each point that needs it the trace of another run, or that run's failure. */
void reruns_make(struct reruns *reruns, const struct arguments *arguments, const struct study *study,
                 struct prediction *points, size_t count);
void reruns_free(struct reruns *reruns);

#endif
