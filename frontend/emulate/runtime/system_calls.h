/* The functions that the driver gives to device code: printf, assert, malloc, and launches from the device. */
#ifndef FRONTEND_EMULATE_RUNTIME_SYSTEM_CALLS_H
#define FRONTEND_EMULATE_RUNTIME_SYSTEM_CALLS_H

#include "frontend/emulate/machine/machine.h"

system_call_handler answer_system_call;

/* So far, in the whole program. */
uint64_t system_call_count(void);

static inline uint64_t wide_argument(const struct system_call *call, unsigned first)
{
    return call->arguments[first] | (uint64_t)call->arguments[first + 1] << 32;
}

#endif
