/* The GPUs of a sweep: each is one of the study's, with a few values changed. */
#ifndef CLI_SWEEP_POINTS_H
#define CLI_SWEEP_POINTS_H

#include "cli/sweep/grid.h"

/* Starts zeroed. A card borrows its texts from the study's. */
struct points {
    ARRAY(struct prediction) predictions;
    ARRAY(char *) texts;
};

/* A point whose values break a rule together gets its failure at once. */
void points_add_grid(struct points *points, const struct prediction *base, const struct grid *grid);

/* The GPU as it is, and then with each of its main parameters made better in turn. */
void points_add_nudges(struct points *points, const struct prediction *base);

/* The parts that have no such point, since the run's engines read none of their keys: "L1 latency, Atomics", or "". */
struct value_text describe_unread_parts(const struct card *card);

/* From 1/64 of its L2 to four times as much. */
void points_add_l2_sizes(struct points *points, const struct prediction *base);
void points_free(struct points *points);

#endif
