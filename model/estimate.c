/* Plans an operator, finds the clock that the power limit leaves it, and adds what its timing method sees. */
#include "model/estimate.h"

#include "archs/ideal.h"
#include "archs/power.h"
#include "common/text.h"
#include "model/limiter_key.h"

#include <math.h>
#include <string.h>

enum { CLOCK_SEARCH_STEPS = 3, GRAPH_COPIES = 6 };
static const double LEAST_CLOCK_SHARE = 0.1;

static struct residency residency(const struct task *task, enum cache_start cache)
{
    const struct op *op = task->op;
    double bytes = amounts_bytes(task->amounts), capacity = task->machine->l2_bytes;
    /* Benchmarks in a graph go round several copies of a product's tensors. */
    double copies = op->timing == TIMING_GRAPH && op->kind == OP_GEMM ? GRAPH_COPIES : 1;
    double kept = hit_share(copies * bytes, capacity);
    /* L2 writes back, so a kernel can end with part of its output still there. */
    double absorbed = fmin(1, task->machine->constants->l2_write_back * capacity / task->amounts.output_bytes);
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

struct energy {
    double parts_j[ENERGY_PART_COUNT];
};

/* The clock at which the prices hold: the fastest that the stock card has for this work. */
static double priced_clock_hz(const struct machine *fastest)
{
    return fastest->clock_hz * (fastest->arch->stock.point.clock_hz / fastest->arch->sm.clock_hz);
}

static double loop_static_watts(const struct machine *fastest, double clock_hz)
{
    return limited_static_watts(fastest->arch, fastest->arch->sm.clock_hz * (clock_hz / fastest->clock_hz));
}

/* Voltage follows the clock, down to a floor. DRAM has a voltage of its own. */
static double set_voltage(const struct machine *fastest, double clock_hz, double static_j, struct energy *energy)
{
    double exponent = fastest->arch->power.voltage_exponent * fastest->constants->voltage_exponent;
    double scale = fmax(fastest->constants->least_switching, pow(clock_hz / priced_clock_hz(fastest), exponent));
    double joules = 0;
    for (enum energy_part part = 0; part < ENERGY_PART_COUNT; part++) {
        double *part_j = &energy->parts_j[part];
        *part_j = part == ENERGY_STATIC ? static_j : part == ENERGY_DRAM ? *part_j : *part_j * scale;
        joules += *part_j;
    }
    return joules;
}

static double watts_at(const struct machine *fastest, const struct plan *plan, struct energy energy, double clock_hz)
{
    struct machine machine = machine_at(fastest->arch, fastest->constants, clock_hz);
    double period_us = plan_time_us(&machine, plan) + plan->count * machine.gap_us;
    double static_j = loop_static_watts(fastest, clock_hz) * period_us / 1e6;
    return set_voltage(fastest, clock_hz, static_j, &energy) / period_us * 1e6;
}

/* The clock at which the plan, run over and over, draws the card's limit. The search starts from the stock clock, so
 * that a card which cannot sustain that ends at the same clock whatever its sm.clock. */
static double sustained_clock_hz(const struct machine *fastest, const struct plan *plan, struct energy energy)
{
    double limit_w = fastest->arch->power.limit_w, fastest_w = watts_at(fastest, plan, energy, fastest->clock_hz);
    if (fastest_w <= limit_w || fastest->arch->clock.is_pinned)
        return fastest->clock_hz;
    double high_hz = priced_clock_hz(fastest), low_hz = LEAST_CLOCK_SHARE * high_hz;
    double high_w = high_hz == fastest->clock_hz ? fastest_w : watts_at(fastest, plan, energy, high_hz);
    if (high_w <= limit_w) {
        low_hz = high_hz;
        high_hz = fastest->clock_hz;
        high_w = fastest_w;
    }
    double low_w = watts_at(fastest, plan, energy, low_hz);
    if (low_w >= limit_w)
        return fmin(low_hz, fastest->clock_hz);
    for (int step = 0; step < CLOCK_SEARCH_STEPS; step++) {
        double middle_hz = (low_hz + high_hz) / 2, middle_w = watts_at(fastest, plan, energy, middle_hz);
        *(middle_w > limit_w ? &high_hz : &low_hz) = middle_hz;
        *(middle_w > limit_w ? &high_w : &low_w) = middle_w;
    }
    return fmin(low_hz + (high_hz - low_hz) * (limit_w - low_w) / (high_w - low_w), fastest->clock_hz);
}

/* A card takes a while to find that it draws too much, so a short burst of calls runs faster than a long one. */
static double running_clock_hz(const struct machine *fastest, const struct op *op, const struct plan *plan,
                               double sustained_hz)
{
    const double calls_in_burst[] = {[TIMING_NONE] = 5,
                                     [TIMING_PROFILER] = fastest->constants->profiler_burst_calls,
                                     [TIMING_GRAPH] = 36,
                                     [TIMING_EVENTS] = 5,
                                     [TIMING_HOST_LOOP] = 400};
    if (fastest->arch->clock.is_pinned)
        return fastest->clock_hz;
    double burst_us = calls_in_burst[op->timing] * plan_time_us(fastest, plan);
    double settled = burst_us / (burst_us + fastest->constants->power_response_us);
    return 1 / (settled / sustained_hz + (1 - settled) / fastest->clock_hz);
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

static void add_kernels(const struct machine *machine, struct estimate *estimate)
{
    for (unsigned i = 0; i < estimate->plan.count; i++) {
        const struct work *work = &estimate->plan.kernels[i];
        struct work_time time = work_time(machine, work);
        estimate->time_us += time.time_us;
        estimate->tail_us += time.tail_us;
        for (int limiter = 0; limiter < LIMITER_COUNT; limiter++)
            estimate->bounds_us[limiter] += time.bounds_us[limiter];
        estimate->l2_read_bytes += work->blocks * work->read_bytes * (1 - work->multicast_saving);
        estimate->l2_written_bytes += work->blocks * work->written_bytes;
        estimate->dram_read_bytes += work->dram_read_bytes;
        estimate->dram_written_bytes += work->dram_written_bytes;
    }
    for (enum limiter limiter = 0; limiter < LIMITER_COUNT; limiter++)
        if (estimate->bounds_us[limiter] > estimate->bounds_us[estimate->limiter])
            estimate->limiter = limiter;
}

/* As in sim, the energy is that of a sustained loop, where a call lasts until the power limit has supplied it. */
static void add_energy(const struct machine *fastest, double sustained_hz, struct energy energy,
                       struct estimate *estimate)
{
    const struct arch *arch = fastest->arch;
    struct machine sustained = machine_at(arch, fastest->constants, sustained_hz);
    double static_w = sustained_hz < fastest->clock_hz ? loop_static_watts(fastest, sustained_hz) : static_watts(arch);
    double static_j = static_w * plan_time_us(&sustained, &estimate->plan) / 1e6;
    estimate->energy_j = set_voltage(fastest, sustained_hz, static_j, &energy);
    memcpy(estimate->energy_parts_j, energy.parts_j, sizeof energy.parts_j);
    double supplied_us = arch->clock.is_pinned ? 0 : 1e6 * estimate->energy_j / arch->power.limit_w;
    estimate->sustained_us = fmax(estimate->time_us, supplied_us);
}

static bool refuse_type(const struct arch *arch, enum data_type dtype, struct error *error)
{
    error_set(error, "%s cannot multiply %s matrices; use one of its types:", arch->name, type_names[dtype]);
    for (enum data_type other = 0; other < TYPE_COUNT; other++)
        if (multiplier_for(arch, other).per_cycle > 0)
            text_append(error->message, sizeof error->message, "%s %s", other ? "," : "", type_names[other]);
    return false;
}

bool estimate_op(const struct arch *arch, const struct constants *constants, const struct op *op,
                 enum cache_start cache, struct estimate *estimate, struct error *error)
{
    struct arch in_effect = arch_with_ideals(arch);
    in_effect.energy = energy_at_stock_voltage(arch);
    arch = &in_effect;
    struct multiplier unit = (op_multiplies_matrices(op->kind) ? multiplier_for : vector_unit_for)(arch, op->dtype);
    if (unit.per_cycle == 0)
        return refuse_type(arch, op->dtype, error);
    double headroom = arch->clock.is_pinned ? 0 : arch->power.clock_headroom;
    double tensor_share = unit.pipe == LIMITER_TENSOR && !arch->clock.is_pinned ? 1 - arch->clock.tensor_step : 1;
    struct machine fastest = machine_at(arch, constants, arch->sm.clock_hz * (1 + headroom) * tensor_share);
    struct task task = {.machine = &fastest, .op = op, .amounts = op_amounts(op)};
    task.cached = residency(&task, cache);
    *estimate = (struct estimate){.peak_flops_per_s = 2 * unit.per_cycle * arch->sm.count * arch->sm.clock_hz};
    estimate->roofline_us = 1e6 * fmax(task.amounts.flops / estimate->peak_flops_per_s,
                                       amounts_bytes(task.amounts) / arch->dram.bandwidth_bytes_per_s);
    make_plan(&task, &estimate->plan);
    if (!estimate->plan.kernels[estimate->plan.main].pipe || !estimate->plan.count)
        return fail(error, "no tile of a matrix product fits an SM of %s; raise sm.registers or shared.size",
                    arch->name);

    struct energy energy = {0};
    for (unsigned i = 0; i < estimate->plan.count; i++)
        work_add_energy(&fastest, &estimate->plan.kernels[i], energy.parts_j);
    double sustained_hz = sustained_clock_hz(&fastest, &estimate->plan, energy);
    estimate->clock_hz = running_clock_hz(&fastest, op, &estimate->plan, sustained_hz);
    estimate->is_power_limited = estimate->clock_hz < 0.99 * fastest.clock_hz;
    struct machine machine = machine_at(arch, constants, estimate->clock_hz);
    add_kernels(&machine, estimate);
    estimate->limiter_key = operator_limiter_key(&machine, estimate->clock_hz / fastest.clock_hz, op->dtype, estimate);
    estimate->overhead_us = overhead_us(&machine, op, &estimate->plan, estimate->time_us);
    estimate->time_us += estimate->overhead_us;
    add_energy(&fastest, sustained_hz, energy, estimate);
    return true;
}
