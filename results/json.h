/* The JSON that scripts depend on: add fields, and take none away. docs/cli.md describes them. */
#ifndef RESULTS_JSON_H
#define RESULTS_JSON_H

#include "archs/card.h"
#include "common/result.h"
#include "results/json_writer.h"
#include "traces/reader.h"

/* A result, and what it was made from. It owns nothing. */
struct result_view {
    const struct result *result;
    const struct card *card;
    const char *input;                 /* as it was typed */
    const struct trace_summary *trace; /* NULL for operators */
    const char *failure;               /* why the result is empty, or NULL */
    const char *nudged_part;           /* in a sensitivity study, with the time that it saved; or NULL */
    double time_saved_percent;
    void (*write_lines)(struct json *json, const void *context); /* adds a profile by source line; or NULL */
    const void *context;
};

/* Opens the array of results, which json_end_array closes. */
void json_begin_results(struct json *json);
void json_result(struct json *json, const struct result_view *view);

#endif
