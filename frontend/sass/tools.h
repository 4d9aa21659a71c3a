/* Finds the CUDA Toolkit's programs, and runs one for its output. */
#ifndef FRONTEND_SASS_TOOLS_H
#define FRONTEND_SASS_TOOLS_H

#include "common/error.h"

/* Looks on PATH, in $CUDA_HOME/bin, where `make cuda-tools` installs, and in /usr/local/cuda/bin. Free the result. */
char *cuda_tool_find(const char *name, struct error *error);

/* Runs arguments[0] with no shell and returns all that it printed, to be freed. `input` is its standard input, or -1.
 * A status other than 0 is an error that quotes the output. */
char *cuda_tool_output(char *const arguments[], int input, struct error *error);

#endif
