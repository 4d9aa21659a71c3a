/* How far a result's figures hold: which kernels were predicted, whether the total is whole, and whether it fits. */
#ifndef RESULTS_CAVEATS_H
#define RESULTS_CAVEATS_H

#include "archs/card.h"
#include "common/result.h"

bool kernel_is_untraced(const struct kernel_result *kernel);

/* Whether it has a limiter, bounds and counters: it is neither untraced nor scaled. */
bool kernel_is_explained(const struct kernel_result *kernel);

bool total_is_whole(const struct result *result);

/* "partial", "scaled", or "" for a whole total. */
const char *total_mark(const struct result *result);

enum fit { FIT_UNKNOWN, FIT_YES, FIT_NO };
enum fit result_fit(const struct result *result, const struct arch *arch);

/* NAN if only some tensors are known, unless those alone are too many for the card. */
double result_peak_memory_bytes(const struct result *result, const struct arch *arch);

/* Otherwise its energy is scaled from published figures. */
bool card_energy_is_measured(const struct card *card);

#endif
