/* How long warps take over each run of a kernel's code, stalls included. A leap moves them on by these times. */
#ifndef SIM_SM_PACES_H
#define SIM_SM_PACES_H

#include "common/numbers.h"
#include "sim/sm/program.h"
#include "traces/operands.h"

#include <stddef.h>

/* Whole numbers, whose sums do not depend on which thread saw what. */
struct run_sums {
    uint64_t keys, cycles, count;
};

struct run_pace {
    uint64_t key;          /* 0 unless exactly one kind of run has this place */
    double cycles, weight; /* the mean, and how many runs are behind it; older ones count for less */
};

/* Over runs whose pace was known before they ended. */
struct forecast {
    double expected_cycles, actual_cycles;
};

struct paces {
    uint32_t place_count, worker_count; /* the first is a power of two */
    struct run_sums *sums;              /* since paces_learn; a row for each worker */
    struct run_pace *known;
    double op_cycles;       /* the mean over all that is known, for runs that are not */
    uint32_t *stops_before; /* for each op and the code's end: how many earlier ones no leap may pass */
    uint64_t first_cycle;   /* since when they are kept */
};

/* NULL when memory ran out. */
struct paces *paces_create(const struct program *program, uint32_t worker_count, uint64_t cycle);
void paces_free(struct paces *paces);

/* Takes in the sums. What was known before keeps `kept_share` of its weight. */
void paces_learn(struct paces *paces, double kept_share);

static inline uint64_t run_key(struct run run)
{
    return (uint64_t)run.first << 32 | run.count;
}

static inline uint32_t pace_place(const struct paces *paces, uint64_t key)
{
    return (uint32_t)mix_bits(key) & (paces->place_count - 1);
}

/* Negative if it is not known. */
static inline double pace_cycles(const struct paces *paces, uint64_t key)
{
    const struct run_pace *pace = &paces->known[pace_place(paces, key)];
    return pace->key == key ? pace->cycles : -1;
}

static inline bool can_be_passed(const struct paces *paces, uint64_t key)
{
    return paces->stops_before[key >> 32] == paces->stops_before[(key >> 32) + (uint32_t)key];
}

static inline double guessed_cycles(const struct paces *paces, uint64_t key)
{
    double cycles = pace_cycles(paces, key);
    return cycles < 0 ? paces->op_cycles * (uint32_t)key : cycles;
}

static inline void paces_add(struct paces *paces, uint32_t worker, uint64_t key, uint64_t cycles,
                             struct forecast *forecast)
{
    struct run_sums *sums = &paces->sums[(size_t)worker * paces->place_count + pace_place(paces, key)];
    *sums = (struct run_sums){sums->keys + key, sums->cycles + cycles, sums->count + 1};
    double expected_cycles = pace_cycles(paces, key);
    if (expected_cycles < 0)
        return;
    forecast->expected_cycles += expected_cycles;
    forecast->actual_cycles += (double)cycles;
}

#endif
