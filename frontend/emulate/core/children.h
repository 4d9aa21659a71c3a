/* Kernels that are launched from the device. A parent cannot wait for its children, so they run after it has ended. */
#ifndef FRONTEND_EMULATE_CORE_CHILDREN_H
#define FRONTEND_EMULATE_CORE_CHILDREN_H

#include "frontend/emulate/core/order.h"

/* A system call's argument of 64 bits. */
static inline uint64_t wide_argument(const struct system_call *call, unsigned first)
{
    return call->arguments[first] | (uint64_t)call->arguments[first + 1] << 32;
}

/* System calls. */
bool child_prepare(struct system_call *call, struct error *error);
bool child_launch(struct system_call *call, struct error *error);
bool child_create_stream(struct system_call *call, struct error *error);

/* Runs what the kernel that has just ended on `queue` launched, and so on. The queue then waits for them all. */
void children_run(struct queue *queue, uint32_t parent);

#endif
