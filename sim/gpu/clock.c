/* The SM clock follows the load. Traces hold no data, so it is taken to be random. */
#include "archs/tensor_clock.h"
#include "sim/gpu/gpu.h"

#include <math.h>

#define STEP_ROUNDING 1e-3 /* smaller changes of the clock are not worth making */

static double ns_of(const struct gpu *gpu, struct duration duration)
{
    return duration_ns(duration, gpu->arch->sm.clock_hz);
}

static void follow(double *average, double value, double elapsed_ns, double memory_ns)
{
    *average += (value - *average) * elapsed_ns / (elapsed_ns + memory_ns);
}

static double lost_share(const struct arch_clock *config, const struct clock_load *load, double now_ns)
{
    if (now_ns < load->step_until_ns)
        return tensor_clock_loss(config, load->tensor, load->lasting_tensor);
    return config->onset_droop * fmin(1, fmax(0, load->issue - load->regulated_issue));
}

/* Short kernels show the step from their start, before their first mma. */
void clock_start_kernel(struct gpu *gpu, const struct kernel *kernel)
{
    if (kernel->grid.program->uses_tensor_cores)
        gpu->clock_load.step_until_ns =
            fmax(gpu->clock_load.step_until_ns, kernel->first_ns + ns_of(gpu, gpu->arch->clock.step_hold_time));
}

/* Shares of the peak. */
struct load {
    double tensor, issue;
};

static struct load load_of(const struct gpu *gpu, struct activity activity, double cycles)
{
    double slots = cycles * gpu->sm_count * gpu->arch->sm.sub_cores;
    return (struct load){(double)activity.tensor_ticks / TICKS_PER_CYCLE / slots,
                         (double)activity.instructions / slots};
}

static void follow_load(const struct gpu *gpu, struct clock_load *smoothed, struct load load, double elapsed_ns)
{
    follow(&smoothed->tensor, load.tensor, elapsed_ns, ns_of(gpu, gpu->arch->clock.sag_time));
    follow(&smoothed->lasting_tensor, load.tensor, elapsed_ns, ns_of(gpu, gpu->arch->clock.droop_time));
    follow(&smoothed->issue, load.issue, elapsed_ns, ns_of(gpu, gpu->arch->clock.onset_time));
    follow(&smoothed->regulated_issue, load.issue, elapsed_ns, ns_of(gpu, gpu->arch->clock.regulator_time));
}

static double cycle_ns_at(const struct gpu *gpu, double now_ns)
{
    double lost = lost_share(&gpu->arch->clock, &gpu->clock_load, now_ns);
    return 1e9 / (gpu->arch->sm.clock_hz * (1 - STEP_ROUNDING * round(lost / STEP_ROUNDING)));
}

double next_cycle_ns(struct gpu *gpu, double now_ns, struct activity activity)
{
    struct clock_load *smoothed = &gpu->clock_load;
    double elapsed_ns = now_ns - gpu->quantum.start_ns;
    if (gpu->arch->clock.is_pinned || elapsed_ns <= 0)
        return gpu->quantum.cycle_ns;
    follow_load(gpu, smoothed, load_of(gpu, activity, elapsed_ns / gpu->quantum.cycle_ns), elapsed_ns);
    if (activity.tensor_ticks)
        smoothed->step_until_ns =
            fmax(smoothed->step_until_ns, gpu->quantum.start_ns + ns_of(gpu, gpu->arch->clock.step_hold_time));
    return cycle_ns_at(gpu, now_ns);
}

struct clock_load clock_load_at(const struct gpu *gpu, double ns)
{
    struct clock_load load = gpu->clock_load;
    follow_load(gpu, &load, (struct load){0}, fmax(0, ns - gpu->quantum.start_ns));
    load.step_until_ns -= ns;
    return load;
}

double clock_difference(const struct gpu *gpu, const struct kernel *kernel, const struct clock_load *a,
                        const struct clock_load *b)
{
    const struct arch_clock *config = &gpu->arch->clock;
    if (kernel->grid.program->uses_tensor_cores)
        return fabs(tensor_droop_loss(config, a->lasting_tensor) - tensor_droop_loss(config, b->lasting_tensor));
    return config->onset_droop * fabs(a->regulated_issue - b->regulated_issue);
}

/* The averages are linear, so a difference in the start only fades. */
void clock_repeat(struct gpu *gpu, const struct clock_load *start, const struct clock_history *history)
{
    struct clock_load *load = &gpu->clock_load;
    *load = history->end;
    load->step_until_ns += gpu->quantum.start_ns;
    load->lasting_tensor += (start->lasting_tensor - history->start.lasting_tensor) *
                            exp(-history->ns / ns_of(gpu, gpu->arch->clock.droop_time));
    load->regulated_issue += (start->regulated_issue - history->start.regulated_issue) *
                             exp(-history->ns / ns_of(gpu, gpu->arch->clock.regulator_time));
}
