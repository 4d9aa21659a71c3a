/* The swizzles of shared memory, which tensor copies write and wgmma reads. They spread a matrix's rows over the banks.
 */
#ifndef FRONTEND_EMULATE_MACHINE_ISA_SWIZZLE_H
#define FRONTEND_EMULATE_MACHINE_ISA_SWIZZLE_H

#include <stdint.h>

enum { SWIZZLE_CHUNK_BYTES = 16, SWIZZLE_LINE_BYTES = 128 };

/* Within each `width_bytes`, chunks trade places by the number of their line. A width of one chunk changes nothing. */
static inline uint32_t swizzle(uint32_t address, uint32_t width_bytes)
{
    return address ^ (address / SWIZZLE_LINE_BYTES * SWIZZLE_CHUNK_BYTES & (width_bytes - SWIZZLE_CHUNK_BYTES));
}

#endif
