/* What a command needs to take CUDA sources in place of a trace. */
#ifndef CLI_EMULATE_H
#define CLI_EMULATE_H

#include "cli/input.h"

// clang-format off
#define EMULATE_OPTIONS \
    {.name = "nvcc", .value = "FLAGS", .can_repeat = true, \
     .help = "flags for nvcc; common ones, such as -DN=4, -Idir and -O3, need no --nvcc"}, \
    {.name = "max-instructions", .value = "N", \
     .help = "stop an emulated launch after N warp instructions (default 1e9; 0 for no limit)"}, \
    {.name = "profile-from-start", .value = "on|off", \
     .help = "off: trace only between cudaProfilerStart and cudaProfilerStop"}
// clang-format on

/* For syntax.forwards: gives nvcc's common flags to --nvcc. */
extern const struct forwarding nvcc_forwarding;

extern const struct converter emulate_converter;

/* For any other input, these options are wrong usage. */
bool emulate_check_unused(const struct arguments *arguments, struct error *error);

#endif
