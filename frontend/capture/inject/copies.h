/* Copies and memsets. */
#ifndef FRONTEND_CAPTURE_INJECT_COPIES_H
#define FRONTEND_CAPTURE_INJECT_COPIES_H

#include "frontend/capture/inject/calls.h"
#include "frontend/capture/inject/recording.h"

call_handler copies_on_call;

/* For the nodes of a graph. They need the recording's lock. */
void copies_add_volume(const struct target *target, const CUDA_MEMCPY3D *volume);
void copies_add_memset(const struct target *target, uint64_t address, uint64_t bytes);

#endif
