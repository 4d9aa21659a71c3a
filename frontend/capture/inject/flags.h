/* Streams that write a flag in memory, or wait for one: cuStreamWriteValue32 and its kind. */
#ifndef FRONTEND_CAPTURE_INJECT_FLAGS_H
#define FRONTEND_CAPTURE_INJECT_FLAGS_H

#include "frontend/capture/inject/calls.h"

call_handler flags_on_call;

#endif
