/* Every kind of call becomes two ends and a size. The driver says which memory each end is; a pitched copy is kept as
 * one of the same number of bytes from its first address. */
#include "frontend/capture/inject/copies.h"

#include "frontend/capture/inject/waits.h"

#include <stdint.h>

#define IN_AN_ARRAY UINT64_MAX /* a CUDA array, which has no address */
#define NO_SOURCE 0            /* a memset */

struct transfer {
    uint64_t destination, source, bytes;
    CUstream stream;
};

enum memory { MEMORY_PAGEABLE, MEMORY_PINNED, MEMORY_DEVICE };

static enum memory memory_at(uint64_t address)
{
    unsigned type = 0;
    if (address == IN_AN_ARRAY)
        return MEMORY_DEVICE;
    if (cuda.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) != CUDA_SUCCESS)
        return MEMORY_PAGEABLE;
    return type == CU_MEMORYTYPE_HOST ? MEMORY_PINNED : MEMORY_DEVICE;
}

static uint64_t device_address(uint64_t address, enum memory memory)
{
    return memory == MEMORY_DEVICE && address != IN_AN_ARRAY ? address : 0;
}

/* False if the GPU has no part in it. */
static bool describe(struct transfer transfer, struct copy *copy)
{
    enum memory to = memory_at(transfer.destination);
    enum memory from = transfer.source == NO_SOURCE ? MEMORY_PAGEABLE : memory_at(transfer.source);
    *copy = (struct copy){COPY_DEVICE_TO_HOST, device_address(transfer.destination, to),
                          device_address(transfer.source, from), transfer.bytes,
                          .host_is_pinned = to == MEMORY_PINNED || from == MEMORY_PINNED};
    if (transfer.source == NO_SOURCE)
        copy->kind = COPY_MEMSET;
    else if (to == MEMORY_DEVICE)
        copy->kind = from == MEMORY_DEVICE ? COPY_DEVICE_TO_DEVICE : COPY_HOST_TO_DEVICE;
    return transfer.bytes && (to == MEMORY_DEVICE || from == MEMORY_DEVICE);
}

/* The host waits for a copy with its own memory, unless that is pinned or only staged by an asynchronous call. */
static void add(const struct target *target, struct transfer transfer, bool is_asynchronous)
{
    struct operation operation = {.kind = OPERATION_COPY};
    if (!describe(transfer, &operation.copy))
        return;
    recording_place(target, &operation);
    recording_add(&operation);
    bool fills_host = operation.copy.kind == COPY_DEVICE_TO_HOST;
    if (is_asynchronous ? fills_host && !operation.copy.host_is_pinned && !target->graph_launch
                        : fills_host || operation.copy.kind == COPY_HOST_TO_DEVICE)
        waits_host_for_stream(target);
}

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

static struct transfer of_volume(const CUDA_MEMCPY3D *copy, CUstream stream)
{
    return VOLUME(copy, stream);
}

static struct transfer of_peer_volume(const CUDA_MEMCPY3D_PEER *copy, CUstream stream)
{
    return VOLUME(copy, stream);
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
    ROW(CASE_BLOCKING, cuMemcpy3D_v2, of_volume(p->pCopy, NULL))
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
    ROW(CASE_STREAMED, cuMemcpy3DAsync_v2, of_volume(p->pCopy, p->hStream))
    ROW(CASE_STREAMED, cuMemcpy3DPeerAsync, of_peer_volume(p->pCopy, p->hStream))
    ROW(CASE_STREAMED, cuMemsetD8Async, FILL(p->N, p->hStream))
    ROW(CASE_STREAMED, cuMemsetD16Async, FILL(2 * p->N, p->hStream))
    ROW(CASE_STREAMED, cuMemsetD32Async, FILL(4 * p->N, p->hStream))
    ROW(CASE_STREAMED, cuMemsetD2D8Async, FILL(p->Width * p->Height, p->hStream))
    ROW(CASE_STREAMED, cuMemsetD2D16Async, FILL(2 * p->Width * p->Height, p->hStream))
    ROW(CASE_STREAMED, cuMemsetD2D32Async, FILL(4 * p->Width * p->Height, p->hStream))
    default:
        return (struct transfer){0};
    }
    /* clang-format on */
}

static void add_call(const CUpti_CallbackData *call, struct transfer transfer)
{
    struct target target;
    if (transfer.bytes && recording_enter(call_stream(call, transfer.stream), &target)) {
        add(&target, transfer, strstr(call->functionName, "Async"));
        recording_unlock();
    }
}

void copies_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    if (!call_has_succeeded(call) || !recording_is_open())
        return;
    if (id != CALL(cuMemcpyBatchAsync_v2) && id != CALL(cuMemcpyBatchAsync_v2_ptsz)) {
        add_call(call, transfer_of(id, call));
        return;
    }
    const cuMemcpyBatchAsync_v2_params *batch = call->functionParams;
    for (size_t i = 0; i < batch->count; i++)
        add_call(call, (struct transfer){batch->dsts[i], batch->srcs[i], batch->sizes[i], batch->hStream});
}

void copies_add_volume(const struct target *target, const CUDA_MEMCPY3D *volume)
{
    add(target, of_volume(volume, NULL), true);
}

void copies_add_memset(const struct target *target, uint64_t address, uint64_t bytes)
{
    add(target, (struct transfer){address, NO_SOURCE, bytes, NULL}, true);
}
