/* Puts the program's operations and waits into the trace's order. */
#ifndef FRONTEND_EMULATE_RUNTIME_ORDER_H
#define FRONTEND_EMULATE_RUNTIME_ORDER_H

#include "frontend/emulate/runtime/runtime.h"

/* The queue's next operation, with its stream, dependences and range. It must be the next that the writer gets. */
struct operation queue_next(struct queue *queue, enum operation_kind kind);

/* The host blocks: until a point in time, or until all work has ended. */
void host_wait(const frontier *awaited);
void host_wait_for_all(void);
/* So far, counting those that found nothing to wait for. */
uint64_t host_wait_count(void);

#endif
