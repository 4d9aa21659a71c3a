/* What the driver knows of an address. */
#include "frontend/emulate/core/mappings.h"
#include "frontend/emulate/core/memory.h"
#include "frontend/emulate/driver/api.h"

#include <string.h>

/* A variable or a mapping lies in no allocation, and counts as one of the device. `bytes` is 0 for an address that CUDA
 * does not know. */
static struct allocation allocation_at(CUdeviceptr address)
{
    const struct allocation *found = memory_find(address);
    const struct machine_region *region = machine_find_region(core.machine, address);
    if (found || !region)
        return found ? *found : (struct allocation){0};
    struct stretch own = mapping_extent_at(address, false);
    own = own.end ? own : (struct stretch){region->address, region->address + region->bytes};
    return (struct allocation){own.first, own.end - own.first, ALLOCATION_DEVICE, .context = context_current()};
}

struct attribute_value {
    uint64_t number; /* on a little-endian host, a narrower type is its first bytes */
    size_t bytes;    /* 0 for an attribute that does not exist */
};

#define NARROW(number) ((struct attribute_value){(uint32_t)(number), sizeof(uint32_t)})
#define WIDE(number) ((struct attribute_value){(uint64_t)(number), sizeof(uint64_t)})

/* An address that CUDA does not know has zeros, and no device. */
static struct attribute_value value_of(CUpointer_attribute attribute, CUdeviceptr address)
{
    struct allocation found = allocation_at(address);
    enum memory_type type = memory_type(address);
    struct stretch reserved = mapping_extent_at(address, true);
    bool is_known = type != MEMORY_UNREGISTERED;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        return WIDE((uintptr_t)(found.pool ? NULL : found.context));
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return NARROW(type == MEMORY_MANAGED ? MEMORY_DEVICE : type);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        return WIDE(is_known ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        return WIDE(type == MEMORY_DEVICE ? 0 : address);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
        return WIDE(found.number);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
        return NARROW(type == MEMORY_MANAGED);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return NARROW(is_known ? 0 : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        return WIDE(reserved.end ? reserved.first : found.address);
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
        return WIDE(found.address);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        return WIDE(reserved.end ? reserved.end - reserved.first : found.bytes);
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
        return WIDE(found.bytes);
    case CU_POINTER_ATTRIBUTE_MAPPED:
        return NARROW(is_known);
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
        return NARROW(is_known ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
        return WIDE((uintptr_t)found.pool);
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
        return WIDE(0);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
        return NARROW(false);
    default:
        return (struct attribute_value){0};
    }
}

static enum status get_attributes(unsigned count, const CUpointer_attribute *attributes, void **data,
                                  CUdeviceptr address)
{
    if (!count || !attributes || !data)
        return refuse_null();
    for (unsigned i = 0; i < count; i++) {
        struct attribute_value value = value_of(attributes[i], address);
        if (!value.bytes || !data[i])
            return refuse(STATUS_INVALID_VALUE, "it needs room for an attribute that exists, not %d", attributes[i]);
        bool is_about_range =
            attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR || attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE;
        if (value.number || !is_about_range)
            memcpy(data[i], &value.number, value.bytes);
    }
    return STATUS_OK;
}

/* Programs ask in order to learn whether CUDA knows the address, so this refusal comes with no note. */
static enum status get_attribute(void *data, CUpointer_attribute attribute, CUdeviceptr address)
{
    enum memory_type type = memory_type(address);
    if (type == MEMORY_UNREGISTERED || (type == MEMORY_DEVICE && attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER))
        return STATUS_INVALID_VALUE;
    return get_attributes(1, &attribute, &data, address);
}

static enum status get_range(CUdeviceptr *start, size_t *bytes, CUdeviceptr address)
{
    struct allocation found = allocation_at(address);
    if (!found.bytes)
        return refuse(STATUS_NOT_FOUND, "0x%llx is in no allocation", address);
    if (start)
        *start = found.address;
    return bytes ? answer(bytes, found.bytes) : STATUS_OK;
}

QUERY_CALL(cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr ptr),
           get_attribute(data, attribute, ptr))
QUERY_CALL(cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes, void **data,
                                  CUdeviceptr ptr),
           get_attributes(numAttributes, attributes, data, ptr))
DRIVER_CALL(cuMemGetAddressRange(CUdeviceptr *pbase, size_t *psize, CUdeviceptr dptr), get_range(pbase, psize, dptr))
