/* Settings of streams and launches that steer time, and change no result. */
#ifndef FRONTEND_EMULATE_RUNTIME_HINTS_H
#define FRONTEND_EMULATE_RUNTIME_HINTS_H

#include "frontend/emulate/runtime/api.h"

/* Checks an attribute that both streams and launches have, and refuses any other. Says so if predictions ignore it. */
enum status hint_check(cudaLaunchAttributeID id, const cudaLaunchAttributeValue *value);

#endif
