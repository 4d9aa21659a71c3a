/* A kernel that has failed, by an assertion, a trap or a bad address. As on a GPU, no later work runs, the program
 * learns of it when it next waits, and from then on every call that needs the device returns the same error. */
#ifndef FRONTEND_EMULATE_CORE_FAILURE_H
#define FRONTEND_EMULATE_CORE_FAILURE_H

#include "frontend/emulate/core/status.h"

/* Tells `warpclock` the cause. A fault for which a GPU has no error, such as a deadlock, stops the program. */
void failure_record(enum machine_fault fault, const char *cause);

/* The kernel's error, or STATUS_OK if none has failed. */
enum status failure_status(void);

/* The same, as the answer to a call: once it has waited for the GPU, or before it does anything. */
enum status failure_reveal(void);
enum status failure_if_revealed(void);

void failure_after_reset(void);

#endif
