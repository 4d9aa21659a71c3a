/* A command is one file that defines a `struct command`, and one row in cli/main.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/arguments.h"

enum status { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_WRONG_USAGE = 2 };

struct command {
    const char *name;
    const char *summary;     /* a few words, for the list of commands */
    const char *usage;       /* what follows "warpclock NAME" */
    const char *description; /* for --help, wrapped at 100 columns and ending in a newline; or NULL */
    struct syntax syntax;
    /* Unless it is done, main prints the error. Leave the message empty if all has been said. */
    enum status (*run)(const struct arguments *arguments, struct error *error);
};

#define wrong_usage(error, ...) (error_set((error), __VA_ARGS__), STATUS_WRONG_USAGE)

static inline enum status status_of(bool is_done)
{
    return is_done ? STATUS_DONE : STATUS_FAILED;
}

#endif
