#include "frontend/emulate/machine/memory.h"

#include "common/text.h"
#include "frontend/emulate/machine/state.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

/* Far from where Linux puts a process's own memory, and from where the runtime puts pinned memory. */
#define DEVICE_BASE UINT64_C(0x300000000000)
#define DEVICE_SPACE_BYTES (PLACED_BASE - DEVICE_BASE)

/* As cudaMalloc aligns them. */
enum { SMALL_ALIGNMENT_BYTES = 512, LARGE_ALIGNMENT_BYTES = 2 * MIB, LARGE_BYTES = MIB };
enum { GAP_BYTES = 4 * KIB, NEAR_BYTES = 64 * MIB };

static bool is_allocated(const struct machine_region *region)
{
    return region->address - DEVICE_BASE < DEVICE_SPACE_BYTES;
}

/* How many regions start at or before the address. */
static size_t count_up_to(const struct memory *memory, uint64_t address)
{
    size_t low = 0;
    for (size_t high = memory->regions.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (memory->regions.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool insert(struct memory *memory, struct machine_region region)
{
    if (!array_reserve(&memory->regions, memory->regions.count + 1))
        return false;
    size_t index = count_up_to(memory, region.address);
    struct machine_region *place = &memory->regions.items[index];
    memmove(place + 1, place, (memory->regions.count++ - index) * sizeof *place);
    *place = region;
    return true;
}

/* A word may overhang the end. */
static uint64_t host_bytes(uint64_t bytes)
{
    return bytes + sizeof(uint32_t);
}

/* A large region may exceed the host's memory, since only the pages that are touched take any. Where all will be,
 * huge pages are asked for: page faults would take longer than the kernels that stream through them. */
static uint8_t *take_host_memory(uint64_t bytes, bool is_sparse)
{
    if (bytes < LARGE_BYTES)
        return calloc(host_bytes(bytes), 1);
    void *data =
        mmap(NULL, host_bytes(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED) // NOLINT(performance-no-int-to-ptr)
        return NULL;
    madvise(data, bytes, is_sparse ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
    return data;
}

static void give_back_host_memory(const struct machine_region *region)
{
    if (is_allocated(region) && region->bytes < LARGE_BYTES)
        free(region->data);
    else if (is_allocated(region))
        munmap(region->data, host_bytes(region->bytes));
}

uint64_t machine_allocate(struct machine *machine, uint64_t bytes)
{
    struct memory *memory = &machine->memory;
    uint64_t start = round_up(memory->used_bytes, bytes >= LARGE_BYTES ? LARGE_ALIGNMENT_BYTES : SMALL_ALIGNMENT_BYTES);
    if (start >= DEVICE_SPACE_BYTES || bytes > DEVICE_SPACE_BYTES - start)
        return 0;
    struct machine_region region = {DEVICE_BASE + start, bytes, take_host_memory(bytes, machine->options.is_sparse)};
    if (!region.data)
        return 0;
    if (!insert(memory, region)) {
        give_back_host_memory(&region);
        return 0;
    }
    memory->used_bytes = start + bytes + GAP_BYTES;
    return DEVICE_BASE + start;
}

bool machine_map(struct machine *machine, void *host, uint64_t bytes)
{
    return machine_place(machine, (uintptr_t)host, host, bytes);
}

bool machine_place(struct machine *machine, uint64_t address, void *host, uint64_t bytes)
{
    return insert(&machine->memory, (struct machine_region){address, bytes, host});
}

bool machine_release(struct machine *machine, uint64_t address)
{
    struct memory *memory = &machine->memory;
    size_t after = count_up_to(memory, address);
    if (after == 0 || memory->regions.items[after - 1].address != address)
        return false;
    struct machine_region *region = &memory->regions.items[after - 1];
    give_back_host_memory(region);
    memmove(region, region + 1, (memory->regions.count-- - after) * sizeof *region);
    return true;
}

const struct machine_region *machine_find_region(const struct machine *machine, uint64_t address)
{
    size_t after = count_up_to(&machine->memory, address);
    const struct machine_region *region = after ? &machine->memory.regions.items[after - 1] : NULL;
    return region && address - region->address < region->bytes ? region : NULL;
}

void memory_free(struct memory *memory)
{
    for (size_t i = 0; i < memory->regions.count; i++)
        give_back_host_memory(&memory->regions.items[i]);
    array_free(&memory->regions);
}

static void describe_near(const struct machine_region *region, uint64_t address, char *text, size_t text_bytes)
{
    text_append(text, text_bytes, ", which is offset %" PRId64 " of the %" PRIu64 "-byte allocation at 0x%" PRIx64,
                (int64_t)(address - region->address), region->bytes, region->address);
}

void memory_describe_miss(const struct memory *memory, uint64_t address, char *text, size_t text_bytes)
{
    size_t after = count_up_to(memory, address);
    const struct machine_region *regions = memory->regions.items;
    uint64_t end = after ? regions[after - 1].address + regions[after - 1].bytes : 0;
    uint64_t past_bytes = after ? address - min_u64(address, end) : UINT64_MAX;
    uint64_t short_bytes = after < memory->regions.count ? regions[after].address - address : UINT64_MAX;
    bool is_among_allocations = address - DEVICE_BASE < memory->used_bytes;
    if (min_u64(past_bytes, short_bytes) < (is_among_allocations ? GAP_BYTES : NEAR_BYTES))
        describe_near(&regions[past_bytes <= short_bytes ? after - 1 : after], address, text, text_bytes);
    else if (is_among_allocations)
        text_append(text, text_bytes, ", which was freed or lies between allocations");
    else if (address < NEAR_BYTES)
        text_append(text, text_bytes, ", which looks like a null pointer");
    else
        text_append(text, text_bytes, ", which is in no allocation; is it a pointer to the host's memory?");
}
