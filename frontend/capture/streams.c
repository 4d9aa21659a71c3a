#include "frontend/capture/streams.h"

#define KEY_TO_COME UINT64_MAX

void streams_free(struct streams *streams)
{
    for (size_t i = 0; i < streams->list.count; i++) {
        array_free(&streams->list.items[i]->queue.awaited);
        free(streams->list.items[i]);
    }
    for (size_t i = 0; i < streams->events.count; i++)
        array_free(&streams->events.items[i].recorded);
    array_free(&streams->list);
    array_free(&streams->events);
    order_free(&streams->order);
}

static struct ordered_stream *find_stream(const struct streams *streams, uint64_t key, uint64_t context)
{
    for (size_t i = 0; i < streams->list.count; i++)
        if (streams->list.items[i]->key == key && streams->list.items[i]->context == context)
            return streams->list.items[i];
    return NULL;
}

struct ordered_stream *streams_find(struct streams *streams, uint64_t key, uint64_t context, enum stream_kind kind)
{
    struct ordered_stream *stream = find_stream(streams, key, context);
    if (stream)
        return stream;
    const struct ordered_stream *to_come = find_stream(streams, KEY_TO_COME, context);
    stream = malloc(sizeof *stream);
    if (!stream || !array_push(&streams->list, stream)) {
        free(stream);
        streams->order.lacked_memory = true;
        return NULL;
    }
    *stream = (struct ordered_stream){key, context, .kind = kind};
    if (to_come)
        order_join(&streams->order, &stream->queue.awaited, &to_come->queue.awaited);
    return stream;
}

static bool block_each_other(const struct ordered_stream *a, const struct ordered_stream *b)
{
    return a->context == b->context && ((a->kind == STREAM_LEGACY && b->kind == STREAM_BLOCKING) ||
                                        (a->kind == STREAM_BLOCKING && b->kind == STREAM_LEGACY));
}

struct queue *streams_queue(struct streams *streams, struct ordered_stream *stream)
{
    for (size_t i = 0; i < streams->list.count; i++)
        if (block_each_other(stream, streams->list.items[i]))
            order_join(&streams->order, &stream->queue.awaited, &streams->list.items[i]->queue.awaited);
    return &stream->queue;
}

void streams_gather_context(struct streams *streams, uint64_t context, frontier *set)
{
    for (size_t i = 0; i < streams->list.count; i++)
        if (streams->list.items[i]->context == context)
            order_join(&streams->order, set, &streams->list.items[i]->queue.awaited);
}

void streams_hold_context(struct streams *streams, uint64_t context, const frontier *set)
{
    streams_find(streams, KEY_TO_COME, context, STREAM_TO_COME);
    for (size_t i = 0; i < streams->list.count; i++)
        if (streams->list.items[i]->context == context)
            order_join(&streams->order, &streams->list.items[i]->queue.awaited, set);
}

static struct ordered_event *find_event(const struct streams *streams, uint64_t key)
{
    for (size_t i = streams->events.count; i-- > 0;)
        if (streams->events.items[i].key == key)
            return &streams->events.items[i];
    return NULL;
}

struct ordered_event *streams_event(struct streams *streams, uint64_t key)
{
    if (find_event(streams, key) || array_push(&streams->events, (struct ordered_event){.key = key}))
        return find_event(streams, key);
    streams->order.lacked_memory = true;
    return NULL;
}

void streams_forget_event(struct streams *streams, uint64_t key)
{
    struct ordered_event *event = find_event(streams, key);
    if (event) {
        array_free(&event->recorded);
        *event = streams->events.items[--streams->events.count];
    }
}
