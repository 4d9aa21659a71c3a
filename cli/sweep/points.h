/* The GPUs of a sweep: each is one of the study's, with a few values changed. */
#ifndef CLI_SWEEP_POINTS_H
#define CLI_SWEEP_POINTS_H

#include "archs/values.h"
#include "cli/study.h"

enum { MAX_POINTS = 20000, MAX_AXES = 16 };

struct axis {
    const struct parameter *parameter;
    ARRAY(char *) values;
};

struct grid {
    struct axis axes[MAX_AXES];
    const struct parameter *varied[MAX_AXES];
    size_t axis_count;
};

/* From every --vary. `grid` starts zeroed, and always needs grid_free. A failure is wrong usage. */
bool grid_read(const struct arguments *arguments, const struct study *study, struct grid *grid, struct error *error);
void grid_free(struct grid *grid);

/* Starts zeroed. A card borrows its texts from the study and the grid. */
struct points {
    ARRAY(struct prediction) predictions;
    ARRAY(char *) texts;
};

/* A point whose values break a rule together gets its failure at once. */
void points_add_grid(struct points *points, const struct prediction *base, const struct grid *grid);

/* The GPU as it is, and then with each of its main parameters made better in turn. */
void points_add_nudges(struct points *points, const struct prediction *base);

/* From a sixteenth of its L2 to four times as much. */
void points_add_l2_sizes(struct points *points, const struct prediction *base);
void points_free(struct points *points);

#endif
