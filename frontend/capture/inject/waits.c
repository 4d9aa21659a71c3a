/* A query that finds its work done is no wait: under capture, all work is done early. */
#include "frontend/capture/inject/waits.h"

#include "frontend/capture/inject/omissions.h"

static struct ordered_event *event_of(CUevent handle)
{
    return streams_event(recording_streams(), (uintptr_t)handle);
}

void waits_record_event(const struct target *target, CUevent handle)
{
    struct ordered_event *event = event_of(handle);
    if (event)
        order_copy(&recording_streams()->order, &event->recorded, recording_awaited(target));
}

void waits_await_event(const struct target *target, CUevent handle)
{
    const struct ordered_event *event = event_of(handle);
    if (event)
        recording_join(recording_awaited(target), &event->recorded);
    if (event && event->is_foreign)
        omissions_mark_once(target, "a wait for another process's event", "processes are traced apart");
}

void waits_host_for_stream(const struct target *target)
{
    recording_add_wait(recording_awaited(target));
}

static void host_for_context(CUcontext context)
{
    frontier set = {0};
    streams_gather_context(recording_streams(), recording_context(context), &set);
    recording_add_wait(&set);
    array_free(&set);
}

static void host_for_device(CUdevice device)
{
    const struct streams *streams = recording_streams();
    uint32_t name = recording_device(device);
    frontier set = {0};
    for (size_t i = 0; i < streams->list.count; i++)
        if (streams->list.items[i]->device == name)
            recording_join(&set, &streams->list.items[i]->queue.awaited);
    recording_add_wait(&set);
    array_free(&set);
}

static void host_for_event(CUevent handle)
{
    const struct ordered_event *event = event_of(handle);
    if (event)
        recording_add_wait(&event->recorded);
}

/* A green context's work counts as that of the thread's context. */
static void on_context_event(CUpti_CallbackId id, const struct context_event_call *call)
{
    bool is_green = id == CALL(cuGreenCtxRecordEvent) || id == CALL(cuGreenCtxWaitEvent);
    uint64_t context = recording_context(is_green ? NULL : call->context);
    struct ordered_event *event = event_of(call->event);
    if (!event)
        return;
    if (id == CALL_CONTEXT_WAIT_EVENT || id == CALL(cuGreenCtxWaitEvent)) {
        streams_hold_context(recording_streams(), context, &event->recorded);
    } else {
        event->recorded.count = 0;
        streams_gather_context(recording_streams(), context, &event->recorded);
    }
}

static void on_host_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    switch (id) {
    case CALL(cuEventSynchronize):
        host_for_event(PARAMETERS(cuEventSynchronize)->hEvent);
        break;
    case CALL_CONTEXT_RECORD_EVENT:
    case CALL_CONTEXT_WAIT_EVENT:
    case CALL(cuGreenCtxRecordEvent):
    case CALL(cuGreenCtxWaitEvent):
        on_context_event(id, call->functionParams);
        break;
    case CALL_CONTEXT_SYNCHRONIZE_V2:
    case CALL(cuCtxDestroy_v2):
        host_for_context(PARAMETERS(cuCtxDestroy_v2)->ctx);
        break;
    case CALL(cuDevicePrimaryCtxReset):
    case CALL(cuDevicePrimaryCtxReset_v2):
        host_for_device(PARAMETERS(cuDevicePrimaryCtxReset_v2)->dev);
        break;
    default: /* cuCtxSynchronize, and freeing memory */
        host_for_context(NULL);
    }
}

/* The calls that share a branch have their stream and event in the same places. False for a call with no stream. */
static bool on_stream_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    struct target target;
    /* clang-format off */
    switch (id) {
    CASE_STREAMED(cuEventRecord):
    CASE_STREAMED(cuEventRecordWithFlags):
        if (!recording_enter(call_stream(call, PARAMETERS(cuEventRecord)->hStream), &target))
            return true;
        waits_record_event(&target, PARAMETERS(cuEventRecord)->hEvent);
        break;
    CASE_STREAMED(cuStreamWaitEvent):
        if (!recording_enter(call_stream(call, PARAMETERS(cuStreamWaitEvent)->hStream), &target))
            return true;
        waits_await_event(&target, PARAMETERS(cuStreamWaitEvent)->hEvent);
        break;
    CASE_STREAMED(cuStreamSynchronize):
        if (!recording_enter(call_stream(call, PARAMETERS(cuStreamSynchronize)->hStream), &target))
            return true;
        waits_host_for_stream(&target);
        break;
    default:
        return false;
    }
    /* clang-format on */
    recording_unlock();
    return true;
}

void waits_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    /* A context can no longer be named once it is destroyed. */
    bool is_due = id == CALL(cuCtxDestroy_v2) ? call_is_starting(call) : call_has_succeeded(call);
    if (!is_due || !recording_is_open() || on_stream_call(id, call))
        return;
    recording_lock();
    on_host_call(id, call);
    recording_unlock();
}

/* A host function takes no time in the trace, but on the legacy default stream it orders the other streams. */
void waits_on_host_function(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    (void)id;
    struct target target;
    if (call_has_succeeded(call) &&
        recording_enter(call_stream(call, PARAMETERS(cuLaunchHostFunc)->hStream), &target)) {
        recording_awaited(&target);
        recording_unlock();
    }
}

/* An event may be opened or destroyed outside the region, and its handle may be used again. */
void waits_on_event_lifetime(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    if (!call_has_succeeded(call))
        return;
    recording_lock();
    if (id == CALL(cuIpcOpenEventHandle)) {
        struct ordered_event *event = event_of(*PARAMETERS(cuIpcOpenEventHandle)->phEvent);
        if (event)
            event->is_foreign = true;
    } else {
        streams_forget_event(recording_streams(), (uintptr_t)PARAMETERS(cuEventDestroy_v2)->hEvent);
    }
    recording_unlock();
}
