/* The one device that the program sees. */
#ifndef FRONTEND_EMULATE_RUNTIME_DEVICE_H
#define FRONTEND_EMULATE_RUNTIME_DEVICE_H

#include "archs/occupancy.h"
#include "frontend/emulate/runtime/runtime.h"

/* The same on every GPU that CUDA 13 serves. */
enum { MAX_BLOCK_Z = 64, MAX_GRID_YZ = 65535, TEXTURE_ALIGNMENT_BYTES = 512 };

/* The compute capabilities that brought a feature of the runtime. */
enum { SM_KEPLER = 30, SM_KEPLER_GK110 = 35, SM_PASCAL = 60, SM_HOPPER = 90 };

static inline bool device_is_at_least(uint32_t target_sm)
{
    return runtime.settings.arch.target_sm >= target_sm;
}

/* Properties that calls depend on. */
uint32_t device_max_grid_x(void);
uint64_t device_max_persisting_bytes(void);
bool device_migrates_pages(void); /* concurrentManagedAccess */

/* What the program has set. */
enum cache_preference device_cache_preference(void);
bool device_waits_for_all_transfers(void); /* cudaDeviceSyncMemops */

#endif
