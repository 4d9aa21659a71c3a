/* Calls that steer where memory lies or is kept, and change no result: prefetches, advice and pools. */
#include "frontend/emulate/runtime/memory.h"
#include "frontend/emulate/runtime/streams.h"

struct CUmemPoolHandle_st {
    uint64_t release_threshold_bytes;
};

static struct CUmemPoolHandle_st default_pool, *current_pool = &default_pool;

static cudaError_t check_managed(const void *pointer, cudaStream_t stream)
{
    if (memory_type((uintptr_t)pointer) != cudaMemoryTypeManaged)
        return refuse(cudaErrorInvalidValue, "%p is not managed memory", pointer);
    return stream_find(stream) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, struct cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream)
{
    RUNTIME_CALL;
    (void)count, (void)location, (void)flags;
    return check_managed(devPtr, stream);
}

cudaError_t cudaMemAdvise(const void *devPtr, size_t count, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location)
{
    RUNTIME_CALL;
    (void)count, (void)advice, (void)location;
    return check_managed(devPtr, NULL);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *devPtr, size_t length, unsigned flags)
{
    RUNTIME_CALL;
    (void)length, (void)flags;
    return check_managed(devPtr, stream);
}

cudaError_t cudaCtxResetPersistingL2Cache(void)
{
    return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *memPool, int device)
{
    RUNTIME_CALL;
    cudaError_t status = cudaSetDevice(device);
    return status ? status : answer(memPool, &default_pool);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *memPool, int device)
{
    RUNTIME_CALL;
    cudaError_t status = cudaSetDevice(device);
    return status ? status : answer(memPool, current_pool);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t memPool)
{
    RUNTIME_CALL;
    current_pool = memPool ? memPool : current_pool;
    return memPool ? cudaSetDevice(device) : refuse_null();
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const struct cudaMemPoolProps *poolProps)
{
    RUNTIME_CALL;
    if (!memPool || !poolProps)
        return refuse_null();
    if (poolProps->location.type != cudaMemLocationTypeDevice)
        runtime_unsupported("a memory pool on the host");
    *memPool = must_have(calloc(1, sizeof **memPool));
    return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t memPool)
{
    RUNTIME_CALL;
    if (!memPool || memPool == &default_pool)
        return refuse(cudaErrorInvalidValue, "only a pool from cudaMemPoolCreate can be destroyed");
    current_pool = current_pool == memPool ? &default_pool : current_pool;
    free(memPool);
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
    RUNTIME_CALL;
    if (!memPool || !value)
        return refuse_null();
    if (attr == cudaMemPoolAttrReleaseThreshold)
        memPool->release_threshold_bytes = *(const uint64_t *)value;
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
    RUNTIME_CALL;
    if (attr != cudaMemPoolAttrReleaseThreshold)
        runtime_unsupported("cudaMemPoolGetAttribute for more than the release threshold");
    return memPool ? answer((uint64_t *)value, memPool->release_threshold_bytes) : refuse_null();
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep)
{
    RUNTIME_CALL;
    (void)minBytesToKeep;
    return memPool ? cudaSuccess : refuse_null();
}

cudaError_t cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t memPool, cudaStream_t stream)
{
    RUNTIME_CALL;
    return memPool ? cudaMallocAsync(ptr, size, stream) : refuse_null();
}
