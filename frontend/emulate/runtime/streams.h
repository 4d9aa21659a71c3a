/* Streams and events. Their handles are never freed, so that one that was destroyed is still told apart. */
#ifndef FRONTEND_EMULATE_RUNTIME_STREAMS_H
#define FRONTEND_EMULATE_RUNTIME_STREAMS_H

#include "frontend/emulate/runtime/graph.h"
#include "frontend/emulate/runtime/polling.h"

/* Where a stream or an event stands in a graph that is being captured. */
struct capture_point {
    cudaGraph_t graph; /* NULL if it is in none */
    struct node_set nodes;
};

struct CUstream_st {
    unsigned flags;
    uint32_t priority; /* as the trace counts it */
    unsigned long long id;
    struct queue queue;
    struct capture_point capture;
    bool began_capture;
    struct polling polling;
};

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

/* If NULL, the call has been refused with cudaErrorInvalidResourceHandle. */
struct CUstream_st *stream_find(cudaStream_t handle);
struct CUevent_st *event_find(cudaEvent_t handle);

/* The stream's queue, brought up to date with what the legacy default stream implies. */
struct queue *stream_queue(struct CUstream_st *stream);

/* All live streams, ending with NULL. */
struct CUstream_st *const *stream_list(void);

void event_record(struct CUevent_st *event, const struct queue *queue);

bool stream_is_legacy(const struct CUstream_st *stream);
/* Whether it and the legacy default stream wait for each other. */
bool stream_is_blocking(const struct CUstream_st *stream);
cudaError_t stream_wait(struct CUstream_st *stream);

void host_function_run(struct cudaHostNodeParams host);

/* The rules of stream capture. A call that breaks one is refused, and spoils the capture. */
cudaError_t capture_spoil(cudaGraph_t graph, cudaError_t status);
cudaError_t capture_check_intact(cudaGraph_t graph);
/* For a call on the stream that no graph can hold. */
cudaError_t capture_check_stream(const struct CUstream_st *stream);
/* For a call such as cudaMalloc, which the capture mode of the thread may forbid. */
cudaError_t capture_check_unsafe_call(void);
void capture_abandon_all(void);

#endif
