/* The engines time each kernel at the clock that a rested card has. This follows each GPU's power through the program
 * as the wall clock has it, so that the host's delays count as rest. */
#include "predict/power.h"

#include "archs/energy.h"
#include "archs/power_limit.h"
#include "common/units.h"

#include <math.h>

/* A loop that is slower than the program by less than this is not worth a note. */
static const double NOTED_LOOP_RATIO = 1.03;

struct gpu_power {
    struct regulator regulator;
    double passed_us; /* how far along the wall clock the regulator is */
};

/* Of a kernel that ran beside an earlier one, only the rest takes time, but all of it takes energy. */
static double slowdown_of(struct gpu_power *gpu, struct power_demand demand, double end_us)
{
    double rest_us = end_us - demand.time_us - gpu->passed_us;
    if (rest_us > 0)
        regulator_pass(&gpu->regulator, &(struct power_demand){.time_us = rest_us});
    double share = rest_us < 0 ? fmax(0, 1 + rest_us / demand.time_us) : 1;
    demand.time_us *= share;
    demand.sm_us *= share;
    demand.l2_us *= share;
    demand.dram_us *= share;
    gpu->passed_us = fmax(gpu->passed_us, end_us);
    return regulator_pass(&gpu->regulator, &demand);
}

/* Kernels that overlap share the static power. */
static double static_share_of(const struct result *result)
{
    double summed_us = 0;
    for (size_t i = 0; i < result->kernels.count; i++)
        summed_us += result->kernels.items[i].time_us;
    return summed_us > result->busy_us ? result->busy_us / summed_us : 1;
}

/* A kernel that is settled already, such as a row of a table, has met the limit by itself. Gives the time that the
 * others would take in a long loop of the whole program, over their time now. */
static double slow_kernels(const struct arch *arch, struct gpu_power *gpus, struct result *result, double *added_ns)
{
    double static_share = static_share_of(result), time_us = 0;
    struct power_demand whole = {0};
    for (size_t i = 0; i < result->kernels.count; i++) {
        struct kernel_result *kernel = &result->kernels.items[i];
        if (!energy_is_settled(kernel) && kernel->time_us > 0) {
            if (!kernel->op.text)
                price_activity(arch, kernel);
            struct power_demand demand = kernel_demand(kernel);
            double end_us = result->wall_steps.items[kernel->operation].end_us;
            demand_add(&whole, &demand, 1);
            settle_energy(arch, kernel, static_share);
            kernel_slow_down(arch, &demand, slowdown_of(&gpus[kernel->device], demand, end_us), kernel);
            added_ns[kernel->operation] = 1e3 * (kernel->time_us - demand.time_us);
            time_us += kernel->time_us;
        }
        result->energy_j += kernel->energy_j;
    }
    struct power_demand loop = whole;
    loop.time_us = result->wall_us * result->device_count;
    return time_us > 0 ? slowed_time_us(arch, &whole, sustained_slowdown(arch, &loop)) / time_us : 1;
}

static bool note_power_limit(const struct arch *arch, struct result *result, double rested_us, double loop_ratio)
{
    return (result->time_us == rested_us ||
            result_add_note(result, "The program runs long enough to meet the power limit of %.0f W, which adds %s.",
                            arch->power.limit_w, format_time(result->time_us - rested_us).text)) &&
           (loop_ratio < NOTED_LOOP_RATIO || result->kernels.count < 2 ||
            result_add_note(result,
                            "The time is that of one run on a rested card. In a long loop the power limit would make "
                            "the kernels take %s, or %.0f%% longer.",
                            format_time(loop_ratio * result->time_us).text, 100 * (loop_ratio - 1)));
}

bool apply_power_limit(struct timeline *timeline, struct result *result)
{
    const struct trace_summary *program = timeline->summary;
    struct gpu_power *gpus = calloc(program->device_count, sizeof *gpus);
    double *added_ns = calloc(program->operation_count + (size_t)1, sizeof *added_ns);
    bool ok = gpus && added_ns, is_slowed = false;
    for (uint32_t i = 0; ok && i < program->device_count; i++)
        gpus[i].regulator = regulator_at_rest(timeline->arch);
    double rested_us = result->time_us, loop_ratio = ok ? slow_kernels(timeline->arch, gpus, result, added_ns) : 1;
    for (uint32_t i = 0; ok && i < program->operation_count; i++)
        is_slowed |= added_ns[i] > 0;
    ok = ok && (!is_slowed || timeline_lengthen(timeline, added_ns, result)) &&
         note_power_limit(timeline->arch, result, rested_us, loop_ratio);
    free(gpus);
    free(added_ns);
    return ok;
}
