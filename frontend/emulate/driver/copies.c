#include "frontend/emulate/driver/copies.h"

#include "frontend/emulate/runtime/copies.h"

/* Defines a call and its asynchronous form. `status` uses `hStream` and `blocking`. */
#define CALLS(name, asynchronous_name, status, ...)           \
    CUresult name(__VA_ARGS__)                                \
    {                                                         \
        DRIVER_ENTRY;                                         \
        CUstream hStream = NULL;                              \
        const enum blocking blocking = SYNCHRONOUS;           \
        RESULT_IF_REFUSED(driver_admit(NEEDS_CONTEXT));       \
        return result_of_status(status);                      \
    }                                                         \
    CUresult asynchronous_name(__VA_ARGS__, CUstream hStream) \
    {                                                         \
        DRIVER_ENTRY;                                         \
        const enum blocking blocking = ASYNCHRONOUS;          \
        RESULT_IF_REFUSED(driver_admit(NEEDS_CONTEXT));       \
        return result_of_status(status);                      \
    }

#define copy_bytes(to, from, direction) \
    transfer_submit(transfer_of_bytes((to), (from), ByteCount, (direction)), hStream, blocking)

CALLS(cuMemcpy, cuMemcpyAsync, copy_bytes(as_pointer(dst), as_pointer(src), ANY_DIRECTION), CUdeviceptr dst,
      CUdeviceptr src, size_t ByteCount)
CALLS(cuMemcpyHtoD, cuMemcpyHtoDAsync, copy_bytes(as_pointer(dstDevice), srcHost, HOST_TO_DEVICE),
      CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
CALLS(cuMemcpyDtoH, cuMemcpyDtoHAsync, copy_bytes(dstHost, as_pointer(srcDevice), DEVICE_TO_HOST), void *dstHost,
      CUdeviceptr srcDevice, size_t ByteCount)
CALLS(cuMemcpyDtoD, cuMemcpyDtoDAsync, copy_bytes(as_pointer(dstDevice), as_pointer(srcDevice), DEVICE_TO_DEVICE),
      CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount)
CALLS(cuMemcpyPeer, cuMemcpyPeerAsync,
      ((void)dstContext, (void)srcContext, copy_bytes(as_pointer(dstDevice), as_pointer(srcDevice), DEVICE_TO_DEVICE)),
      CUdeviceptr dstDevice, CUcontext dstContext, CUdeviceptr srcDevice, CUcontext srcContext, size_t ByteCount)

DRIVER_CALL(cuMemcpyBatchAsync(CUdeviceptr *dsts, CUdeviceptr *srcs, size_t *sizes, size_t count,
                               CUmemcpyAttributes *attrs, size_t *attrsIdxs, size_t numAttrs, CUstream hStream),
            twin(cudaMemcpyBatchAsync((void **)dsts, (const void **)srcs, sizes, count,
                                      (struct cudaMemcpyAttributes *)attrs, attrsIdxs, numAttrs, hStream)))

static enum status check_memory_type(CUmemorytype type)
{
    if (type == CU_MEMORYTYPE_ARRAY)
        core_unsupported("a copy to or from a CUDA array");
    return check_range("a memory type", (int)type, CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_UNIFIED);
}

enum status volume_of_copy(const CUDA_MEMCPY3D *copy, struct cudaMemcpy3DParms *volume)
{
    if (!copy)
        return refuse_null();
    RETURN_IF_REFUSED(check_memory_type(copy->srcMemoryType));
    RETURN_IF_REFUSED(check_memory_type(copy->dstMemoryType));
    bool is_from_host = copy->srcMemoryType == CU_MEMORYTYPE_HOST,
         is_to_host = copy->dstMemoryType == CU_MEMORYTYPE_HOST;
    bool is_unified = copy->srcMemoryType == CU_MEMORYTYPE_UNIFIED || copy->dstMemoryType == CU_MEMORYTYPE_UNIFIED;
    const enum cudaMemcpyKind kinds[2][2] = {{cudaMemcpyDeviceToDevice, cudaMemcpyDeviceToHost},
                                             {cudaMemcpyHostToDevice, cudaMemcpyHostToHost}};
    *volume = (struct cudaMemcpy3DParms){
        .srcPos = {copy->srcXInBytes, copy->srcY, copy->srcZ},
        .srcPtr = {is_from_host ? (void *)copy->srcHost : as_pointer(copy->srcDevice), copy->srcPitch,
                   .ysize = copy->srcHeight},
        .dstPos = {copy->dstXInBytes, copy->dstY, copy->dstZ},
        .dstPtr = {is_to_host ? copy->dstHost : as_pointer(copy->dstDevice), copy->dstPitch, .ysize = copy->dstHeight},
        .extent = {copy->WidthInBytes, copy->Height, copy->Depth},
        .kind = is_unified ? cudaMemcpyDefault : kinds[is_from_host][is_to_host]};
    return STATUS_OK;
}

static enum status copy_volume(const CUDA_MEMCPY3D *copy, CUstream stream, enum blocking blocking)
{
    struct cudaMemcpy3DParms volume;
    RETURN_IF_REFUSED(volume_of_copy(copy, &volume));
    return submit_volume(&volume, stream, blocking);
}

#define SAME_SIDE(side)                                                                                           \
    .side##XInBytes = rows->side##XInBytes, .side##Y = rows->side##Y, .side##MemoryType = rows->side##MemoryType, \
    .side##Host = rows->side##Host, .side##Device = rows->side##Device, .side##Pitch = rows->side##Pitch

static enum status copy_rows(const CUDA_MEMCPY2D *rows, CUstream stream, enum blocking blocking)
{
    if (!rows)
        return refuse_null();
    CUDA_MEMCPY3D copy = {SAME_SIDE(src), SAME_SIDE(dst), .WidthInBytes = rows->WidthInBytes, .Height = rows->Height,
                          .Depth = 1};
    return copy_volume(&copy, stream, blocking);
}

CALLS(cuMemcpy2D, cuMemcpy2DAsync, copy_rows(pCopy, hStream, blocking), const CUDA_MEMCPY2D *pCopy)
CALLS(cuMemcpy3D, cuMemcpy3DAsync, copy_volume(pCopy, hStream, blocking), const CUDA_MEMCPY3D *pCopy)
DRIVER_CALL(cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *pCopy), copy_rows(pCopy, NULL, SYNCHRONOUS))

static enum status fill_rows(struct cudaMemsetParams fill, CUstream stream, enum blocking blocking)
{
    struct transfer transfer;
    if (fill.height > 1 && fill.pitch % fill.elementSize)
        return refuse(STATUS_INVALID_VALUE, "the pitch must be a multiple of an element's %u B", fill.elementSize);
    RETURN_IF_REFUSED(transfer_of_memset(&fill, &transfer));
    return transfer_submit(transfer, stream, blocking);
}

#define fill(value, pitch, width, height)                                                                           \
    fill_rows((struct cudaMemsetParams){as_pointer(dstDevice), (pitch), (value), sizeof(value), (width), (height)}, \
              hStream, blocking)

#define FILLING_CALLS(bits, type, value)                                                                              \
    CALLS(cuMemsetD##bits, cuMemsetD##bits##Async, fill(value, 0, N, 1), CUdeviceptr dstDevice, type value, size_t N) \
    CALLS(cuMemsetD2D##bits, cuMemsetD2D##bits##Async, fill(value, dstPitch, Width, Height), CUdeviceptr dstDevice,   \
          size_t dstPitch, type value, size_t Width, size_t Height)

FILLING_CALLS(8, unsigned char, uc)
FILLING_CALLS(16, unsigned short, us)
FILLING_CALLS(32, unsigned, ui)

/* A word at a time, the low one first. */
static enum status write_value(CUstream stream, CUdeviceptr address, uint64_t value, unsigned bytes, unsigned flags)
{
    RETURN_IF_REFUSED(check_flags(flags, CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER));
    if (address % bytes)
        return refuse(STATUS_INVALID_VALUE, "the address must be a multiple of %u", bytes);
    for (unsigned at = 0; at < bytes; at += sizeof(uint32_t)) {
        struct cudaMemsetParams word = {as_pointer(address + at), 0, (uint32_t)(value >> 8 * at),
                                        sizeof(uint32_t),         1, 1};
        RETURN_IF_REFUSED(fill_rows(word, stream, ASYNCHRONOUS));
    }
    return STATUS_OK;
}

DRIVER_CALL(cuStreamWriteValue32(CUstream stream, CUdeviceptr addr, cuuint32_t value, unsigned flags),
            write_value(stream, addr, value, sizeof value, flags))
DRIVER_CALL(cuStreamWriteValue64(CUstream stream, CUdeviceptr addr, cuuint64_t value, unsigned flags),
            write_value(stream, addr, value, sizeof value, flags))
