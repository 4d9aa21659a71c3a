/* The footprint of launches that a trace leaves out as repeats. Their addresses are not known, but they are given their
 * original's misses, so they must push as many lines out of L2. */
#ifndef SIM_FAST_UNSEEN_H
#define SIM_FAST_UNSEEN_H

#include "common/result.h"

struct gpu;

/* Starts zeroed. The lines wait here, since a loop of thousands of repeats need turn L2 over only once. */
struct unseen_lines {
    double read_bytes, written_bytes;
    uint32_t left_lines; /* so far */
};

void unseen_add(struct unseen_lines *unseen, const struct kernel_result *repeat);
void unseen_leave_lines(struct unseen_lines *unseen, struct gpu *gpu);

#endif
