/* The footprint of launches that the user did not choose. They get a functional pass, so that a chosen launch finds L2
 * as it would in the whole program. Only those that can still show in L2 by then are passed. */
#ifndef SIM_FAST_LEFT_OUT_H
#define SIM_FAST_LEFT_OUT_H

#include "sim/devices.h"

/* A traced launch, or a copy between such launches. */
struct left_out_work {
    uint32_t launch; /* its operation, or NO_OPERATION for a copy */
    struct copy_residue copy;
};

/* Starts zeroed. */
struct left_out {
    ARRAY(struct left_out_work) waiting; /* for their pass */
    bool lacks_some;                     /* a launch could not be passed, as when this GPU cannot run it */
};

/* Passes what waits. Each GPU must have room for one more kernel. */
void left_out_leave_lines(struct left_out *left_out, struct trace *trace, struct devices *devices);

#endif
