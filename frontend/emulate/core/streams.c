#include "frontend/emulate/core/streams.h"

/* The handles by which a program names the default streams. */
enum { LEGACY_HANDLE = 1, PER_THREAD_HANDLE = 2 };

static struct CUstream_st legacy = {.id = 1};
static ARRAY(struct CUstream_st *) live; /* ends with NULL once it has any */
static frontier destroyed_work;          /* of blocking streams: the legacy stream still waits for it */

static struct CUstream_st *create(unsigned flags, int priority)
{
    static unsigned long long last_id = 1;
    struct CUstream_st *stream = must_have(malloc(sizeof *stream));
    *stream = (struct CUstream_st){flags, launch_priority_of(priority), .id = ++last_id, .context = context_current()};
    live.count -= live.count > 0;
    must_push(&live, stream);
    must_push(&live, NULL);
    return stream;
}

struct CUstream_st *const *stream_list(void)
{
    static struct CUstream_st *const none = NULL;
    return live.count ? live.items : &none;
}

struct CUstream_st *stream_find(stream_handle handle)
{
    static _Thread_local struct CUstream_st *own;
    if ((uintptr_t)handle == PER_THREAD_HANDLE || (!handle && core.settings.streams_are_per_thread))
        return own ? own : (own = create(0, 0));
    if (!handle || (uintptr_t)handle == LEGACY_HANDLE)
        return &legacy;
    for (struct CUstream_st *const *stream = stream_list(); *stream; stream++)
        if (*stream == handle)
            return handle;
    refuse(STATUS_INVALID_HANDLE, "the stream %p was never created, or was destroyed", (void *)handle);
    return NULL;
}

bool stream_is_legacy(const struct CUstream_st *stream)
{
    return stream == &legacy;
}

bool stream_is_blocking(const struct CUstream_st *stream)
{
    return !(stream->flags & STREAM_NON_BLOCKING);
}

void streams_join_blocking(frontier *awaited)
{
    for (struct CUstream_st *const *other = stream_list(); *other; other++)
        if (stream_is_blocking(*other))
            order_join(&core.order, awaited, &(*other)->queue.awaited);
    order_join(&core.order, awaited, &destroyed_work);
}

struct queue *stream_queue(struct CUstream_st *stream)
{
    if (stream == &legacy) {
        streams_join_blocking(&legacy.queue.awaited);
        array_free(&destroyed_work);
    } else if (stream_is_blocking(stream)) {
        order_join(&core.order, &stream->queue.awaited, &legacy.queue.awaited);
    }
    return &stream->queue;
}

enum status stream_wait(struct CUstream_st *stream)
{
    return host_wait(&stream_queue(stream)->awaited);
}

enum status stream_create(stream_handle *stream, unsigned flags, int priority)
{
    RETURN_IF_REFUSED(check_flags(flags, STREAM_NON_BLOCKING));
    return answer(stream, create(flags, priority));
}

enum status stream_destroy(stream_handle stream)
{
    size_t index = 0;
    while (stream_list()[index] && stream_list()[index] != stream)
        index++;
    if (!stream_list()[index])
        return refuse(STATUS_INVALID_HANDLE, "the stream %p is not one that is left to destroy", (void *)stream);
    if (stream_is_blocking(stream))
        order_join(&core.order, &destroyed_work, &stream->queue.awaited);
    array_free(&stream->queue.awaited);
    live.items[index] = live.items[--live.count - 1];
    live.items[live.count - 1] = NULL;
    return STATUS_OK;
}
