/* What the microbenchmarks printed: named rows, each a series of numbers or a text. */
#ifndef CALIBRATE_READINGS_H
#define CALIBRATE_READINGS_H

#include "common/array.h"
#include "common/error.h"

struct reading {
    char *name, *text;
    ARRAY(double) values; /* none for a text */
};

struct readings {
    ARRAY(struct reading) rows;
};

/* `readings` starts zeroed, and needs readings_free even after a failure. */
bool readings_load(const char *path, struct readings *readings, struct error *error);
void readings_free(struct readings *readings);

/* An experiment that was skipped or failed leaves no row. It is found empty, and its numbers are NAN. */
const struct reading *readings_find(const struct readings *readings, const char *name);

/* A negative column counts from the end. */
double reading_at(const struct reading *row, int column);

/* The value that `share` of the row lies below. */
double reading_quantile(const struct reading *row, double share);

#endif
