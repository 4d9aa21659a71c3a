/* Kernel launches: the probed copy runs in the kernel's place, alone, while its records are read. */
#ifndef FRONTEND_CAPTURE_INJECT_LAUNCHES_H
#define FRONTEND_CAPTURE_INJECT_LAUNCHES_H

#include "frontend/capture/inject/arguments.h"
#include "frontend/capture/inject/calls.h"
#include "frontend/capture/inject/recording.h"

call_handler launches_on_call;

/* The rest need the recording's lock. A launch's `config` is read for its shape and attributes, not for its stream. */

/* Returns the function to launch. Unless that is NULL, for a kernel that is left out, launch_end must follow. */
CUfunction launch_begin(const struct target *target, CUfunction handle, const CUlaunchConfig *config,
                        struct launch_arguments arguments);
void launch_end(CUresult result);

/* Marks a launch that runs untouched. */
void launch_mark_untraced(const struct target *target, CUfunction handle, const CUlaunchConfig *config,
                          const char *reason);

#endif
