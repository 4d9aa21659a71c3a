/* Validation cases: what was measured on a card, and what became of predicting it. */
#ifndef VALIDATE_CASES_H
#define VALIDATE_CASES_H

#include "api/bundled.h"
#include "validate/table_row.h"

#include <regex.h>

struct measured_launch {
    char *kernel; /* mangled */
    struct dimensions grid, block;
    double time_us;
    double counters[COUNTER_COUNT]; /* NAN where none was measured */
};

/* The board's power while a warm case ran over and over; all zero if that was not measured. */
struct measured_loop {
    double idle_watts, watts, passes_per_s;
};

enum case_outcome {
    CASE_NO_TRACE,
    CASE_OTHER_KERNELS, /* the card was measured with other kernels than the trace holds */
    CASE_FAILED,
    CASE_PREDICTED,
};

struct validation_case {
    char suite[CASE_NAME_BYTES], name[CASE_NAME_BYTES];
    char source[CASE_NAME_BYTES];    /* of a public timing; otherwise empty */
    char label[2 * CASE_NAME_BYTES]; /* NAME:CACHE, or SOURCE:NAME */
    double overhead_us;              /* what the source's way of timing adds; the prediction includes it */
    enum cache_start cache;
    const struct arch *arch;
    ARRAY(struct measured_launch) launches;
    struct measured_loop loop;

    enum case_outcome outcome;
    char *trace_path;     /* NULL with CASE_NO_TRACE */
    char *failure;        /* with CASE_FAILED */
    struct result result; /* with CASE_PREDICTED: a kernel for each measured launch */
    /* If the result is a fast one: what full replay predicts, and the processor time that each took. Otherwise 0. */
    double replay_us, replay_cost_s, fast_cost_s;
};

struct case_list {
    ARRAY(struct validation_case) cases;
};

struct case_choice {
    const char *suite;     /* NULL for all */
    const regex_t *labels; /* NULL for all */
};

bool case_is_chosen(const struct validation_case *one, const struct case_choice *choice);
void case_set_failure(struct validation_case *one, const struct error *error);

/* With no counters. False when memory ran out. */
bool case_add_launch(struct validation_case *one, const char *kernel, struct measured_launch launch);

/* The names of FOLDER's subfolders, in order and separated by commas. */
bool measured_cards(const char *folder, char *names, size_t names_bytes, struct error *error);

/* Appends the chosen cases of FOLDER/CARD/SUITE.times.csv, with SUITE.counters.csv and SUITE.power.csv if they exist.
 * `arch` must outlive the list. */
bool cases_load(const char *folder, const struct arch *arch, const struct case_choice *choice, struct case_list *list,
                struct error *error);
void cases_free(struct case_list *list);

/* Drops the cases whose power was not measured. */
void cases_keep_looped(struct case_list *list);

/* NULL if the list has none. */
struct validation_case *cases_find(const struct case_list *list, const struct arch *arch, const char *suite,
                                   const char *label);

#endif
