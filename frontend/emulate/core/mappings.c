/* Each reserved range has a mirror of the same size in the host's address space, and a block's pages move into it when
 * the block is mapped. So what is contiguous on the device is contiguous on the host too. */
#include "frontend/emulate/core/mappings.h"

#include "frontend/emulate/core/changes.h"
#include "frontend/emulate/core/memory.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

enum { FRESH_PAGES = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

struct block {
    uint64_t bytes;
    uint8_t *data; /* in a mirror while it is mapped and not shared */
    unsigned flags, handle_count, mapping_count;
    bool is_shared; /* it has been mapped twice at once, so mirrors get further views of its pages */
};

struct mapping {
    uint64_t address, bytes, handle;
    enum mapping_access access;
};

struct range {
    uint64_t address, bytes;
    uint8_t *mirror;
    ARRAY(struct mapping) mappings; /* in order of address */
    ARRAY(uint64_t) regions;        /* where the machine's regions in it start */
};

static ARRAY(struct block) blocks;
static ARRAY(struct range) ranges;

static uint8_t *mapped(void *pages)
{
    return must_have(pages == MAP_FAILED ? NULL : pages); // NOLINT(performance-no-int-to-ptr)
}

static enum status check_granules(const char *what, uint64_t value)
{
    if (value % MAPPING_GRANULE_BYTES)
        return refuse(STATUS_INVALID_VALUE, "%s must be a multiple of the granularity, 2 MiB", what);
    return STATUS_OK;
}

static enum status check_size(uint64_t bytes)
{
    return bytes ? check_granules("the size", bytes) : refuse(STATUS_INVALID_VALUE, "the size is 0");
}

/* The range that holds all these bytes, or NULL. */
static struct range *range_around(uint64_t address, uint64_t bytes)
{
    for (struct range *range = ranges.items; range != ranges.items + ranges.count; range++)
        if (address - range->address < range->bytes && bytes <= range->address + range->bytes - address)
            return range;
    return NULL;
}

static bool is_free(uint64_t address, uint64_t bytes)
{
    for (size_t i = 0; i < ranges.count; i++)
        if (address < ranges.items[i].address + ranges.items[i].bytes && ranges.items[i].address < address + bytes)
            return false;
    return address - PLACED_BASE <= PLACED_SPACE_BYTES - bytes;
}

/* The lowest that is free. A granule stays empty on each side, so that a stray pointer finds nothing. */
static uint64_t free_address(uint64_t bytes, uint64_t alignment_bytes)
{
    uint64_t lowest = 0;
    for (size_t i = 0; i <= ranges.count; i++) {
        uint64_t after = i < ranges.count ? ranges.items[i].address + ranges.items[i].bytes : PLACED_BASE;
        uint64_t address = round_up(after + MAPPING_GRANULE_BYTES, alignment_bytes);
        if (is_free(address, bytes + MAPPING_GRANULE_BYTES) && (!lowest || address < lowest))
            lowest = address;
    }
    return lowest;
}

enum status range_reserve(uint64_t *address, uint64_t bytes, uint64_t alignment_bytes, uint64_t wished_address)
{
    if (!address)
        return refuse_null();
    RETURN_IF_REFUSED(check_size(bytes));
    RETURN_IF_REFUSED(check_granules("the address", wished_address));
    if (count_bits((uint32_t)alignment_bytes) + count_bits((uint32_t)(alignment_bytes >> 32)) > 1)
        return refuse(STATUS_INVALID_VALUE, "the alignment must be a power of two");
    alignment_bytes = max_u64(alignment_bytes, MAPPING_GRANULE_BYTES);
    struct range range = {.bytes = bytes};
    if (bytes < PLACED_SPACE_BYTES && alignment_bytes < PLACED_SPACE_BYTES)
        range.address = wished_address % alignment_bytes == 0 && is_free(wished_address, bytes)
                            ? wished_address
                            : free_address(bytes, alignment_bytes);
    if (!range.address)
        return refuse(STATUS_OUT_OF_MEMORY, "there is no free range of %" PRIu64 " addresses", bytes);
    range.mirror = mapped(mmap(NULL, bytes, PROT_NONE, FRESH_PAGES, -1, 0));
    must_push(&ranges, range);
    return answer(address, range.address);
}

enum status range_free(uint64_t address, uint64_t bytes)
{
    struct range *range = range_around(address, bytes);
    if (!range || range->bytes != bytes || range->mappings.count)
        return refuse(STATUS_INVALID_VALUE, "it needs a whole reserved range, in which nothing is mapped");
    munmap(range->mirror, bytes);
    array_free(&range->mappings);
    array_free(&range->regions);
    *range = ranges.items[--ranges.count];
    return STATUS_OK;
}

enum status block_create(uint64_t *handle, uint64_t bytes, unsigned flags)
{
    if (!handle)
        return refuse_null();
    RETURN_IF_REFUSED(check_size(bytes));
    RETURN_IF_REFUSED(memory_check_room(bytes));
    memory_count_taken((int64_t)bytes);
    uint8_t *data = mapped(mmap(NULL, bytes, PROT_READ | PROT_WRITE, FRESH_PAGES, -1, 0));
    must_push(&blocks, (struct block){bytes, data, flags, .handle_count = 1});
    return answer(handle, blocks.count);
}

static enum status check_handle(uint64_t handle)
{
    if (handle - 1 >= blocks.count || !blocks.items[handle - 1].handle_count)
        return refuse(STATUS_INVALID_VALUE, "the handle is not from cuMemCreate, or was released");
    return STATUS_OK;
}

enum status block_flags(unsigned *flags, uint64_t handle)
{
    RETURN_IF_REFUSED(check_handle(handle));
    return answer(flags, blocks.items[handle - 1].flags);
}

static void free_if_unused(const struct block *block)
{
    if (block->handle_count || block->mapping_count)
        return;
    munmap(block->data, block->bytes);
    memory_count_taken(-(int64_t)block->bytes);
}

enum status block_release(uint64_t handle)
{
    RETURN_IF_REFUSED(check_handle(handle));
    blocks.items[handle - 1].handle_count--;
    free_if_unused(&blocks.items[handle - 1]);
    return STATUS_OK;
}

/* The index of the first mapping that ends after the address. */
static size_t first_after(const struct range *range, uint64_t address)
{
    size_t index = range->mappings.count;
    while (index && range->mappings.items[index - 1].address + range->mappings.items[index - 1].bytes > address)
        index--;
    return index;
}

static const struct mapping *mapping_at(uint64_t address)
{
    const struct range *range = range_around(address, 1);
    size_t index = range ? first_after(range, address) : 0;
    bool is_found = range && index < range->mappings.count && range->mappings.items[index].address <= address;
    return is_found ? &range->mappings.items[index] : NULL;
}

static enum status refuse_unmapped(uint64_t address)
{
    return refuse(STATUS_INVALID_VALUE, "nothing is mapped at 0x%" PRIx64, address);
}

struct stretch mapping_extent_at(uint64_t address, bool whole_range)
{
    const struct mapping *mapping = mapping_at(address);
    const struct range *range = range_around(address, 1);
    if (!mapping || !range)
        return (struct stretch){0};
    return whole_range ? (struct stretch){range->address, range->address + range->bytes}
                       : (struct stretch){mapping->address, mapping->address + mapping->bytes};
}

enum status block_retain_at(uint64_t *handle, uint64_t address)
{
    const struct mapping *mapping = mapping_at(address);
    if (!mapping)
        return refuse_unmapped(address);
    RETURN_IF_REFUSED(answer(handle, mapping->handle));
    blocks.items[mapping->handle - 1].handle_count++;
    return STATUS_OK;
}

enum status mapping_access_at(enum mapping_access *access, uint64_t address)
{
    const struct mapping *mapping = mapping_at(address);
    return mapping ? answer(access, mapping->access) : refuse_unmapped(address);
}

/* With an old size of 0, mremap makes another view of shared pages, and otherwise it moves the pages. */
static void put_pages(struct block *block, uint8_t *place)
{
    mapped(
        mremap(block->data, block->is_shared ? 0 : block->bytes, block->bytes, MREMAP_MAYMOVE | MREMAP_FIXED, place));
    block->data = block->is_shared ? block->data : place;
}

static void take_pages(struct block *block, uint8_t *place)
{
    if (!block->is_shared)
        put_pages(block, mapped(mmap(NULL, block->bytes, PROT_NONE, FRESH_PAGES, -1, 0)));
    mapped(mmap(place, block->bytes, PROT_NONE, FRESH_PAGES | MAP_FIXED, -1, 0));
}

/* Blocks start with private pages, since those cost nothing to read while they hold zeros. */
static void share_pages(struct block *block)
{
    uint8_t *first_place = block->data;
    block->data = mapped(mmap(NULL, block->bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    memcpy(block->data, first_place, block->bytes);
    block->is_shared = true;
    changes_distrust();
    put_pages(block, first_place);
}

enum status mapping_create(uint64_t address, uint64_t bytes, uint64_t handle)
{
    RETURN_IF_REFUSED(check_size(bytes));
    RETURN_IF_REFUSED(check_granules("the address", address));
    RETURN_IF_REFUSED(check_handle(handle));
    struct block *block = &blocks.items[handle - 1];
    struct range *range = range_around(address, bytes);
    size_t index = range ? first_after(range, address) : 0;
    if (!range || (index < range->mappings.count && range->mappings.items[index].address < address + bytes))
        return refuse(STATUS_INVALID_VALUE, "the addresses must lie in one reserved range, and not be mapped yet");
    if (bytes != block->bytes)
        return refuse(STATUS_NOT_SUPPORTED, "a block is mapped whole, and this one has %" PRIu64 " B", block->bytes);
    if (block->mapping_count++ && !block->is_shared)
        share_pages(block);
    put_pages(block, range->mirror + (address - range->address));
    must_push(&range->mappings, (struct mapping){0});
    struct mapping *place = &range->mappings.items[index];
    memmove(place + 1, place, (range->mappings.count - 1 - index) * sizeof *place);
    *place = (struct mapping){address, bytes, handle, ACCESS_NONE};
    return STATUS_OK;
}

/* The machine gets one region for each run of neighbours that kernels may reach. */
static void place_regions(struct range *range)
{
    while (range->regions.count)
        machine_release(core.machine, range->regions.items[--range->regions.count]);
    const struct mapping *mappings = range->mappings.items;
    for (size_t i = 0; i < range->mappings.count; i++) {
        if (!mappings[i].access)
            continue;
        uint64_t start = mappings[i].address, end = start + mappings[i].bytes;
        while (i + 1 < range->mappings.count && mappings[i + 1].address == end && mappings[i + 1].access)
            end += mappings[++i].bytes;
        if (!machine_place(core.machine, start, range->mirror + (start - range->address), end - start))
            must_have(NULL);
        must_push(&range->regions, start);
    }
}

/* Some mappings of a range, from `first` to before `end`. */
struct run_of_mappings {
    struct range *range;
    size_t first, end;
};

static enum status find_run(uint64_t address, uint64_t bytes, struct run_of_mappings *run)
{
    RETURN_IF_REFUSED(check_size(bytes));
    struct range *range = range_around(address, bytes);
    *run = (struct run_of_mappings){range, .first = range ? first_after(range, address) : 0};
    uint64_t reached = address;
    for (run->end = run->first; range && run->end < range->mappings.count && reached < address + bytes &&
                                range->mappings.items[run->end].address == reached;)
        reached += range->mappings.items[run->end++].bytes;
    if (!range || reached != address + bytes)
        return refuse(STATUS_INVALID_VALUE, "the addresses must be those of whole mappings, with no gap");
    return STATUS_OK;
}

enum status mappings_set_access(uint64_t address, uint64_t bytes, enum mapping_access access)
{
    struct run_of_mappings run;
    RETURN_IF_REFUSED(find_run(address, bytes, &run));
    for (size_t i = run.first; i < run.end; i++)
        run.range->mappings.items[i].access = access;
    if (access == ACCESS_READ)
        core_note_once("a kernel that writes to a read-only mapping would fail on a GPU, but not here");
    place_regions(run.range);
    changes_note(address, bytes);
    return STATUS_OK;
}

enum status mappings_destroy(uint64_t address, uint64_t bytes)
{
    struct run_of_mappings run;
    struct range *range = range_around(address, bytes);
    if (!range)
        return refuse(STATUS_INVALID_VALUE, "the addresses must lie in one reserved range");
    size_t next = first_after(range, address);
    if (bytes && (next == range->mappings.count || range->mappings.items[next].address >= address + bytes))
        return STATUS_OK; /* nothing is mapped there */
    RETURN_IF_REFUSED(find_run(address, bytes, &run));
    struct mapping *mappings = range->mappings.items;
    for (size_t i = run.first; i < run.end; i++) {
        struct block *block = &blocks.items[mappings[i].handle - 1];
        take_pages(block, range->mirror + (mappings[i].address - range->address));
        block->mapping_count--;
        free_if_unused(block);
    }
    memmove(mappings + run.first, mappings + run.end, (range->mappings.count - run.end) * sizeof *mappings);
    range->mappings.count -= run.end - run.first;
    place_regions(range);
    changes_note(address, bytes);
    return STATUS_OK;
}
