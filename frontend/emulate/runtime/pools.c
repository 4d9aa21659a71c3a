/* Stream-ordered allocations, and their pools. */
#include "frontend/emulate/core/pools.h"
#include "frontend/emulate/runtime/api.h"

static enum status check_device(int device)
{
    return device ? refuse(STATUS_INVALID_VALUE, "there is no device %d; one GPU is emulated", device) : STATUS_OK;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *memPool, int device)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(device_check(device));
    return reply(answer(memPool, &default_pool));
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *memPool, int device)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(check_device(device));
    return reply(answer(memPool, current_pool));
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t memPool)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(check_device(device));
    current_pool = memPool ? memPool : current_pool;
    return reply(memPool ? STATUS_OK : refuse_null());
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const struct cudaMemPoolProps *poolProps)
{
    RUNTIME_CALL;
    if (!memPool || !poolProps)
        return reply(refuse_null());
    enum cudaMemLocationType place = poolProps->location.type;
    if (poolProps->allocType == cudaMemAllocationTypeInvalid || place < cudaMemLocationTypeDevice ||
        place > cudaMemLocationTypeHostNuma)
        return reply(
            refuse(STATUS_INVALID_VALUE, "a pool needs a type of allocation, and a device or the host as its place"));
    if (place != cudaMemLocationTypeDevice || poolProps->allocType != cudaMemAllocationTypePinned)
        core_unsupported("a pool of host or managed memory");
    REPLY_IF_REFUSED(check_device(poolProps->location.id));
    *memPool = must_have(calloc(1, sizeof **memPool));
    (*memPool)->max_bytes = poolProps->maxSize;
    return cudaSuccess;
}

CALL(cudaMemPoolDestroy(cudaMemPool_t memPool), pool_destroy(memPool))

static bool is_about_reuse(enum cudaMemPoolAttr attribute)
{
    return attribute >= cudaMemPoolReuseFollowEventDependencies &&
           attribute <= cudaMemPoolReuseAllowInternalDependencies;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
    RUNTIME_CALL;
    if (!memPool || !value)
        return reply(refuse_null());
    if (is_about_reuse(attr))
        return reply(answer(&memPool->forbids_reuse[attr], !*(const int *)value));
    if (attr == cudaMemPoolAttrReleaseThreshold)
        return reply(answer(&memPool->release_threshold_bytes, *(const uint64_t *)value));
    if ((attr != cudaMemPoolAttrUsedMemHigh && attr != cudaMemPoolAttrReservedMemHigh) || *(const uint64_t *)value)
        return reply(refuse(STATUS_INVALID_VALUE, "attribute %d of a pool cannot be set to that", attr));
    if (attr == cudaMemPoolAttrUsedMemHigh)
        memPool->most_used_bytes = memPool->used_bytes;
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
    RUNTIME_CALL;
    if (!memPool)
        return reply(refuse_null());
    if (is_about_reuse(attr))
        return reply(answer((int *)value, !memPool->forbids_reuse[attr]));
    switch (attr) {
    case cudaMemPoolAttrReleaseThreshold:
        return reply(answer((uint64_t *)value, memPool->release_threshold_bytes));
    case cudaMemPoolAttrUsedMemCurrent:
        return reply(answer((uint64_t *)value, memPool->used_bytes));
    case cudaMemPoolAttrUsedMemHigh:
        return reply(answer((uint64_t *)value, memPool->most_used_bytes));
    case cudaMemPoolAttrReservedMemCurrent:
    case cudaMemPoolAttrReservedMemHigh:
        core_unsupported("cudaMemPoolGetAttribute for what a pool has reserved");
    default:
        return reply(refuse(STATUS_INVALID_VALUE, "a pool has no attribute %d", attr));
    }
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep)
{
    RUNTIME_CALL;
    (void)minBytesToKeep;
    return reply(memPool ? STATUS_OK : refuse_null());
}

CALL(cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t memPool, cudaStream_t stream),
     pool_allocate(ptr, size, memPool, stream))
CALL(cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream),
     pool_allocate(devPtr, size, current_pool, hStream))
CALL(cudaFreeAsync(void *devPtr, cudaStream_t hStream), pool_release(devPtr, hStream))
