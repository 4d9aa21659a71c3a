/* What plain bulk copies and tensor copies share: their operands, their reductions, and the blocks that they reach. */
#ifndef FRONTEND_EMULATE_MACHINE_ISA_BULK_H
#define FRONTEND_EMULATE_MACHINE_ISA_BULK_H

#include "frontend/emulate/machine/access.h"
#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/isa/atomic.h"
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/lanes.h"

enum { BULK_UNIT_BYTES = 16, MAX_RECEIVERS = 16 };

#define BULK_UPDATES "ADD MIN MAX INC DEC AND OR XOR"

/* An address such as [UR4] stands for a row of uniform registers. */
static inline uint32_t uniform_word(const struct machine_warp *warp, const struct address *address, unsigned index)
{
    return warp->rows[address->uniform_row + index].u[0];
}

static inline uint64_t uniform_pair(const struct machine_warp *warp, const struct address *address)
{
    return (uint64_t)uniform_word(warp, address, 1) << 32 | uniform_word(warp, address, 0);
}

/* Makes the op's variant its enum update, which is UPDATE_EXCHANGE for a plain copy. */
static inline bool bulk_read_update(struct machine_op *op, struct machine_program *program)
{
    (void)program;
    static const char *const names[] = {
        [UPDATE_ADD] = "ADD",       [UPDATE_MIN] = "MIN", [UPDATE_MAX] = "MAX", [UPDATE_INCREMENT] = "INC",
        [UPDATE_DECREMENT] = "DEC", [UPDATE_AND] = "AND", [UPDATE_OR] = "OR",   [UPDATE_XOR] = "XOR"};
    op->variant = UPDATE_EXCHANGE;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        op->variant = sass_has_modifier(op->sass, names[i]) ? (uint8_t)i : op->variant;
    return true;
}

static inline const char *bulk_write_verb(const struct machine_op *op)
{
    return op->variant == UPDATE_EXCHANGE ? "write" : "atomic update";
}

static inline void bulk_write(struct reduction reduction, uint8_t *place, const uint8_t *values, size_t bytes)
{
    if (reduction.update == UPDATE_EXCHANGE)
        memmove(place, values, bytes);
    else
        atomic_reduce(reduction, place, values, bytes);
}

/* Where a copy to shared memory lands in each block that it reaches, and the mbarrier that counts its bytes there. */
struct bulk_receivers {
    unsigned count;
    uint8_t *places[MAX_RECEIVERS], *mbarriers[MAX_RECEIVERS];
};

/* The mbarrier and the ranks of a multicast are those that the copy has recorded. False after a fault. */
static inline bool bulk_find_receivers(struct machine_warp *warp, unsigned lane, const struct access *write,
                                       uint32_t to, struct bulk_receivers *receivers)
{
    const uint32_t *values = warp->grid->operands.values;
    uint32_t mbarrier = values[BULK_MBARRIER], ranks = values[BULK_MULTICAST],
             offset_mask = low_bits(SHARED_RANK_SHIFT);
    struct access signal = {"barrier update", SPACE_SHARED, sizeof(uint64_t), sizeof(uint64_t)};
    if (ranks >> warp->grid->cluster_blocks) {
        warp_fault(warp, FAULT_ILLEGAL_ADDRESS, lane, "a multicast to the blocks 0x%x, in a cluster of only %u", ranks,
                   warp->grid->cluster_blocks);
        return false;
    }
    receivers->count = 0;
    do {
        if (ranks) {
            to = lowest_bit(ranks) << SHARED_RANK_SHIFT | (to & offset_mask);
            mbarrier = lowest_bit(ranks) << SHARED_RANK_SHIFT | (mbarrier & offset_mask);
        }
        receivers->places[receivers->count] = access_locate_one(warp, lane, write, to);
        receivers->mbarriers[receivers->count++] = access_locate_one(warp, lane, &signal, mbarrier);
    } while (ranks &= ranks - 1);
    return !warp->grid->fault;
}

#endif
