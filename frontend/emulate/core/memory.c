#include "frontend/emulate/core/memory.h"

#include "common/units.h"
#include "frontend/emulate/core/capture.h"
#include "frontend/emulate/core/changes.h"
#include "frontend/emulate/core/limits.h"

#include <search.h>
#include <sys/mman.h>

/* Host memory that kernels reach is asked for from here on, so that traces have the same addresses in every run. */
#define FIRST_MAPPED_ADDRESS UINT64_C(0x400000000000)

static void *allocations; /* a tree of <search.h> */
static uint64_t used_bytes[ALLOCATION_KIND_COUNT], allocation_count;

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

const struct allocation *memory_find(uint64_t address)
{
    return find_overlap(address, 1);
}

bool memory_is_known_at(uint64_t address, uint64_t bytes)
{
    return find_overlap(address, bytes);
}

static struct allocation *find_start(const void *pointer, enum allocation_kind first, enum allocation_kind last)
{
    struct allocation *found = find_overlap((uintptr_t)pointer, 1);
    return found && found->address == (uintptr_t)pointer && found->kind >= first && found->kind <= last ? found : NULL;
}

void memory_count_taken(int64_t bytes)
{
    struct error error;
    used_bytes[ALLOCATION_DEVICE] += (uint64_t)bytes;
    struct memory_peaks peaks = {.allocated_bytes = used_bytes[ALLOCATION_DEVICE],
                                 .capacity_bytes = core.settings.arch.dram.size_bytes};
    if (!trace_writer_raise_memory(core.writer, peaks, &error))
        core_stop("%s", error.message);
}

static void set_held(struct allocation *allocation, bool is_held)
{
    int64_t bytes = (int64_t)allocation->bytes * (is_held - allocation->is_held);
    allocation->is_held = is_held;
    if (allocation->kind == ALLOCATION_DEVICE)
        memory_count_taken(bytes);
    else
        used_bytes[allocation->kind] += (uint64_t)bytes;
    pool_handle pool = allocation->pool;
    if (!pool)
        return;
    pool->used_bytes += (uint64_t)bytes;
    pool->most_used_bytes = max_u64(pool->most_used_bytes, pool->used_bytes);
    pool->reserved_bytes = max_u64(pool->reserved_bytes, round_up(pool->used_bytes, POOL_CHUNK_BYTES));
    pool->most_reserved_bytes = max_u64(pool->most_reserved_bytes, pool->reserved_bytes);
    pool->wait_count = host_wait_count();
}

static uint64_t keep(struct allocation allocation)
{
    struct allocation *kept = must_have(malloc(sizeof *kept));
    *kept = allocation;
    must_have(tsearch(kept, &allocations, compare_ranges));
    kept->number = ++allocation_count;
    kept->context = context_current() ? context_current() : &primary_context;
    set_held(kept, !kept->is_for_graph);
    return allocation.address;
}

static void release(struct allocation *allocation)
{
    set_held(allocation, false);
    machine_release(core.machine, allocation->address);
    if (allocation->kind == ALLOCATION_MANAGED || allocation->kind == ALLOCATION_PINNED)
        munmap(as_pointer(allocation->address), allocation->bytes);
    changes_note(allocation->address, allocation->bytes);
    tdelete(allocation, &allocations, compare_ranges);
    free(allocation);
}

enum memory_type memory_type(uint64_t address)
{
    const struct allocation *found = find_overlap(address, 1);
    if (!found)
        return machine_find_region(core.machine, address) ? MEMORY_DEVICE : MEMORY_UNREGISTERED;
    if (found->kind == ALLOCATION_PINNED || found->kind == ALLOCATION_REGISTERED)
        return MEMORY_HOST;
    return found->kind <= ALLOCATION_HEAP ? MEMORY_DEVICE : MEMORY_MANAGED;
}

uint64_t memory_heap_allocate(uint64_t bytes)
{
    uint64_t room = device_limit(LIMIT_HEAP);
    room -= min_u64(room, used_bytes[ALLOCATION_HEAP]);
    uint64_t address = bytes && bytes <= room ? machine_allocate(core.machine, bytes) : 0;
    return address ? keep((struct allocation){address, bytes, .kind = ALLOCATION_HEAP}) : 0;
}

bool memory_heap_release(uint64_t address)
{
    struct allocation *found = find_start(as_pointer(address), ALLOCATION_HEAP, ALLOCATION_HEAP);
    if (found)
        release(found);
    return found || !address;
}

void memory_add_managed_variable(uint8_t *data, uint64_t bytes)
{
    if (!machine_map(core.machine, data, bytes))
        must_have(NULL);
    keep((struct allocation){(uintptr_t)data, bytes, .kind = ALLOCATION_MANAGED_VARIABLE});
}

typedef ARRAY(struct allocation *) allocation_list;

static void list_node(const void *node, VISIT moment, void *list)
{
    if (moment == postorder || moment == leaf)
        must_push((allocation_list *)list, *(struct allocation *const *)node);
}

void memory_release_all(context_handle context)
{
    allocation_list list = {0};
    twalk_r(allocations, list_node, &list);
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i]->kind != ALLOCATION_MANAGED_VARIABLE && list.items[i]->context == context)
            release(list.items[i]);
    array_free(&list);
}

uint64_t memory_free_bytes(void)
{
    const struct arch *arch = &core.settings.arch;
    uint64_t thread_count = (uint64_t)arch->sm.count * arch->sm.max_warps * WARP_LANES;
    uint64_t taken_bytes = thread_count * arch->dram.context_bytes_per_thread + used_bytes[ALLOCATION_DEVICE];
    return dram_visible_bytes(&arch->dram) - min_u64(taken_bytes, dram_visible_bytes(&arch->dram));
}

static uint64_t map_host_memory(uint64_t bytes)
{
    static uint64_t next_address = FIRST_MAPPED_ADDRESS;
    void *data = mmap(as_pointer(next_address), bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) // NOLINT(performance-no-int-to-ptr)
        return 0;
    next_address += round_up(bytes, 2 * MIB) + 2 * MIB;
    if (machine_map(core.machine, data, bytes))
        return (uintptr_t)data;
    munmap(data, bytes);
    return 0;
}

enum status memory_check_room(uint64_t bytes)
{
    if (bytes <= memory_free_bytes())
        return STATUS_OK;
    if (core.settings.is_command) /* PyTorch frees its cache and tries again, and has a message of its own */
        return STATUS_OUT_OF_MEMORY;
    return refuse(STATUS_OUT_OF_MEMORY, "%s were asked for, and %s has %s free", format_bytes((double)bytes).text,
                  core.settings.arch.name, format_bytes((double)memory_free_bytes()).text);
}

/* `wish` lacks only the address. */
static enum status allocate(void **pointer, struct allocation wish)
{
    if (!pointer)
        return refuse_null();
    *pointer = NULL;
    if (!wish.bytes)
        return STATUS_OK;
    RETURN_IF_REFUSED(wish.kind == ALLOCATION_DEVICE ? memory_check_room(wish.bytes) : STATUS_OK);
    wish.address =
        wish.kind == ALLOCATION_DEVICE ? machine_allocate(core.machine, wish.bytes) : map_host_memory(wish.bytes);
    if (!wish.address)
        return refuse(STATUS_OUT_OF_MEMORY, "this computer has no room for %s", format_bytes((double)wish.bytes).text);
    return answer(pointer, as_pointer(keep(wish)));
}

/* All but the stream-ordered allocations are unsafe during a capture. */
enum status memory_allocate(void **pointer, size_t bytes, enum allocation_kind kind, unsigned flags)
{
    RETURN_IF_REFUSED(bytes ? capture_check_unsafe_call() : STATUS_OK);
    return allocate(pointer, (struct allocation){.bytes = bytes, kind, flags});
}

static enum status refuse_unknown(const void *pointer, const char *giver)
{
    return pointer ? refuse(STATUS_INVALID_VALUE, "%p is not from %s, or was freed before", pointer, giver) : STATUS_OK;
}

static void free_or_let_go(struct allocation *allocation)
{
    if (allocation->is_for_graph)
        set_held(allocation, false);
    else
        release(allocation);
}

/* Releasing waits for all work, unless the memory came from a pool. */
enum status memory_release(void *pointer, enum allocation_kind first, enum allocation_kind last, const char *giver)
{
    RETURN_IF_REFUSED(capture_check_unsafe_call());
    struct allocation *found = find_start(pointer, first, last);
    if (!found || !found->is_held)
        return refuse_unknown(pointer, giver);
    RETURN_IF_REFUSED(found->pool ? STATUS_OK : host_wait_for_all());
    free_or_let_go(found);
    return STATUS_OK;
}

enum status memory_allocate_from_pool(void **pointer, size_t bytes, pool_handle pool, bool is_for_graph)
{
    return allocate(pointer, (struct allocation){.bytes = bytes, ALLOCATION_DEVICE, .pool = pool, is_for_graph});
}

enum status memory_release_in_stream(void *pointer)
{
    struct allocation *found = find_start(pointer, ALLOCATION_DEVICE, ALLOCATION_DEVICE);
    if (!found || !found->is_held)
        return refuse_unknown(pointer, "cudaMallocAsync");
    free_or_let_go(found);
    return STATUS_OK;
}

void memory_set_held(uint64_t address, bool is_held)
{
    struct allocation *found = find_overlap(address, 1);
    if (is_held && found->bytes > memory_free_bytes())
        core_stop("a graph allocates %s while it runs, and %s has %s free", format_bytes((double)found->bytes).text,
                  core.settings.arch.name, format_bytes((double)memory_free_bytes()).text);
    set_held(found, is_held);
}

enum status memory_allocate_rows(void **pointer, size_t *pitch, size_t width, size_t height)
{
    size_t bytes;
    if (!pitch)
        return refuse_null();
    *pitch = height ? round_up(width, TEXTURE_ALIGNMENT_BYTES) : 0;
    return memory_allocate(
        pointer, (height && *pitch < width) || __builtin_mul_overflow(*pitch, height, &bytes) ? SIZE_MAX : bytes,
        ALLOCATION_DEVICE, 0);
}

enum status memory_allocate_managed(void **pointer, size_t bytes, unsigned flags)
{
    if (!device_is_at_least(SM_KEPLER))
        return refuse(STATUS_NOT_SUPPORTED, "%s has no managed memory", core.settings.arch.name);
    if (!bytes || (flags != ATTACH_GLOBAL && flags != ATTACH_HOST))
        return refuse(STATUS_INVALID_VALUE, "it needs a size above 0, and cudaMemAttachGlobal or cudaMemAttachHost");
    core_note_once("managed memory is timed as if it were on the GPU already, with no page faults");
    return memory_allocate(pointer, bytes, ALLOCATION_MANAGED, flags);
}

enum status memory_register(void *pointer, size_t bytes, unsigned flags)
{
    if (!pointer || !bytes)
        return refuse(STATUS_INVALID_VALUE, "the range is empty");
    RETURN_IF_REFUSED(check_flags(flags, HOST_PORTABLE | HOST_MAPPED | HOST_IO_MEMORY | HOST_READ_ONLY));
    RETURN_IF_REFUSED(capture_check_unsafe_call());
    if ((flags & HOST_READ_ONLY) && core.settings.arch.host.is_integrated)
        return refuse(STATUS_NOT_SUPPORTED, "%s cannot register memory as read-only", core.settings.arch.name);
    const struct allocation *known = find_overlap((uintptr_t)pointer, bytes);
    if (known && known->kind != ALLOCATION_REGISTERED)
        return refuse(STATUS_INVALID_VALUE, "CUDA itself allocated the memory at %p", pointer);
    if (known || !machine_map(core.machine, pointer, bytes))
        return refuse(STATUS_ALREADY_REGISTERED, "CUDA knows some of the memory at %p already", pointer);
    keep((struct allocation){(uintptr_t)pointer, bytes, ALLOCATION_REGISTERED, .flags = flags});
    return STATUS_OK;
}

enum status memory_unregister(void *pointer)
{
    RETURN_IF_REFUSED(capture_check_unsafe_call());
    if (!pointer)
        return refuse_null();
    if (!find_overlap((uintptr_t)pointer, 1))
        return refuse(STATUS_NOT_REGISTERED, "%p was not given to cudaHostRegister", pointer);
    return memory_release(pointer, ALLOCATION_REGISTERED, ALLOCATION_REGISTERED, "cudaHostRegister");
}

enum status memory_host_flags(unsigned *flags, void *pointer)
{
    if (memory_type((uintptr_t)pointer) != MEMORY_HOST)
        return refuse(STATUS_INVALID_VALUE, "%p is not pinned memory", pointer);
    return answer(flags, find_overlap((uintptr_t)pointer, 1)->flags | HOST_MAPPED);
}
