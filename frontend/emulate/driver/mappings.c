/* Virtual memory management. */
#include "frontend/emulate/core/mappings.h"
#include "frontend/emulate/core/device.h"
#include "frontend/emulate/driver/api.h"

static enum status check_location(const CUmemLocation *location)
{
    if (!location)
        return refuse_null();
    RETURN_IF_REFUSED(check_range("the type of a location", (int)location->type, CU_MEM_LOCATION_TYPE_DEVICE,
                                  CU_MEM_LOCATION_TYPE_HOST_NUMA));
    if (location->type != CU_MEM_LOCATION_TYPE_DEVICE)
        core_unsupported("a virtual mapping of the host's memory");
    return device_check(location->id);
}

static enum status check_properties(const CUmemAllocationProp *properties)
{
    if (!properties || properties->type != CU_MEM_ALLOCATION_TYPE_PINNED)
        return refuse(STATUS_INVALID_VALUE, "it needs properties of the type CU_MEM_ALLOCATION_TYPE_PINNED");
    return check_location(&properties->location);
}

/* A block may be made ready for sharing by a file descriptor, as PyTorch's are. Only sharing it stops the program. */
static enum status create(uint64_t *handle, size_t bytes, const CUmemAllocationProp *properties, uint64_t flags)
{
    RETURN_IF_REFUSED(check_flags(flags != 0, 0));
    RETURN_IF_REFUSED(check_properties(properties));
    if (properties->requestedHandleTypes & ~(unsigned)CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
        return STATUS_NOT_SUPPORTED; /* programs try this in order to learn of a fabric between GPUs */
    return block_create(handle, bytes, properties->requestedHandleTypes);
}

static enum status get_properties(CUmemAllocationProp *properties, uint64_t handle)
{
    unsigned handle_types;
    RETURN_IF_REFUSED(block_flags(&handle_types, handle));
    return answer(properties, ((CUmemAllocationProp){CU_MEM_ALLOCATION_TYPE_PINNED, handle_types,
                                                     .location.type = CU_MEM_LOCATION_TYPE_DEVICE}));
}

static enum status get_granularity(size_t *bytes, const CUmemAllocationProp *properties, unsigned option)
{
    RETURN_IF_REFUSED(check_flags(option, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED));
    return properties ? answer(bytes, MAPPING_GRANULE_BYTES) : refuse_null();
}

static enum status set_access(uint64_t address, size_t bytes, const CUmemAccessDesc *accesses, size_t count)
{
    if (!accesses || !count)
        return refuse_null();
    for (size_t i = 0; i < count; i++) {
        enum mapping_access access = (enum mapping_access)accesses[i].flags;
        RETURN_IF_REFUSED(check_location(&accesses[i].location));
        if (access != ACCESS_NONE && access != ACCESS_READ && access != ACCESS_READ_WRITE)
            return refuse(STATUS_INVALID_VALUE, "%d is no kind of access", access);
        RETURN_IF_REFUSED(mappings_set_access(address, bytes, access));
    }
    return STATUS_OK;
}

static enum status get_access(unsigned long long *flags, const CUmemLocation *location, uint64_t address)
{
    enum mapping_access access;
    RETURN_IF_REFUSED(check_location(location));
    RETURN_IF_REFUSED(mapping_access_at(&access, address));
    return answer(flags, access);
}

DEVICE_CALL(cuMemAddressReserve(CUdeviceptr *ptr, size_t size, size_t alignment, CUdeviceptr addr,
                                unsigned long long flags),
            flags ? check_flags(1, 0) : range_reserve((uint64_t *)ptr, size, alignment, addr))
DEVICE_CALL(cuMemAddressFree(CUdeviceptr ptr, size_t size), range_free(ptr, size))
DEVICE_CALL(cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *prop,
                        unsigned long long flags),
            create((uint64_t *)handle, size, prop, flags))
DEVICE_CALL(cuMemRelease(CUmemGenericAllocationHandle handle), block_release(handle))
DEVICE_CALL(cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *addr),
            block_retain_at((uint64_t *)handle, (uintptr_t)addr))
DEVICE_CALL(cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *prop, CUmemGenericAllocationHandle handle),
            get_properties(prop, handle))
QUERY_CALL(cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *prop,
                                         CUmemAllocationGranularity_flags option),
           get_granularity(granularity, prop, option))
DEVICE_CALL(cuMemMap(CUdeviceptr ptr, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                     unsigned long long flags),
            flags    ? check_flags(1, 0)
            : offset ? refuse(STATUS_NOT_SUPPORTED, "the offset must be 0")
                     : mapping_create(ptr, size, handle))
DEVICE_CALL(cuMemUnmap(CUdeviceptr ptr, size_t size), mappings_destroy(ptr, size))
DEVICE_CALL(cuMemSetAccess(CUdeviceptr ptr, size_t size, const CUmemAccessDesc *desc, size_t count),
            set_access(ptr, size, desc, count))
DEVICE_CALL(cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location, CUdeviceptr ptr),
            get_access(flags, location, ptr))
