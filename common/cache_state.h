/* What both engines are told about the caches that a kernel meets. */
#ifndef COMMON_CACHE_STATE_H
#define COMMON_CACHE_STATE_H

#include <stdint.h>

enum cache_start {
    CACHE_PROGRAM, /* what the program's earlier kernels and copies left */
    CACHE_WARM,    /* what one pass over all the kernels leaves */
    CACHE_COLD,    /* clean lines of other data */
};

/* The end of a copy, which can still be in L2 after it. */
struct copy_residue {
    struct residue_side {
        uint32_t device;
        uint64_t address; /* 0 for the host's side */
    } source, destination;
    uint64_t bytes;
};

#endif
