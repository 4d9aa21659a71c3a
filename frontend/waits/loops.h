/* Finds the loops of a kernel that only wait: for an mbarrier, for a word in global memory, for registers, or for a
 * compare-and-swap to succeed. How often they turn depends on timing, so a trace does not keep that. */
#ifndef FRONTEND_WAITS_LOOPS_H
#define FRONTEND_WAITS_LOOPS_H

#include "frontend/sass/code.h"

#define NO_LOOP UINT32_MAX

/* How an instruction bears on lanes parting and meeting again. */
enum join_role {
    JOIN_NONE,
    JOIN_INDIRECT_BRANCH,
    JOIN_WARPSYNC,
    JOIN_COLLECTIVE,
    JOIN_SET_BARRIER,
    JOIN_RESTORE_BARRIER,
    JOIN_AT_BARRIER
};

struct wait_role {
    uint32_t loop_head; /* of the waiting loop that holds the instruction, or NO_LOOP */
    uint32_t step_end;  /* the first instruction from here after which the filter must look again */
    bool is_attempt;    /* what its loop tries again */
    bool tests_phase;   /* SYNCS.PHASECHK */
    bool synchronizes;  /* other warps may be waiting for it */
    uint8_t join;       /* enum join_role */
    uint8_t barrier;    /* the convergence barrier that it names */
};

struct wait_plan {
    const struct code *code;
    struct wait_role *roles; /* one for each instruction; NULL if the kernel never waits */
    bool polls_memory;
};

/* Also sets INSTRUCTION_POLLS and INSTRUCTION_SIGNALS in the code, which must outlive the plan. */
bool wait_plan_build(struct wait_plan *plan, const struct sass_listing *listing, struct sass_code *code,
                     struct error *error);
void wait_plan_free(struct wait_plan *plan);

#endif
