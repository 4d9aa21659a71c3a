/* The SM clock steps down when tensor cores are used at all, and sags further with the current that they draw. Traces
 * hold no data, so it is taken to be random. */
#include "sim/gpu/gpu.h"

#include <math.h>

#define RESPONSE_NS 1500.0
#define STEP_HOLD_NS 5000.0 /* the step outlasts the last use by this long */

double next_cycle_ns(struct gpu *gpu, double now_ns, uint64_t tensor_ticks)
{
    const struct arch *arch = gpu->arch;
    double elapsed_ns = now_ns - gpu->quantum.start_ns;
    if (tensor_ticks)
        gpu->step_until_ns = gpu->quantum.start_ns + STEP_HOLD_NS;
    if (arch->clock.is_pinned || now_ns >= gpu->step_until_ns || elapsed_ns <= 0) {
        gpu->tensor_load = 0;
        return 1e9 / arch->sm.clock_hz;
    }
    double all_ticks = elapsed_ns / gpu->quantum.cycle_ns * TICKS_PER_CYCLE * gpu->sm_count * arch->sm.sub_cores;
    gpu->tensor_load += ((double)tensor_ticks / all_ticks - gpu->tensor_load) * -expm1(-elapsed_ns / RESPONSE_NS);
    double excess =
        fmax(0, fmin(gpu->tensor_load, 1) - arch->clock.droop_threshold) / (1 - arch->clock.droop_threshold);
    return 1e9 / (arch->sm.clock_hz * (1 - arch->clock.tensor_step - arch->clock.tensor_droop * excess));
}
