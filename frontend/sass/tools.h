/* Finds the CUDA Toolkit's programs, and runs one for its output. */
#ifndef FRONTEND_SASS_TOOLS_H
#define FRONTEND_SASS_TOOLS_H

#include "common/array.h"
#include "common/error.h"

/* A release is numbered as in cuda.h: 12040 is CUDA 12.4. */
#define RELEASE_MAJOR(release) ((release) / 1000)
#define RELEASE_MINOR(release) ((release) % 1000 / 10)

typedef ARRAY(char *) tool_paths;

/* Adds each copy of a program once, however many links lead to it: those on PATH, in $CUDA_HOME/bin, where `make
 * cuda-tools` installs, and in /usr/local/cuda/bin. */
void cuda_tool_list(const char *name, tool_paths *paths);
void tool_paths_free(tool_paths *paths);

/* The first of those copies that is of CUDA 13 or later, or else the newest. Free the result. */
char *cuda_tool_find(const char *name, struct error *error);

/* What the program's --version says, or 0. */
unsigned cuda_tool_release(const char *path);

/* Runs arguments[0] with no shell and returns all that it printed, to be freed. `input` is its standard input, or -1.
 * A status other than 0 is an error that quotes the output. */
char *cuda_tool_output(char *const arguments[], int input, struct error *error);

#endif
