/* Grids that a program sized for the traced GPU, and would size anew for another: persistent and stream-K kernels,
 * grid-stride loops and cooperative launches.
 *
 * A trace's work cannot be dealt out to other blocks. So the traced blocks run on a stand-in: a GPU of the target's
 * SMs, with as many as give each the blocks that it would have on the target. If each of the target's SMs has twice
 * the work of the stand-in's, it takes twice as long, and L2 and DRAM can do twice as much in that time. The stand-in
 * therefore has twice their rates, and its time is doubled. */
#ifndef DECODE_SIZING_H
#define DECODE_SIZING_H

#include "archs/gpcs.h"
#include "archs/occupancy.h"
#include "decode/program.h"
#include "traces/reader.h"

struct sizing {
    bool is_sized;       /* for another GPU than the target */
    bool needs_stand_in; /* otherwise the traced grid runs on the target itself */
    bool must_fit;       /* its blocks wait for each other, and the target cannot hold them all */
    uint32_t traced_sms;
    uint32_t blocks_per_sm;
    struct gpc_layout stand_in;
    double work_ratio; /* of an SM of the target to one of the stand-in */
    double port_ratio; /* the same for the busiest GPC's port */
    double fixed_ns;   /* latency at the start and at each wait, which is the same for any amount of work */
    /* Only of a slice: see slice.h. */
    double gpu_share;     /* what it has of the GPU's L2, DRAM and starts of blocks; 0 if this is no slice */
    bool keeps_l2_slices; /* it has all of them, only slower, so that atomics on a few addresses queue as they would */
};

static inline bool is_stretched(const struct sizing *sizing)
{
    return sizing->needs_stand_in && sizing->work_ratio != 1;
}

struct sizing_request {
    struct trace *trace;
    uint32_t operation;
    const struct program *program;
    const struct arch *traced, *target;
    const struct occupancy *occupancy; /* on the target */
};

bool find_sizing(struct sizing_request request, struct sizing *sizing, struct error *error);

/* The time that the target takes for what took the stand-in `busy_ns`. */
double resized_ns(const struct sizing *sizing, double busy_ns);

/* Says so, if a launch's time is that of a new grid. False when memory ran out. */
bool note_sizing(const struct sizing *sizing, const struct arch *target, struct result *result);

#endif
