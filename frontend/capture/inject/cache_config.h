/* A program's wishes for how an SM splits its memory between L1 and shared memory. */
#ifndef FRONTEND_CAPTURE_INJECT_CACHE_CONFIG_H
#define FRONTEND_CAPTURE_INJECT_CACHE_CONFIG_H

#include "frontend/capture/inject/calls.h"
#include "frontend/capture/inject/kernels.h"

call_handler cache_config_on_call;

/* The wish in effect for a kernel of the thread's context, or CARVEOUT_DEFAULT. Needs the recording's lock. */
int32_t cache_config_carveout_percent(const struct kernel *kernel);

#endif
