/* Allocating and freeing memory. */
#include "frontend/emulate/core/memory.h"
#include "frontend/emulate/runtime/api.h"

CALL(cudaMalloc(void **devPtr, size_t size), memory_allocate(devPtr, size, ALLOCATION_DEVICE, 0))
CALL(cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height),
     memory_allocate_rows(devPtr, pitch, width, height))

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pitchedDevPtr, struct cudaExtent extent)
{
    RUNTIME_CALL;
    size_t rows;
    if (!pitchedDevPtr)
        return reply(refuse_null());
    pitchedDevPtr->xsize = extent.width;
    pitchedDevPtr->ysize = extent.height;
    return cudaMallocPitch(&pitchedDevPtr->ptr, &pitchedDevPtr->pitch, extent.width,
                           __builtin_mul_overflow(extent.height, extent.depth, &rows) ? SIZE_MAX : rows);
}

CALL(cudaMallocManaged(void **devPtr, size_t size, unsigned flags), memory_allocate_managed(devPtr, size, flags))

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(
        check_flags(size ? flags : 0, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
    return reply(memory_allocate(pHost, size, ALLOCATION_PINNED, flags));
}

CALL(cudaMallocHost(void **ptr, size_t size), memory_allocate(ptr, size, ALLOCATION_PINNED, cudaHostAllocDefault))
CALL(cudaFree(void *devPtr), memory_release(devPtr, ALLOCATION_DEVICE, ALLOCATION_MANAGED, "cudaMalloc"))
CALL(cudaFreeHost(void *ptr), memory_release(ptr, ALLOCATION_PINNED, ALLOCATION_PINNED, "cudaMallocHost"))
CALL(cudaHostRegister(void *ptr, size_t size, unsigned flags), memory_register(ptr, size, flags))
CALL(cudaHostUnregister(void *ptr), memory_unregister(ptr))
CALL(cudaHostGetFlags(unsigned *pFlags, void *pHost), memory_host_flags(pFlags, pHost))

cudaError_t cudaHostGetDevicePointer(void **pDevice, void *pHost, unsigned flags)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(check_flags(flags, 0));
    core_note_once("a kernel's accesses to mapped host memory are timed as if it were on the GPU");
    REPLY_IF_REFUSED(memory_host_flags(&flags, pHost));
    return reply(answer(pDevice, pHost));
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    enum memory_type type = memory_type((uintptr_t)ptr);
    bool is_known = type != MEMORY_UNREGISTERED;
    struct cudaPointerAttributes found = {.type = (enum cudaMemoryType)type,
                                          .device = is_known ? 0 : cudaInvalidDeviceId,
                                          .devicePointer = is_known ? (void *)ptr : NULL,
                                          .hostPointer = type == MEMORY_DEVICE ? NULL : (void *)ptr};
    return reply(answer(attributes, found));
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    RUNTIME_CALL;
    if (free)
        *free = memory_free_bytes();
    if (total)
        *total = dram_visible_bytes(&core.settings.arch.dram);
    return cudaSuccess;
}
