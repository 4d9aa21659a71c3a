/* Describes one piece of work, as it goes to a stream or waits in a graph. */
#ifndef FRONTEND_EMULATE_CORE_WORK_H
#define FRONTEND_EMULATE_CORE_WORK_H

#include "frontend/emulate/core/functions.h"

/* A program may pass a handle from either of CUDA's APIs to the other. Both declare their handles as pointers to these
 * structs and leave the structs undefined, so the core defines them under the same names. */
typedef struct CUstream_st *stream_handle;
typedef struct CUevent_st *event_handle;
typedef struct CUgraph_st *graph_handle;
typedef struct CUgraphNode_st *node_handle;
typedef struct CUgraphExec_st *executable_handle;
typedef struct CUmemPoolHandle_st *pool_handle;

struct launch_request {
    const struct CUkern_st *function;
    struct dimensions grid, block, cluster;
    uint32_t flags; /* enum launch_flag */
    int carveout_percent;
    uint32_t priority;  /* as the trace counts it */
    bool balances_load; /* blocks of one cluster may share an SM */
    uint64_t dynamic_shared_bytes;
    uint8_t *parameters; /* launch_parameter_bytes of them */
};

enum direction { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, ANY_DIRECTION };

struct transfer_side {
    uint64_t address;
    uint64_t row_pitch_bytes, slice_pitch_bytes;
};

/* A copy or a memset of up to three dimensions. */
struct transfer {
    struct transfer_side to, from;
    uint64_t row_bytes, rows, slices;
    unsigned direction;  /* enum direction, as the program states it */
    uint32_t fill_bytes; /* 0 for a copy; for a memset, the size of `fill` */
    uint32_t fill;
};

struct host_function {
    void (*function)(void *data);
    void *data;
    void (*call)(void (*function)(void *data), void *data); /* the API's own way to call it */
};

/* A call of a closed library, which its stand-in computes and writes to the trace. A graph copies the arguments.
 * What it writes goes into the log of changes.h. */
struct library_request {
    void (*perform)(struct queue *queue, const void *arguments);
    void *arguments;
    size_t argument_bytes;
};

/* What a graph allocates or frees. */
struct graph_memory {
    uint64_t address, bytes;
};

enum work_kind {
    WORK_KERNEL,
    WORK_COPY,
    WORK_MEMSET,
    WORK_HOST,
    WORK_GRAPH,
    WORK_EMPTY,
    WORK_WAIT_EVENT,
    WORK_RECORD_EVENT,
    WORK_ALLOCATE = 10,
    WORK_FREE,
    WORK_CALL = 100 /* not one of CUDA's node types: on a GPU it is a kernel */
};

struct work {
    enum work_kind kind;
    union {
        struct launch_request launch;
        struct transfer transfer; /* a copy or a memset */
        struct host_function host;
        struct library_request call;
        struct graph_memory memory;
        event_handle event;
        graph_handle graph;
    };
};

/* CUDA counts priorities down from 0, and clamps them. */
enum { GREATEST_PRIORITY = 5 };
uint32_t launch_priority_of(int cuda_priority);

/* One block with the kernel's own settings, and no parameters. */
struct launch_request launch_of_block(const struct CUkern_st *function, uint32_t threads,
                                      uint64_t dynamic_shared_bytes);

/* All zeros mean that the launch names no cluster, and change nothing. */
void launch_take_cluster(struct dimensions cluster, struct launch_request *request);
size_t launch_parameter_bytes(const struct launch_request *request);

/* It runs on the calling thread. */
void host_function_run(struct host_function host);

struct transfer transfer_of_bytes(void *to, const void *from, size_t bytes, unsigned direction);
bool transfer_is_empty(const struct transfer *transfer);

#endif
