/* Streams. Their handles are never freed, so that one that was destroyed is still told apart. */
#ifndef FRONTEND_EMULATE_CORE_STREAMS_H
#define FRONTEND_EMULATE_CORE_STREAMS_H

#include "frontend/emulate/core/contexts.h"
#include "frontend/emulate/core/graph.h"
#include "frontend/emulate/core/order.h"
#include "frontend/emulate/core/polling.h"

/* Where a stream or an event stands in a graph that is being captured. */
struct capture_point {
    graph_handle graph; /* NULL if it is in none */
    struct node_set nodes;
};

enum { STREAM_NON_BLOCKING = 1 }; /* a flag */

struct CUstream_st {
    unsigned flags;
    uint32_t priority; /* as the trace counts it */
    unsigned long long id;
    context_handle context; /* in which it was created; NULL for the legacy stream */
    void *attributes;       /* what an API keeps for it, or NULL */
    struct queue queue;
    struct capture_point capture;
    bool began_capture;
    struct polling polling;
};

enum status stream_create(stream_handle *stream, unsigned flags, int priority);
enum status stream_destroy(stream_handle stream);

/* Also takes the handles of the default streams. If NULL, the call has been refused with STATUS_INVALID_HANDLE. */
struct CUstream_st *stream_find(stream_handle handle);

/* The stream's queue, brought up to date with what the legacy default stream implies. */
struct queue *stream_queue(struct CUstream_st *stream);

/* All live streams, ending with NULL. */
struct CUstream_st *const *stream_list(void);

bool stream_is_legacy(const struct CUstream_st *stream);
/* Whether it and the legacy default stream wait for each other. */
bool stream_is_blocking(const struct CUstream_st *stream);
enum status stream_wait(struct CUstream_st *stream);

/* Adds the work of all blocking streams, for which the legacy default stream waits. */
void streams_join_blocking(frontier *awaited);

#endif
