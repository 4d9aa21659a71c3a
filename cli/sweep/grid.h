/* The keys and values of every --vary: KEY=A,B,C and KEY=FROM..TO:COUNT. */
#ifndef CLI_SWEEP_GRID_H
#define CLI_SWEEP_GRID_H

#include "cli/report/report.h"
#include "cli/study.h"

enum { MAX_POINTS = 20000, MAX_AXES = 16 };

struct axis_value {
    char *text;        /* as --set takes it, so perhaps a factor */
    uint64_t identity; /* the same for two spellings of one value */
};

struct axis {
    const struct parameter *parameter;
    ARRAY(struct axis_value) values;
    size_t room; /* for values, within MAX_POINTS; reading stops at the first that is over */
};

struct grid {
    struct axis axes[MAX_AXES];
    struct varied_key varied[MAX_AXES]; /* the same, for a report */
    size_t axis_count;
};

/* Most points share one run of a program, so only the engines that time it are sure to see their values. */
static inline unsigned sweep_engines(const struct card *card)
{
    return card->run_engines & ~(unsigned)ENGINE_EMULATOR;
}

/* Each value is one that its key can have on every GPU of the study. `grid` starts zeroed, and always needs grid_free.
 * A failure is wrong usage. */
bool grid_read(const struct arguments *arguments, const struct study *study, struct grid *grid, struct error *error);
void grid_free(struct grid *grid);

#endif
