/* Prints predictions, one for each GPU or sweep point, as tables, JSON or CSV. */
#ifndef CLI_REPORT_REPORT_H
#define CLI_REPORT_REPORT_H

#include "archs/card.h"
#include "cli/arguments.h"
#include "common/result.h"
#include "traces/reader.h"

struct prediction {
    const struct card *card;
    const struct trace_summary *trace; /* what was replayed, or NULL */
    struct result result;
    char *failure; /* why there is no result, or NULL */
};

struct report {
    const struct prediction *predictions;
    size_t count;
    bool wants_details; /* the long form of every launch, however many there are */
};

void report_print(const struct report *report, enum output_format format);

void prediction_free(struct prediction *prediction);

#endif
