/* Error statistics for each card and suite. */
#ifndef VALIDATE_SUMMARY_H
#define VALIDATE_SUMMARY_H

#include "validate/compare.h"

enum quantity { QUANTITY_TIME, QUANTITY_SPEEDUP, QUANTITY_COUNTER, QUANTITY_ENERGY, QUANTITY_SAMPLING };

struct summary_row {
    const struct arch *arch; /* NULL for a whole generation */
    const char *generation;
    const char *suite;
    enum quantity quantity;
    enum counter counter;         /* of QUANTITY_COUNTER */
    const struct arch *reference; /* of QUANTITY_SPEEDUP */
    size_t case_count;
    double mape_percent, p90_percent, worst_percent; /* of absolute errors; the percentile is by nearest rank */
    double bias_percent;                             /* the mean signed error */
    double baseline_mape_percent;                    /* NAN for counters */
    const char *worst_case;
    double replay_cost_s, fast_cost_s; /* summed over the cases */
};

struct summary {
    ARRAY(struct summary_row) rows;
};

static inline const char *summary_subject(const struct summary_row *row)
{
    return row->arch ? row->arch->name : row->generation;
}

/* Rows point into the list, and none is without cases. Speed-ups are over the list's first card, for the cases that
 * both cards predicted from one trace. Public timings also get rows for each generation. `summary` starts zeroed; the
 * caller frees its rows. */
bool summarize(const struct case_list *list, struct summary *summary, struct error *error);

#endif
