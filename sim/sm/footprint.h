/* What a warp's addresses come to: the lines that they touch, and the passes through the banks. */
#ifndef SIM_SM_FOOTPRINT_H
#define SIM_SM_FOOTPRINT_H

#include "traces/operands.h"

enum { MAX_FOOTPRINT_LINES = 4 * WARP_LANES, KEPT_FOOTPRINTS = 1024 };

enum footprint_kind {
    FOOTPRINT_SHARED_LOAD,
    FOOTPRINT_SHARED_STORE,
    FOOTPRINT_SHARED_ATOMIC,
    FOOTPRINT_MATRIX, /* rows of 16 bytes, eight to a matrix */
    FOOTPRINT_CONSTANT,
    FOOTPRINT_GLOBAL, /* from here on, with lines */
    FOOTPRINT_GLOBAL_ATOMIC,
    FOOTPRINT_LOCAL, /* a line is one word of every lane */
};

struct footprint_line {
    int64_t distance_lines; /* from the line of the base address */
    uint32_t words;
    uint8_t sectors;
    uint8_t operations; /* of an atomic: one for each sector, and more where lanes share a word */
};

struct footprint_key {
    uint64_t pattern_id, launch;
    uint32_t mask;
    uint8_t kind, access_bytes, base_bytes;
};

struct footprint {
    struct footprint_key key;
    uint16_t passes, least_passes; /* through the banks; and with no conflict */
    uint16_t line_count, sector_count;
    uint16_t tag_passes;
    struct footprint_line lines[MAX_FOOTPRINT_LINES];
};

/* Regular kernels repeat a few lane patterns, so the answers are kept. */
struct footprints {
    uint32_t banks, tag_banks;
    struct footprint kept[KEPT_FOOTPRINTS], scratch;
};

/* `launch` tells apart the pattern ids of different launches, and is not 0. Valid until the next call. */
const struct footprint *footprint_of(struct footprints *footprints, uint64_t launch,
                                     const struct address_set *addresses, enum footprint_kind kind,
                                     unsigned access_bytes);

#endif
