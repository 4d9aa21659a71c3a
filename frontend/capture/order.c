/* Only direct dependences are kept: what an operation waited for is implied for all that come after it. */
#include "frontend/capture/order.h"

#include "common/numbers.h"

void order_free(struct order *order)
{
    for (size_t i = 0; i < order->streams.count; i++) {
        array_free(&order->streams.items[i]->awaited);
        free(order->streams.items[i]);
    }
    for (size_t i = 0; i < order->events.count; i++)
        array_free(&order->events.items[i].recorded);
    array_free(&order->streams);
    array_free(&order->events);
    array_free(&order->dependences);
}

struct ordered_stream *order_stream(struct order *order, uint64_t key, uint64_t context, enum stream_kind kind)
{
    for (size_t i = 0; i < order->streams.count; i++)
        if (order->streams.items[i]->key == key && order->streams.items[i]->context == context)
            return order->streams.items[i];
    struct ordered_stream *stream = malloc(sizeof *stream);
    if (stream && array_push(&order->streams, stream)) {
        *stream = (struct ordered_stream){key, context, .kind = kind};
        return stream;
    }
    free(stream);
    order->lacked_memory = true;
    return NULL;
}

static void add(struct order *order, milestones *set, struct milestone milestone)
{
    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i].stream == milestone.stream) {
            set->items[i].operation = (uint32_t)max_u64(set->items[i].operation, milestone.operation);
            return;
        }
    }
    order->lacked_memory |= !array_push(set, milestone);
}

static bool host_has_waited(struct milestone milestone)
{
    return milestone.operation < milestone.stream->waited_end;
}

void order_merge(struct order *order, milestones *set, const milestones *more)
{
    for (size_t i = 0; i < more->count; i++)
        if (!host_has_waited(more->items[i]))
            add(order, set, more->items[i]);
}

static void gather_own(struct order *order, struct ordered_stream *stream, milestones *set)
{
    order_merge(order, set, &stream->awaited);
    if (stream->end > stream->waited_end)
        add(order, set, (struct milestone){stream, stream->end - 1});
}

static bool block_each_other(const struct ordered_stream *a, const struct ordered_stream *b)
{
    return a->context == b->context && a->kind != b->kind && a->kind != STREAM_NON_BLOCKING &&
           b->kind != STREAM_NON_BLOCKING;
}

void order_gather(struct order *order, struct ordered_stream *stream, milestones *set)
{
    gather_own(order, stream, set);
    for (size_t i = 0; i < order->streams.count && stream->kind != STREAM_NON_BLOCKING; i++) {
        struct ordered_stream *other = order->streams.items[i];
        if (block_each_other(stream, other) && (other->end > stream->end || other->awaited.count))
            gather_own(order, other, set);
    }
}

void order_gather_context(struct order *order, uint64_t context, milestones *set)
{
    for (size_t i = 0; i < order->streams.count; i++)
        if (order->streams.items[i]->context == context)
            gather_own(order, order->streams.items[i], set);
}

static struct ordered_event *find_event(const struct order *order, const void *key)
{
    for (size_t i = order->events.count; i-- > 0;)
        if (order->events.items[i].key == key)
            return &order->events.items[i];
    return NULL;
}

milestones *order_event(struct order *order, const void *key)
{
    if (find_event(order, key) || array_push(&order->events, (struct ordered_event){.key = key}))
        return &find_event(order, key)->recorded;
    order->lacked_memory = true;
    return NULL;
}

void order_forget_event(struct order *order, const void *key)
{
    struct ordered_event *event = find_event(order, key);
    if (event) {
        array_free(&event->recorded);
        *event = order->events.items[--order->events.count];
    }
}

static void list_dependences(struct order *order, const milestones *set, const struct ordered_stream *own,
                             struct operation *operation)
{
    order->dependences.count = 0;
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i].stream != own && !host_has_waited(set->items[i]))
            order->lacked_memory |= !array_push(&order->dependences, set->items[i].operation);
    operation->dependences = order->dependences.items;
    operation->dependence_count = (uint32_t)order->dependences.count;
}

void order_place(struct order *order, struct ordered_stream *stream, uint32_t index, struct operation *operation)
{
    milestones before = {0};
    order_gather(order, stream, &before);
    list_dependences(order, &before, stream, operation);
    array_free(&before);
    if (!stream->end)
        stream->number = order->numbered_count++;
    operation->stream = stream->number;
    stream->end = index + 1;
    stream->awaited.count = 0;
}

bool order_place_wait(struct order *order, const milestones *set, struct operation *operation)
{
    *operation = (struct operation){.kind = OPERATION_HOST_WAIT};
    list_dependences(order, set, NULL, operation);
    for (size_t i = 0; i < set->count; i++) {
        if (!host_has_waited(set->items[i])) {
            set->items[i].stream->waited_end = set->items[i].operation + 1;
            operation->stream = set->items[i].stream->number;
        }
    }
    return operation->dependence_count > 0;
}
