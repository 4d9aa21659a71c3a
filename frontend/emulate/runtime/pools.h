/* The pools from which stream-ordered allocations come. */
#ifndef FRONTEND_EMULATE_RUNTIME_POOLS_H
#define FRONTEND_EMULATE_RUNTIME_POOLS_H

#include "frontend/emulate/runtime/runtime.h"

/* A pool is never freed, since its allocations may outlive it. */
struct CUmemPoolHandle_st {
    uint64_t max_bytes; /* 0 for no limit */
    uint64_t used_bytes, most_used_bytes, release_threshold_bytes;
    bool forbids_reuse[cudaMemPoolReuseAllowInternalDependencies + 1];
};

#endif
