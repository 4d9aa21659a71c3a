/* Replays a grid that was sized for another GPU, on a stand-in for this one: see decode/sizing.h. The stand-in has
 * its own SMs and GPC ports. L2 and DRAM keep their contents, and only change their rates. It also
 * serves as the slice of the GPU that replays a sample: see decode/slice.h. */
#ifndef SIM_GPU_STAND_IN_H
#define SIM_GPU_STAND_IN_H

#include "common/error.h"

struct gpu;
struct kernel;
struct stand_in;

/* Call when it is the kernel's turn to start its first block. If it still needs a stand-in after this and is not the
 * first running kernel, it must wait for the others to end. */
bool stand_in_prepare(struct gpu *gpu, struct kernel *kernel, struct error *error);

/* Call once a kernel has ended. If it ran on the stand-in, this gives the GPU and the kernel's tally their own rates.
 */
void stand_in_leave(struct gpu *gpu, struct kernel *kernel);

void stand_in_free(struct gpu *gpu);

#endif
