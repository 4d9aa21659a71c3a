/* What the power limit does to a whole program, and the program's energy. */
#ifndef PREDICT_POWER_H
#define PREDICT_POWER_H

#include "predict/timeline.h"

/* Call it once the timeline is summed up. It settles each kernel's energy, slows those that run while the card is at
 * its limit, and sums up again. False when memory ran out. */
bool apply_power_limit(struct timeline *timeline, struct result *result);

#endif
