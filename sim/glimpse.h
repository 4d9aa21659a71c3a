/* A quick look at the first accesses of a few blocks. Equal code can cost very different times on other addresses, so
 * --fast lets one part of a trace stand for another only if their glimpses agree. */
#ifndef SIM_GLIMPSE_H
#define SIM_GLIMPSE_H

#include "sim/sm/footprint.h"
#include "traces/reader.h"

struct glimpse {
    double cost;     /* of an access on average: its lines, bank passes and turns on one word */
    uint32_t lines;  /* about how many different ones */
    uint64_t places; /* a hash of the addresses */
};

struct glimpse_source {
    struct launch_reader *reader;
    const struct launch *launch;
    const struct code *code;
    struct footprints *footprints;
    uint64_t serial; /* as footprint_of wants it */
};

/* Of blocks from `first_block` to before `end_block`. False if one could not be read; replaying it will say why. */
bool glimpse_blocks(const struct glimpse_source *source, uint64_t first_block, uint64_t end_block,
                    struct glimpse *glimpse);

#endif
