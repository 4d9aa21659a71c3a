/* The coalescer turns the 32 addresses of a warp's access into what the memory has to do: the lines and sectors that
 * they touch, and the passes that they need through the banks. Nsight Compute calls a pass a wavefront. */
#ifndef DECODE_COALESCER_H
#define DECODE_COALESCER_H

#include "traces/operands.h"

enum { MAX_ACCESS_LINES = 4 * WARP_LANES, KEPT_ANSWERS = 1024 };

enum access_kind {
    ACCESS_SHARED_LOAD,
    ACCESS_SHARED_STORE,
    ACCESS_SHARED_ATOMIC,
    ACCESS_MATRIX, /* rows of 16 bytes, eight to a matrix */
    ACCESS_CONSTANT,
    ACCESS_GLOBAL, /* this one and the rest go to L1, and so have lines */
    ACCESS_GLOBAL_ATOMIC,
    ACCESS_LOCAL, /* a line is one word of every lane */
};

struct coalesced_line {
    int64_t distance_lines; /* from the line of the base address */
    uint32_t words;         /* a bit for each 4 bytes of the line */
    uint8_t sectors;        /* a bit for each 32 */
    uint8_t operations;     /* of an atomic: one for each sector, and more where lanes share a word */
};

/* All that the answer depends on. */
struct coalesced_key {
    uint64_t pattern_id, launch;
    uint32_t mask;
    uint8_t kind, access_bytes, base_bytes;
};

struct coalesced {
    struct coalesced_key key;
    uint16_t passes;       /* through the banks of data */
    uint16_t ideal_passes; /* what the access would need with no bank conflict */
    uint16_t line_count, sector_count;
    uint16_t tag_passes; /* to look up the lines in L1 */
    struct coalesced_line lines[MAX_ACCESS_LINES];
};

/* Regular kernels repeat a few patterns of addresses, so the answers are kept. That only saves the host time. */
struct coalescer {
    uint32_t banks, tag_banks;
    struct coalesced kept[KEPT_ANSWERS], scratch;
};

/* `launch` tells apart the pattern ids of different launches, and is not 0. Valid until the next call. */
const struct coalesced *coalesce(struct coalescer *coalescer, uint64_t launch, const struct address_set *addresses,
                                 enum access_kind kind, unsigned access_bytes);

#endif
