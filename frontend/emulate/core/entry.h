/* The way into the core. Every call of an API enters, is admitted or refused, and leaves. */
#ifndef FRONTEND_EMULATE_CORE_ENTRY_H
#define FRONTEND_EMULATE_CORE_ENTRY_H

#include "frontend/emulate/core/status.h"

/* Takes the lock, and starts the context at the first call. Returns whether this call lies within another, which
 * core_leave needs to know. */
bool core_enter(struct api_call call);
void core_leave(const bool *is_nested);

/* Nearly all calls are refused inside a host function and, if they need the device, after a kernel has failed. The
 * first call that needs the device begins the trace. */
enum status core_admit(bool needs_device);

/* Frees all memory and undoes the device's settings. */
enum status core_reset(void);

#endif
