/* A seeded kernel whose warps can be played twice: into a recorder, then against a cursor that must give the same. */
#ifndef TESTS_TRACES_RANDOM_KERNEL_H
#define TESTS_TRACES_RANDOM_KERNEL_H

#include "traces/reader.h"
#include "traces/writer.h"

#include <string.h>

struct random_kernel {
    uint64_t seed;
    struct dimensions grid;
    uint32_t threads, instruction_count;
    uint32_t runs;             /* of each warp, at most */
    uint32_t disorder_percent; /* how often a warp strays from what the others do */
    unsigned writer_threads;   /* 0: the caller's alone */
};

static inline uint64_t next_random(uint64_t *state)
{
    return mix_bits(*state += UINT64_C(0x2545f4914f6cdd1d));
}

static inline bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Records the warps in a scattered order. */
bool random_kernel_write(const struct random_kernel *kernel, struct trace_writer *writer, struct error *error);

enum comparison { READ_SAME, READ_DIFFERENT, READ_REFUSED };

/* Compares the code, the instruction count and every warp. */
enum comparison random_kernel_compare(const struct random_kernel *kernel, struct trace *trace, uint32_t operation_index,
                                      struct error *error);

#endif
