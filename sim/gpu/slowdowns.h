/* Names the ways in which more SMs can slow a launch. This is done only for a GPU whose count of SMs was
 * changed, or is more than the traced one. */
#ifndef SIM_GPU_SLOWDOWNS_H
#define SIM_GPU_SLOWDOWNS_H

#include "decode/sizing.h"
#include "sim/tally.h"

/* Notes a launch whose blocks read data twice, if those that run at once have more of it than L2 is sure to keep. */
bool note_crowded_l2(struct sizing_request request, struct result *result, struct error *error);

struct ended_launch {
    const struct tally *tally;
    double busy_ns;
    /* Where all blocks started at once on the GPU's own SMs: the share of that time for which the average SM had any.
     * Otherwise 1. */
    double sm_share;
    bool had_waits; /* of blocks for each other */
};

/* Notes a launch whose time depends on which SMs its blocks land on. False when memory ran out. */
bool note_placement(const struct arch *traced, const struct arch *target, struct ended_launch launch,
                    struct result *result);

#endif
