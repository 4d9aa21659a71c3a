/* The functions that the driver gives to device code: printf, assert, malloc, and launches from the device. */
#ifndef FRONTEND_EMULATE_CORE_SYSTEM_CALLS_H
#define FRONTEND_EMULATE_CORE_SYSTEM_CALLS_H

#include "frontend/emulate/machine/machine.h"

system_call_handler answer_system_call;

#endif
