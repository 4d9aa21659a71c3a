/* The sizes that cudaDeviceSetLimit sets. */
#ifndef FRONTEND_EMULATE_RUNTIME_LIMITS_H
#define FRONTEND_EMULATE_RUNTIME_LIMITS_H

#include "frontend/emulate/runtime/modules.h"

size_t device_limit(enum cudaLimit limit);

/* A launch raises the stack to what its kernel needs, and fixes the sizes of the heap and printf's buffer if it uses
 * them. */
void limits_note_launch(const struct CUkern_st *function);
void limits_reset(void);

#endif
