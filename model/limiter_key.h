/* The key of the config that sets the bound of an operator's limiter. */
#ifndef MODEL_LIMITER_KEY_H
#define MODEL_LIMITER_KEY_H

#include "model/estimate.h"

/* `machine` runs at the estimate's clock, which is `clock_share` of what it could be with no power limit. */
const char *operator_limiter_key(const struct machine *machine, double clock_share, enum data_type dtype,
                                 const struct estimate *estimate);

#endif
