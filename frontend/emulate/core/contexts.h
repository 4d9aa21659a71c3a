/* CUDA's contexts: the device's primary one, which the runtime uses, and those that a program creates. Each thread has
 * a stack of them, whose top is current. All share the one virtual GPU, and a context owns only its allocations. */
#ifndef FRONTEND_EMULATE_CORE_CONTEXTS_H
#define FRONTEND_EMULATE_CORE_CONTEXTS_H

#include "frontend/emulate/core/status.h"

/* It is never freed, so that one that was destroyed is still told apart. */
typedef struct CUctx_st {
    unsigned long long id;
    unsigned flags; /* of a created one; the primary one has device_settings.flags */
    unsigned holder_count;
    bool is_active;
} * context_handle;

extern struct CUctx_st primary_context;

/* NULL if the thread has none. */
context_handle context_current(void);
/* Refuses a handle that is null, unknown or destroyed. */
enum status context_check(context_handle context);

/* It is not current yet. */
context_handle context_create(unsigned flags);
void context_push(context_handle context);
/* NULL if the stack is empty. */
context_handle context_pop(void);

void primary_context_retain(void);
/* What the runtime does before it uses the device: a thread that has no context gets the primary one. */
void primary_context_bind(void);

#endif
