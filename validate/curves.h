/* What-if curves: the cases CURVE_X of the suite "curves", joined by their X, and where their knees lie. */
#ifndef VALIDATE_CURVES_H
#define VALIDATE_CURVES_H

#include "validate/compare.h"

/* The foot is where the time has gone a quarter of the way from its first level to its last, and the shoulder three
 * quarters, on logarithmic axes. */
enum knee { KNEE_FOOT, KNEE_SHOULDER, KNEE_COUNT };

struct curve_point {
    double x, measured_us, predicted_us;
};

struct curve {
    char name[CASE_NAME_BYTES];
    const struct arch *arch;
    ARRAY(struct curve_point) points; /* by rising x */
    double mape_percent;
    struct comparison knees[KNEE_COUNT]; /* in the unit of x; NAN for a flat curve */
};

struct curve_list {
    ARRAY(struct curve) curves;
};

/* Of the predicted cases. `found` starts zeroed, and needs curves_free even after a failure. */
bool curves_find(const struct case_list *list, struct curve_list *found, struct error *error);
void curves_free(struct curve_list *list);

#endif
