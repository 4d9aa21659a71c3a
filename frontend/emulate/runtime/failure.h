/* A kernel that has failed, by an assertion, a trap or a bad address. As on a GPU, no later work runs, the program
 * learns of it when it next waits, and from then on every call that needs the device returns the same error. */
#ifndef FRONTEND_EMULATE_RUNTIME_FAILURE_H
#define FRONTEND_EMULATE_RUNTIME_FAILURE_H

#include "frontend/emulate/runtime/runtime.h"

/* Tells `warpclock` the cause. A fault for which a GPU has no error, such as a deadlock, stops the program. */
void failure_record(enum machine_fault fault, const char *cause);

/* The kernel's error, or cudaSuccess if none has failed. */
cudaError_t failure_status(void);

/* The same, as the answer to a call: once it has waited for the GPU, or before it does anything. */
cudaError_t failure_reveal(void);
cudaError_t failure_if_revealed(void);

void failure_after_reset(void);

#endif
