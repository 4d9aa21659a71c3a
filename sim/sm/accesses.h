/* Where an instruction's accesses go. Replay and the functional pass both need this, and it keeps no time. */
#ifndef SIM_SM_ACCESSES_H
#define SIM_SM_ACCESSES_H

#include "sim/sm/sm.h"

#define LOCAL_MEMORY_BASE UINT64_C(0x6000000000)

/* What the addresses of the warp's op come to: lines, sectors and passes through the banks. */
static inline const struct coalesced *coalesce_for(struct sm *sm, const struct warp *warp,
                                                   const struct address_set *addresses, enum access_kind kind)
{
    return coalesce(&sm->workspace->coalescer, warp->grid->serial, addresses, kind, warp->op->access_bytes);
}

static inline uint64_t lane_address(const struct address_set *addresses, unsigned lane)
{
    return addresses->base + (uint64_t)addresses->pattern->offsets_bytes[lane];
}

/* Takes from `lanes` all that have the lowest one's address, and counts them. */
static inline uint32_t take_equal_lanes(const struct address_set *addresses, uint32_t *lanes, uint64_t *address)
{
    uint32_t equal = 0;
    *address = lane_address(addresses, lowest_bit(*lanes));
    FOR_EACH_BIT (lane, *lanes)
        equal |= lane_address(addresses, lane) == *address ? bit_of(lane) : 0;
    *lanes &= ~equal;
    return count_bits(equal);
}

/* Whether the address lies in the shared memory of another block of the cluster. */
static inline bool is_remote(const struct block *block, uint64_t shared_address)
{
    return block->cluster && (uint8_t)(shared_address >> SHARED_RANK_SHIFT) != block->rank;
}

static inline bool op_is_atomic(const struct op *op)
{
    return op->class == CLASS_ATOMIC || op->class == CLASS_REDUCTION;
}

/* An instruction names its space, or else has a generic address, whose range says which space is meant. */
static inline enum address_space space_of(const struct op *op, uint64_t address)
{
    if (op->space != SPACE_GENERIC)
        return op->space;
    if (address - GENERIC_SHARED_BASE < GENERIC_WINDOW_BYTES)
        return SPACE_SHARED;
    return address - GENERIC_LOCAL_BASE < GENERIC_WINDOW_BYTES ? SPACE_LOCAL : SPACE_GLOBAL;
}

/* By which rules the op's lanes conflict in the banks of shared memory. */
static inline enum access_kind shared_kind(const struct op *op)
{
    switch (op->class) {
    case CLASS_LOAD:
        return ACCESS_SHARED_LOAD;
    case CLASS_MATRIX_LOAD:
    case CLASS_MATRIX_STORE:
        return ACCESS_MATRIX;
    case CLASS_ATOMIC:
    case CLASS_REDUCTION:
        return op->flags & OP_MERGES_LANES ? ACCESS_SHARED_STORE : ACCESS_SHARED_ATOMIC;
    default:
        return ACCESS_SHARED_STORE;
    }
}

/* Each warp slot has its own stretch of local memory, in which a line holds one word of every lane. A kernel whose
 * only use of it is recursion declares none, and has the driver's default stack. */
static inline uint64_t local_address(const struct launch *launch, uint32_t sm, uint32_t slot, uint64_t offset_bytes)
{
    enum { DEFAULT_STACK_BYTES = 1024 };
    uint64_t thread_bytes = launch->local_bytes_per_thread ? launch->local_bytes_per_thread : DEFAULT_STACK_BYTES;
    uint64_t warp_lines = divide_up(thread_bytes + 1, WORD_BYTES);
    uint64_t first_line = ((uint64_t)sm * MAX_WARPS_PER_SM + slot) * warp_lines;
    return LOCAL_MEMORY_BASE + (first_line + (uint32_t)offset_bytes / WORD_BYTES) * LINE_BYTES;
}

/* What an instruction that goes to global memory asks of L2. */
static inline enum request_kind request_kind_of(const struct op *op)
{
    switch (op->class) {
    case CLASS_STORE:
    case CLASS_BULK_STORE:
        return REQUEST_WRITE;
    case CLASS_ATOMIC:
        return REQUEST_ATOMIC;
    case CLASS_REDUCTION:
    case CLASS_BULK_REDUCTION:
        return REQUEST_REDUCTION;
    case CLASS_PREFETCH:
    case CLASS_BULK_PREFETCH:
        return REQUEST_PREFETCH;
    default:
        return REQUEST_READ;
    }
}

/* Makes a bulk copy's request one for the first line of the bytes from `address` to `end`. Gives how many it takes. */
static inline uint32_t request_first_line(struct request *request, uint64_t address, uint64_t end)
{
    uint32_t offset_bytes = address % LINE_BYTES;
    uint32_t taken_bytes = (uint32_t)min_u64(end - address, LINE_BYTES - offset_bytes);
    request->line = line_number(address);
    request->words = words_of_range(offset_bytes, taken_bytes);
    request->sectors = sectors_touched(request->words);
    if (request->kind == REQUEST_REDUCTION)
        request->repeats = (uint8_t)count_bits(request->sectors);
    return taken_bytes;
}

/* NULL for a bulk copy of consecutive bytes. */
static inline const struct tensor_layout *bulk_layout(const struct grid *grid, const struct op *op,
                                                      const struct operands *operands)
{
    uint32_t index = operands->values[BULK_TENSOR_MAP];
    return op->flags & OP_USES_TENSOR_MAP && index < grid->launch->tensor_map_count ? &grid->layouts[index] : NULL;
}

static inline uint32_t bulk_bytes(const struct arch *arch, const struct grid *grid, const struct op *op,
                                  const struct operands *operands)
{
    const struct tensor_layout *layout = bulk_layout(grid, op, operands);
    return (uint32_t)min_u64(layout ? tensor_box_bytes(layout) : operands->values[BULK_BYTES], arch->shared.size_bytes);
}

/* The global bytes of a bulk copy, a range at a time. */
struct bulk_walk {
    struct tensor_walk tensor; /* with no layout, the copy is one range from `address` */
    uint64_t address;
    uint32_t left_bytes;
    bool is_between_blocks; /* it goes to another block's shared memory, and so has no range */
    bool fetches_lines;
};

static inline struct bulk_walk bulk_walk_begin(const struct arch *arch, const struct grid *grid, const struct op *op,
                                               const struct operands *operands)
{
    const struct tensor_layout *layout = bulk_layout(grid, op, operands);
    struct bulk_walk walk = {.address = operands->addresses[0].base,
                             .left_bytes = bulk_bytes(arch, grid, op, operands)};
    walk.is_between_blocks = !layout && walk.address - GENERIC_SHARED_BASE < GENERIC_WINDOW_BYTES;
    walk.fetches_lines = layout && layout->l2_promotion_bytes >= LINE_BYTES;
    if (layout)
        tensor_walk_begin(&walk.tensor, layout, operands->values);
    return walk;
}

static inline bool bulk_walk_next(struct bulk_walk *walk, struct tensor_range *range)
{
    *range = (struct tensor_range){walk->address, walk->left_bytes};
    bool has_range = walk->tensor.layout ? tensor_walk_next(&walk->tensor, range) && range->bytes <= walk->left_bytes
                                         : walk->left_bytes && !walk->is_between_blocks;
    walk->left_bytes -= has_range ? range->bytes : 0;
    return has_range;
}

#endif
