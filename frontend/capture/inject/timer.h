/* The timing mode: the program runs untouched, and CUPTI's activity records go to a file. */
#ifndef FRONTEND_CAPTURE_INJECT_TIMER_H
#define FRONTEND_CAPTURE_INJECT_TIMER_H

#include "common/error.h"

bool timer_start(struct error *error);

#endif
