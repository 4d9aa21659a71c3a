/* What a sweep's table, JSON and page share. */
#ifndef CLI_REPORT_SWEEP_H
#define CLI_REPORT_SWEEP_H

#include "cli/report/report.h"

/* The points of one input on one GPU. */
struct series {
    const struct prediction *points;
    size_t count;
};

/* `for (struct series series = {0}; series_next(report, &series);)` */
bool series_next(const struct report *report, struct series *series);

/* The operator as it would be typed, if it is the only one; or else the input's name. */
const char *series_subject(struct series series);

/* How far apart two points are that differ only in taking a key's next value. */
size_t key_stride(const struct report *report, size_t key);

/* Whether points that differ in this key alone exist, and all take the same time. */
bool key_is_idle(const struct report *report, size_t key);

/* In a sensitivity study. NAN unless both the point and its unchanged GPU have a result. */
double time_saved_percent(const struct prediction *point);

/* A gain under this is left out of a ranking. */
#define LEAST_SHOWN_GAIN_PERCENT 0.1

/* "l2.size=25 MiB; sm.count=66" */
struct value_text describe_point(const struct prediction *point);

/* A point's failure, without the name of the option that all of them came from. */
const char *point_failure(const struct prediction *point);

#endif
