/* Events. */
#include "frontend/emulate/core/events.h"
#include "frontend/emulate/core/submit.h"
#include "frontend/emulate/runtime/api.h"

CALL(cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags), event_create(event, flags))
CALL(cudaEventCreate(cudaEvent_t *event), event_create(event, cudaEventDefault))
CALL(cudaEventDestroy(cudaEvent_t event), event_destroy(event))
CALL(cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags),
     event_submit_record(event, stream, flags))
CALL(cudaEventRecord(cudaEvent_t event, cudaStream_t stream),
     event_submit_record(event, stream, cudaEventRecordDefault))
CALL(cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags),
     event_submit_wait(stream, event, flags))
CALL(cudaEventSynchronize(cudaEvent_t event), event_synchronize(event))
CALL(cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end), event_elapsed_ms(ms, start, end))

/* A host function may ask this. */
cudaError_t cudaEventQuery(cudaEvent_t event)
{
    RUNTIME_ENTRY;
    return reply(event_query(event));
}
