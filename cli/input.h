/* Turns a command's operands into a trace: a .wct file as it is, anything else through a converter. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "archs/arch.h"
#include "cli/arguments.h"
#include "cli/sources.h"
#include "include/warpclock.h"
#include "traces/reader.h"

#include <stdio.h>
#include <sys/stat.h>

/* A converter is defined beside its own command, and has one row in cli/input.c. */
struct converter {
    bool (*takes)(const char *path); /* the first operand */
    bool is_per_gpu;                 /* the trace depends on `arch` */
    bool takes_more;                 /* further operands, and words after `--` */
    bool (*check_usage)(const struct arguments *arguments, struct error *error); /* of its own options; or NULL */
    bool (*convert)(const struct arguments *arguments, const struct arch *arch, const char *trace_path,
                    struct error *error);
};

/* A failure is wrong usage. */
bool input_check_usage(const struct arguments *arguments, struct error *error);

bool input_needs_converting(const struct arguments *arguments);

/* Whether each GPU needs its own input_load. */
bool input_is_per_gpu(const struct arguments *arguments);

/* Starts zeroed, and always needs input_close. */
struct input {
    const char *name; /* as it was typed */
    char *path;       /* at which another thread can open the trace for itself */
    struct trace *trace;
    struct stat status; /* of `path`, when the trace was opened */
    FILE *converted;
    struct source_finder *sources; /* NULL unless input_load made it */
    wc_workload *operators;        /* in place of a trace, for the analytic model */
};

bool input_load(const struct arguments *arguments, const struct arch *arch, struct input *input, struct error *error);

/* Opens the trace that an earlier conversion of the input left. */
bool input_load_from(const char *trace_path, struct input *input, struct error *error);

/* Whether `path` is still the trace that was loaded. */
bool input_is_unchanged(const struct input *input);
void input_close(struct input *input);

/* For commands that take several inputs: how many there are, and the arguments as if one had been given alone. */
size_t input_count(const struct arguments *arguments);
struct arguments input_arguments(const struct arguments *arguments, size_t operand);

#endif
