/* A sub-core's execution pipes. An instruction holds its pipe while its 32 lanes enter: two cycles if the pipe is 16
 * lanes wide. Not every width divides 32, so that time is counted in ticks, which are fractions of a cycle. */
#ifndef SIM_SM_PIPES_H
#define SIM_SM_PIPES_H

#include "common/numbers.h"
#include "decode/program.h"

struct pipes {
    uint64_t open_cycles[PIPE_COUNT];  /* from when the scheduler may send each another instruction */
    uint64_t free_ticks[PIPE_COUNT];   /* when each has taken in all that it was sent */
    uint64_t light_cycle, heavy_cycle; /* until which the two halves of the FMA pipe are busy */
};

/* Gives the cycle at which the op enters its pipe. If the pipe has a queue in front of it, the scheduler may send the
 * next op while `slack_ticks` of work still wait there. */
static inline uint64_t pipes_take(struct pipes *pipes, const struct op *op, uint64_t cycle)
{
    unsigned pipe = op->pipe;
    uint64_t start_tick = max_u64(pipes->free_ticks[pipe], cycle * TICKS_PER_CYCLE);
    uint64_t end_tick = start_tick + op->hold_ticks, open_tick = end_tick - min_u64(end_tick, op->slack_ticks);
    pipes->free_ticks[pipe] = end_tick;
    pipes->open_cycles[pipe] = open_tick / TICKS_PER_CYCLE;
    return start_tick / TICKS_PER_CYCLE;
}

/* Where a sub-core has 32 FP32 lanes, they are two halves of 16. FP32 work takes either, and integer multiplies only
 * the "heavy" one. Gives the cycle at which the op enters its half. */
static inline uint64_t pipes_take_fma_half(struct pipes *pipes, const struct op *op, uint64_t cycle)
{
    enum { HALVES = 2 };
    bool is_light = op->pipe == PIPE_FP32 && pipes->light_cycle <= max_u64(cycle, pipes->heavy_cycle);
    uint64_t *free_cycle = is_light ? &pipes->light_cycle : &pipes->heavy_cycle;
    uint64_t start_cycle = max_u64(cycle, *free_cycle);
    *free_cycle = start_cycle + (op->pipe == PIPE_FP32 ? HALVES : op->hold_ticks / TICKS_PER_CYCLE);
    return start_cycle;
}

#endif
