/* Where lanes part or meet again, the hardware sometimes issues an instruction once more. Traces hold that issue, so
 * that they count as smsp__inst_executed.sum does. */
#ifndef FRONTEND_WAITS_JOINS_H
#define FRONTEND_WAITS_JOINS_H

#include "frontend/waits/loops.h"
#include "traces/operands.h"

enum { CONVERGENCE_BARRIERS = 16 };

/* One warp's. Start with {0}. */
struct joins {
    struct run previous;
    uint32_t blocked_lanes; /* that will issue their join again */
    uint32_t group_leaders; /* a lane of each group that has reached a collective */
    uint32_t left_lanes;    /* behind, by an indirect branch that went elsewhere */
    uint32_t left_at[WARP_LANES];
    uint32_t restored_lanes[CONVERGENCE_BARRIERS]; /* whose barrier was last written by BMOV */
};

void joins_mark(struct wait_role *roles, const struct sass_listing *listing);

/* Takes each step in turn. Returns how often `instruction` issues again before it, with this step's lanes. */
unsigned joins_repeat(struct joins *joins, const struct wait_plan *plan, struct run step, uint32_t *instruction);

/* Takes the step in its place, if nothing can be due to issue again. */
static inline bool joins_pass_by(struct joins *joins, const struct wait_plan *plan, struct run step)
{
    struct run previous = joins->previous;
    if ((joins->blocked_lanes | joins->group_leaders | joins->left_lanes) ||
        (previous.count && plan->roles[previous.first + previous.count - 1].join != JOIN_NONE))
        return false;
    joins->previous = step;
    return true;
}

#endif
