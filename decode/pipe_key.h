/* The key of the config that sets how long a kernel holds one of the SM's arithmetic pipes. */
#ifndef DECODE_PIPE_KEY_H
#define DECODE_PIPE_KEY_H

#include "decode/program.h"

/* `limiter` is one from LIMITER_FP32 to LIMITER_TENSOR. `class_ticks` is the time that each class of instructions held
 * its pipe. */
const char *pipe_key(const struct arch *arch, const struct program *program, enum limiter limiter,
                     const double class_ticks[CLASS_COUNT]);

#endif
