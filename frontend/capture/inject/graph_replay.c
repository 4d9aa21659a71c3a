/* All nodes run on the stream of the launch. In the trace, each branch gets a stream of its own, so that the branches
 * can overlap again when they are simulated. */
#include "frontend/capture/inject/graph_replay.h"

#include "frontend/capture/inject/copy_calls.h"
#include "frontend/capture/inject/launches.h"
#include "frontend/capture/inject/omissions.h"
#include "frontend/capture/inject/waits.h"

enum { BRANCH_KEY_SHIFT = 40 }; /* above the driver's numbers for streams */

struct replay {
    const struct ordered_stream *launched_on;
    const char *obstacle;
    uint64_t branch_count;
    struct error *error;
};

struct node_end {
    struct ordered_stream *free_stream; /* the node's, until a successor takes it over */
    frontier done;
};

static bool run_graph(struct replay *replay, const struct graph_copy *graph, const struct target *target);

static CUresult run_kernel(const struct replay *replay, const struct graph_node *node, const struct target *target)
{
    const CUDA_KERNEL_NODE_PARAMS *kernel = &node->kernel;
    CUlaunchAttribute attributes[NODE_ATTRIBUTE_COUNT];
    CUlaunchConfig config = {
        kernel->gridDimX,  kernel->gridDimY,       kernel->gridDimZ, kernel->blockDimX, kernel->blockDimY,
        kernel->blockDimZ, kernel->sharedMemBytes, target->stream,   attributes,        0};
    for (size_t i = 0; i < NODE_ATTRIBUTE_COUNT; i++)
        if (node->attributes[i].id != CU_LAUNCH_ATTRIBUTE_IGNORE)
            attributes[config.numAttrs++] = node->attributes[i];
    if (replay->obstacle) {
        launch_mark_untraced(target, kernel->func, &config, replay->obstacle);
        return CUDA_SUCCESS;
    }
    struct launch_arguments arguments = {kernel->kernelParams, kernel->kernelParams ? NULL : kernel->extra};
    CUfunction substitute = launch_begin(target, kernel->func, &config, arguments);
    CUresult result =
        cuda.cuLaunchKernelEx(&config, substitute ? substitute : kernel->func, arguments.each, arguments.extra);
    if (substitute)
        launch_end(result);
    return result;
}

static CUresult run_memset(const CUDA_MEMSET_NODE_PARAMS *fill, CUstream stream)
{
    size_t pitch = fill->height > 1 ? fill->pitch : fill->width * fill->elementSize;
    if (fill->elementSize == sizeof(uint32_t))
        return cuda.cuMemsetD2D32Async(fill->dst, pitch, fill->value, fill->width, fill->height, stream);
    if (fill->elementSize == sizeof(uint16_t))
        return cuda.cuMemsetD2D16Async(fill->dst, pitch, (uint16_t)fill->value, fill->width, fill->height, stream);
    return cuda.cuMemsetD2D8Async(fill->dst, pitch, (uint8_t)fill->value, fill->width, fill->height, stream);
}

static CUresult run_plain_node(const struct graph_node *node, CUstream stream)
{
    switch (node->type) {
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        return cuda.cuMemcpy3DAsync(&node->copy, stream);
    case CU_GRAPH_NODE_TYPE_MEMSET:
        return run_memset(&node->memset, stream);
    case CU_GRAPH_NODE_TYPE_HOST:
        return cuda.cuLaunchHostFunc(stream, node->host.fn, node->host.userData);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
        return cuda.cuEventRecord(node->event, stream);
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
        return cuda.cuStreamWaitEvent(stream, node->event, 0);
    default:
        return CUDA_SUCCESS;
    }
}

static struct transfer transfer_of_memset(const CUDA_MEMSET_NODE_PARAMS *fill)
{
    return (struct transfer){fill->dst, NO_SOURCE, .bytes = fill->elementSize * fill->width * fill->height};
}

static bool takes_no_time(CUgraphNodeType type)
{
    return type == CU_GRAPH_NODE_TYPE_EMPTY || type == CU_GRAPH_NODE_TYPE_HOST ||
           type == CU_GRAPH_NODE_TYPE_MEM_ALLOC || type == CU_GRAPH_NODE_TYPE_MEM_FREE ||
           type == CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL;
}

static void record_plain_node(const struct graph_node *node, const struct target *target)
{
    if (node->type == CU_GRAPH_NODE_TYPE_MEMCPY)
        copies_add(target, transfer_of_volume(&node->copy, NULL), true);
    else if (node->type == CU_GRAPH_NODE_TYPE_MEMSET)
        copies_add(target, transfer_of_memset(&node->memset), true);
    else if (node->type == CU_GRAPH_NODE_TYPE_EVENT_RECORD)
        waits_record_event(target, node->event);
    else if (node->type == CU_GRAPH_NODE_TYPE_WAIT_EVENT)
        waits_await_event(target, node->event);
    else if (node->type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
        omissions_mark(target, "a graph's conditional node", "the GPU decides what it launches");
    else if (!takes_no_time(node->type))
        omissions_mark_once(target, "a graph's node", "capture cannot read batches or semaphores in a graph");
}

static bool run_node(struct replay *replay, const struct graph_node *node, const struct target *target)
{
    if (node->is_disabled)
        return true;
    if (node->type == CU_GRAPH_NODE_TYPE_GRAPH)
        return run_graph(replay, node->child, target);
    if (node->type == CU_GRAPH_NODE_TYPE_KERNEL)
        return driver_did(run_kernel(replay, node, target), "launch a graph's kernel", replay->error);
    record_plain_node(node, target);
    return replay->obstacle || driver_did(run_plain_node(node, target->stream), "run a graph's node", replay->error);
}

/* A node goes on with the stream of what it follows, if no other has. NULL when memory ran out. */
static struct ordered_stream *follow(struct replay *replay, struct node_end *ends, const size_t *indices, size_t count)
{
    struct ordered_stream *stream = NULL;
    for (size_t i = 0; i < count && !stream; i++) {
        stream = ends[indices[i]].free_stream;
        ends[indices[i]].free_stream = NULL;
    }
    if (!stream)
        stream =
            streams_find(recording_streams(), ++replay->branch_count << BRANCH_KEY_SHIFT | replay->launched_on->key,
                         replay->launched_on->context, STREAM_NON_BLOCKING);
    if (stream)
        stream->device = replay->launched_on->device;
    for (size_t i = 0; i < count && stream; i++)
        recording_join(&stream->queue.awaited, &ends[indices[i]].done);
    return stream;
}

/* One more end, after those of the nodes, stands for the work before the graph. */
static bool run_nodes(struct replay *replay, const struct graph_copy *graph, struct target target,
                      struct node_end *ends)
{
    const size_t start = graph->node_count;
    ends[start].free_stream = target.ordered;
    recording_join(&ends[start].done, recording_awaited(&target));
    for (size_t i = 0; i < graph->node_count; i++) {
        const struct graph_node *node = &graph->nodes[graph->sequence[i]];
        struct node_end *end = &ends[graph->sequence[i]];
        target.ordered = node->predecessors.count
                             ? follow(replay, ends, node->predecessors.items, node->predecessors.count)
                             : follow(replay, ends, &start, 1);
        if (!target.ordered)
            return fail_out_of_memory(replay->error);
        if (!run_node(replay, node, &target))
            return false;
        end->free_stream = target.ordered;
        recording_join(&end->done, recording_awaited(&target));
    }
    return true;
}

static bool run_graph(struct replay *replay, const struct graph_copy *graph, const struct target *target)
{
    struct node_end *ends = calloc(graph->node_count + 1, sizeof *ends);
    if (!ends)
        return fail_out_of_memory(replay->error);
    bool is_done = run_nodes(replay, graph, *target, ends);
    for (size_t i = 0; i <= graph->node_count; i++) {
        if (i < graph->node_count && !graph->nodes[i].successors.count)
            recording_join(recording_awaited(target), &ends[i].done);
        array_free(&ends[i].done);
    }
    free(ends);
    return is_done;
}

bool graph_replay(const struct graph_copy *graph, const struct target *target, struct error *error)
{
    static uint32_t launch_count;
    struct replay replay = {target->ordered, graph->obstacle, .error = error};
    return run_graph(&replay, graph, &(struct target){target->stream, target->ordered, ++launch_count});
}
