/* For each cycle of a quantum, the warps that become ready in it. It is no hardware: it lets the simulator jump over
 * the cycles in which nothing can issue. Cycles are counted from the quantum's start. */
#ifndef SIM_SM_TIMING_WHEEL_H
#define SIM_SM_TIMING_WHEEL_H

#include "common/numbers.h"
#include "sim/quantum.h"

#include <string.h>

struct timing_wheel {
    uint64_t warps[MAX_QUANTUM_CYCLES];
    uint64_t marks[MAX_QUANTUM_CYCLES / 64]; /* a bit for each cycle that has any */
};

static inline void wheel_add(struct timing_wheel *wheel, uint64_t warps, uint64_t offset)
{
    wheel->warps[offset] |= warps;
    wheel->marks[offset / 64] |= UINT64_C(1) << offset % 64;
}

/* The first cycle from `offset` on in which a warp becomes ready, or MAX_QUANTUM_CYCLES. */
static inline uint64_t wheel_next(const struct timing_wheel *wheel, uint64_t offset)
{
    for (; offset < MAX_QUANTUM_CYCLES; offset = (offset | 63) + 1) {
        uint64_t marks = wheel->marks[offset / 64] >> offset % 64;
        if (marks)
            return offset + lowest_bit(marks);
    }
    return MAX_QUANTUM_CYCLES;
}

static inline uint64_t wheel_take(struct timing_wheel *wheel, uint64_t offset)
{
    uint64_t warps = wheel->warps[offset];
    wheel->warps[offset] = 0;
    return warps;
}

/* Readies it for another quantum, once all its warps have been taken. */
static inline void wheel_rewind(struct timing_wheel *wheel)
{
    memset(wheel->marks, 0, sizeof wheel->marks);
}

#endif
