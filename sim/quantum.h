/* A stretch of time in which no SM can affect another, and during which the SM clock is steady. */
#ifndef SIM_QUANTUM_H
#define SIM_QUANTUM_H

#include <stdint.h>

enum { MAX_QUANTUM_CYCLES = 256 };

struct quantum {
    uint64_t start_cycle, end_cycle;
    double start_ns, cycle_ns;
};

static inline double ns_at(const struct quantum *quantum, uint64_t cycle)
{
    return quantum->start_ns + (double)(int64_t)(cycle - quantum->start_cycle) * quantum->cycle_ns;
}

/* To the nearest cycle, and no earlier than the quantum's start. */
static inline uint64_t cycle_at(const struct quantum *quantum, double ns)
{
    double cycles = (ns - quantum->start_ns) / quantum->cycle_ns + 0.5;
    return quantum->start_cycle + (cycles > 0 ? (uint64_t)(int64_t)cycles : 0);
}

#endif
