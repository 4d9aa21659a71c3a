/* Turns a kernel's tally into its counters, the least time that each resource allows, and its limiter. */
#include "archs/bounds.h"
#include "sim/gpu/gpu.h"
#include "sim/gpu/limiter_key.h"

#include <math.h>

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static double real_blocks(const struct kernel *kernel)
{
    return (double)kernel->block_count * fmax(1, kernel->grid.launch->weight);
}

static bool is_sampled(const struct kernel *kernel)
{
    return sampling_weight(kernel) > 1;
}

/* What follows from how often each instruction ran. */
static void add_static_costs(struct tally *tally, const struct kernel *kernel, uint32_t worker_count,
                             double class_ticks[CLASS_COUNT])
{
    const struct grid *grid = &kernel->grid;
    const struct program *program = grid->program;
    uint64_t wait_cycles = 0;
    int64_t executions = 0;
    for (uint32_t i = 0; i < program->code->instruction_count; i++) {
        const struct op *op = &program->ops[i];
        for (size_t worker = 0; worker < worker_count; worker++)
            executions += grid->execution_steps[worker * (program->code->instruction_count + 1) + i];
        tally->pipe_ticks[op->pipe] += (uint64_t)executions * op->hold_ticks;
        class_ticks[op->class] += (double)executions * op->hold_ticks;
        wait_cycles += (uint64_t)executions * (op->stall_cycles - 1U);
        if (grid->observer && is_sampled(kernel))
            profile_scale(&grid->observer->instructions[i], (double)executions * sampling_weight(kernel));
    }
    tally->counts[COUNTER_STALL_WAIT] += wait_cycles;
    uint64_t explained_cycles = tally->counts[COUNTER_STALL_SELECTED] = tally->counts[COUNTER_INSTRUCTIONS];
    for (enum counter stall = COUNTER_STALL_WAIT; stall < COUNTER_COUNT; stall++)
        explained_cycles += tally->counts[stall];
    tally->counts[COUNTER_STALL_NOT_SELECTED] = tally->warp_cycles - min_u64(tally->warp_cycles, explained_cycles);
}

static void fill_counters(const struct arch *arch, const struct kernel *kernel, struct kernel_result *result)
{
    const struct tally *tally = &kernel->tally;
    double *counters = result->counters;
    double issue_slots = (double)result->cycles * arch->sm.count * arch->sm.sub_cores;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        counters[counter] = (double)tally->counts[counter];
    counters[COUNTER_THREADS_PER_INSTRUCTION] =
        percent((double)tally->lane_instructions, counters[COUNTER_INSTRUCTIONS]) / 100;
    counters[COUNTER_CYCLES] = (double)result->cycles;
    counters[COUNTER_ISSUE_ACTIVE] = percent(counters[COUNTER_INSTRUCTIONS], issue_slots);
    counters[COUNTER_TENSOR_ACTIVE] = percent((double)tally->pipe_ticks[PIPE_TENSOR] / TICKS_PER_CYCLE, issue_slots);
    occupancy_counters(arch, &kernel->grid.occupancy, real_blocks(kernel), counters);
    counters[COUNTER_ACHIEVED_OCCUPANCY] =
        percent((double)tally->warp_cycles, (double)tally->sm_cycles * arch->sm.max_warps);
    counters[COUNTER_L1_HIT_RATE] = percent(counters[COUNTER_L1_HITS], counters[COUNTER_L1_SECTORS]);
    counters[COUNTER_L2_HIT_RATE] = percent(counters[COUNTER_L2_HITS], counters[COUNTER_L2_SECTORS]);
}

static void fill_sm_bounds(const struct arch *arch, const struct tally *tally, struct kernel_result *result)
{
    double *bounds_us = result->bounds_us;
    double sm_tick_us = 1 / (result->clock_mhz * TICKS_PER_CYCLE * arch->sm.count),
           tick_us = sm_tick_us / arch->sm.sub_cores;
    const uint64_t *ticks = tally->pipe_ticks;
    bounds_us[LIMITER_ISSUE] = (double)tally->counts[COUNTER_INSTRUCTIONS] * TICKS_PER_CYCLE * tick_us;
    bounds_us[LIMITER_FP32] = (double)ticks[PIPE_FP32] * tick_us;
    bounds_us[LIMITER_INTEGER] = (double)max_u64(ticks[PIPE_ALU], ticks[PIPE_IMAD]) * tick_us;
    bounds_us[LIMITER_FP16] = (double)ticks[PIPE_FP16] * tick_us;
    bounds_us[LIMITER_FP64] = (double)ticks[PIPE_FP64] * tick_us;
    bounds_us[LIMITER_SFU] = (double)ticks[PIPE_SFU] * tick_us;
    bounds_us[LIMITER_TENSOR] = (double)ticks[PIPE_TENSOR] * tick_us;
    bounds_us[LIMITER_L1] = (double)tally->l1_ticks * sm_tick_us;
    bounds_us[LIMITER_INTERCONNECT] = (double)max_u64(tally->port_read_ticks, tally->port_write_ticks) * sm_tick_us;
}

static void fill_shared_bounds(const struct gpu *gpu, const struct kernel *kernel, double *bounds_us)
{
    const struct arch *arch = gpu->arch;
    const struct tally *tally = &kernel->tally;
    double clock_hz = arch->sm.clock_hz;
    double block_ns = fmax(duration_ns(arch->launch.block_interval, clock_hz),
                           duration_ns(arch->launch.sm_block_interval, clock_hz) / arch->sm.count);
    bounds_us[LIMITER_LAUNCH] = launch_bound_us(arch);
    bounds_us[LIMITER_BLOCK_RATE] = real_blocks(kernel) * block_ns / 1e3;
    bounds_us[LIMITER_INTERCONNECT] =
        fmax(bounds_us[LIMITER_INTERCONNECT], fmax(tally->gpc_read_ns, tally->gpc_write_ns) / gpu->gpc_count / 1e3);
    bounds_us[LIMITER_L2] =
        fmax(fmax(tally->l2_ns, tally->l2_write_ns) / arch->l2.slices, tally->link_ns / arch->l2.partitions) / 1e3;
    bounds_us[LIMITER_DRAM] = fmax(tally->dram_ns, tally->activate_ns) / arch->dram.channels / 1e3;
    for (unsigned slice = 0; slice < ATOMIC_TALLY_SLOTS; slice++)
        bounds_us[LIMITER_ATOMICS] = fmax(bounds_us[LIMITER_ATOMICS], tally->atomic_ns[slice] / 1e3);
}

void summarize_kernel(const struct gpu *gpu, struct kernel *kernel, struct kernel_result *result)
{
    const struct arch *arch = gpu->arch;
    struct tally *tally = &kernel->tally;
    result->method = is_sampled(kernel) ? "sampled" : "sim";
    double class_ticks[CLASS_COUNT] = {0};
    add_static_costs(tally, kernel, gpu->worker_count, class_ticks);
    sampling_complete_tally(kernel);
    result->start_us = kernel->start_ns / 1e3;
    result->time_us = (kernel->end_ns - kernel->start_ns) / 1e3;
    double outside_ns =
        kernel->first_ns - gpu->origin_ns - kernel->start_ns + duration_ns(arch->launch.end_latency, arch->sm.clock_hz);
    result->cycles = kernel->last_cycle - kernel->first_cycle + (uint64_t)llround(outside_ns / gpu->quantum.cycle_ns);
    result->clock_mhz = result->time_us > 0 ? (double)result->cycles / result->time_us : arch->sm.clock_hz / 1e6;
    result->warp_instructions = tally->counts[COUNTER_INSTRUCTIONS];
    fill_counters(arch, kernel, result);
    fill_sm_bounds(arch, tally, result);
    fill_shared_bounds(gpu, kernel, result->bounds_us);
    result->limiter = limiter_of(result->bounds_us, result->time_us);
    result->limiter_key = replayed_limiter_key(gpu, kernel, class_ticks, result);
    if (gpu->options->kernel_profiled)
        gpu->options->kernel_profiled(gpu->options->context, kernel->operation, kernel->grid.observer->instructions,
                                      kernel->grid.program->code->instruction_count);
}
