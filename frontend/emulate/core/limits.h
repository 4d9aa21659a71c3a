/* The sizes that a program can set for the device, such as that of a thread's stack. */
#ifndef FRONTEND_EMULATE_CORE_LIMITS_H
#define FRONTEND_EMULATE_CORE_LIMITS_H

#include "frontend/emulate/core/functions.h"

enum device_limit {
    LIMIT_STACK,
    LIMIT_PRINTF_BUFFER,
    LIMIT_HEAP,
    LIMIT_SYNC_DEPTH,
    LIMIT_PENDING_LAUNCHES,
    LIMIT_L2_FETCH,
    LIMIT_PERSISTING_L2
};

size_t device_limit(enum device_limit limit);

/* For the program's calls: these refuse a limit that the card lacks. */
enum status limit_get(size_t *value, unsigned limit);
enum status limit_set(unsigned limit, size_t value);

/* A launch raises the stack to what its kernel needs, and fixes the sizes of the heap and printf's buffer if it uses
 * them. */
void limits_note_launch(const struct CUkern_st *function);
void limits_reset(void);

#endif
