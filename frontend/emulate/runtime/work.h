/* One piece of work, as it goes to a stream or waits in a graph. */
#ifndef FRONTEND_EMULATE_RUNTIME_WORK_H
#define FRONTEND_EMULATE_RUNTIME_WORK_H

#include "frontend/emulate/runtime/launch.h"
#include "frontend/emulate/runtime/transfer.h"

struct work {
    enum cudaGraphNodeType kind;
    union {
        struct launch_request launch;
        struct transfer transfer; /* a copy or a memset */
        struct cudaHostNodeParams host;
        cudaEvent_t event;
        cudaGraph_t graph;
    };
};

/* Does the work now, or adds it to the graph that the stream is capturing. The caller keeps what it points to. */
cudaError_t work_submit(cudaStream_t handle, const struct work *work);
void work_perform(struct queue *queue, const struct work *work);

#endif
