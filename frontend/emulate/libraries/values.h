/* Gives a library call's results their values, with as little work as will do. */
#ifndef FRONTEND_EMULATE_LIBRARIES_VALUES_H
#define FRONTEND_EMULATE_LIBRARIES_VALUES_H

#include "frontend/emulate/libraries/call.h"

/* The call's tensors must lie in memory. With --sample, a large call gets made-up values. */
void values_produce(const struct call *call);

#endif
