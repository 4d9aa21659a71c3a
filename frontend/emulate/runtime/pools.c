/* Stream-ordered allocations, and their pools. */
#include "frontend/emulate/core/pools.h"
#include "frontend/emulate/core/graph_memory.h"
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

static enum status check_place(const struct cudaMemLocation *location, enum cudaMemAllocationType type)
{
    if (!location || type == cudaMemAllocationTypeInvalid || location->type < cudaMemLocationTypeDevice ||
        location->type > cudaMemLocationTypeHostNuma)
        return refuse(STATUS_INVALID_VALUE, "a pool needs a type of allocation, and a device or the host as its place");
    if (location->type != cudaMemLocationTypeDevice || type != cudaMemAllocationTypePinned)
        core_unsupported("a pool of host or managed memory");
    return check_device(location->id);
}

#define AT_PLACE(status) (check_place(location, type) ? STATUS_INVALID_VALUE : (status))

CALL(cudaMemGetDefaultMemPool(cudaMemPool_t *memPool, struct cudaMemLocation *location,
                              enum cudaMemAllocationType type),
     AT_PLACE(answer(memPool, &default_pool)))
CALL(cudaMemGetMemPool(cudaMemPool_t *memPool, struct cudaMemLocation *location, enum cudaMemAllocationType type),
     AT_PLACE(answer(memPool, current_pool)))
CALL(cudaMemSetMemPool(struct cudaMemLocation *location, enum cudaMemAllocationType type, cudaMemPool_t memPool),
     AT_PLACE(status_of_code(cudaDeviceSetMemPool(0, memPool))))

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const struct cudaMemPoolProps *poolProps)
{
    RUNTIME_CALL;
    if (!memPool || !poolProps)
        return reply(refuse_null());
    REPLY_IF_REFUSED(check_place(&poolProps->location, poolProps->allocType));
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
    else
        memPool->most_reserved_bytes = pool_reserved_bytes(memPool);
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
        return reply(answer((uint64_t *)value, pool_reserved_bytes(memPool)));
    case cudaMemPoolAttrReservedMemHigh:
        return reply(answer((uint64_t *)value, memPool->most_reserved_bytes));
    default:
        return reply(refuse(STATUS_INVALID_VALUE, "a pool has no attribute %d", attr));
    }
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep)
{
    RUNTIME_CALL;
    if (memPool)
        pool_trim(memPool, minBytesToKeep);
    return reply(memPool ? STATUS_OK : refuse_null());
}

static enum status check_access(cudaMemPool_t pool, const struct cudaMemLocation *location)
{
    if (!pool || !location || location->type != cudaMemLocationTypeDevice)
        return refuse(STATUS_INVALID_VALUE, "it needs a pool, and a device as the location");
    return device_check(location->id);
}

/* A pool's own device always reads and writes it. */
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t memPool, const struct cudaMemAccessDesc *descList, size_t count)
{
    RUNTIME_CALL;
    for (size_t i = 0; i < count; i++) {
        REPLY_IF_REFUSED(descList ? check_access(memPool, &descList[i].location) : refuse_null());
        if (descList[i].flags != cudaMemAccessFlagsProtReadWrite)
            return reply(refuse(STATUS_INVALID_DEVICE, "a pool's own device cannot lose its access"));
    }
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t memPool,
                                 struct cudaMemLocation *location)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(check_access(memPool, location));
    return reply(answer(flags, cudaMemAccessFlagsProtReadWrite));
}

/* The memory of graphs is counted as one more pool. */
static enum status check_graph_attribute(int device, enum cudaGraphMemAttributeType attribute,
                                         enum cudaMemPoolAttr *of_pool)
{
    static const enum cudaMemPoolAttr twins[] = {[cudaGraphMemAttrUsedMemCurrent] = cudaMemPoolAttrUsedMemCurrent,
                                                 [cudaGraphMemAttrUsedMemHigh] = cudaMemPoolAttrUsedMemHigh,
                                                 [cudaGraphMemAttrReservedMemCurrent] =
                                                     cudaMemPoolAttrReservedMemCurrent,
                                                 [cudaGraphMemAttrReservedMemHigh] = cudaMemPoolAttrReservedMemHigh};
    RETURN_IF_REFUSED(device_check(device));
    RETURN_IF_REFUSED(check_range("an attribute", (int)attribute, 0, (int)COUNT_OF(twins) - 1));
    return answer(of_pool, twins[attribute]);
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attr, void *value)
{
    RUNTIME_CALL;
    enum cudaMemPoolAttr of_pool;
    REPLY_IF_REFUSED(check_graph_attribute(device, attr, &of_pool));
    return cudaMemPoolGetAttribute(&graph_pool, of_pool, value);
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attr, void *value)
{
    RUNTIME_CALL;
    enum cudaMemPoolAttr of_pool;
    REPLY_IF_REFUSED(check_graph_attribute(device, attr, &of_pool));
    return cudaMemPoolSetAttribute(&graph_pool, of_pool, value);
}

CALL(cudaDeviceGraphMemTrim(int device), device ? device_check(device) : (pool_trim(&graph_pool, 0), STATUS_OK))

CALL(cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t memPool, cudaStream_t stream),
     pool_allocate(ptr, size, memPool, stream))
CALL(cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream),
     pool_allocate(devPtr, size, current_pool, hStream))
CALL(cudaFreeAsync(void *devPtr, cudaStream_t hStream), pool_release(devPtr, hStream))
