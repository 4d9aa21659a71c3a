/* Where an instruction's accesses go, and what they ask of L1. The simulator and the trace model both need this, and it
 * keeps no time. */
#ifndef DECODE_ACCESSES_H
#define DECODE_ACCESSES_H

#include "decode/coalescer.h"
#include "decode/program.h"
#include "decode/sectors.h"
#include "traces/tensor_map.h"

#define LOCAL_MEMORY_BASE UINT64_C(0x6000000000)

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

static inline enum access_kind l1_access_kind(const struct op *op, bool is_local)
{
    return is_local ? ACCESS_LOCAL : op_is_atomic(op) ? ACCESS_GLOBAL_ATOMIC : ACCESS_GLOBAL;
}

/* What a carve-out for shared memory leaves of L1. */
static inline uint64_t l1_bytes_beside(const struct arch_l1 *l1, uint64_t carveout_bytes)
{
    uint64_t taken_bytes = l1->reserved_bytes + (l1->includes_shared ? carveout_bytes : 0);
    return l1->cache.size_bytes - min_u64(taken_bytes, l1->cache.size_bytes);
}

/* The banks or the tags set the number of passes, whichever need more. A store takes more, for its address. */
static inline uint64_t l1_passes(const struct arch_l1 *l1, const struct op *op, const struct coalesced *coalesced)
{
    uint64_t least_passes = coalesced->ideal_passes + (op->class == CLASS_STORE ? l1->store_address_passes : 0);
    if (!l1->includes_shared && (op->class == CLASS_STORE || op->flags & OP_SKIPS_L1))
        return least_passes; /* it goes through another unit than shared memory, and reads no bank */
    return max_u64(max_u64(coalesced->passes, least_passes), (uint64_t)coalesced->tag_passes * l1->lookup_cycles);
}

/* `layout` is NULL for a bulk copy of consecutive bytes. */
static inline uint32_t bulk_bytes(const struct arch *arch, const struct tensor_layout *layout,
                                  const struct operands *operands)
{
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

static inline struct bulk_walk bulk_walk_begin(const struct arch *arch, const struct tensor_layout *layout,
                                               const struct operands *operands)
{
    struct bulk_walk walk = {.address = operands->addresses[0].base, .left_bytes = bulk_bytes(arch, layout, operands)};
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
