/* Plans an operator, times its kernels at the clock that they leave the card, and adds what its timing method sees. */
#include "model/estimate.h"

#include "archs/energy.h"
#include "archs/ideal.h"
#include "archs/power.h"
#include "archs/power_limit.h"
#include "archs/tensor_clock.h"
#include "common/text.h"
#include "decode/sectors.h"
#include "model/limiter_key.h"

#include <math.h>

enum { GRAPH_COPIES = 6 };

static struct residency residency(const struct task *task, enum cache_start cache, const struct residency *found)
{
    const struct op *op = task->op;
    double bytes = amounts_bytes(task->amounts), capacity = task->machine->l2_bytes;
    /* Benchmarks in a graph go round several copies of a product's tensors. */
    double copies = op->timing == TIMING_GRAPH && op->kind == OP_GEMM ? GRAPH_COPIES : 1;
    double kept = hit_share(copies * bytes, capacity);
    /* L2 writes back, so a kernel can end with part of its output still there. */
    double absorbed = fmin(1, task->machine->constants->l2_write_back * capacity / task->amounts.output_bytes);
    if (found)
        return (struct residency){found->inputs, found->weights, fmax(found->outputs, absorbed)};
    if (op->timing > TIMING_PROFILER || (op->timing == TIMING_NONE && cache == CACHE_WARM))
        return (struct residency){kept, kept, kept};
    if (op->timing == TIMING_NONE && cache == CACHE_COLD)
        return (struct residency){0, 0, absorbed};
    double left = hit_share(task->amounts.input_bytes + task->amounts.output_bytes,
                            task->machine->constants->l2_leftover * capacity);
    return (struct residency){left, 0, fmax(left, absorbed)};
}

static void make_plan(const struct task *task, struct plan *plan)
{
    enum op_kind kind = task->op->kind;
    if (task->machine->arch->baseline.threads)
        plan_baseline(task, plan);
    else if (kind == OP_GEMM)
        plan_gemm(task, plan);
    else if (op_is_convolution(kind))
        plan_convolution(task, plan);
    else if (op_multiplies_matrices(kind))
        plan_attention(task, plan);
    else if (kind <= OP_REDUCE)
        plan_rows(task, plan);
    else
        plan_stream(task, plan);
}

/* A serving stack's attention also schedules its tiles, and scatters the new keys and values into a paged cache. */
static double cache_store_us(const struct machine *machine, const struct op *op)
{
    const struct constants *constants = machine->constants;
    double bytes = 2 * op->batch * op->kv_heads * op->seq_q * op->head_dim * type_bytes(op->dtype);
    struct work store = stream_work(machine, bytes, bytes, hit_share(amounts_bytes(op_amounts(op)), machine->l2_bytes));
    store.issue_cycles *= constants->cache_store_instructions;
    return work_time(machine, &store).time_us + constants->serving_launches * (machine->launch_us + machine->gap_us);
}

static double overhead_us(const struct machine *machine, const struct op *op, const struct plan *plan,
                          double kernels_us)
{
    const struct constants *constants = machine->constants;
    double gaps_us = plan->count * machine->gap_us;
    switch (op->timing) {
    case TIMING_GRAPH:
        return constants->graph_gap * gaps_us + (op->kind == OP_ATTENTION ? cache_store_us(machine, op) : 0);
    case TIMING_EVENTS:
        return op_is_convolution(op->kind) ? constants->events_conv_us
               : op->kind == OP_GEMM       ? constants->events_gemm_us
                                           : constants->events_other_us;
    case TIMING_HOST_LOOP:
        return fmax(gaps_us + constants->host_loop_gap * machine->gap_us,
                    (op_is_convolution(op->kind) ? constants->host_loop_conv_us : constants->host_loop_gemm_us) -
                        kernels_us);
    default:
        return 0;
    }
}

static void add_kernels(const struct machine *machine, const struct plan *plan, struct kernel_result *kernel)
{
    double *counters = kernel->counters;
    for (const struct work *work = plan->kernels; work < plan->kernels + plan->count; work++) {
        struct work_time time = work_time(machine, work);
        kernel->time_us += time.time_us;
        kernel->op.tail_us += time.tail_us;
        for (int limiter = 0; limiter < LIMITER_COUNT; limiter++)
            kernel->bounds_us[limiter] += time.bounds_us[limiter];
        work_add_energy(machine, work, kernel->energy_parts_j);
        counters[COUNTER_L2_READ_SECTORS] +=
            ceil(work->blocks * work->read_bytes * (1 - work->multicast_saving) / SECTOR_BYTES);
        counters[COUNTER_L2_WRITE_SECTORS] += ceil(work->blocks * work->written_bytes / SECTOR_BYTES);
        counters[COUNTER_DRAM_READ_BYTES] += round(work->dram_read_bytes);
        counters[COUNTER_DRAM_WRITE_BYTES] += round(work->dram_written_bytes);
    }
    kernel->limiter = limiter_of(kernel->bounds_us, kernel->time_us);
    counters[COUNTER_WAVES] = plan->kernels[plan->main].blocks / plan->kernels[plan->main].blocks_per_sm / machine->sms;
}

/* A benchmark repeats its call, with the GPU idle only for the gaps and for the host. */
static double burst_calls(const struct constants *constants, const struct op *op)
{
    const double calls[] = {[TIMING_NONE] = 5,
                            [TIMING_PROFILER] = constants->profiler_burst_calls,
                            [TIMING_GRAPH] = constants->graph_burst_calls,
                            [TIMING_EVENTS] = constants->events_burst_calls,
                            [TIMING_HOST_LOOP] = constants->host_loop_burst_calls};
    return calls[op->timing];
}

/* The plan was chosen at a clock that only the tensor cores' first step has lowered. */
static double running_clock_hz(const struct machine *planned, const struct op *op, const struct plan *plan,
                               double rested_hz)
{
    double time_us = 0, tensor_us = 0;
    for (unsigned i = 0; i < plan->count; i++) {
        struct work_time time = work_time(planned, &plan->kernels[i]);
        time_us += time.time_us;
        tensor_us += time.bounds_us[LIMITER_TENSOR];
    }
    double length_us = (op->timing ? burst_calls(planned->constants, op) : 1) * time_us;
    return tensor_us > 0 ? rested_hz * tensor_clock_share(planned->arch, tensor_us / time_us, length_us) : rested_hz;
}

static bool refuse_type(const struct arch *arch, enum data_type dtype, struct error *error)
{
    error_set(error, "%s cannot multiply %s matrices; use one of its types:", arch->name, type_names[dtype]);
    for (enum data_type other = 0; other < TYPE_COUNT; other++)
        if (multiplier_for(arch, other).per_cycle > 0)
            text_append(error->message, sizeof error->message, "%s %s", other ? "," : "", type_names[other]);
    return false;
}

bool estimate_op_in_program(const struct arch *arch, const struct constants *constants, const struct op *op,
                            enum cache_start cache, const struct residency *found, struct estimate *estimate,
                            struct error *error)
{
    struct arch in_effect = arch_with_ideals(arch);
    in_effect.energy = energy_at_stock_voltage(arch);
    arch = &in_effect;
    struct multiplier unit = (op_multiplies_matrices(op->kind) ? multiplier_for : vector_unit_for)(arch, op->dtype);
    if (unit.per_cycle == 0)
        return refuse_type(arch, op->dtype, error);
    double rested_hz = arch->sm.clock_hz * (arch->clock.is_pinned ? 1 : 1 + arch->power.clock_headroom);
    struct machine machine =
        machine_at(arch, constants, rested_hz * (unit.pipe == LIMITER_TENSOR ? tensor_clock_share(arch, 0, 0) : 1));
    struct task task = {.machine = &machine, .op = op, .amounts = op_amounts(op)};
    task.cached = residency(&task, cache, found);
    *estimate = (struct estimate){.kernel.method = "model"};
    struct plan *plan = &estimate->plan;
    make_plan(&task, plan);
    if (!plan->kernels[plan->main].pipe || !plan->count)
        return fail(error, "no tile of a matrix product fits an SM of %s; raise sm.registers or shared.size",
                    arch->name);

    if (unit.pipe == LIMITER_TENSOR)
        machine = machine_at(arch, constants, running_clock_hz(&machine, op, plan, rested_hz));
    struct kernel_result *kernel = &estimate->kernel;
    add_kernels(&machine, plan, kernel);
    kernel->op.flops = task.amounts.flops;
    kernel->op.bytes = amounts_bytes(task.amounts);
    kernel->op.peak_flops_per_s = 2 * unit.per_cycle * arch->sm.count * arch->sm.clock_hz;
    kernel->op.roofline_us =
        1e6 * fmax(kernel->op.flops / kernel->op.peak_flops_per_s, kernel->op.bytes / arch->dram.bandwidth_bytes_per_s);
    kernel->limiter_key = operator_limiter_key(&machine, op->dtype, estimate);
    kernel->op.overhead_us = overhead_us(&machine, op, plan, kernel->time_us);
    kernel->time_us += kernel->op.overhead_us;
    kernel->clock_mhz = machine.clock_hz / 1e6;
    kernel->cycles = (uint64_t)fmin(kernel->time_us * kernel->clock_mhz, 0x1p63);
    kernel->counters[COUNTER_CYCLES] = (double)kernel->cycles;
    kernel->counters[COUNTER_TENSOR_ACTIVE] = 100 * kernel->bounds_us[LIMITER_TENSOR] / kernel->time_us;
    return true;
}

/* A burst that is shorter than the power window shares it with rest. */
bool estimate_op(const struct arch *arch, const struct constants *constants, const struct op *op,
                 enum cache_start cache, struct estimate *estimate, struct error *error)
{
    if (!estimate_op_in_program(arch, constants, op, cache, NULL, estimate, error))
        return false;
    struct power_demand call = kernel_demand(&estimate->kernel), window = call;
    window.time_us = fmax(call.time_us, power_window_us(arch) / burst_calls(constants, op));
    settle_energy(arch, &estimate->kernel, 1);
    kernel_slow_down(arch, &call, sustained_slowdown(arch, &window), &estimate->kernel);
    return true;
}
