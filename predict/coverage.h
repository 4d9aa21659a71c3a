/* Says how much of a traced program its predicted total lacks. */
#ifndef PREDICT_COVERAGE_H
#define PREDICT_COVERAGE_H

#include "predict/timeline.h"

/* Sets the result's shortfall, with notes, and drops the launches and copies that an interruption cut off. False when
 * memory ran out. */
bool account_for_launches(const struct timeline *timeline, struct result *result);

/* Adds the shares that are only bounded or scaled, by their time on this card. The missing share must be known. */
void weigh_by_method(struct result *result);

#endif
