/* What a program does and a trace cannot hold. Each such thing stands in the trace as a launch that was not traced, so
 * that capture warns of it and predictions are marked partial. All but the handler need the recording's lock. */
#ifndef FRONTEND_CAPTURE_INJECT_OMISSIONS_H
#define FRONTEND_CAPTURE_INJECT_OMISSIONS_H

#include "frontend/capture/inject/calls.h"
#include "frontend/capture/inject/recording.h"

/* For the calls that are never followed. */
call_handler omissions_on_call;

/* They read as "NAME was not traced: REASON". The second marks a name only the first time in a process. */
void omissions_mark(const struct target *target, const char *name, const char *reason);
void omissions_mark_once(const struct target *target, const char *name, const char *reason);

/* Marks the settings under which this launch runs otherwise than it will be replayed. */
void omissions_check_launch(const struct target *target, const CUlaunchConfig *config);

#endif
