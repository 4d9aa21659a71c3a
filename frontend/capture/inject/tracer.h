/* The tracing mode: the program's launches, copies and waits go to this process's part of the trace. */
#ifndef FRONTEND_CAPTURE_INJECT_TRACER_H
#define FRONTEND_CAPTURE_INJECT_TRACER_H

#include "common/error.h"

bool tracer_start(struct error *error);

#endif
