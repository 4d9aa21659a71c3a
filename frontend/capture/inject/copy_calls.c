/* Every kind of call becomes two ends and a size. A pitched copy is kept as one of the same number of bytes from its
 * first address, and a batch as its copies one after another. */
#include "frontend/capture/inject/copy_calls.h"

#include "frontend/capture/inject/omissions.h"

#define UNKNOWN_BYTES UINT64_MAX

static uint64_t end_of(CUmemorytype type, const void *host, CUdeviceptr device, uint64_t offset_bytes)
{
    if (type == CU_MEMORYTYPE_ARRAY)
        return IN_AN_ARRAY;
    return (type == CU_MEMORYTYPE_HOST ? (uintptr_t)host : device) + offset_bytes;
}

#define END(copy, side, rows)                                                  \
    end_of((copy)->side##MemoryType, (copy)->side##Host, (copy)->side##Device, \
           (copy)->side##XInBytes + ((copy)->side##Y + (rows)) * (copy)->side##Pitch)
#define VOLUME(copy, stream)                                             \
    ((struct transfer){END(copy, dst, (copy)->dstZ * (copy)->dstHeight), \
                       END(copy, src, (copy)->srcZ * (copy)->srcHeight), \
                       (copy)->WidthInBytes * (copy)->Height * (copy)->Depth, (stream)})

static struct transfer of_plane(const CUDA_MEMCPY2D *copy, CUstream stream)
{
    return (struct transfer){END(copy, dst, 0), END(copy, src, 0), copy->WidthInBytes * copy->Height, stream};
}

struct transfer transfer_of_volume(const CUDA_MEMCPY3D *copy, CUstream stream)
{
    return VOLUME(copy, stream);
}

static struct transfer of_peer_volume(const CUDA_MEMCPY3D_PEER *copy, CUstream stream)
{
    return VOLUME(copy, stream);
}

/* 0 for the formats of video and compressed textures. */
static uint64_t element_bytes(CUarray array)
{
    CUDA_ARRAY3D_DESCRIPTOR shape = {0};
    cuda.cuArray3DGetDescriptor(&shape, array);
    switch (shape.Format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
        return shape.NumChannels;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
        return sizeof(uint16_t) * shape.NumChannels;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
        return sizeof(uint32_t) * shape.NumChannels;
    default:
        return 0;
    }
}

static struct transfer of_box(const struct box_copy *box, CUstream stream)
{
    const struct box_end *to = &box->destination, *from = &box->source;
    bool fills_array = to->type == BOX_END_IS_ARRAY, reads_array = from->type == BOX_END_IS_ARRAY;
    uint64_t unit_bytes = fills_array || reads_array ? element_bytes(fills_array ? to->array : from->array) : 1;
    return (struct transfer){fills_array ? IN_AN_ARRAY : to->address, reads_array ? IN_AN_ARRAY : from->address,
                             unit_bytes ? unit_bytes * box->width * box->height * box->depth : UNKNOWN_BYTES, stream};
}

static struct transfer of_box_with_attributes(const struct box_with_attributes_call *call)
{
    return of_box(call->box, call->stream);
}

static struct transfer of_copy_with_attributes(const struct copy_with_attributes_call *call)
{
    return (struct transfer){call->destination, call->source, call->bytes, call->stream};
}

/* Each row names the call, whose parameters are `p`, and says what it moves. */
#define ROW(cases, name, ...)                          \
    cases(name) :                                      \
    {                                                  \
        const name##_params *p = call->functionParams; \
        return __VA_ARGS__;                            \
    }
#define LINEAR(to, from, stream)                                 \
    (struct transfer)                                            \
    {                                                            \
        (uintptr_t)(to), (uintptr_t)(from), p->ByteCount, stream \
    }
#define FILL(bytes, stream)                    \
    (struct transfer)                          \
    {                                          \
        p->dstDevice, NO_SOURCE, bytes, stream \
    }

static struct transfer transfer_of(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    /* clang-format off */
    switch (id) {
    ROW(CASE_BLOCKING, cuMemcpy, LINEAR(p->dst, p->src, NULL))
    ROW(CASE_BLOCKING, cuMemcpyHtoD_v2, LINEAR(p->dstDevice, p->srcHost, NULL))
    ROW(CASE_BLOCKING, cuMemcpyDtoH_v2, LINEAR(p->dstHost, p->srcDevice, NULL))
    ROW(CASE_BLOCKING, cuMemcpyDtoD_v2, LINEAR(p->dstDevice, p->srcDevice, NULL))
    ROW(CASE_BLOCKING, cuMemcpyPeer, LINEAR(p->dstDevice, p->srcDevice, NULL))
    ROW(CASE_BLOCKING, cuMemcpyHtoA_v2, LINEAR(IN_AN_ARRAY, p->srcHost, NULL))
    ROW(CASE_BLOCKING, cuMemcpyDtoA_v2, LINEAR(IN_AN_ARRAY, p->srcDevice, NULL))
    ROW(CASE_BLOCKING, cuMemcpyAtoH_v2, LINEAR(p->dstHost, IN_AN_ARRAY, NULL))
    ROW(CASE_BLOCKING, cuMemcpyAtoD_v2, LINEAR(p->dstDevice, IN_AN_ARRAY, NULL))
    ROW(CASE_BLOCKING, cuMemcpyAtoA_v2, LINEAR(IN_AN_ARRAY, IN_AN_ARRAY, NULL))
    ROW(CASE_BLOCKING, cuMemcpy2D_v2, of_plane(p->pCopy, NULL))
    ROW(CASE_BLOCKING, cuMemcpy2DUnaligned_v2, of_plane(p->pCopy, NULL))
    ROW(CASE_BLOCKING, cuMemcpy3D_v2, transfer_of_volume(p->pCopy, NULL))
    ROW(CASE_BLOCKING, cuMemcpy3DPeer, of_peer_volume(p->pCopy, NULL))
    ROW(CASE_BLOCKING, cuMemsetD8_v2, FILL(p->N, NULL))
    ROW(CASE_BLOCKING, cuMemsetD16_v2, FILL(2 * p->N, NULL))
    ROW(CASE_BLOCKING, cuMemsetD32_v2, FILL(4 * p->N, NULL))
    ROW(CASE_BLOCKING, cuMemsetD2D8_v2, FILL(p->Width * p->Height, NULL))
    ROW(CASE_BLOCKING, cuMemsetD2D16_v2, FILL(2 * p->Width * p->Height, NULL))
    ROW(CASE_BLOCKING, cuMemsetD2D32_v2, FILL(4 * p->Width * p->Height, NULL))
    ROW(CASE_STREAMED, cuMemcpyAsync, LINEAR(p->dst, p->src, p->hStream))
    ROW(CASE_STREAMED, cuMemcpyHtoDAsync_v2, LINEAR(p->dstDevice, p->srcHost, p->hStream))
    ROW(CASE_STREAMED, cuMemcpyDtoHAsync_v2, LINEAR(p->dstHost, p->srcDevice, p->hStream))
    ROW(CASE_STREAMED, cuMemcpyDtoDAsync_v2, LINEAR(p->dstDevice, p->srcDevice, p->hStream))
    ROW(CASE_STREAMED, cuMemcpyPeerAsync, LINEAR(p->dstDevice, p->srcDevice, p->hStream))
    ROW(CASE_STREAMED, cuMemcpyHtoAAsync_v2, LINEAR(IN_AN_ARRAY, p->srcHost, p->hStream))
    ROW(CASE_STREAMED, cuMemcpyAtoHAsync_v2, LINEAR(p->dstHost, IN_AN_ARRAY, p->hStream))
    ROW(CASE_STREAMED, cuMemcpy2DAsync_v2, of_plane(p->pCopy, p->hStream))
    ROW(CASE_STREAMED, cuMemcpy3DAsync_v2, transfer_of_volume(p->pCopy, p->hStream))
    ROW(CASE_STREAMED, cuMemcpy3DPeerAsync, of_peer_volume(p->pCopy, p->hStream))
    ROW(CASE_STREAMED, cuMemsetD8Async, FILL(p->N, p->hStream))
    ROW(CASE_STREAMED, cuMemsetD16Async, FILL(2 * p->N, p->hStream))
    ROW(CASE_STREAMED, cuMemsetD32Async, FILL(4 * p->N, p->hStream))
    ROW(CASE_STREAMED, cuMemsetD2D8Async, FILL(p->Width * p->Height, p->hStream))
    ROW(CASE_STREAMED, cuMemsetD2D16Async, FILL(2 * p->Width * p->Height, p->hStream))
    ROW(CASE_STREAMED, cuMemsetD2D32Async, FILL(4 * p->Width * p->Height, p->hStream))
    CASE_NEWER(CALL_COPY_WITH_ATTRIBUTES):
        return of_copy_with_attributes(call->functionParams);
    CASE_NEWER(CALL_BOX_WITH_ATTRIBUTES):
        return of_box_with_attributes(call->functionParams);
    default:
        return (struct transfer){.bytes = UNKNOWN_BYTES};
    }
    /* clang-format on */
}

static void add_call(const CUpti_CallbackData *call, struct transfer transfer)
{
    struct target target;
    if (!transfer.bytes || !recording_enter(call_stream(call, transfer.stream), &target))
        return;
    if (transfer.bytes == UNKNOWN_BYTES)
        omissions_mark_once(&target, call->functionName, "capture cannot tell what it moves");
    else
        copies_add(&target, transfer, strstr(call->functionName, "Async"));
    recording_unlock();
}

static void add_batch(const CUpti_CallbackData *call, bool is_v2)
{
    const struct copy_batch_call *batch = call->functionParams;
    for (size_t i = 0; i < batch->count; i++)
        add_call(call, (struct transfer){batch->destinations[i], batch->sources[i], batch->bytes[i],
                                         is_v2 ? batch->v2.stream : batch->v1.stream});
}

static void add_box_batch(const CUpti_CallbackData *call, bool is_v2)
{
    const struct box_batch_call *batch = call->functionParams;
    for (size_t i = 0; i < batch->count; i++)
        add_call(call, of_box(&batch->boxes[i], is_v2 ? batch->v2.stream : batch->v1.stream));
}

static void add_serialized(const CUpti_CallbackData *call, struct transfer transfer, CUcontext to, CUcontext from)
{
    struct target target;
    if (transfer.bytes && recording_enter(call_stream(call, NULL), &target)) {
        copies_add_serialized(&target, transfer, to, from);
        recording_unlock();
    }
}

void copy_calls_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    if (!call_has_succeeded(call) || !recording_is_open())
        return;
    /* clang-format off */
    switch (id) {
    CASE_NEWER(CALL_COPY_BATCH):
    CASE_NEWER(CALL_COPY_BATCH_V2):
        add_batch(call, id >= CALL_COPY_BATCH_V2);
        break;
    CASE_NEWER(CALL_BOX_BATCH):
    CASE_NEWER(CALL_BOX_BATCH_V2):
        add_box_batch(call, id >= CALL_BOX_BATCH_V2);
        break;
    CASE_BLOCKING(cuMemcpyPeer):
        add_serialized(call, transfer_of(id, call), PARAMETERS(cuMemcpyPeer)->dstContext,
                       PARAMETERS(cuMemcpyPeer)->srcContext);
        break;
    CASE_BLOCKING(cuMemcpy3DPeer):
        add_serialized(call, transfer_of(id, call), PARAMETERS(cuMemcpy3DPeer)->pCopy->dstContext,
                       PARAMETERS(cuMemcpy3DPeer)->pCopy->srcContext);
        break;
    default:
        add_call(call, transfer_of(id, call));
    }
    /* clang-format on */
}
