#include "frontend/emulate/machine/access.h"

#include "common/text.h"
#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/lanes.h"
#include "frontend/emulate/machine/overlay.h"
#include "frontend/emulate/machine/recording.h"

#include <inttypes.h>

enum { MIN_STACK_BYTES = 64, CACHE_LINE_BYTES = 64, DETAIL_BYTES = 256 };

VECTORIZED uint64_t *access_compute(struct machine_warp *warp, const struct machine_op *op, unsigned index,
                                    unsigned set, uint32_t mask)
{
    const struct address *address = &op->addresses[index];
    const union lanes *base = &warp->rows[address->base_row], *uniform = &warp->rows[address->uniform_row];
    uint64_t offset =
        (uint64_t)address->offset_bytes + uniform[0].u[0] + (address->is_wide ? (uint64_t)uniform[1].u[0] << 32 : 0);
    uint64_t *restrict addresses = warp->grid->operands.addresses[set];
    uint32_t scale = address->scale;
    if (address->has_wide_base)
        FOR_ALL_LANES
            addresses[lane] = ((uint64_t)base[1].u[lane] << 32 | base[0].u[lane]) + offset;
    else if (address->is_wide)
        FOR_ALL_LANES
            addresses[lane] = base->u[lane] + offset;
    else
        FOR_ALL_LANES
            addresses[lane] = base->u[lane] * scale + (uint32_t)offset;
    warp->grid->operands.address_masks[set] = mask;
    return addresses;
}

static bool grow_stacks(struct machine_warp *warp, uint32_t depth_bytes)
{
    size_t old_bytes = warp->stack_bytes, bytes = max_u64(old_bytes, MIN_STACK_BYTES);
    while (bytes < depth_bytes)
        bytes = 2 * bytes + CACHE_LINE_BYTES; /* no power of two, which would put all lanes in one cache set */
    uint8_t *stacks = calloc(WARP_LANES, bytes);
    for (unsigned lane = 0; stacks && old_bytes && lane < WARP_LANES; lane++)
        memcpy(stacks + (lane + 1) * bytes - old_bytes, warp->stacks + lane * old_bytes, old_bytes);
    if (!stacks)
        return false;
    free(warp->stacks);
    warp->stacks = stacks;
    warp->stack_bytes = (uint32_t)bytes;
    return true;
}

/* How far below the top the lane's stack pointer is, up to what a thread may have. */
static uint32_t stack_depth(const struct machine_warp *warp, unsigned lane)
{
    return (uint32_t)min_u64(STACK_TOP - warp->rows[STACK_POINTER_ROW].u[lane] + warp->grid->program->red_zone_bytes,
                             MAX_STACK_BYTES);
}

static enum address_space space_at(uint64_t address)
{
    return address - GENERIC_SHARED_BASE < GENERIC_WINDOW_BYTES  ? SPACE_SHARED
           : address - GENERIC_LOCAL_BASE < GENERIC_WINDOW_BYTES ? SPACE_LOCAL
                                                                 : SPACE_GLOBAL;
}

/* The valid stretch that an address would have to lie in. It is empty if there is none. */
static struct machine_region region_for(struct machine_warp *warp, unsigned lane, enum address_space space,
                                        uint64_t address)
{
    struct machine_grid *grid = warp->grid;
    if (space == SPACE_GENERIC) {
        space = space_at(address);
        uint64_t window = space == SPACE_GLOBAL ? 0 : address - address % GENERIC_WINDOW_BYTES;
        struct machine_region region = region_for(warp, lane, space, address - window);
        region.address += window;
        return region;
    }
    if (space == SPACE_SHARED) {
        uint64_t rank = address >> SHARED_RANK_SHIFT;
        rank = rank < grid->cluster_blocks ? rank : warp->block->rank;
        return (struct machine_region){(rank << SHARED_RANK_SHIFT) + grid->shared_begin,
                                       grid->shared_end - grid->shared_begin,
                                       warp->block->cluster->blocks[rank].shared + grid->shared_begin};
    }
    if (space == SPACE_LOCAL) {
        uint32_t depth = (uint32_t)min_u64(stack_depth(warp, lane), warp->stack_bytes);
        return (struct machine_region){STACK_TOP - depth, depth,
                                       depth ? warp->stacks + (size_t)(lane + 1) * warp->stack_bytes - depth : NULL};
    }
    if (address - grid->recent_region.address >= grid->recent_region.bytes) {
        const struct machine_region *region = machine_find_region(grid->machine, address);
        grid->recent_region = region ? *region : (struct machine_region){0};
    }
    return grid->recent_region;
}

/* Before any lane's place is taken, since growing moves them all. */
static bool make_stack_room(struct machine_warp *warp, uint32_t mask)
{
    uint32_t depth = 0;
    FOR_ALL_LANES {
        uint32_t own = has_lane(mask, lane) ? stack_depth(warp, lane) : 0;
        depth = own > depth ? own : depth;
    }
    warp->grid->launch->stack_bytes = (uint32_t)max_u64(warp->grid->launch->stack_bytes, depth);
    if (depth <= warp->stack_bytes || grow_stacks(warp, depth))
        return true;
    warp_fault(warp, FAULT_HOST, lowest_bit(mask), "out of memory for the threads' stacks");
    return false;
}

uint8_t *machine_resolve(struct machine *machine, uint64_t address, uint64_t *bytes_left)
{
    struct machine_region region = {0};
    const struct machine_region *found = machine_find_region(machine, address);
    if (found)
        region = *found;
    else if (machine->caller && space_at(address) != SPACE_GLOBAL &&
             make_stack_room(machine->caller, machine->caller->paths.active))
        region = region_for(machine->caller, machine->caller_lane, SPACE_GENERIC, address);
    uint64_t offset = address - region.address;
    if (offset >= region.bytes)
        return NULL;
    *bytes_left = region.bytes - offset;
    return region.data + offset;
}

static void report_miss(struct machine_warp *warp, unsigned lane, const struct access *access, uint64_t address,
                        struct machine_region region)
{
    static const char *const names[] = {[SPACE_GLOBAL] = "global", [SPACE_SHARED] = "shared", [SPACE_LOCAL] = "local"};
    enum address_space space = access->space == SPACE_GENERIC ? space_at(address) : access->space;
    uint64_t shown = space == SPACE_GLOBAL ? address : address % GENERIC_WINDOW_BYTES;
    int32_t offset = (int32_t)(address - region.address);
    char detail[DETAIL_BYTES] = "";
    bool is_misaligned = address % access->alignment_bytes != 0;
    if (is_misaligned)
        text_append(detail, sizeof detail, ", which is no multiple of %u", access->alignment_bytes);
    else if (space == SPACE_GLOBAL)
        memory_describe_miss(&warp->grid->machine->memory, address, detail, sizeof detail);
    else if (space == SPACE_SHARED)
        text_append(detail, sizeof detail, ", which is offset %d of the block's %" PRIu64 " bytes%s", offset,
                    region.bytes, region.bytes ? "" : "; give extern __shared__ its size in <<<grid, block, bytes>>>");
    else if (region.bytes == MAX_STACK_BYTES)
        text_append(detail, sizeof detail, ": the stack has overflowed its %u KiB", MAX_STACK_BYTES / (unsigned)KIB);
    else
        text_append(detail, sizeof detail, ", which is offset %d of the thread's %" PRIu64 " bytes", offset,
                    region.bytes);
    warp_fault(warp, is_misaligned ? FAULT_MISALIGNED_ADDRESS : FAULT_ILLEGAL_ADDRESS, lane,
               "%s %s of %u byte%s at %s address 0x%" PRIx64 "%s", is_misaligned ? "misaligned" : "out-of-bounds",
               access->verb, access->bytes, access->bytes == 1 ? "" : "s", names[space], shown, detail);
}

/* How much of an access must be in bounds. The compiler reads three shared words as four, and updates a half by way of
 * the word that holds it. */
static uint32_t needed_bytes(const struct access *access, uint64_t address)
{
    bool is_shared =
        access->space == SPACE_SHARED || (access->space == SPACE_GENERIC && space_at(address) == SPACE_SHARED);
    if (access->bytes != access->alignment_bytes)
        return access->bytes;
    return is_shared && strcmp(access->verb, "read") == 0 ? 1 : access->bytes == 4 ? 2 : access->bytes;
}

static uint8_t *locate_lane(struct machine_warp *warp, unsigned lane, const struct access *access, uint64_t address)
{
    struct machine_region region = region_for(warp, lane, access->space, address);
    uint64_t offset = address - region.address;
    if (offset < region.bytes &&
        (access->bytes <= region.bytes - offset || needed_bytes(access, address) <= region.bytes - offset) &&
        (address & (access->alignment_bytes - 1)) == 0)
        return region.data + offset;
    report_miss(warp, lane, access, address, region);
    return NULL;
}

bool access_is_global(const struct access *access, uint64_t address)
{
    return access->space == SPACE_GLOBAL || (access->space == SPACE_GENERIC && space_at(address) == SPACE_GLOBAL);
}

static unsigned use_of(const struct access *access)
{
    return access->verb[0] == 'r'   ? OVERLAY_READ
           : access->verb[0] == 'w' ? OVERLAY_WRITE
                                    : OVERLAY_READ | OVERLAY_WRITE;
}

static void observe(struct machine_grid *grid, const struct access *access, uint64_t address, uint64_t bytes)
{
    if (!access_is_global(access, address))
        return;
    if (use_of(access) & OVERLAY_READ)
        recording_add_access(grid, address, bytes, false);
    if (use_of(access) & OVERLAY_WRITE)
        recording_add_access(grid, address, bytes, true);
}

/* Neighbouring lanes whose bytes follow on make one stretch. */
static void observe_lanes(struct machine_grid *grid, const struct access *access)
{
    uint64_t start = access->addresses[lowest_bit(access->mask)], end = start;
    FOR_LANES_IN (access->mask) {
        uint64_t address = access->addresses[lane];
        if (address < start || address > end) {
            observe(grid, access, start, end - start);
            start = end = address;
        }
        end = max_u64(end, address + access->bytes);
    }
    observe(grid, access, start, end - start);
}

static uint8_t *through_overlay(struct machine_grid *grid, const struct access *access, uint8_t *place, uint64_t bytes)
{
    uint8_t *reached = overlay_reach(grid->overlay, place, bytes, use_of(access));
    if (!reached)
        grid_lacks_memory(grid);
    return reached;
}

/* Every valid access of one stretch passes here, and every other one through access_locate. */
static uint8_t *use_stretch(struct machine_grid *grid, const struct access *access, uint64_t address, uint8_t *place,
                            uint64_t bytes)
{
    if (grid->launch->on_access)
        observe(grid, access, address, bytes);
    return grid->overlay && access_is_global(access, address) ? through_overlay(grid, access, place, bytes) : place;
}

uint8_t *access_locate_one(struct machine_warp *warp, unsigned lane, const struct access *access, uint64_t address)
{
    uint8_t *place = locate_lane(warp, lane, access, address);
    return place ? use_stretch(warp->grid, access, address, place, access->bytes) : NULL;
}

VECTORIZED uint8_t *access_locate_in_step(struct machine_warp *warp, const struct access *access, uint32_t stride_bytes)
{
    const uint64_t *addresses = access->addresses;
    uint64_t first = addresses[0], bytes = (uint64_t)(WARP_LANES - 1) * stride_bytes + access->bytes, differing = 0;
    uint64_t expected = first;
    FOR_ALL_LANES {
        differing |= addresses[lane] ^ expected;
        expected += stride_bytes;
    }
    if (differing || (first & (access->alignment_bytes - 1)) || access->space == SPACE_LOCAL ||
        (access->space == SPACE_GENERIC && space_at(first) == SPACE_LOCAL))
        return NULL;
    struct machine_region region = region_for(warp, 0, access->space, first);
    uint64_t offset = first - region.address;
    if (offset >= region.bytes || bytes > region.bytes - offset)
        return NULL;
    return use_stretch(warp->grid, access, first, region.data + offset, bytes);
}

/* The usual case: all lanes lie where the first does. */
INLINE bool locate_together(struct machine_warp *warp, const struct access *access, uint8_t **restrict places)
{
    unsigned first = lowest_bit(access->mask);
    const uint64_t *addresses = access->addresses;
    struct machine_region region = region_for(warp, first, access->space, addresses[first]);
    if (region.bytes < access->bytes)
        return false;
    uint64_t last = region.bytes - access->bytes, misalignment = access->alignment_bytes - 1;
    uint32_t strays = 0;
    FOR_ALL_LANES {
        uint64_t offset = addresses[lane] - region.address;
        bool is_stray = (((offset | (last - offset)) >> 63) | (addresses[lane] & misalignment)) != 0;
        strays |= lane_bit_if(is_stray, lane);
        places[lane] = region.data + (is_stray ? 0 : offset);
    }
    return !(strays & access->mask);
}

INLINE bool locate_on_stacks(const struct machine_warp *warp, const struct access *access, uint8_t **restrict places)
{
    uint32_t strays = 0, stack_bytes = warp->stack_bytes, red_zone_bytes = warp->grid->program->red_zone_bytes;
    if (!warp->stacks)
        return false;
    FOR_ALL_LANES {
        uint32_t address = (uint32_t)access->addresses[lane], depth = STACK_TOP - address;
        bool is_stray = (depth > stack_bytes) | (depth < access->bytes) |
                        ((address & (access->alignment_bytes - 1)) != 0) |
                        (address + red_zone_bytes < warp->rows[STACK_POINTER_ROW].u[lane]);
        strays |= lane_bit_if(is_stray, lane);
        places[lane] = warp->stacks + ((lane + 1) * stack_bytes - (is_stray ? 0 : depth));
    }
    return !(strays & access->mask);
}

INLINE bool locate_lanes(struct machine_warp *warp, const struct access *access, uint8_t *places[WARP_LANES])
{
    enum address_space space =
        access->space == SPACE_GENERIC ? space_at(access->addresses[lowest_bit(access->mask)]) : access->space;
    if (space != SPACE_LOCAL ? locate_together(warp, access, places)
                             : access->space == SPACE_LOCAL && locate_on_stacks(warp, access, places))
        return true;
    if ((space == SPACE_LOCAL || access->space == SPACE_GENERIC) && !make_stack_room(warp, access->mask))
        return false;
    FOR_LANES_IN (access->mask)
        if (!(places[lane] = locate_lane(warp, lane, access, access->addresses[lane])))
            return false;
    return true;
}

VECTORIZED bool access_locate_in_memory(struct machine_warp *warp, const struct access *access,
                                        uint8_t *places[WARP_LANES])
{
    if (!access->mask)
        return true;
    if (!locate_lanes(warp, access, places))
        return false;
    if (warp->grid->launch->on_access && access->space != SPACE_SHARED && access->space != SPACE_LOCAL)
        observe_lanes(warp->grid, access);
    return true;
}

/* Lanes whose bytes follow on within an aligned stretch ask the overlay once. */
static bool redirect_lanes(struct machine_grid *grid, const struct access *access, uint8_t *places[WARP_LANES])
{
    for (uint32_t left = access->mask; left;) {
        unsigned first = lowest_bit(left);
        uint8_t *start = places[first], *end = start + access->bytes;
        uint8_t *limit = start + (OVERLAY_LINE_BYTES - (uintptr_t)start % OVERLAY_LINE_BYTES);
        uint32_t group = left;
        for (left &= left - 1; left; left &= left - 1) {
            uint8_t *place = places[lowest_bit(left)];
            if ((uintptr_t)place - (uintptr_t)start > (uintptr_t)(end - start) || place == limit)
                break;
            end = place == end ? end + access->bytes : end;
        }
        if (!access_is_global(access, access->addresses[first]))
            continue;
        uint8_t *reached = through_overlay(grid, access, start, (uint64_t)(end - start));
        if (!reached)
            return false;
        FOR_LANES_IN (reached == start ? 0 : group & ~left)
            places[lane] = reached + (places[lane] - start);
    }
    return true;
}

bool access_locate(struct machine_warp *warp, const struct access *access, uint8_t *places[WARP_LANES])
{
    return access_locate_in_memory(warp, access, places) &&
           (!warp->grid->overlay || access->space == SPACE_SHARED || access->space == SPACE_LOCAL ||
            redirect_lanes(warp->grid, access, places));
}

bool access_find(struct machine_warp *warp, const struct machine_op *op, const char *verb, uint32_t bytes,
                 uint32_t mask, uint8_t *places[WARP_LANES])
{
    struct access access = {verb, op->space, bytes, bytes, mask, access_compute(warp, op, 0, 0, mask)};
    return access_locate(warp, &access, places);
}
