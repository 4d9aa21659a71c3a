/* How many blocks of a launch an SM holds, and what each takes. */
#ifndef ARCHS_OCCUPANCY_H
#define ARCHS_OCCUPANCY_H

#include "archs/arch.h"
#include "common/error.h"

struct block_demand {
    uint32_t threads, registers_per_thread;
    uint64_t shared_bytes; /* static plus dynamic */
};

struct occupancy {
    uint32_t warps_per_block;
    uint32_t registers_per_warp;     /* rounded up to the unit */
    uint64_t shared_bytes_per_block; /* with the reserved part, rounded up to the unit */
    uint32_t limit_blocks, limit_warps, limit_registers, limit_shared; /* blocks that each resource allows */
    uint32_t blocks_per_sm;
    uint64_t carveout_bytes; /* the driver's choice, or the one that the program prefers */
};

/* `carveout_percent` is negative for the driver's choice. Fails, naming the resource, if not even one block fits. */
bool occupancy_of(const struct arch *arch, struct block_demand demand, int carveout_percent,
                  struct occupancy *occupancy, struct error *error);

/* Sets the counters that follow from a launch's shape alone. */
void occupancy_counters(const struct arch *arch, const struct occupancy *occupancy, double blocks, double *counters);

#endif
