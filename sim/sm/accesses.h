/* Where an instruction's accesses go. Replay and the functional pass both need this, and it keeps no time. */
#ifndef SIM_SM_ACCESSES_H
#define SIM_SM_ACCESSES_H

#include "sim/sm/sm.h"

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

#endif
