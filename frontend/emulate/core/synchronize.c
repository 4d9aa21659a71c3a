#include "frontend/emulate/core/synchronize.h"

#include "frontend/emulate/core/capture.h"

static enum status check_for_waiting(const struct CUstream_st *stream)
{
    RETURN_IF_REFUSED(stream ? capture_check_stream(stream) : STATUS_INVALID_HANDLE);
    return capture_check_unsafe_call();
}

enum status stream_synchronize(stream_handle stream)
{
    struct CUstream_st *found = stream_find(stream);
    RETURN_IF_REFUSED(check_for_waiting(found));
    return stream_wait(found);
}

/* It leaves the queues as they are: asking about the legacy stream must not order the others. */
enum status stream_query(stream_handle stream)
{
    struct CUstream_st *found = stream_find(stream);
    RETURN_IF_REFUSED(check_for_waiting(found));
    frontier awaited = {0};
    order_join(&core.order, &awaited, &found->queue.awaited);
    if (stream_is_legacy(found))
        streams_join_blocking(&awaited);
    enum status status = polling_answer(&found->polling, &awaited);
    array_free(&awaited);
    return status;
}

enum status device_synchronize(void)
{
    for (struct CUstream_st *const *stream = stream_list(); *stream; stream++)
        RETURN_IF_REFUSED(capture_check_stream(*stream));
    return host_wait_for_all();
}
