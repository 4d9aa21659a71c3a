/* Names the ways in which more SMs can slow a launch through L2. This is done only for a GPU whose count of SMs was
 * changed, or is more than the traced one. */
#ifndef SIM_SIZING_SLOWDOWNS_H
#define SIM_SIZING_SLOWDOWNS_H

#include "sim/sizing/sizing.h"

/* Notes a launch whose running blocks read more again than L2 is sure to keep. */
bool note_crowded_l2(struct sizing_request request, struct result *result, struct error *error);

/* Notes a launch that is bound by its stores to local memory. False when memory ran out. */
bool note_local_stores(const struct arch *traced, const struct arch *target, const struct tally *tally, double busy_ns,
                       struct result *result);

#endif
