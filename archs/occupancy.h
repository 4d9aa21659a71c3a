/* How many blocks of a launch an SM holds, and what each takes. */
#ifndef ARCHS_OCCUPANCY_H
#define ARCHS_OCCUPANCY_H

#include "archs/arch.h"
#include "common/error.h"

struct block_demand {
    uint32_t threads, registers_per_thread;
    uint64_t shared_bytes; /* static plus dynamic */
    uint32_t barriers;
};

struct occupancy {
    uint32_t warps_per_block;
    uint32_t registers_per_warp;     /* rounded up to the unit */
    uint64_t shared_bytes_per_block; /* with the reserved part, rounded up to the unit */
    uint32_t barriers_per_block;     /* 0 on a card whose barriers never run out */
    /* The blocks that each resource allows. */
    uint32_t limit_blocks, limit_warps, limit_registers, limit_shared, limit_barriers;
    uint32_t blocks_per_sm;
    uint64_t carveout_bytes; /* the driver's choice, or the one that the program prefers */
};

/* As cudaFuncCache numbers them. */
enum cache_preference { PREFER_NOTHING, PREFER_SHARED, PREFER_L1, PREFER_EQUAL, CACHE_PREFERENCE_COUNT };

/* The percentage that a program's two kinds of wish come to. A negative one, given or returned, means no wish. */
int occupancy_carveout_percent(const struct arch *arch, int wished_percent, enum cache_preference preference);

/* `carveout_percent` is negative for the driver's choice. Fails, naming the resource, if not even one block fits. */
bool occupancy_of(const struct arch *arch, struct block_demand demand, int carveout_percent,
                  struct occupancy *occupancy, struct error *error);

/* The dynamic shared memory that the toolkit offers to each of `blocks` blocks on an SM, which must fit without it.
 * The toolkit forgets the reserved part here, so fewer blocks may fit with that much. */
uint64_t occupancy_dynamic_shared_bytes(const struct arch *arch, uint64_t static_bytes, int carveout_percent,
                                        uint32_t blocks);

/* Sets the counters that follow from a launch's shape alone. */
void occupancy_counters(const struct arch *arch, const struct occupancy *occupancy, double blocks, double *counters);

#endif
