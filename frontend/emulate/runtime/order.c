#include "frontend/emulate/runtime/order.h"

#include "frontend/capture/inject/ranges.h"
#include "frontend/emulate/runtime/device_printf.h"
#include "traces/format.h"

/* Positions are indices plus 1, and 0 is none. */
struct trace_stream {
    uint32_t last_position;
    uint32_t awaited_position; /* the host has waited for this one, so that nothing later needs to */
    size_t slot;               /* scratch for frontier_join: where the frontier has this stream */
};

static ARRAY(struct trace_stream) streams;
static ARRAY(uint32_t) busy_streams;
static struct frontier dependences;
static uint64_t wait_count;

static uint32_t stream_number_of(uint32_t index)
{
    return trace_writer_operation(runtime.writer, index)->stream;
}

static struct trace_stream *stream_of(uint32_t index)
{
    return &streams.items[stream_number_of(index)];
}

/* Only a stream's latest operation is kept. */
void frontier_join(struct frontier *into, const struct frontier *other)
{
    for (size_t i = 0; i < into->operations.count; i++)
        stream_of(into->operations.items[i])->slot = i;
    for (size_t i = 0; i < other->operations.count; i++) {
        uint32_t index = other->operations.items[i];
        struct trace_stream *stream = stream_of(index);
        if (stream->slot < into->operations.count && stream_of(into->operations.items[stream->slot]) == stream)
            into->operations.items[stream->slot] = (uint32_t)max_u64(into->operations.items[stream->slot], index);
        else
            must_push(&into->operations, index);
    }
}

void frontier_copy(struct frontier *into, const struct frontier *other)
{
    into->operations.count = 0;
    frontier_join(into, other);
}

void frontier_free(struct frontier *frontier)
{
    array_free(&frontier->operations);
}

/* Past the format's limit the later half of the numbers is used again, which only adds order between old and new. */
static uint32_t new_stream_number(void)
{
    static uint32_t reused;
    if (streams.count == LIMIT_STREAMS)
        return LIMIT_STREAMS / 2 + reused++ % (LIMIT_STREAMS / 2);
    must_push(&streams, (struct trace_stream){0});
    return (uint32_t)streams.count - 1;
}

static void gather_dependences(const struct frontier *frontier, uint32_t implied_stream)
{
    dependences.operations.count = 0;
    for (size_t i = 0; i < frontier->operations.count; i++) {
        uint32_t index = frontier->operations.items[i];
        if (index >= stream_of(index)->awaited_position && stream_number_of(index) != implied_stream)
            must_push(&dependences.operations, index);
    }
}

static struct operation with_dependences(enum operation_kind kind, uint32_t stream)
{
    return (struct operation){kind, stream, (uint32_t)dependences.operations.count, dependences.operations.items,
                              .range = ranges_now_open()};
}

struct operation queue_next(struct queue *queue, enum operation_kind kind)
{
    if (!queue->number)
        queue->number = new_stream_number() + 1;
    gather_dependences(&queue->frontier, queue->number - 1);
    struct operation operation = with_dependences(kind, queue->number - 1);
    operation.graph_launch = queue->graph_launch;
    return operation;
}

uint32_t queue_added(struct queue *queue)
{
    uint32_t index = trace_writer_operation_count(runtime.writer) - 1;
    struct trace_stream *stream = stream_of(index);
    if (stream->last_position == stream->awaited_position)
        must_push(&busy_streams, queue->number - 1);
    stream->last_position = index + 1;
    queue->frontier.operations.count = 0;
    must_push(&queue->frontier.operations, index);
    return index;
}

/* A wait is an operation too. It goes on a stream that is idle by then, where it implies no other order. */
static uint32_t stream_for_wait(void)
{
    static uint32_t spare_number;
    for (size_t i = 0; i < dependences.operations.count; i++)
        if (stream_of(dependences.operations.items[i])->last_position == dependences.operations.items[i] + 1)
            return stream_number_of(dependences.operations.items[i]);
    if (!spare_number)
        spare_number = new_stream_number() + 1;
    return spare_number - 1;
}

uint64_t host_wait_count(void)
{
    return wait_count;
}

void host_wait(const struct frontier *frontier)
{
    wait_count++;
    device_output_flush();
    gather_dependences(frontier, UINT32_MAX);
    if (!dependences.operations.count)
        return;
    struct error error;
    struct operation wait = with_dependences(OPERATION_HOST_WAIT, stream_for_wait());
    if (!trace_writer_add_operation(runtime.writer, &wait, &error))
        runtime_stop("%s", error.message);
    for (uint32_t i = 0; i < wait.dependence_count; i++)
        stream_of(wait.dependences[i])->awaited_position = wait.dependences[i] + 1;
    size_t kept = 0;
    for (size_t i = 0; i < busy_streams.count; i++) {
        const struct trace_stream *stream = &streams.items[busy_streams.items[i]];
        if (stream->last_position != stream->awaited_position)
            busy_streams.items[kept++] = busy_streams.items[i];
    }
    busy_streams.count = kept;
}

void host_wait_for_all(void)
{
    struct frontier all = {0};
    for (size_t i = 0; i < busy_streams.count; i++)
        must_push(&all.operations, streams.items[busy_streams.items[i]].last_position - 1);
    host_wait(&all);
    frontier_free(&all);
}
