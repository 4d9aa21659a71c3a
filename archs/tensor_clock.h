/* The SM clock falls while tensor cores work, within microseconds and long before any power limit is met. The simulator
 * follows that from moment to moment, and the models take its mean over a kernel. Activity is a share of the peak. */
#ifndef ARCHS_TENSOR_CLOCK_H
#define ARCHS_TENSOR_CLOCK_H

#include "archs/arch.h"

/* The share of the clock that is lost, given the activity averaged over clock.sag_time and over clock.droop_time. */
double tensor_clock_loss(const struct arch_clock *config, double recent_activity, double lasting_activity);

/* The part of that which the lasting activity causes. */
double tensor_droop_loss(const struct arch_clock *config, double lasting_activity);

/* The mean share of its clock that a GPU keeps, if it was idle and then holds an activity for `length_us`. */
double tensor_clock_share(const struct arch *arch, double activity, double length_us);

#endif
