/* A functional pass: takes the accesses of a kernel's blocks through L1 and L2 without timing them. It leaves their
 * footprint in L2 and counts their demands, for a fraction of the cost of replaying them. */
#ifndef SIM_FAST_FUNCTIONAL_H
#define SIM_FAST_FUNCTIONAL_H

#include "sim/fast/demands.h"

struct gpu;
struct kernel;
struct functional;

#define L2_TURNOVERS 2 /* sets fill unevenly, so bringing in as many lines as L2 holds leaves some old ones */

struct pass_plan {
    uint64_t first_block, end_block; /* in the order in which they start */
    /* Both arrays may be NULL, and have an item for each instruction of the code. */
    const int64_t *steps_bytes; /* added to its global addresses, `steps` times */
    uint64_t steps;
    uint64_t *lowest_addresses; /* lowered to its lowest global address; such a pass touches no cache */
};

/* Begins a trial, in which passes change L2 until further notice. False when memory ran out. */
bool functional_begin(struct gpu *gpu);

/* Adds to `demands`. False if the run was interrupted, or a block could not be read, which replaying it will report. */
bool functional_pass(struct gpu *gpu, const struct kernel *kernel, struct pass_plan plan, struct demands *demands);

/* Whether the trial has brought in so many lines that L2 holds nothing from before it. */
bool functional_has_turned_l2_over(const struct gpu *gpu);

/* Keeps what the trial's passes did to L2, or takes it back. */
void functional_end(struct gpu *gpu, bool is_kept);

void functional_free(struct functional *functional);

#endif
