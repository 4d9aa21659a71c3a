/* Runs another program to its end, and outlives it when the user interrupts both. */
#ifndef COMMON_CHILD_H
#define COMMON_CHILD_H

#include "common/error.h"

#include <limits.h>
#include <stddef.h>

struct variable {
    const char *name, *value;
};

struct child {
    char *const *arguments;           /* ends with NULL */
    const char *path;                 /* NULL to look for arguments[0] on PATH */
    const struct variable *variables; /* added to the environment */
    size_t variable_count;
    int output;   /* becomes its standard output */
    int messages; /* becomes its standard error; 0 leaves that as it is */
    /* Set by child_run. */
    struct error ending; /* empty if it exited with status 0 */
    bool was_interrupted;
};

/* Fails only if the program could not start. Other threads must block signals meanwhile. */
bool child_run(struct child *child, struct error *error);

/* A library that was built or installed with the running program. */
bool find_own_library(const char *name, char path[PATH_MAX], struct error *error);

#endif
