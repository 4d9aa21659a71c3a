/* The driver's streams and events, known by their handles, and the rule of the legacy default stream. */
#ifndef FRONTEND_CAPTURE_STREAMS_H
#define FRONTEND_CAPTURE_STREAMS_H

#include "frontend/host/order.h"

enum stream_kind { STREAM_LEGACY, STREAM_BLOCKING, STREAM_NON_BLOCKING };

struct ordered_stream {
    uint64_t key, context;
    enum stream_kind kind;
    struct queue queue;
};

struct ordered_event {
    const void *key;
    frontier recorded;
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

/* What the event stands for. It is valid until the next call. NULL when memory ran out. */
frontier *streams_event(struct streams *streams, const void *key);
void streams_forget_event(struct streams *streams, const void *key);

#endif
