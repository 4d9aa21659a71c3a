/* Instruction fetch and the constant cache. Each has a small first cache, and one larger cache backs both. */
#ifndef SIM_SM_FETCH_H
#define SIM_SM_FETCH_H

#include "sim/memory/cache.h"

struct sm;
struct warp;

/* A line of one of the first caches. */
struct first_cache_line {
    uint32_t number;
    uint64_t ready_cycle;
};

struct fetch_unit {
    struct first_cache_line *code_lines, *constant_lines; /* the first caches */
    struct cache cache;                                   /* the second */
    uint64_t code_cycle;                                  /* until which that is busy with code */
    uint64_t constant_cycle;                              /* when the next miss of a constant can start */
    uint32_t allocations_at_launch;                       /* the second cache's count of them, when the kernel began */
    bool has_fetched_constants;
};

/* The first stalls the warp, and the second the scoreboard, until the line is in its first cache. */
void fetch_code(struct sm *sm, struct warp *warp, bool has_jumped);
void fetch_constant(struct sm *sm, struct warp *warp, uint32_t offset_lines, unsigned scoreboard);

/* A new kernel has constants of its own. */
void fetch_forget_constants(struct sm *sm);

#endif
