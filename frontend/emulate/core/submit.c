#include "frontend/emulate/core/submit.h"

#include "frontend/emulate/core/capture.h"
#include "frontend/emulate/core/events.h"
#include "frontend/emulate/core/memory.h"
#include "frontend/emulate/core/perform.h"
#include "frontend/emulate/core/transfer.h"

#include <string.h>

enum status work_submit(stream_handle handle, const struct work *work)
{
    struct CUstream_st *stream = stream_find(handle);
    if (!stream)
        return STATUS_INVALID_HANDLE;
    struct capture_point *capture = &stream->capture;
    if (capture->graph) {
        RETURN_IF_REFUSED(capture_check_intact(capture->graph));
        node_handle node = graph_add(capture->graph, capture->nodes.items, capture->nodes.count, work);
        node->marks = marks_now();
        capture->nodes.count = 0;
        must_push(&capture->nodes, node);
        return STATUS_OK;
    }
    RETURN_IF_REFUSED(capture_check_stream(stream));
    work_perform(stream_queue(stream), work);
    return STATUS_OK;
}

static bool launches_block(void)
{
    const char *setting = getenv("CUDA_LAUNCH_BLOCKING");
    return setting && strcmp(setting, "1") == 0;
}

enum status launch_submit(stream_handle stream, const struct launch_request *request)
{
    RETURN_IF_REFUSED(work_submit(stream, &(struct work){WORK_KERNEL, .launch = *request}));
    struct CUstream_st *found = stream_find(stream);
    return !found->capture.graph && launches_block() ? stream_wait(found) : STATUS_OK;
}

/* Whatever the call's name, the host waits for a copy into pageable memory or between two buffers of its own, and does
 * not wait for work that stays on the device. */
static bool host_waits(const struct transfer *transfer, enum blocking blocking)
{
    enum memory_type to = memory_type(transfer->to.address), from = memory_type(transfer->from.address);
    if (transfer_is_empty(transfer))
        return false;
    if (blocking == ASYNCHRONOUS)
        return !transfer->fill_bytes && (to == MEMORY_UNREGISTERED || (to == MEMORY_HOST && from <= MEMORY_HOST));
    bool stays_on_device = transfer->fill_bytes ? to != MEMORY_HOST : to == MEMORY_DEVICE && from == MEMORY_DEVICE;
    return !stays_on_device || (device_settings.flags & DEVICE_SYNC_MEMOPS);
}

enum status transfer_submit(struct transfer transfer, stream_handle stream, enum blocking blocking)
{
    struct work work = {transfer.fill_bytes ? WORK_MEMSET : WORK_COPY, .transfer = transfer};
    RETURN_IF_REFUSED(transfer_check(&transfer));
    RETURN_IF_REFUSED(work_submit(stream, &work));
    struct CUstream_st *found = stream_find(stream);
    return !found->capture.graph && host_waits(&transfer, blocking) ? stream_wait(found) : STATUS_OK;
}

static enum status check_external(unsigned flags, const struct CUstream_st *stream)
{
    RETURN_IF_REFUSED(check_flags(flags, EVENT_EXTERNAL));
    if (flags && !stream->capture.graph)
        return refuse(STATUS_ILLEGAL_STATE, "an event can be external only to a capture");
    return STATUS_OK;
}

enum status event_submit_record(event_handle event, stream_handle stream, unsigned flags)
{
    const struct CUstream_st *found = event_find(event) ? stream_find(stream) : NULL;
    if (!found)
        return STATUS_INVALID_HANDLE;
    RETURN_IF_REFUSED(check_external(flags, found));
    if (!found->capture.graph || flags)
        return work_submit(stream, &(struct work){WORK_RECORD_EVENT, .event = event});
    RETURN_IF_REFUSED(capture_check_intact(found->capture.graph));
    event->is_recorded = false;
    event->capture.graph = found->capture.graph;
    event->capture.nodes.count = 0;
    node_set_join(&event->capture.nodes, &found->capture.nodes);
    return STATUS_OK;
}

enum status event_submit_wait(stream_handle stream, event_handle event, unsigned flags)
{
    struct CUstream_st *found = event_find(event) ? stream_find(stream) : NULL;
    if (!found)
        return STATUS_INVALID_HANDLE;
    RETURN_IF_REFUSED(check_external(flags, found));
    if (event->capture.graph && !flags)
        return event_join_capture(found, event);
    if (!found->capture.graph || flags)
        return work_submit(stream, &(struct work){WORK_WAIT_EVENT, .event = event});
    if (!event->is_recorded)
        return STATUS_OK;
    return capture_spoil(found->capture.graph,
                         refuse(STATUS_CAPTURE_ISOLATION,
                                "the event was recorded outside the capture; wait with cudaEventWaitExternal"));
}
