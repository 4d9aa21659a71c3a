/* Small traces that between them use every unit, and a small GPU that they load to the full. */
#ifndef TESTS_SIM_SAMPLES_H
#define TESTS_SIM_SAMPLES_H

#include "tests/sim/simulate.h"

/* An H100 cut down to six SMs. It needs card_free. */
struct card small_card(void);

/* Each kind of arithmetic, barrier and jump, in a loop that outgrows the first code cache of the small GPU. */
struct trace *arithmetic_trace(uint32_t target_sm);

/* wgmma, bulk copies and another SM's shared memory. */
struct trace *cluster_trace(void);

/* Units that get in each other's way: loads and bulk copies beside wgmma, constants in one set, fences, wide atomics
 * and a polling loop. */
struct trace *contention_trace(void);

/* Copies, a graph, launches from the device, and kernels that shared memory or registers limit. */
struct trace *program_trace(void);

/* What a random kernel did, counted apart from the simulator. */
struct traffic {
    uint64_t instructions;
    uint64_t load_sectors, store_sectors;   /* of global accesses, summed over them */
    uint64_t other_write_sectors;           /* the same for local stores and atomics */
    uint64_t input_sectors, output_sectors; /* distinct ones that were only read, and that were stored */
};

/* Seeded memory accesses of every kind, `steps` for each warp. */
struct trace *random_memory_trace(uint64_t seed, uint32_t blocks, uint32_t threads, uint32_t steps,
                                  struct traffic *traffic);

#endif
