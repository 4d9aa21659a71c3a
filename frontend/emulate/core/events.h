/* Events. Their times are simulated: `warpclock` is asked for them. Like streams, they are never freed. */
#ifndef FRONTEND_EMULATE_CORE_EVENTS_H
#define FRONTEND_EMULATE_CORE_EVENTS_H

#include "frontend/emulate/core/streams.h"

enum event_flag { EVENT_BLOCKING_SYNC = 1, EVENT_UNTIMED = 2, EVENT_INTERPROCESS = 4 };

struct CUevent_st {
    uint64_t mark; /* tells a live event from other pointers */
    unsigned flags;
    bool is_recorded;
    uint32_t position; /* the number of operations then */
    uint32_t number;   /* and of timed events */
    double host_time_us;
    frontier recorded;
    struct capture_point capture;
    struct polling polling;
};

enum status event_create(event_handle *event, unsigned flags);
enum status event_destroy(event_handle event);

/* If NULL, the call has been refused with STATUS_INVALID_HANDLE. */
struct CUevent_st *event_find(event_handle handle);

void event_record(struct CUevent_st *event, const struct queue *queue);
/* Waiting for a captured event draws the stream into that capture. */
enum status event_join_capture(struct CUstream_st *stream, const struct CUevent_st *event);

enum status event_synchronize(event_handle event);
enum status event_query(event_handle event);
enum status event_elapsed_ms(float *ms, event_handle start, event_handle end);

#endif
