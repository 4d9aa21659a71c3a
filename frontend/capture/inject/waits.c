/* A query that finds its work done is no wait: under capture, all work is done early. */
#include "frontend/capture/inject/waits.h"

void waits_record_event(const struct target *target, CUevent event)
{
    frontier *recorded = streams_event(recording_streams(), event);
    if (recorded) {
        recorded->count = 0;
        recording_join(recorded, recording_awaited(target));
    }
}

void waits_await_event(const struct target *target, CUevent event)
{
    const frontier *recorded = streams_event(recording_streams(), event);
    if (recorded)
        recording_join(recording_awaited(target), recorded);
}

void waits_host_for_stream(const struct target *target)
{
    recording_add_wait(recording_awaited(target));
}

static void host_for_context(void)
{
    frontier set = {0};
    streams_gather_context(recording_streams(), recording_context(), &set);
    recording_add_wait(&set);
    array_free(&set);
}

static void host_for_event(CUevent event)
{
    const frontier *recorded = streams_event(recording_streams(), event);
    if (recorded)
        recording_add_wait(recorded);
}

static void on_host_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    recording_lock();
    if (id == CALL(cuEventSynchronize))
        host_for_event(PARAMETERS(cuEventSynchronize)->hEvent);
    else if (id == CALL(cuEventDestroy_v2))
        streams_forget_event(recording_streams(), PARAMETERS(cuEventDestroy_v2)->hEvent);
    else
        host_for_context();
    recording_unlock();
}

void waits_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    struct target target;
    if (!call_has_succeeded(call) || !recording_is_open())
        return;
    /* clang-format off */
    switch (id) {
    CASE_STREAMED(cuEventRecord):
    CASE_STREAMED(cuEventRecordWithFlags):
        if (!recording_enter(call_stream(call, PARAMETERS(cuEventRecord)->hStream), &target))
            return;
        waits_record_event(&target, PARAMETERS(cuEventRecord)->hEvent);
        break;
    CASE_STREAMED(cuStreamWaitEvent):
        if (!recording_enter(call_stream(call, PARAMETERS(cuStreamWaitEvent)->hStream), &target))
            return;
        waits_await_event(&target, PARAMETERS(cuStreamWaitEvent)->hEvent);
        break;
    CASE_STREAMED(cuStreamSynchronize):
        if (!recording_enter(call_stream(call, PARAMETERS(cuStreamSynchronize)->hStream), &target))
            return;
        waits_host_for_stream(&target);
        break;
    default:
        on_host_call(id, call);
        return;
    }
    /* clang-format on */
    recording_unlock();
}
