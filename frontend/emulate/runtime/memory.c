#include "frontend/emulate/runtime/memory.h"

#include "common/units.h"
#include "frontend/emulate/runtime/device.h"
#include "frontend/emulate/runtime/limits.h"
#include "frontend/emulate/runtime/pools.h"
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
    cudaMemPool_t pool; /* NULL unless it is stream-ordered */
    bool is_for_graph;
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
    if (allocation->pool)
        allocation->pool->used_bytes -= allocation->bytes;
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
    *pointer = as_pointer(keep((struct allocation){address, bytes, kind, .flags = flags}));
    return cudaSuccess;
}

/* All but the stream-ordered allocations are unsafe during a capture. */
static cudaError_t allocate_now(void **pointer, size_t bytes, enum allocation_kind kind, unsigned flags)
{
    RETURN_IF_REFUSED(bytes ? capture_check_unsafe_call() : cudaSuccess);
    return allocate(pointer, bytes, kind, flags);
}

static cudaError_t refuse_unknown(const void *pointer, const char *giver)
{
    return pointer ? refuse(cudaErrorInvalidValue, "%p is not from %s, or was freed before", pointer, giver)
                   : cudaSuccess;
}

/* Releasing waits for all work, unless the memory came from a pool. */
static cudaError_t release_now(void *pointer, enum allocation_kind first, enum allocation_kind last, const char *giver)
{
    RETURN_IF_REFUSED(capture_check_unsafe_call());
    struct allocation *found = find_start(pointer, first, last);
    if (!found)
        return refuse_unknown(pointer, giver);
    RETURN_IF_REFUSED(found->pool ? cudaSuccess : host_wait_for_all());
    release(found);
    return cudaSuccess;
}

cudaError_t memory_allocate_from_pool(void **pointer, size_t bytes, cudaMemPool_t pool, bool is_for_graph)
{
    RETURN_IF_REFUSED(allocate(pointer, bytes, DEVICE, 0));
    struct allocation *made = find_start(*pointer, DEVICE, DEVICE);
    if (made) {
        made->pool = pool;
        made->is_for_graph = is_for_graph;
        pool->used_bytes += bytes;
        pool->most_used_bytes = max_u64(pool->most_used_bytes, pool->used_bytes);
    }
    return cudaSuccess;
}

cudaError_t memory_release_in_stream(void *pointer, bool is_for_graph)
{
    struct allocation *found = find_start(pointer, DEVICE, DEVICE);
    if (!found || (is_for_graph && !found->is_for_graph))
        return refuse_unknown(pointer, is_for_graph ? "cudaMallocAsync in a capture" : "cudaMallocAsync");
    if (!is_for_graph)
        release(found);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    RUNTIME_CALL;
    return allocate_now(devPtr, size, DEVICE, 0);
}

cudaError_t cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height)
{
    RUNTIME_CALL;
    size_t bytes;
    if (!pitch)
        return refuse_null();
    *pitch = height ? round_up(width, TEXTURE_ALIGNMENT_BYTES) : 0;
    return allocate_now(devPtr,
                        (height && *pitch < width) || __builtin_mul_overflow(*pitch, height, &bytes) ? SIZE_MAX : bytes,
                        DEVICE, 0);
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
    if (!device_is_at_least(SM_KEPLER))
        return refuse(cudaErrorNotSupported, "%s has no managed memory", runtime.settings.arch.name);
    if (!size || (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost))
        return refuse(cudaErrorInvalidValue, "it needs a size above 0, and cudaMemAttachGlobal or cudaMemAttachHost");
    runtime_note_once("managed memory is timed as if it were on the GPU already, with no page faults");
    return allocate_now(devPtr, size, MANAGED, flags);
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(
        check_flags(size ? flags : 0, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
    return allocate_now(pHost, size, PINNED, flags);
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    RUNTIME_CALL;
    return allocate_now(ptr, size, PINNED, cudaHostAllocDefault);
}

cudaError_t cudaFree(void *devPtr)
{
    RUNTIME_CALL;
    return release_now(devPtr, DEVICE, MANAGED, "cudaMalloc");
}

cudaError_t cudaFreeHost(void *ptr)
{
    RUNTIME_CALL;
    return release_now(ptr, PINNED, PINNED, "cudaMallocHost");
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags)
{
    RUNTIME_CALL;
    if (!ptr || !size)
        return refuse(cudaErrorInvalidValue, "the range is empty");
    RETURN_IF_REFUSED(check_flags(flags, cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterIoMemory |
                                             cudaHostRegisterReadOnly));
    RETURN_IF_REFUSED(capture_check_unsafe_call());
    if ((flags & cudaHostRegisterReadOnly) && runtime.settings.arch.host.is_integrated)
        return refuse(cudaErrorNotSupported, "%s cannot register memory as read-only", runtime.settings.arch.name);
    const struct allocation *known = find_overlap((uintptr_t)ptr, size);
    if (known && known->kind != REGISTERED)
        return refuse(cudaErrorInvalidValue, "CUDA itself allocated the memory at %p", ptr);
    if (known || !machine_map(runtime.machine, ptr, size))
        return refuse(cudaErrorHostMemoryAlreadyRegistered, "CUDA knows some of the memory at %p already", ptr);
    keep((struct allocation){(uintptr_t)ptr, size, REGISTERED, .flags = flags});
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *ptr)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(capture_check_unsafe_call());
    if (!ptr)
        return refuse_null();
    if (!find_overlap((uintptr_t)ptr, 1))
        return refuse(cudaErrorHostMemoryNotRegistered, "%p was not given to cudaHostRegister", ptr);
    return release_now(ptr, REGISTERED, REGISTERED, "cudaHostRegister");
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
    RETURN_IF_REFUSED(check_flags(flags, 0));
    runtime_note_once("a kernel's accesses to mapped host memory are timed as if it were on the GPU");
    cudaError_t status = cudaHostGetFlags(&flags, pHost);
    return status ? status : answer(pDevice, pHost);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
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
