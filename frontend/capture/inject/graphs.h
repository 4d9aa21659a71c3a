/* CUDA graphs, however they were built. */
#ifndef FRONTEND_CAPTURE_INJECT_GRAPHS_H
#define FRONTEND_CAPTURE_INJECT_GRAPHS_H

#include "frontend/capture/inject/calls.h"

call_handler graphs_on_call;

#endif
