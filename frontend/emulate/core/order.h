/* Puts the program's operations and waits into the trace's order. */
#ifndef FRONTEND_EMULATE_CORE_ORDER_H
#define FRONTEND_EMULATE_CORE_ORDER_H

#include "frontend/emulate/core/status.h"

/* The PyTorch operator and module for which work is done: see frontend/host/marks.h. */
struct marks {
    const char *operator_name, *module;
};

/* The calling thread's, or those of the captured node that is running. */
struct marks marks_now(void);
/* NULL once the node has run. */
void marks_replay(const struct marks *captured);

/* The queue's next operation, with its stream, dependences and range. It must be the next that the writer gets. */
struct operation queue_next(struct queue *queue, enum operation_kind kind);

/* How long the program has run its own code since it asked for the operation. */
double host_time_since_us(uint32_t operation);

/* The host blocks: until a point in time, or until all work has ended. Refuses if a kernel has failed. */
enum status host_wait(const frontier *awaited);
enum status host_wait_for_all(void);
/* So far, counting those that found nothing to wait for. */
uint64_t host_wait_count(void);

#endif
