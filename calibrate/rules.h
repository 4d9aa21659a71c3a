/* A rule derives one parameter from the microbenchmarks' rows. */
#ifndef CALIBRATE_RULES_H
#define CALIBRATE_RULES_H

#include "archs/arch.h"
#include "calibrate/readings.h"

struct evidence {
    const struct readings *readings;
    const struct arch *arch;   /* the base, with what earlier rules derived */
    const struct reading *row; /* the rule's own */
    double value;              /* the rule's column of it */
};

struct rule {
    const char *key;
    const char *unit; /* of what the rule gives; "" for a plain number */
    const char *row;
    int column;
    /* NULL if the column is the value. NAN means that the evidence is missing or does not apply to this card. */
    double (*derive)(const struct evidence *evidence);
};

/* Each list ends with an empty rule. Of several rules for a key, the first that has its evidence counts. */
extern const struct rule card_rules[], sm_rules[], memory_rules[], launch_rules[], power_rules[];

static inline double other_reading(const struct evidence *evidence, const char *row, int column)
{
    return reading_at(readings_find(evidence->readings, row), column);
}

static inline double clock_ghz(const struct evidence *evidence)
{
    return evidence->arch->sm.clock_hz / 1e9;
}

#endif
