/* The one device that the program sees. */
#ifndef FRONTEND_EMULATE_CORE_DEVICE_H
#define FRONTEND_EMULATE_CORE_DEVICE_H

#include "archs/occupancy.h"
#include "frontend/emulate/core/status.h"

/* The same on every GPU that CUDA 13 serves. */
enum { MAX_BLOCK_Z = 64, MAX_GRID_YZ = 65535, TEXTURE_ALIGNMENT_BYTES = 512 };

/* The compute capabilities that brought a feature of CUDA. */
enum { SM_KEPLER = 30, SM_KEPLER_GK110 = 35, SM_PASCAL = 60, SM_HOPPER = 90 };

static inline bool device_is_at_least(uint32_t target_sm)
{
    return core.settings.arch.target_sm >= target_sm;
}

/* Refuses any device's number but 0. */
enum status device_check(int device);

/* Properties that calls depend on. */
uint32_t device_max_grid_x(void);
uint64_t device_max_persisting_bytes(void);
bool device_migrates_pages(void); /* concurrentManagedAccess */

enum { DEVICE_SYNC_MEMOPS = 0x80 }; /* a flag: the host waits for every synchronous copy and memset */

/* What the program has set. */
extern struct device_settings {
    unsigned flags;
    enum cache_preference cache_preference;
} device_settings;

enum status device_set_flags(unsigned flags);

#endif
