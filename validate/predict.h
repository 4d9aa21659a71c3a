/* Finds each case's trace and simulates it, several cases at a time. */
#ifndef VALIDATE_PREDICT_H
#define VALIDATE_PREDICT_H

#include "validate/cases.h"

#include <limits.h>

struct predict_options {
    /* Searched in order for SUITE/CASE.CARD.wct, and then again for SUITE/CASE.wct. */
    ARRAY(const char *) trace_folders;
    bool is_fast;
    unsigned threads;
    void (*report_progress)(double done); /* may be NULL */
};

bool find_trace(const struct predict_options *options, const char *suite, const char *name, const struct arch *arch,
                char path[PATH_MAX]);

struct case_replay {
    struct trace *trace;
    enum cache_start cache;
    bool is_fast;
    struct api_hooks hooks;
};

/* Simulates on one thread, through the API. `result` then needs result_free. */
bool replay_on(const wc_gpu *gpu, struct case_replay replay, struct result *result, struct error *error);

/* Sets every case's outcome. A case that fails does not fail the call. */
bool cases_predict(struct case_list *list, const struct predict_options *options, struct error *error);

#endif
