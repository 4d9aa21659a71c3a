/* The pipes that instructions issue to. */
#ifndef DECODE_PIPE_H
#define DECODE_PIPE_H

/* Pipes count time in ticks, since an instruction can hold one for a fraction of a cycle. */
enum { TICKS_PER_CYCLE = 16 };

enum pipe {
    PIPE_NONE,
    PIPE_FP32,
    PIPE_IMAD,
    PIPE_ALU,
    PIPE_FP16,
    PIPE_FP64,
    PIPE_SFU,
    PIPE_UNIFORM,
    PIPE_SPECIAL,
    PIPE_BRANCH,
    PIPE_TENSOR,
    PIPE_CONSTANT,
    PIPE_SHARED, /* the two ways into the memory queue */
    PIPE_GLOBAL,
    PIPE_COUNT
};

#endif
