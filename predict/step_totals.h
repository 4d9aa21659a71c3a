/* What holds for a workload's result as a whole: measured times, coverage and memory. */
#ifndef PREDICT_STEP_TOTALS_H
#define PREDICT_STEP_TOTALS_H

#include "model/workload.h"

/* Completes a result that has its entries and its times. False when memory ran out. */
bool sum_up_steps(const struct workload *workload, const struct arch *arch, struct result *result);

#endif
