/* A query that finds its work done is no wait: under capture, all work is done early. */
#include "frontend/capture/inject/waits.h"

void waits_record_event(const struct queue *queue, CUevent event)
{
    milestones *recorded = order_event(recording_order(), event);
    if (recorded) {
        recorded->count = 0;
        order_gather(recording_order(), queue->ordered, recorded);
    }
}

void waits_await_event(const struct queue *queue, CUevent event)
{
    const milestones *recorded = order_event(recording_order(), event);
    if (recorded)
        order_merge(recording_order(), &queue->ordered->awaited, recorded);
}

void waits_host_for_queue(const struct queue *queue)
{
    milestones set = {0};
    order_gather(recording_order(), queue->ordered, &set);
    recording_add_wait(&set);
    array_free(&set);
}

static void host_for_context(void)
{
    milestones set = {0};
    order_gather_context(recording_order(), recording_context(), &set);
    recording_add_wait(&set);
    array_free(&set);
}

static void host_for_event(CUevent event)
{
    const milestones *recorded = order_event(recording_order(), event);
    if (recorded)
        recording_add_wait(recorded);
}

static void on_host_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    recording_lock();
    if (id == CALL(cuEventSynchronize))
        host_for_event(PARAMETERS(cuEventSynchronize)->hEvent);
    else if (id == CALL(cuEventDestroy_v2))
        order_forget_event(recording_order(), PARAMETERS(cuEventDestroy_v2)->hEvent);
    else
        host_for_context();
    recording_unlock();
}

void waits_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    struct queue queue;
    if (!call_has_succeeded(call) || !recording_is_open())
        return;
    /* clang-format off */
    switch (id) {
    CASE_STREAMED(cuEventRecord):
    CASE_STREAMED(cuEventRecordWithFlags):
        if (!recording_enter(call_stream(call, PARAMETERS(cuEventRecord)->hStream), &queue))
            return;
        waits_record_event(&queue, PARAMETERS(cuEventRecord)->hEvent);
        break;
    CASE_STREAMED(cuStreamWaitEvent):
        if (!recording_enter(call_stream(call, PARAMETERS(cuStreamWaitEvent)->hStream), &queue))
            return;
        waits_await_event(&queue, PARAMETERS(cuStreamWaitEvent)->hEvent);
        break;
    CASE_STREAMED(cuStreamSynchronize):
        if (!recording_enter(call_stream(call, PARAMETERS(cuStreamSynchronize)->hStream), &queue))
            return;
        waits_host_for_queue(&queue);
        break;
    default:
        on_host_call(id, call);
        return;
    }
    /* clang-format on */
    recording_unlock();
}
