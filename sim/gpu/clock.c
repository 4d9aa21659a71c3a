/* The SM clock follows the load. Traces hold no data, so it is taken to be random. */
#include "sim/gpu/gpu.h"

#include <math.h>

#define RESPONSE_NS 1500.0
#define REGULATOR_NS 15e3 /* in which the supply catches up with a rise in current */
#define LASTING_NS 60e3
#define STEP_HOLD_NS 3500.0 /* the tensor cores' step outlasts their last use by this long */
#define STEP_ROUNDING 1e-3  /* smaller changes of the clock are not worth making */

static void follow(double *average, double value, double elapsed_ns, double memory_ns)
{
    *average += (value - *average) * elapsed_ns / (elapsed_ns + memory_ns);
}

static double lost_share(const struct arch_clock *config, const struct clock_load *load, double now_ns)
{
    double excess = fmin(1, fmax(0, load->lasting_tensor / config->droop_threshold - 1));
    if (now_ns < load->step_until_ns)
        return config->tensor_step + config->tensor_sag * fmin(load->tensor, 1) + config->tensor_droop * excess;
    return config->onset_droop * fmin(1, fmax(0, load->issue - load->regulated_issue));
}

/* Short kernels show the step from their start, before their first mma. */
void clock_start_kernel(struct gpu *gpu, const struct kernel *kernel)
{
    if (kernel->grid.program->uses_tensor_cores)
        gpu->clock_load.step_until_ns = fmax(gpu->clock_load.step_until_ns, kernel->first_ns + STEP_HOLD_NS);
}

double next_cycle_ns(struct gpu *gpu, double now_ns, struct activity activity)
{
    const struct arch *arch = gpu->arch;
    struct clock_load *load = &gpu->clock_load;
    double elapsed_ns = now_ns - gpu->quantum.start_ns;
    if (arch->clock.is_pinned || elapsed_ns <= 0)
        return gpu->quantum.cycle_ns;
    double slots = elapsed_ns / gpu->quantum.cycle_ns * gpu->sm_count * arch->sm.sub_cores;
    follow(&load->tensor, (double)activity.tensor_ticks / TICKS_PER_CYCLE / slots, elapsed_ns, RESPONSE_NS);
    follow(&load->lasting_tensor, (double)activity.tensor_ticks / TICKS_PER_CYCLE / slots, elapsed_ns, LASTING_NS);
    follow(&load->issue, (double)activity.instructions / slots, elapsed_ns, RESPONSE_NS / 4);
    follow(&load->regulated_issue, (double)activity.instructions / slots, elapsed_ns, REGULATOR_NS);
    if (activity.tensor_ticks)
        load->step_until_ns = fmax(load->step_until_ns, gpu->quantum.start_ns + STEP_HOLD_NS);
    return 1e9 /
           (arch->sm.clock_hz * (1 - STEP_ROUNDING * round(lost_share(&arch->clock, load, now_ns) / STEP_ROUNDING)));
}
