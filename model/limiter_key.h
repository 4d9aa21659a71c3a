/* The key of the config that sets the bound of an operator's limiter. */
#ifndef MODEL_LIMITER_KEY_H
#define MODEL_LIMITER_KEY_H

#include "model/estimate.h"

const char *operator_limiter_key(const struct machine *machine, enum data_type dtype, const struct estimate *estimate);

#endif
