/* The driver's streams and events, known by their handles, and the rule of the legacy default stream. */
#ifndef FRONTEND_CAPTURE_STREAMS_H
#define FRONTEND_CAPTURE_STREAMS_H

#include "frontend/host/order.h"

enum stream_kind {
    STREAM_LEGACY,
    STREAM_BLOCKING,
    STREAM_NON_BLOCKING,
    STREAM_TO_COME, /* stands for the streams that its context has yet to use */
};

struct ordered_stream {
    uint64_t key, context;
    enum stream_kind kind;
    uint32_t device; /* as the trace names it */
    struct queue queue;
};

/* An event, or a word of memory that streams write and wait for. */
struct ordered_event {
    uint64_t key; /* its handle or address */
    frontier recorded;
    bool is_written; /* by a stream, and last with `value` */
    uint64_t value;
    bool is_foreign; /* it was opened from another process */
};

/* Start with {0}. */
struct streams {
    struct order order;
    ARRAY(struct ordered_stream *) list;
    ARRAY(struct ordered_event) events;
};

void streams_free(struct streams *streams);

/* Adds the stream if its key is new. NULL when memory ran out. */
struct ordered_stream *streams_find(struct streams *streams, uint64_t key, uint64_t context, enum stream_kind kind);

/* The stream's queue, brought up to date with what the legacy default stream implies. */
struct queue *streams_queue(struct streams *streams, struct ordered_stream *stream);

/* Adds all of a context's work so far to `set`. */
void streams_gather_context(struct streams *streams, uint64_t context, frontier *set);

/* Makes all of a context's later work wait for `set`. */
void streams_hold_context(struct streams *streams, uint64_t context, const frontier *set);

/* Adds the event if its key is new. It is valid until the next call. NULL when memory ran out. */
struct ordered_event *streams_event(struct streams *streams, uint64_t key);
void streams_forget_event(struct streams *streams, uint64_t key);

#endif
