/* Parses a command's options and operands from a table, which also makes its --help. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "common/array.h"
#include "common/error.h"

#include <limits.h>
#include <stdint.h>

enum { ANY_NUMBER = INT_MAX };

struct option_row {
    const char *name;  /* "output", for --output */
    const char *value; /* "FILE", or NULL if it takes none */
    const char *help;
    char letter; /* 'o', or 0 */
    bool is_required, can_repeat;
};

/* Words that belong to another program, such as a compiler's flags. Each is kept as a value of `option`. */
struct forwarding {
    const char *option;
    int (*count_words)(const char *first); /* how many of them start with this one; 0 for any other option */
};

struct syntax {
    const struct option_row *options; /* ends with an empty row; or NULL */
    int min_operands, max_operands;
    bool takes_program;                /* what follows `--` goes to arguments.program, not to the operands */
    const struct forwarding *forwards; /* or NULL */
};

struct given_option {
    const char *name, *value;
};

/* The strings are those of argv. */
struct arguments {
    ARRAY(struct given_option) options; /* in the order given */
    ARRAY(char *) operands;
    char **program; /* ends with NULL, as execvp wants; empty without `--` */
    bool wants_help;
    bool has_separate_inputs; /* set by a command for which two sources are two programs */
};

/* argv[0] is the command's name. `arguments` starts zeroed, and needs arguments_free even after a failure. */
bool arguments_parse(const struct syntax *syntax, int argc, char **argv, struct arguments *arguments,
                     struct error *error);
void arguments_free(struct arguments *arguments);

bool option_is_given(const struct arguments *arguments, const char *name);

/* NULL if it was not given. */
const char *option_value(const struct arguments *arguments, const char *name);

/* The values of a repeated option: `for (size_t at = 0; (value = option_next(arguments, "set", &at));)`. */
const char *option_next(const struct arguments *arguments, const char *name, size_t *position);

/* These leave their result as it is if the option was not given. A failure is wrong usage. */
bool option_number(const struct arguments *arguments, const char *name, double min, double max, double *number,
                   struct error *error);
bool option_count(const struct arguments *arguments, const char *name, uint64_t min, uint64_t max, uint64_t *count,
                  struct error *error);
/* `choices` ends with NULL. */
bool option_choice(const struct arguments *arguments, const char *name, const char *const *choices, int *index,
                   struct error *error);

/* From --threads; by default the cores that this process may use. */
bool option_threads(const struct arguments *arguments, uint64_t *threads, struct error *error);

enum output_format { FORMAT_TABLE, FORMAT_JSON, FORMAT_CSV };

/* From --json and --csv, which exclude each other. */
bool option_format(const struct arguments *arguments, enum output_format *format, struct error *error);

#endif
