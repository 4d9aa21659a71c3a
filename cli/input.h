/* Turns a command's operands into a trace: a .wct file as it is, anything else through a converter. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "archs/arch.h"
#include "cli/arguments.h"
#include "traces/reader.h"

/* A converter is defined beside its own command, and has one row in cli/input.c. */
struct converter {
    bool (*takes)(const char *path); /* the first operand */
    bool is_per_gpu;                 /* the trace depends on `arch` */
    bool takes_more;                 /* further operands, and words after `--` */
    bool (*convert)(const struct arguments *arguments, const struct arch *arch, const char *trace_path,
                    struct error *error);
};

/* A failure is wrong usage. */
bool input_check_usage(const struct arguments *arguments, struct error *error);

/* Whether each GPU needs its own input_open. */
bool input_is_per_gpu(const struct arguments *arguments);

struct trace *input_open(const struct arguments *arguments, const struct arch *arch, struct error *error);

#endif
