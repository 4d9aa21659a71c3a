/* Finds each case's trace and simulates it, several cases at a time. */
#ifndef VALIDATE_PREDICT_H
#define VALIDATE_PREDICT_H

#include "validate/cases.h"

struct predict_options {
    /* Searched in order for SUITE/CASE.CARD.wct, and then again for SUITE/CASE.wct. */
    ARRAY(const char *) trace_folders;
    unsigned threads;
    /* Called after each case with the share of warp instructions done, never twice at once. May be NULL. */
    void (*report_progress)(double done);
};

/* Sets every case's outcome. A case that fails does not fail the call. */
bool cases_predict(struct case_list *list, const struct predict_options *options, struct error *error);

#endif
