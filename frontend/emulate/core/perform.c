#include "frontend/emulate/core/perform.h"

#include "frontend/emulate/core/capture.h"
#include "frontend/emulate/core/children.h"
#include "frontend/emulate/core/events.h"
#include "frontend/emulate/core/executable.h"
#include "frontend/emulate/core/failure.h"
#include "frontend/emulate/core/graph_memory.h"
#include "frontend/emulate/core/launch.h"
#include "frontend/emulate/core/transfer.h"

/* While a graph runs: the stream whose priority its kernels take, or NULL if they keep their own. */
static const struct CUstream_st *priority_stream;

/* A chain of nodes shares one stream of the trace, and each branch has its own. */
static void place_node(node_handle node, const struct queue *outer)
{
    bool has_stream = node->index == 0 && outer->number;
    node->queue.number = has_stream ? outer->number : node->queue.number;
    node->queue.graph_launch = outer->graph_launch;
    node->has_heir = false;
    order_copy(&core.order, &node->queue.awaited, node->dependences.count ? &(frontier){0} : &outer->awaited);
    for (size_t i = 0; i < node->dependences.count; i++) {
        node_handle before = node->dependences.items[i];
        order_join(&core.order, &node->queue.awaited, &before->queue.awaited);
        if (!has_stream && !before->has_heir && before->queue.number) {
            node->queue.number = before->queue.number;
            has_stream = before->has_heir = true;
        }
    }
}

static void perform_node(node_handle node)
{
    struct work work = node->work;
    if (work.kind == WORK_KERNEL && priority_stream)
        work.launch.priority = priority_stream->priority;
    for (size_t i = 0; i < node->special_edges.count; i++)
        if (node->special_edges.items[i].data.type == EDGE_PROGRAMMATIC)
            work.launch.flags |= LAUNCH_PROGRAMMATIC;
    marks_replay(&node->marks);
    work_perform(&node->queue, &work);
    marks_replay(NULL);
}

static void graph_perform(struct queue *queue, graph_handle graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        node_handle node = graph->nodes.items[i];
        place_node(node, queue);
        if (!node->is_disabled)
            perform_node(node);
    }
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (!graph->nodes.items[i]->has_heir)
            order_join(&core.order, &queue->awaited, &graph->nodes.items[i]->queue.awaited);
}

void work_perform(struct queue *queue, const struct work *work)
{
    if (failure_status())
        return;
    switch (work->kind) {
    case WORK_KERNEL:
        children_run(queue, launch_run(queue, &work->launch, NO_OPERATION));
        break;
    case WORK_COPY:
    case WORK_MEMSET:
        transfer_perform(queue, &work->transfer);
        break;
    case WORK_HOST:
        host_function_run(work->host);
        break;
    case WORK_CALL:
        work->call.perform(queue, work->call.arguments);
        break;
    case WORK_GRAPH:
        graph_perform(queue, work->graph);
        break;
    case WORK_ALLOCATE:
    case WORK_FREE:
        memory_set_held(work->memory.address, work->kind == WORK_ALLOCATE);
        break;
    case WORK_RECORD_EVENT:
        event_record(work->event, queue);
        break;
    case WORK_WAIT_EVENT:
        order_join(&core.order, &queue->awaited, &work->event->recorded);
        break;
    default:
        break;
    }
}

enum status executable_launch(executable_handle executable, stream_handle stream)
{
    static uint32_t launch_count;
    struct CUstream_st *found = stream_find(stream);
    enum status status = found ? capture_check_stream(found) : STATUS_INVALID_HANDLE;
    if (status || !executable)
        return status ? status : refuse_null();
    RETURN_IF_REFUSED(graph_memory_prepare_launch(executable->graph, executable->flags & GRAPH_FREES_ON_LAUNCH));
    struct queue *queue = stream_queue(found);
    order_join(&core.order, &queue->awaited, &executable->last_launch);
    queue->graph_launch = ++launch_count;
    priority_stream = executable->flags & GRAPH_USES_NODE_PRIORITIES ? NULL : found;
    graph_perform(queue, executable->graph);
    queue->graph_launch = 0;
    order_copy(&core.order, &executable->last_launch, &queue->awaited);
    return STATUS_OK;
}
