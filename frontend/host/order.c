/* Only direct dependences are kept: what an operation waited for is implied for all that come after it. */
#include "frontend/host/order.h"

#include "common/numbers.h"
#include "traces/format.h"

#include <string.h>

void order_free(struct order *order)
{
    array_free(&order->streams);
    array_free(&order->dependences);
}

static size_t place_of(const frontier *set, uint32_t stream)
{
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (set->items[middle].stream < stream)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add(struct order *order, frontier *set, struct milestone milestone)
{
    size_t at = place_of(set, milestone.stream);
    if (at < set->count && set->items[at].stream == milestone.stream) {
        set->items[at].operation = (uint32_t)max_u64(set->items[at].operation, milestone.operation);
    } else if (array_push(set, milestone)) {
        memmove(&set->items[at + 1], &set->items[at], (set->count - 1 - at) * sizeof milestone);
        set->items[at] = milestone;
    } else {
        order->lacked_memory = true;
    }
}

static bool host_has_waited(const struct order *order, struct milestone milestone)
{
    const struct stream_progress *stream = &order->streams.items[milestone.stream];
    return milestone.operation < stream->waited_end && (!order->has_several_devices || stream->waiter == order->thread);
}

void order_join(struct order *order, frontier *into, const frontier *other)
{
    for (size_t i = 0; i < other->count; i++)
        if (order->has_several_devices || !host_has_waited(order, other->items[i]))
            add(order, into, other->items[i]);
}

void order_copy(struct order *order, frontier *into, const frontier *other)
{
    into->count = 0;
    order_join(order, into, other);
}

/* A stream's number plus 1. Past the format's limit the later half is used again, which only adds order between old
 * and new. */
static uint32_t new_number(struct order *order)
{
    if (order->streams.count == LIMIT_STREAMS)
        return LIMIT_STREAMS / 2 + order->reused_count++ % (LIMIT_STREAMS / 2) + 1;
    order->lacked_memory |= !array_push(&order->streams, (struct stream_progress){0});
    return (uint32_t)order->streams.count;
}

static void list_dependences(struct order *order, const frontier *awaited, uint32_t implied_stream,
                             struct operation *operation)
{
    order->dependences.count = 0;
    for (size_t i = 0; i < awaited->count; i++)
        if (awaited->items[i].stream != implied_stream && !host_has_waited(order, awaited->items[i]))
            order->lacked_memory |= !array_push(&order->dependences, awaited->items[i].operation);
    operation->dependences = order->dependences.items;
    operation->dependence_count = (uint32_t)order->dependences.count;
}

void order_place(struct order *order, struct queue *queue, uint32_t index, struct operation *operation)
{
    if (!queue->number)
        queue->number = new_number(order);
    if (order->lacked_memory)
        return;
    operation->stream = queue->number - 1;
    operation->thread = order->thread;
    operation->graph_launch = queue->graph_launch;
    list_dependences(order, &queue->awaited, operation->stream, operation);
    order->streams.items[operation->stream].end = index + 1;
    queue->awaited.count = 0;
    add(order, &queue->awaited, (struct milestone){operation->stream, index});
}

/* A wait is an operation too. It goes on a stream that is idle by then, where it implies no other order. */
bool order_place_wait(struct order *order, const frontier *awaited, struct operation *operation)
{
    *operation = (struct operation){.kind = OPERATION_HOST_WAIT, .thread = order->thread};
    list_dependences(order, awaited, UINT32_MAX, operation);
    if (!operation->dependence_count)
        return false;
    uint32_t idle_number = 0;
    for (size_t i = 0; i < awaited->count; i++) {
        struct stream_progress *stream = &order->streams.items[awaited->items[i].stream];
        if (awaited->items[i].operation + 1 >= stream->waited_end) {
            stream->waited_end = awaited->items[i].operation + 1;
            stream->waiter = order->thread;
        }
        if (!idle_number && stream->waited_end == stream->end)
            idle_number = awaited->items[i].stream + 1;
    }
    if (!idle_number && !order->spare_number)
        order->spare_number = new_number(order);
    operation->stream = (idle_number ? idle_number : order->spare_number) - 1;
    return true;
}
