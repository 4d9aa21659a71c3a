#include "frontend/emulate/runtime/pools.h"

#include "frontend/emulate/runtime/memory.h"
#include "frontend/emulate/runtime/streams.h"

static struct CUmemPoolHandle_st default_pool, *current_pool = &default_pool;

static cudaError_t check_device(int device)
{
    return device ? refuse(cudaErrorInvalidValue, "there is no device %d; one GPU is emulated", device) : cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *memPool, int device)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(cudaSetDevice(device));
    return answer(memPool, &default_pool);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *memPool, int device)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(check_device(device));
    return answer(memPool, current_pool);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t memPool)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(check_device(device));
    current_pool = memPool ? memPool : current_pool;
    return memPool ? cudaSuccess : refuse_null();
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const struct cudaMemPoolProps *poolProps)
{
    RUNTIME_CALL;
    if (!memPool || !poolProps)
        return refuse_null();
    enum cudaMemLocationType place = poolProps->location.type;
    if (poolProps->allocType == cudaMemAllocationTypeInvalid || place < cudaMemLocationTypeDevice ||
        place > cudaMemLocationTypeHostNuma)
        return refuse(cudaErrorInvalidValue,
                      "a pool needs a type of allocation, and a device or the host as its place");
    if (place != cudaMemLocationTypeDevice || poolProps->allocType != cudaMemAllocationTypePinned)
        runtime_unsupported("a pool of host or managed memory");
    RETURN_IF_REFUSED(check_device(poolProps->location.id));
    *memPool = must_have(calloc(1, sizeof **memPool));
    (*memPool)->max_bytes = poolProps->maxSize;
    return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t memPool)
{
    RUNTIME_CALL;
    if (!memPool || memPool == &default_pool)
        return refuse(cudaErrorInvalidValue, "only a pool from cudaMemPoolCreate can be destroyed");
    current_pool = current_pool == memPool ? &default_pool : current_pool;
    return cudaSuccess;
}

static bool is_about_reuse(enum cudaMemPoolAttr attribute)
{
    return attribute >= cudaMemPoolReuseFollowEventDependencies &&
           attribute <= cudaMemPoolReuseAllowInternalDependencies;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
    RUNTIME_CALL;
    if (!memPool || !value)
        return refuse_null();
    if (is_about_reuse(attr))
        return answer(&memPool->forbids_reuse[attr], !*(const int *)value);
    if (attr == cudaMemPoolAttrReleaseThreshold)
        return answer(&memPool->release_threshold_bytes, *(const uint64_t *)value);
    if ((attr != cudaMemPoolAttrUsedMemHigh && attr != cudaMemPoolAttrReservedMemHigh) || *(const uint64_t *)value)
        return refuse(cudaErrorInvalidValue, "attribute %d of a pool cannot be set to that", attr);
    if (attr == cudaMemPoolAttrUsedMemHigh)
        memPool->most_used_bytes = memPool->used_bytes;
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
    RUNTIME_CALL;
    if (!memPool)
        return refuse_null();
    if (is_about_reuse(attr))
        return answer((int *)value, !memPool->forbids_reuse[attr]);
    switch (attr) {
    case cudaMemPoolAttrReleaseThreshold:
        return answer((uint64_t *)value, memPool->release_threshold_bytes);
    case cudaMemPoolAttrUsedMemCurrent:
        return answer((uint64_t *)value, memPool->used_bytes);
    case cudaMemPoolAttrUsedMemHigh:
        return answer((uint64_t *)value, memPool->most_used_bytes);
    case cudaMemPoolAttrReservedMemCurrent:
    case cudaMemPoolAttrReservedMemHigh:
        runtime_unsupported("cudaMemPoolGetAttribute for what a pool has reserved");
    default:
        return refuse(cudaErrorInvalidValue, "a pool has no attribute %d", attr);
    }
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep)
{
    RUNTIME_CALL;
    (void)minBytesToKeep;
    return memPool ? cudaSuccess : refuse_null();
}

/* A stream-ordered call joins its stream's capture, and must not disturb any other. */
static cudaError_t check_stream(struct CUstream_st *stream)
{
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if (stream->capture.graph)
        return capture_check_intact(stream->capture.graph);
    RETURN_IF_REFUSED(capture_check_stream(stream));
    return capture_check_unsafe_call();
}

cudaError_t cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t memPool, cudaStream_t stream)
{
    RUNTIME_CALL;
    struct CUstream_st *found = stream_find(stream);
    RETURN_IF_REFUSED(check_stream(found));
    if (!memPool)
        return refuse_null();
    if (memPool->max_bytes && size > memPool->max_bytes - memPool->used_bytes)
        return refuse(cudaErrorMemoryAllocation, "the pool has no room for %zu B more within its maxSize", size);
    return memory_allocate_from_pool(ptr, size, memPool, found->capture.graph);
}

cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream)
{
    RUNTIME_CALL;
    return cudaMallocFromPoolAsync(devPtr, size, current_pool, hStream);
}

cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream)
{
    RUNTIME_CALL;
    struct CUstream_st *found = stream_find(hStream);
    RETURN_IF_REFUSED(check_stream(found));
    return memory_release_in_stream(devPtr, found->capture.graph);
}
