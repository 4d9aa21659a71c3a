/* Skips waves of a kernel that has many. Each stretch of waves gets a functional pass before it starts. While the
 * stretches' demands are alike, their replay gives a pace. Once that is steady, more of the same are only passed. */
#ifndef SIM_FAST_WAVES_H
#define SIM_FAST_WAVES_H

#include "sim/fast/demands.h"

struct gpu;
struct kernel;

/* Running totals of the replay, as a stretch starts. */
struct wave_mark {
    uint64_t blocks;
    double ns;
    struct demands traffic;
};

/* A phase is a row of stretches with alike demands. */
struct waves {
    struct demands phase;
    uint64_t settled_blocks; /* from here on, the replay shows the phase's pace */
    struct wave_mark base, last;
    double ns_per_block; /* since `base`; until there is one, in the last stretch */
};

/* See sampling_mark. It may move the kernel on by whole waves. */
void waves_mark(struct gpu *gpu, struct kernel *kernel, double now_ns);

#endif
