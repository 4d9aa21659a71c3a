/* What blocks need to be resident on an SM: warp slots, registers, barriers and shared memory. */
#ifndef SIM_SM_RESOURCES_H
#define SIM_SM_RESOURCES_H

#include "archs/arch.h"
#include "common/array.h"

struct sm;

enum { MAX_REGISTER_PARTS = 8 };

/* The resources that one block has. */
struct allocation {
    uint64_t cycle; /* when they come free; set when the block ends */
    uint64_t slots; /* a bit for each of its warps */
    uint32_t registers[MAX_REGISTER_PARTS];
    uint32_t shared_bytes, barriers;
    uint32_t block; /* its index in the SM's `blocks` */
};

struct sm_resources {
    uint64_t free_slots, free_blocks; /* a bit each */
    uint32_t free_registers[MAX_REGISTER_PARTS];
    uint64_t carveout_bytes, used_shared_bytes;
    uint32_t used_barriers;
    uint64_t cycle;     /* from when this much is free, and a block may start */
    uint64_t last_grid; /* the serial of the latest block's grid */
    uint32_t next_sub_core;
    ARRAY(struct allocation) releases; /* of ended blocks that are not yet free; the latest first */
    bool is_for_new_grid;              /* the placed blocks find the SM empty */
    uint32_t placed_count;             /* blocks that have not begun */
    uint8_t placed[MAX_WARPS_PER_SM];
};

void resources_init(struct sm_resources *resources, const struct arch *arch);

/* Notes that a block's resources come free at their `cycle`. */
void resources_release(struct sm *sm, struct allocation release);

#endif
