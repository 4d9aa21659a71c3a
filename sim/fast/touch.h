/* One instruction of a functional pass: its lines go through L1, and what L1 lacks goes on to L2. */
#ifndef SIM_FAST_TOUCH_H
#define SIM_FAST_TOUCH_H

#include "sim/fast/functional.h"
#include "sim/gpu/gpu.h"
#include "sim/memory/untimed.h"

struct touch {
    const struct gpu *gpu;
    const struct kernel *kernel;
    struct pass_plan plan;
    struct untimed_l2 *l2;
    /* Where the warp in hand runs. */
    const struct sm *sm;
    struct cache *l1;
    uint32_t slot;
    /* Of the pass so far. */
    struct tally tally;
    struct demands work; /* within the SMs */
};

/* Takes a recorded instruction's operands from the cursor. */
void touch_memory(struct touch *touch, const struct op *op, struct warp_cursor *cursor);

#endif
