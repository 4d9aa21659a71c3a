/* The options that `capture` and `measure` share: which program to run, and which part of it counts. */
#ifndef CLI_REGION_H
#define CLI_REGION_H

#include "cli/arguments.h"
#include "frontend/capture/session.h"

/* clang-format off */
#define REGION_OPTIONS \
    {.name = "kernel", .value = "REGEX", .help = "only kernels whose name, mangled or not, matches"}, \
    {.name = "profile-from-start", .value = "on|off", .help = "off: only between cudaProfilerStart and cudaProfilerStop"}
/* clang-format on */

/* A failure is wrong usage. */
bool region_options(const struct arguments *arguments, struct session_options *options, struct error *error);

#endif
