/* A benchmark repeats a few launches hundreds of times. A launch's time depends on its own work and on what L2 holds,
 * and that follows from the work before it. So a launch that was timed after the same recent work takes that result.
 * Unlike --fast, this needs work that is the same to the last address, and in return never reads its blocks. */
#ifndef PREDICT_RECALL_H
#define PREDICT_RECALL_H

#include "predict/run.h"

/* The results so far, on one card. They may outlast a prediction, and serve the next. NULL when memory ran out. */
struct known_launches *known_launches_create(void);
void known_launches_free(struct known_launches *known);

/* Sets run->recall if the options bring known launches, or if an emulated program has a long loop. */
bool recall_prepare(struct program_run *run, struct error *error);
void recall_free(struct recall *recall);

enum recall_verdict {
    RECALL_NOTHING, /* time it now, and then call recall_learn */
    RECALL_RESULT,  /* its entry is filled in, or it is a copy; either way L2 is seen to */
    RECALL_UNTIMED, /* it only warms L2, which is seen to */
};

/* For each launch and copy as it starts. `runs_alone` says that no other can run beside it. */
bool recall_start(struct program_run *run, uint32_t operation, bool runs_alone, enum recall_verdict *verdict,
                  struct error *error);
/* False when memory ran out. */
bool recall_learn(struct program_run *run, uint32_t operation);

#endif
