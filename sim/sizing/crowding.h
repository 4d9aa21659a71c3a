/* More SMs hold more blocks at once. If each reads its data twice, they can push it out of L2 in between. */
#ifndef SIM_SIZING_CROWDING_H
#define SIM_SIZING_CROWDING_H

#include "sim/sizing/sizing.h"

/* On a GPU whose count of SMs was changed or is more than the traced one, notes a launch whose running blocks read more
 * again than L2 is sure to keep. */
bool note_crowded_l2(struct sizing_request request, struct result *result, struct error *error);

#endif
