/* Allocating and freeing memory, at once or in a stream's order. */
#include "frontend/emulate/core/pools.h"
#include "frontend/emulate/driver/api.h"

/* The runtime gives a null pointer for 0 bytes, and the driver refuses. */
static enum status refuse_empty(void)
{
    return refuse(STATUS_INVALID_VALUE, "it cannot allocate 0 bytes");
}

static enum status allocate_rows(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                                 unsigned element_bytes)
{
    if (element_bytes != 4 && element_bytes != 8 && element_bytes != 16)
        return refuse(STATUS_INVALID_VALUE, "an element has 4, 8 or 16 bytes, not %u", element_bytes);
    return width && height ? memory_allocate_rows((void **)address, pitch, width, height) : refuse_empty();
}

static struct cudaMemLocation location_of(CUmemLocation location)
{
    return (struct cudaMemLocation){(enum cudaMemLocationType)location.type, location.id};
}

DRIVER_CALL(cuMemGetInfo(size_t *free, size_t *total), twin(cudaMemGetInfo(free, total)))
DRIVER_CALL(cuMemAlloc(CUdeviceptr *dptr, size_t bytesize),
            bytesize ? memory_allocate((void **)dptr, bytesize, ALLOCATION_DEVICE, 0) : refuse_empty())
DRIVER_CALL(cuMemAllocPitch(CUdeviceptr *dptr, size_t *pPitch, size_t WidthInBytes, size_t Height,
                            unsigned ElementSizeBytes),
            allocate_rows(dptr, pPitch, WidthInBytes, Height, ElementSizeBytes))
DRIVER_CALL(cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned flags),
            memory_allocate_managed((void **)dptr, bytesize, flags))
DEVICE_CALL(cuMemFree(CUdeviceptr dptr),
            memory_release(as_pointer(dptr), ALLOCATION_DEVICE, ALLOCATION_MANAGED, "cuMemAlloc"))

DRIVER_CALL(cuMemAllocHost(void **pp, size_t bytesize), twin(cudaMallocHost(pp, bytesize)))
DRIVER_CALL(cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags), twin(cudaHostAlloc(pp, bytesize, Flags)))
DEVICE_CALL(cuMemFreeHost(void *p), memory_release(p, ALLOCATION_PINNED, ALLOCATION_PINNED, "cuMemAllocHost"))
DRIVER_CALL(cuMemHostRegister(void *p, size_t bytesize, unsigned Flags), memory_register(p, bytesize, Flags))
DRIVER_CALL(cuMemHostUnregister(void *p), memory_unregister(p))
DRIVER_CALL(cuMemHostGetFlags(unsigned *pFlags, void *p), memory_host_flags(pFlags, p))
DRIVER_CALL(cuMemHostGetDevicePointer(CUdeviceptr *pdptr, void *p, unsigned Flags),
            twin(cudaHostGetDevicePointer((void **)pdptr, p, Flags)))

DRIVER_CALL(cuMemPrefetchAsync(CUdeviceptr devPtr, size_t count, CUmemLocation location, unsigned flags,
                               CUstream hStream),
            twin(cudaMemPrefetchAsync(as_pointer(devPtr), count, location_of(location), flags, hStream)))
DRIVER_CALL(cuMemAdvise(CUdeviceptr devPtr, size_t count, CUmem_advise advice, CUmemLocation location),
            twin(cudaMemAdvise(as_pointer(devPtr), count, (enum cudaMemoryAdvise)advice, location_of(location))))

DRIVER_CALL(cuMemAllocAsync(CUdeviceptr *dptr, size_t bytesize, CUstream hStream),
            pool_allocate((void **)dptr, bytesize, current_pool, hStream))
DRIVER_CALL(cuMemAllocFromPoolAsync(CUdeviceptr *dptr, size_t bytesize, CUmemoryPool pool, CUstream hStream),
            pool_allocate((void **)dptr, bytesize, pool, hStream))
DRIVER_CALL(cuMemFreeAsync(CUdeviceptr dptr, CUstream hStream), pool_release(as_pointer(dptr), hStream))

DEVICE_CALL(cuDeviceGetDefaultMemPool(CUmemoryPool *pool_out, CUdevice dev),
            twin(cudaDeviceGetDefaultMemPool(pool_out, dev)))
DEVICE_CALL(cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice dev), twin(cudaDeviceGetMemPool(pool, dev)))
DEVICE_CALL(cuDeviceSetMemPool(CUdevice dev, CUmemoryPool pool), twin(cudaDeviceSetMemPool(dev, pool)))
DEVICE_CALL(cuMemGetDefaultMemPool(CUmemoryPool *pool_out, CUmemLocation *location, CUmemAllocationType type),
            twin(cudaMemGetDefaultMemPool(pool_out, (struct cudaMemLocation *)location,
                                          (enum cudaMemAllocationType)type)))
DEVICE_CALL(cuMemGetMemPool(CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type),
            twin(cudaMemGetMemPool(pool, (struct cudaMemLocation *)location, (enum cudaMemAllocationType)type)))
DEVICE_CALL(cuMemSetMemPool(CUmemLocation *location, CUmemAllocationType type, CUmemoryPool pool),
            twin(cudaMemSetMemPool((struct cudaMemLocation *)location, (enum cudaMemAllocationType)type, pool)))
DEVICE_CALL(cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *poolProps),
            twin(cudaMemPoolCreate(pool, (const struct cudaMemPoolProps *)poolProps)))
DEVICE_CALL(cuMemPoolDestroy(CUmemoryPool pool), pool_destroy(pool))
DEVICE_CALL(cuMemPoolTrimTo(CUmemoryPool pool, size_t minBytesToKeep), twin(cudaMemPoolTrimTo(pool, minBytesToKeep)))
DEVICE_CALL(cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attr, void *value),
            twin(cudaMemPoolSetAttribute(pool, (enum cudaMemPoolAttr)attr, value)))
DEVICE_CALL(cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attr, void *value),
            twin(cudaMemPoolGetAttribute(pool, (enum cudaMemPoolAttr)attr, value)))
DEVICE_CALL(cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc *map, size_t count),
            twin(cudaMemPoolSetAccess(pool, (const struct cudaMemAccessDesc *)map, count)))
DEVICE_CALL(cuMemPoolGetAccess(CUmemAccess_flags *flags, CUmemoryPool memPool, CUmemLocation *location),
            twin(cudaMemPoolGetAccess((enum cudaMemAccessFlags *)flags, memPool, (struct cudaMemLocation *)location)))
