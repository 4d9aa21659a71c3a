#include "frontend/emulate/runtime/memory.h"

#include "common/units.h"
#include "frontend/emulate/runtime/device.h"
#include "frontend/emulate/runtime/streams.h"

#include <search.h>
#include <sys/mman.h>

/* Host memory that kernels reach is asked for from here on, so that traces have the same addresses in every run. */
#define FIRST_MAPPED_ADDRESS UINT64_C(0x400000000000)

enum allocation_kind { DEVICE, HEAP, MANAGED, PINNED, REGISTERED, MANAGED_VARIABLE, KIND_COUNT };

struct allocation {
    uint64_t address, bytes;
    enum allocation_kind kind;
    unsigned flags;
};

static void *allocations; /* a tree of <search.h> */
static uint64_t used_bytes[KIND_COUNT], layout_version;

/* Ranges that overlap are equal. */
static int compare_ranges(const void *first, const void *second)
{
    const struct allocation *a = first, *b = second;
    return (a->address >= b->address + b->bytes) - (b->address >= a->address + a->bytes);
}

static struct allocation *find_overlap(uint64_t address, uint64_t bytes)
{
    struct allocation **found = tfind(&(struct allocation){address, .bytes = bytes}, &allocations, compare_ranges);
    return found ? *found : NULL;
}

static struct allocation *find_start(const void *pointer, enum allocation_kind first, enum allocation_kind last)
{
    struct allocation *found = find_overlap((uintptr_t)pointer, 1);
    return found && found->address == (uintptr_t)pointer && found->kind >= first && found->kind <= last ? found : NULL;
}

static uint64_t keep(struct allocation allocation)
{
    struct allocation *kept = must_have(malloc(sizeof *kept));
    *kept = allocation;
    must_have(tsearch(kept, &allocations, compare_ranges));
    used_bytes[allocation.kind] += allocation.bytes;
    layout_version++;
    return allocation.address;
}

static void release(struct allocation *allocation)
{
    machine_release(runtime.machine, allocation->address);
    if (allocation->kind == MANAGED || allocation->kind == PINNED)
        munmap(as_pointer(allocation->address), allocation->bytes);
    used_bytes[allocation->kind] -= allocation->bytes;
    layout_version++;
    tdelete(allocation, &allocations, compare_ranges);
    free(allocation);
}

enum cudaMemoryType memory_type(uint64_t address)
{
    const struct allocation *found = find_overlap(address, 1);
    if (!found)
        return machine_find_region(runtime.machine, address) ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
    if (found->kind == PINNED || found->kind == REGISTERED)
        return cudaMemoryTypeHost;
    return found->kind <= HEAP ? cudaMemoryTypeDevice : cudaMemoryTypeManaged;
}

uint64_t memory_heap_allocate(uint64_t bytes)
{
    uint64_t room = device_limit(cudaLimitMallocHeapSize);
    room -= min_u64(room, used_bytes[HEAP]);
    uint64_t address = bytes && bytes <= room ? machine_allocate(runtime.machine, bytes) : 0;
    return address ? keep((struct allocation){address, bytes, .kind = HEAP}) : 0;
}

bool memory_heap_release(uint64_t address)
{
    struct allocation *found = find_start(as_pointer(address), HEAP, HEAP);
    if (found)
        release(found);
    return found || !address;
}

void memory_add_managed_variable(uint8_t *data, uint64_t bytes)
{
    if (!machine_map(runtime.machine, data, bytes))
        must_have(NULL);
    keep((struct allocation){(uintptr_t)data, bytes, .kind = MANAGED_VARIABLE});
}

typedef ARRAY(struct allocation *) allocation_list;

static void list_node(const void *node, VISIT moment, void *list)
{
    if (moment == postorder || moment == leaf)
        must_push((allocation_list *)list, *(struct allocation *const *)node);
}

void memory_visit(memory_visitor *visit, void *context)
{
    allocation_list list = {0};
    twalk_r(allocations, list_node, &list);
    for (size_t i = 0; i < list.count; i++)
        visit(context, machine_find_region(runtime.machine, list.items[i]->address)->data, list.items[i]->bytes);
    array_free(&list);
}

uint64_t memory_layout_version(void)
{
    return layout_version;
}

void memory_release_all(void)
{
    allocation_list list = {0};
    twalk_r(allocations, list_node, &list);
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i]->kind != MANAGED_VARIABLE)
            release(list.items[i]);
    array_free(&list);
}

static uint64_t free_device_bytes(void)
{
    return runtime.settings.arch.dram.size_bytes - used_bytes[DEVICE];
}

static uint64_t map_host_memory(uint64_t bytes)
{
    static uint64_t next_address = FIRST_MAPPED_ADDRESS;
    void *data = mmap(as_pointer(next_address), bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) // NOLINT(performance-no-int-to-ptr)
        return 0;
    next_address += round_up(bytes, 2 * MIB) + 2 * MIB;
    if (machine_map(runtime.machine, data, bytes))
        return (uintptr_t)data;
    munmap(data, bytes);
    return 0;
}

static cudaError_t allocate(void **pointer, size_t bytes, enum allocation_kind kind, unsigned flags)
{
    if (!pointer)
        return refuse_null();
    *pointer = NULL;
    if (!bytes)
        return cudaSuccess;
    if (kind == DEVICE && bytes > free_device_bytes())
        return refuse(cudaErrorMemoryAllocation, "%s were asked for, and %s has %s free",
                      format_bytes((double)bytes).text, runtime.settings.arch.name,
                      format_bytes((double)free_device_bytes()).text);
    uint64_t address = kind == DEVICE ? machine_allocate(runtime.machine, bytes) : map_host_memory(bytes);
    if (!address)
        return refuse(cudaErrorMemoryAllocation, "this computer has no room for %s", format_bytes((double)bytes).text);
    *pointer = as_pointer(keep((struct allocation){address, bytes, kind, flags}));
    return cudaSuccess;
}

static cudaError_t release_pointer(void *pointer, enum allocation_kind first, enum allocation_kind last,
                                   const char *giver)
{
    struct allocation *found = find_start(pointer, first, last);
    if (found)
        release(found);
    return found || !pointer ? cudaSuccess
                             : refuse(cudaErrorInvalidValue, "%p is not from %s, or was freed before", pointer, giver);
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    RUNTIME_CALL;
    return allocate(devPtr, size, DEVICE, 0);
}

cudaError_t cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height)
{
    RUNTIME_CALL;
    size_t bytes;
    if (!pitch)
        return refuse_null();
    *pitch = round_up(width, TEXTURE_ALIGNMENT_BYTES);
    return allocate(devPtr, *pitch < width || __builtin_mul_overflow(*pitch, height, &bytes) ? SIZE_MAX : bytes, DEVICE,
                    0);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pitchedDevPtr, struct cudaExtent extent)
{
    RUNTIME_CALL;
    size_t rows;
    if (!pitchedDevPtr)
        return refuse_null();
    pitchedDevPtr->xsize = extent.width;
    pitchedDevPtr->ysize = extent.height;
    return cudaMallocPitch(&pitchedDevPtr->ptr, &pitchedDevPtr->pitch, extent.width,
                           __builtin_mul_overflow(extent.height, extent.depth, &rows) ? SIZE_MAX : rows);
}

cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags)
{
    RUNTIME_CALL;
    runtime_note_once("managed memory is timed as if it were on the GPU already, with no page faults");
    return allocate(devPtr, size, MANAGED, flags);
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
    RUNTIME_CALL;
    return allocate(pHost, size, PINNED, flags);
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    RUNTIME_CALL;
    return allocate(ptr, size, PINNED, cudaHostAllocDefault);
}

cudaError_t cudaFree(void *devPtr)
{
    RUNTIME_CALL;
    if (devPtr)
        host_wait_for_all();
    return release_pointer(devPtr, DEVICE, MANAGED, "cudaMalloc");
}

cudaError_t cudaFreeHost(void *ptr)
{
    RUNTIME_CALL;
    return release_pointer(ptr, PINNED, PINNED, "cudaMallocHost");
}

cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream)
{
    RUNTIME_CALL;
    return stream_find(hStream) ? allocate(devPtr, size, DEVICE, 0) : cudaErrorInvalidResourceHandle;
}

/* What a graph frees must stay, for all of its launches. */
cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream)
{
    RUNTIME_CALL;
    const struct CUstream_st *stream = stream_find(hStream);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    return stream->capture.graph ? cudaSuccess : release_pointer(devPtr, DEVICE, DEVICE, "cudaMallocAsync");
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags)
{
    RUNTIME_CALL;
    if (!ptr || !size)
        return refuse(cudaErrorInvalidValue, "the range is empty");
    if (find_overlap((uintptr_t)ptr, size) || !machine_map(runtime.machine, ptr, size))
        return refuse(cudaErrorHostMemoryAlreadyRegistered, "CUDA knows some of the memory at %p already", ptr);
    keep((struct allocation){(uintptr_t)ptr, size, REGISTERED, flags});
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *ptr)
{
    RUNTIME_CALL;
    struct allocation *found = find_start(ptr, REGISTERED, REGISTERED);
    if (!found)
        return refuse(cudaErrorHostMemoryNotRegistered, "%p was not given to cudaHostRegister", ptr);
    release(found);
    return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned *pFlags, void *pHost)
{
    RUNTIME_CALL;
    if (memory_type((uintptr_t)pHost) != cudaMemoryTypeHost)
        return refuse(cudaErrorInvalidValue, "%p is not pinned memory", pHost);
    return answer(pFlags, find_overlap((uintptr_t)pHost, 1)->flags | cudaHostAllocMapped);
}

cudaError_t cudaHostGetDevicePointer(void **pDevice, void *pHost, unsigned flags)
{
    RUNTIME_CALL;
    runtime_note_once("a kernel's accesses to mapped host memory are timed as if it were on the GPU");
    cudaError_t status = cudaHostGetFlags(&flags, pHost);
    return status ? status : answer(pDevice, pHost);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
{
    RUNTIME_CALL;
    enum cudaMemoryType type = memory_type((uintptr_t)ptr);
    bool is_known = type != cudaMemoryTypeUnregistered;
    struct cudaPointerAttributes found = {.type = type,
                                          .device = is_known ? 0 : cudaInvalidDeviceId,
                                          .devicePointer = is_known ? (void *)ptr : NULL,
                                          .hostPointer = type == cudaMemoryTypeDevice ? NULL : (void *)ptr};
    return answer(attributes, found);
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    RUNTIME_CALL;
    if (free)
        *free = free_device_bytes();
    if (total)
        *total = runtime.settings.arch.dram.size_bytes;
    return cudaSuccess;
}
