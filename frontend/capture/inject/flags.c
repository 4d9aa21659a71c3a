/* A write is kept like the record of an event, by its address. A wait that the latest write satisfies follows that
 * write. Any other awaits a kernel, the host or a write still to come, which capture cannot tell apart. */
#include "frontend/capture/inject/flags.h"

#include "frontend/capture/inject/omissions.h"

typedef CUstreamBatchMemOpParams flag_step;

enum { CONDITION_BITS = 3 };

/* A value of 32 bits is held in the upper half, so that comparisons wrap around as the hardware's do. */
static uint64_t value_of(const flag_step *step)
{
    bool is_wide =
        step->operation == CU_STREAM_MEM_OP_WAIT_VALUE_64 || step->operation == CU_STREAM_MEM_OP_WRITE_VALUE_64;
    return is_wide ? step->waitValue.value64 : (uint64_t)step->waitValue.value << 32;
}

static bool satisfies(uint64_t written, const flag_step *wait)
{
    uint64_t wanted = value_of(wait);
    switch (wait->waitValue.flags & CONDITION_BITS) {
    case CU_STREAM_WAIT_VALUE_GEQ:
        return (int64_t)(written - wanted) >= 0;
    case CU_STREAM_WAIT_VALUE_EQ:
        return written == wanted;
    case CU_STREAM_WAIT_VALUE_AND:
        return written & wanted;
    default:
        return ~(written | wanted) >> (wait->operation == CU_STREAM_MEM_OP_WAIT_VALUE_32 ? 32 : 0);
    }
}

/* Waits and writes are laid out alike. */
static void take_step(const struct target *target, const flag_step *step)
{
    bool waits = step->operation == CU_STREAM_MEM_OP_WAIT_VALUE_32 || step->operation == CU_STREAM_MEM_OP_WAIT_VALUE_64;
    bool writes =
        step->operation == CU_STREAM_MEM_OP_WRITE_VALUE_32 || step->operation == CU_STREAM_MEM_OP_WRITE_VALUE_64;
    struct ordered_event *flag = waits || writes ? streams_event(recording_streams(), step->waitValue.address) : NULL;
    if (!flag)
        return;
    if (writes) {
        flag->value = value_of(step);
        flag->is_written = true;
        order_copy(&recording_streams()->order, &flag->recorded, recording_awaited(target));
    } else if (flag->is_written && satisfies(flag->value, step)) {
        recording_join(recording_awaited(target), &flag->recorded);
    } else {
        omissions_mark_once(target, "a stream's wait for a value", "no stream had written that value before");
    }
}

/* The calls for one step are laid out alike, but for the width of the value. */
static flag_step step_of(const CUpti_CallbackData *call)
{
    bool waits = strstr(call->functionName, "Wait");
    const cuStreamWaitValue32_params *narrow = call->functionParams;
    const cuStreamWaitValue64_params *wide = call->functionParams;
    if (strstr(call->functionName, "64"))
        return (flag_step){.waitValue = {waits ? CU_STREAM_MEM_OP_WAIT_VALUE_64 : CU_STREAM_MEM_OP_WRITE_VALUE_64,
                                         wide->addr, .value64 = wide->value, .flags = wide->flags}};
    return (flag_step){.waitValue = {waits ? CU_STREAM_MEM_OP_WAIT_VALUE_32 : CU_STREAM_MEM_OP_WRITE_VALUE_32,
                                     narrow->addr, .value = narrow->value, .flags = narrow->flags}};
}

void flags_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    (void)id;
    const cuStreamBatchMemOp_params *batch = call->functionParams; /* every call starts with its stream */
    struct target target;
    if (!call_has_succeeded(call) || !recording_enter(call_stream(call, batch->stream), &target))
        return;
    if (strstr(call->functionName, "Batch")) {
        for (unsigned i = 0; i < batch->count; i++)
            take_step(&target, &batch->paramArray[i]);
    } else {
        flag_step step = step_of(call);
        take_step(&target, &step);
    }
    recording_unlock();
}
