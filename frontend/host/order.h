/* Turns the order that streams, events and the host's waits impose into the dependences of a trace. */
#ifndef FRONTEND_HOST_ORDER_H
#define FRONTEND_HOST_ORDER_H

#include "common/array.h"
#include "traces/operation.h"

struct milestone {
    uint32_t stream, operation;
};

/* A point in time, which comes when these operations have ended: at most one for each stream, in that order. */
typedef ARRAY(struct milestone) frontier;

/* Where operations go: one of the trace's streams, and what the next one there must wait for. */
struct queue {
    uint32_t number; /* in the trace, plus 1; 0 until it is used */
    uint32_t graph_launch;
    frontier awaited;
};

struct stream_progress {
    uint32_t end, waited_end; /* an operation's index plus 1, or 0 */
    uint32_t waiter;          /* the thread that waited */
};

/* Start with {0}. */
struct order {
    ARRAY(struct stream_progress) streams;
    ARRAY(uint32_t) dependences; /* of the operation that was prepared last */
    uint32_t reused_count, spare_number;
    uint32_t thread; /* of the host, which makes the next operations */
    /* A wait then holds back no other thread's work on another GPU, so that work keeps its own dependences. */
    bool has_several_devices;
    bool lacked_memory; /* what the functions gave since then must not be used */
};

void order_free(struct order *order);

void order_join(struct order *order, frontier *into, const frontier *other);
void order_copy(struct order *order, frontier *into, const frontier *other);

/* Fills in the stream, the dependences and the graph launch of the queue's next operation, which will have `index`.
 * The dependences are valid until the next call. */
void order_place(struct order *order, struct queue *queue, uint32_t index, struct operation *operation);

/* Makes the host's wait for a point in time. False if it has waited for all of that before. */
bool order_place_wait(struct order *order, const frontier *awaited, struct operation *operation);

#endif
