/* How many passes through the banks of shared memory or L1 a warp's access needs. */
#ifndef DECODE_BANK_CONFLICTS_H
#define DECODE_BANK_CONFLICTS_H

#include "decode/coalescer.h"

/* One warp's access. Its addresses are counted from the line of its base address. Those below that wrap around, which
 * changes neither banks nor distances. */
struct lanes {
    uint64_t bytes[WARP_LANES];
    uint32_t mask;
    unsigned access_bytes, banks;
};

/* Sets `passes` and `ideal_passes`. */
void count_bank_passes(struct coalesced *coalesced, const struct lanes *lanes, enum access_kind kind);

#endif
