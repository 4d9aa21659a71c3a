/* Compares what capture assumes of newer releases with the headers at hand. It only has to compile. */
#include "frontend/capture/inject/calls.h"

#include <stddef.h>

#define SAME_ID(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #theirs)
#define SAME_IDS(ours, name)                       \
    SAME_ID(ours, CUPTI_DRIVER_TRACE_CBID_##name); \
    SAME_ID((ours) + 1, CALL(name##_ptsz))
#define SAME_PLACE(ours, field, theirs, their_field) \
    _Static_assert(offsetof(ours, field) == offsetof(theirs, their_field), #theirs " " #their_field)

SAME_PLACE(CUlaunchAttributeValue, programmaticEvent.event, CUlaunchAttributeValue, launchCompletionEvent.event);
SAME_PLACE(CUstreamBatchMemOpParams, waitValue.address, CUstreamBatchMemOpParams, writeValue.address);
SAME_PLACE(CUstreamBatchMemOpParams, waitValue.value, CUstreamBatchMemOpParams, writeValue.value);
SAME_PLACE(struct context_event_call, event, cuGreenCtxWaitEvent_params, hEvent);

#define SAME_BATCH(stream, theirs)                                  \
    SAME_PLACE(struct copy_batch_call, destinations, theirs, dsts); \
    SAME_PLACE(struct copy_batch_call, sources, theirs, srcs);      \
    SAME_PLACE(struct copy_batch_call, bytes, theirs, sizes);       \
    SAME_PLACE(struct copy_batch_call, count, theirs, count);       \
    SAME_PLACE(struct copy_batch_call, stream, theirs, hStream)
#define SAME_BOX_BATCH(stream, theirs)                        \
    SAME_PLACE(struct box_batch_call, count, theirs, numOps); \
    SAME_PLACE(struct box_batch_call, boxes, theirs, opList); \
    SAME_PLACE(struct box_batch_call, stream, theirs, hStream)

#define SAME_TIMES(ours, theirs)                  \
    SAME_PLACE(ours, start, theirs, start);       \
    SAME_PLACE(ours, end, theirs, end);           \
    SAME_PLACE(ours, streamId, theirs, streamId); \
    SAME_PLACE(ours, correlationId, theirs, correlationId)
#define SAME_COPY(ours, theirs) \
    SAME_TIMES(ours, theirs);   \
    SAME_PLACE(ours, bytes, theirs, bytes)
#define SAME_KERNEL(theirs)                                    \
    SAME_TIMES(CUpti_ActivityKernel9, theirs);                 \
    SAME_PLACE(CUpti_ActivityKernel9, gridX, theirs, gridX);   \
    SAME_PLACE(CUpti_ActivityKernel9, blockZ, theirs, blockZ); \
    SAME_PLACE(CUpti_ActivityKernel9, name, theirs, name)

#if CUDA_VERSION >= 12080
SAME_ID(LAUNCH_ATTRIBUTE_CARVEOUT, CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
SAME_ID(CALL_CONTEXT_RECORD_EVENT, CALL(cuCtxRecordEvent));
SAME_ID(CALL_CONTEXT_WAIT_EVENT, CALL(cuCtxWaitEvent));
SAME_PLACE(struct context_event_call, event, cuCtxRecordEvent_params, hEvent);
SAME_PLACE(struct context_event_call, event, cuCtxWaitEvent_params, hEvent);
SAME_IDS(CALL_COPY_BATCH, cuMemcpyBatchAsync);
SAME_IDS(CALL_BOX_BATCH, cuMemcpy3DBatchAsync);
SAME_BATCH(v1.stream, cuMemcpyBatchAsync_ptsz_params);
SAME_BOX_BATCH(v1.stream, cuMemcpy3DBatchAsync_ptsz_params);
SAME_ID(BOX_END_IS_ARRAY, CU_MEMCPY_OPERAND_TYPE_ARRAY);
SAME_ID(sizeof(struct box_copy), sizeof(CUDA_MEMCPY3D_BATCH_OP));
SAME_PLACE(struct box_copy, source.address, CUDA_MEMCPY3D_BATCH_OP, src.op.ptr.ptr);
SAME_PLACE(struct box_copy, destination.array, CUDA_MEMCPY3D_BATCH_OP, dst.op.array.array);
SAME_PLACE(struct box_copy, width, CUDA_MEMCPY3D_BATCH_OP, extent.width);
SAME_COPY(CUpti_ActivityMemcpy5, CUpti_ActivityMemcpy6);
#endif

#if CUDA_VERSION >= 13000
SAME_ID(CALL_CONTEXT_SYNCHRONIZE_V2, CALL(cuCtxSynchronize_v2));
SAME_IDS(CALL_COPY_BATCH_V2, cuMemcpyBatchAsync_v2);
SAME_IDS(CALL_BOX_BATCH_V2, cuMemcpy3DBatchAsync_v2);
SAME_BATCH(v2.stream, cuMemcpyBatchAsync_v2_params);
SAME_BOX_BATCH(v2.stream, cuMemcpy3DBatchAsync_v2_params);
SAME_KERNEL(CUpti_ActivityKernel10);
#endif

#if CUDA_VERSION >= 13050
SAME_IDS(CALL_COPY_WITH_ATTRIBUTES, cuMemcpyWithAttributesAsync);
SAME_IDS(CALL_BOX_WITH_ATTRIBUTES, cuMemcpy3DWithAttributesAsync);
SAME_PLACE(struct copy_with_attributes_call, source, cuMemcpyWithAttributesAsync_params, src);
SAME_PLACE(struct copy_with_attributes_call, bytes, cuMemcpyWithAttributesAsync_params, size);
SAME_PLACE(struct copy_with_attributes_call, stream, cuMemcpyWithAttributesAsync_params, hStream);
SAME_PLACE(struct box_with_attributes_call, stream, cuMemcpy3DWithAttributesAsync_params, hStream);
SAME_KERNEL(CUpti_ActivityKernel13);
SAME_COPY(CUpti_ActivityMemcpy5, CUpti_ActivityMemcpy7);
SAME_COPY(CUpti_ActivityMemcpyPtoP4, CUpti_ActivityMemcpyPtoP5);
SAME_COPY(CUpti_ActivityMemset4, CUpti_ActivityMemset5);
#endif
