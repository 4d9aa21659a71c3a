/* What a command needs to take a script or CUDA sources in place of a trace. */
#ifndef CLI_EMULATE_H
#define CLI_EMULATE_H

#include "cli/input.h"

// clang-format off
#define EMULATE_OPTIONS \
    {.name = "nvcc", .value = "FLAGS", .can_repeat = true, \
     .help = "flags for nvcc; common ones, such as -DN=4, -Idir and -O3, need no --nvcc"}, \
    {.name = "max-instructions", .value = "N", \
     .help = "take a kernel as endless after N warp instructions with no new block (3e8; 0 for never)"}, \
    {.name = "sample", .help = "for real models: emulate only what timing needs; the program's numbers are not real"}, \
    {.name = "profile-from-start", .value = "on|off", \
     .help = "off: trace only between torch.cuda.profiler.start and stop, or cudaProfilerStart and Stop"}
// clang-format on

/* For syntax.forwards: gives nvcc's common flags to --nvcc. */
extern const struct forwarding nvcc_forwarding;

extern const struct converter emulate_converter;

/* For any other input, these options are wrong usage. */
bool emulate_check_unused(const struct arguments *arguments, struct error *error);

/* Whether Ctrl-C ended a compilation or a run. */
bool emulate_was_interrupted(void);

#endif
