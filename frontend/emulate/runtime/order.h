/* Turns the order that streams, events and waits impose into the dependences of a trace. */
#ifndef FRONTEND_EMULATE_RUNTIME_ORDER_H
#define FRONTEND_EMULATE_RUNTIME_ORDER_H

#include "frontend/emulate/runtime/runtime.h"

/* Operations by index: a point in time, which comes when they all have ended. */
struct frontier {
    ARRAY(uint32_t) operations;
};

void frontier_join(struct frontier *into, const struct frontier *other);
void frontier_copy(struct frontier *into, const struct frontier *other);
void frontier_free(struct frontier *frontier);

/* Where operations go: one of the trace's streams, and what the next one there must wait for. */
struct queue {
    uint32_t number; /* in the trace, plus 1; 0 until it is used */
    uint32_t graph_launch;
    struct frontier frontier;
};

/* The queue's next operation, with its stream, dependences and range. It is valid until queue_added. */
struct operation queue_next(struct queue *queue, enum operation_kind kind);
/* Call it once the writer has that operation. Returns its index. */
uint32_t queue_added(struct queue *queue);

/* The host blocks: until a point in time, or until all work has ended. */
void host_wait(const struct frontier *frontier);
void host_wait_for_all(void);
/* So far, counting those that found nothing to wait for. */
uint64_t host_wait_count(void);

#endif
