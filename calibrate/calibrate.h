/* Derives a card's measured parameters from the microbenchmarks' readings. The rest stay those of a base card. */
#ifndef CALIBRATE_CALIBRATE_H
#define CALIBRATE_CALIBRATE_H

#include "archs/card.h"
#include "archs/parameters.h"
#include "calibrate/readings.h"

enum derivation_outcome {
    DERIVED,
    NOT_MEASURED, /* the card lacks the unit, or the experiment did not run */
    IMPLAUSIBLE,  /* outside the parameter's range, or at odds with another parameter */
};

struct derivation {
    const struct parameter *parameter;
    enum derivation_outcome outcome;
    const char *row; /* the main evidence */
};

struct calibration {
    const char *device; /* as the driver names it; it belongs to the readings */
    struct arch base;
    struct card card;
    ARRAY(struct derivation) derivations; /* one for each key that has a rule */
};

/* With no `base`, it is the built-in card of the device's name, or else the one most like it.
 * `calibration` starts zeroed, and needs calibration_free even after a failure. */
bool calibrate(const struct readings *readings, const char *base, struct calibration *calibration, struct error *error);
void calibration_free(struct calibration *calibration);

#endif
