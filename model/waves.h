/* How a kernel's blocks and bounds come to a time, for operators and for traced launches alike. Blocks run in waves. In
 * a wave, the resident blocks share an SM's resources and hide each other's waits. L2 and DRAM serve the whole GPU.
 * Whatever runs side by side takes the longer time, plus a little for imperfect overlap. */
#ifndef MODEL_WAVES_H
#define MODEL_WAVES_H

#include "model/constants.h"

/* Of the fullest SM. */
struct waves {
    double blocks, resident_blocks;
    /* What a mean block takes of the SM's resources, and how long it and the slowest one would last alone there. */
    double busy_us, alone_us, longest_us;
    double turnover_us; /* from a block's end until the next has its place */
};

double waves_us(const struct constants *constants, const struct waves *waves);

/* The time for which the SMs, the start of blocks, L2 and DRAM work side by side. */
double side_by_side_us(const struct constants *constants, double sm_us, const double *bounds_us);

#endif
