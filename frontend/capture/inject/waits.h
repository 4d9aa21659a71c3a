/* Events, and the calls in which the host or a stream waits. */
#ifndef FRONTEND_CAPTURE_INJECT_WAITS_H
#define FRONTEND_CAPTURE_INJECT_WAITS_H

#include "frontend/capture/inject/calls.h"
#include "frontend/capture/inject/recording.h"

call_handler waits_on_call, waits_on_host_function, waits_on_event_lifetime;

/* These need the recording's lock. */
void waits_record_event(const struct target *target, CUevent handle);
void waits_await_event(const struct target *target, CUevent handle);
void waits_host_for_stream(const struct target *target);

#endif
