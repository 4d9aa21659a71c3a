/* The GPUs of a program. Each has its own SMs, caches and DRAM, and all advance in step. */
#ifndef SIM_DEVICES_H
#define SIM_DEVICES_H

#include "sim/gpu/gpu.h"

struct devices {
    uint32_t count;
    struct gpu *gpus;
    uint64_t quanta; /* that all have run */
};

/* `devices` starts zeroed, and needs devices_free even after a failure. */
bool devices_init(struct devices *devices, const struct trace_summary *summary, const struct arch *arch,
                  const struct sim_options *options, struct result *result, struct error *error);
void devices_free(struct devices *devices);

/* Around the pass that warms the caches. The next pass has its time 0 at this one's `end_ns`. */
void devices_begin_warming(struct devices *devices, const struct sim_options *options);
void devices_end_warming(struct devices *devices, const struct sim_options *options, double end_ns);

bool devices_are_idle(const struct devices *devices);
bool devices_have_room(const struct devices *devices); /* each for one more kernel */

/* Runs the GPUs side by side until a kernel ends on one, and hands it over. Not all may be idle. NULL on failure. */
struct kernel *devices_run_to_next_end(struct devices *devices, struct error *error);

/* Puts the end of a copy in the L2 of each GPU that it touches. */
void devices_leave_lines(struct devices *devices, struct copy_residue residue);

#endif
