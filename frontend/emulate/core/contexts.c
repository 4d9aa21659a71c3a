#include "frontend/emulate/core/contexts.h"

struct CUctx_st primary_context = {.id = 1};

static ARRAY(context_handle) created;
static _Thread_local ARRAY(context_handle) stack;

context_handle context_current(void)
{
    return stack.count ? stack.items[stack.count - 1] : NULL;
}

enum status context_check(context_handle context)
{
    bool is_known = context == &primary_context;
    for (size_t i = 0; !is_known && i < created.count; i++)
        is_known = created.items[i] == context;
    if (!is_known)
        return refuse(STATUS_INVALID_CONTEXT, "it needs a context; create one, or retain the primary one and set it");
    return context->is_active ? STATUS_OK : refuse(STATUS_CONTEXT_DESTROYED, "the context was destroyed or released");
}

context_handle context_create(unsigned flags)
{
    context_handle context = must_have(malloc(sizeof *context));
    *context = (struct CUctx_st){primary_context.id + 1 + created.count, flags, .is_active = true};
    must_push(&created, context);
    return context;
}

void context_push(context_handle context)
{
    must_push(&stack, context);
}

context_handle context_pop(void)
{
    return stack.count ? stack.items[--stack.count] : NULL;
}

void primary_context_retain(void)
{
    primary_context.holder_count++;
    primary_context.is_active = true;
}

void primary_context_bind(void)
{
    static bool is_held;
    if (!stack.count)
        context_push(&primary_context);
    if (context_current() != &primary_context)
        return;
    primary_context.holder_count += !is_held;
    is_held = primary_context.is_active = true;
}
