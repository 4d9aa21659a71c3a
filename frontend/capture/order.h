/* Follows what streams, events and the host have waited for, and gives each operation its stream and dependences. */
#ifndef FRONTEND_CAPTURE_ORDER_H
#define FRONTEND_CAPTURE_ORDER_H

#include "common/array.h"
#include "traces/operation.h"

enum stream_kind { STREAM_LEGACY, STREAM_BLOCKING, STREAM_NON_BLOCKING };

struct milestone {
    struct ordered_stream *stream;
    uint32_t operation;
};

/* Operations that something comes after: at most one for each stream. */
typedef ARRAY(struct milestone) milestones;

struct ordered_stream {
    uint64_t key, context;
    enum stream_kind kind;
    uint32_t number;     /* in the trace, once it has an operation */
    uint32_t end;        /* its last operation plus 1, or 0 */
    uint32_t waited_end; /* likewise, of those that the host has waited for */
    milestones awaited;  /* by its next operation */
};

struct ordered_event {
    const void *key;
    milestones recorded;
};

/* Start with {0}. */
struct order {
    ARRAY(struct ordered_stream *) streams;
    ARRAY(struct ordered_event) events;
    ARRAY(uint32_t) dependences; /* of the operation that was prepared last */
    uint32_t numbered_count;
    bool lacked_memory;
};

void order_free(struct order *order);

/* Adds the stream if its key is new. NULL when memory ran out. */
struct ordered_stream *order_stream(struct order *order, uint64_t key, uint64_t context, enum stream_kind kind);

/* Adds to `set` all that work given to the stream now would come after. */
void order_gather(struct order *order, struct ordered_stream *stream, milestones *set);
void order_gather_context(struct order *order, uint64_t context, milestones *set);
void order_merge(struct order *order, milestones *set, const milestones *more);

/* What the event stands for. It is valid until the next call. NULL when memory ran out. */
milestones *order_event(struct order *order, const void *key);
void order_forget_event(struct order *order, const void *key);

/* Fills in the stream and the dependences of the operation that will have this index. */
void order_place(struct order *order, struct ordered_stream *stream, uint32_t index, struct operation *operation);

/* Makes the host's wait for `set`. False if it has waited for all of that before. */
bool order_place_wait(struct order *order, const milestones *set, struct operation *operation);

#endif
