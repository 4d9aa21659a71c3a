/* The driver's many calls that copy or fill memory. */
#ifndef FRONTEND_CAPTURE_INJECT_COPY_CALLS_H
#define FRONTEND_CAPTURE_INJECT_COPY_CALLS_H

#include "frontend/capture/inject/calls.h"
#include "frontend/capture/inject/copies.h"

call_handler copy_calls_on_call;

struct transfer transfer_of_volume(const CUDA_MEMCPY3D *copy, CUstream stream);

#endif
