/* A target is a compute capability that code is compiled for, such as sm_90. One table says what the instruction set
 * and the driver of each are like, so that no other code needs to know which target is newer than which. A card's sizes
 * and rates are in its config instead. */
#ifndef COMMON_TARGET_H
#define COMMON_TARGET_H

#include <stdbool.h>
#include <stdint.h>

enum target_feature {
    TARGET_EMULATED = 1 << 0,             /* nvcc compiles for it, and the emulator runs the code */
    TARGET_SPECIFIC_VARIANT = 1 << 1,     /* some instructions exist only with the suffix "a", as in sm_90a */
    TARGET_CLUSTERS = 1 << 2,             /* blocks form clusters, and reach each other's shared memory */
    TARGET_RESERVES_SHARED = 1 << 3,      /* the driver takes a KiB of each block's shared memory */
    TARGET_RESERVE_COMES_FIRST = 1 << 4,  /* that KiB lies before the kernel's own, and a cubin counts it */
    TARGET_CARVEOUT_PERCENTAGES = 1 << 5, /* a kernel may ask for a percentage of shared memory */
    TARGET_MMA_NEEDS_TWO_WARPS = 1 << 6,  /* one warp's mma instructions cannot keep a tensor core busy */
};

/* How instructions are laid out in bits. Capture needs to know, since it writes instructions of its own. */
enum target_encoding { ENCODING_UNKNOWN, ENCODING_SM75, ENCODING_SM80, ENCODING_SM90, ENCODING_COUNT };

/* Where the driver puts a launch's dimensions and the like in constant bank 0. */
enum target_bank_layout { BANK_LAYOUT_SM75, BANK_LAYOUT_SM90, BANK_LAYOUT_COUNT };

struct target {
    uint32_t sm;          /* 90 for sm_90 */
    uint32_t accelsim_sm; /* the nearest target for which Accel-Sim has a table of opcodes */
    uint32_t features;    /* enum target_feature */
    enum target_encoding encoding;
    enum target_bank_layout bank_layout;
    /* A tensor core adds up this many bits of a row of A in one step, and keeps this many bits of each product. */
    uint16_t mma_step_bits, mma_kept_bits;
};

/* The newest row that is not newer than `sm`, or else the oldest. Never NULL. */
const struct target *target_of(uint32_t sm);

/* False for a target newer than every row. It may have opcodes and encodings that nothing here knows. */
bool target_is_known(uint32_t sm);

static inline bool target_has(uint32_t sm, enum target_feature feature)
{
    return target_of(sm)->features & feature;
}

/* The newest emulated target that is not newer than `sm`, or else the oldest. */
uint32_t target_nearest_emulated(uint32_t sm);

#endif
