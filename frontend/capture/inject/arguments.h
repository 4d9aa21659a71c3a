/* A launch's arguments, as far as they may decide how much work it does. */
#ifndef FRONTEND_CAPTURE_INJECT_ARGUMENTS_H
#define FRONTEND_CAPTURE_INJECT_ARGUMENTS_H

#include "frontend/capture/inject/libraries.h"

/* As cuLaunchKernel takes them: one of the two, or neither. */
struct launch_arguments {
    void **each, **extra;
};

/* A digest of the function and of all its arguments but the pointers. */
uint64_t arguments_digest(CUfunction function, struct launch_arguments arguments);

#endif
