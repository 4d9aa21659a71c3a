/* A trace's library calls: the model times each on L2 as it then is, and the call leaves its tensors there. */
#ifndef PREDICT_CALLS_H
#define PREDICT_CALLS_H

#include "predict/run.h"

/* Sets up run->call_model and run->calls, if the program has calls. False when memory ran out. */
bool run_prepare_calls(struct program_run *run, const struct arch *arch);

/* L2 is the simulator's, or else the trace model's. A call that is not chosen only passes through it. */
bool run_time_call(struct program_run *run, uint32_t operation, struct error *error);
/* Only leaves its tensors in L2. */
void run_pass_call(struct program_run *run, uint32_t index);

/* Says how much of the finished result's time is library calls'. False when memory ran out. */
bool note_calls(const struct program_run *run);

#endif
