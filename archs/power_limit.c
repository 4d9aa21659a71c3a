#include "archs/power_limit.h"

#include "archs/bounds.h"
#include "archs/limiter_key.h"
#include "archs/power.h"

#include <math.h>

enum { BISECTIONS = 24 };

/* No card runs further below its stock clock, even if static power alone is over its limit. */
static const double MOST_SLOWDOWN = 10;
/* What is added to a kernel whose chip and DRAM are needed for equally long. */
static const double DOMAIN_OVERLAP_LOSS = 0.25;
/* Past the second, a card gains more from a higher power limit than from faster units. */
static const double NOTICEABLE_SLOWDOWN = 1.01, BINDING_SLOWDOWN = 1 / 0.85;

struct power_demand kernel_demand(const struct kernel_result *kernel)
{
    const double *bounds_us = kernel->bounds_us;
    struct power_demand demand = {.time_us = kernel->time_us,
                                  .l2_us = fmax(bounds_us[LIMITER_L2], bounds_us[LIMITER_ATOMICS]),
                                  .dram_us = bounds_us[LIMITER_DRAM],
                                  .dram_j = kernel->energy_parts_j[ENERGY_DRAM]};
    /* What neither memory nor the launch explains is spent in the SMs. */
    double unexplained_us =
        kernel->time_us - kernel->op.overhead_us - bounds_us[LIMITER_LAUNCH] - fmax(demand.l2_us, demand.dram_us);
    double busiest_us = bounds_us[tightest_bound(bounds_us, LIMITER_ISSUE, LIMITER_INTERCONNECT)];
    demand.sm_us = fmin(kernel->time_us, fmax(unexplained_us, busiest_us));
    for (enum energy_part part = 0; part < ENERGY_PART_COUNT; part++)
        demand.switching_j += part == ENERGY_DRAM ? 0 : kernel->energy_parts_j[part];
    return demand;
}

static double overclock_ratio(const struct arch *arch)
{
    return fmax(1, arch->sm.clock_hz / arch->stock.point.clock_hz);
}

/* L2 gained nothing from a clock above the stock one, so it loses nothing down to there. */
static double l2_slowdown(const struct arch *arch, double slowdown)
{
    return fmax(1, slowdown / overclock_ratio(arch));
}

static double needed_us(const struct arch *arch, const struct power_demand *demand, double slowdown)
{
    double chip_us = fmax(slowdown * demand->sm_us, l2_slowdown(arch, slowdown) * demand->l2_us);
    return overlapped(chip_us, demand->dram_us, DOMAIN_OVERLAP_LOSS);
}

double slowed_time_us(const struct arch *arch, const struct power_demand *demand, double slowdown)
{
    return demand->time_us + (needed_us(arch, demand, slowdown) - needed_us(arch, demand, 1));
}

/* DRAM has a voltage of its own. */
static bool is_within_limit(const struct arch *arch, const struct power_demand *demand, double slowdown)
{
    double clock_hz = arch->sm.clock_hz / slowdown;
    double joules = demand->switching_j * switching_scale(arch, clock_hz) + demand->dram_j;
    double spare_w = arch->power.limit_w - limited_static_watts(arch, clock_hz);
    return joules <= spare_w * slowed_time_us(arch, demand, slowdown) / 1e6;
}

double sustained_slowdown(const struct arch *arch, const struct power_demand *demand)
{
    if (arch->clock.is_pinned || is_within_limit(arch, demand, 1))
        return 1;
    double too_fast = 1, slow_enough = MOST_SLOWDOWN * overclock_ratio(arch);
    for (int step = 0; step < BISECTIONS; step++) {
        double middle = (too_fast + slow_enough) / 2;
        *(is_within_limit(arch, demand, middle) ? &slow_enough : &too_fast) = middle;
    }
    return slow_enough;
}

void kernel_slow_down(const struct arch *arch, const struct power_demand *demand, double slowdown,
                      struct kernel_result *kernel)
{
    if (slowdown <= 1)
        return;
    kernel->time_us = slowed_time_us(arch, demand, slowdown);
    kernel->sustained_us = fmax(kernel->sustained_us, kernel->time_us);
    kernel->clock_mhz /= slowdown;
    kernel->op.tail_us *= slowdown;
    for (enum limiter limiter = LIMITER_ISSUE; limiter < LIMITER_DRAM; limiter++)
        kernel->bounds_us[limiter] *= limiter < LIMITER_L2 ? slowdown : l2_slowdown(arch, slowdown);
    kernel->is_power_limited = slowdown > NOTICEABLE_SLOWDOWN;

    double cycles = fmin(kernel->time_us * kernel->clock_mhz, 0x1p63);
    double cycle_ratio = kernel->cycles ? (double)kernel->cycles / cycles : 1;
    kernel->counters[COUNTER_ISSUE_ACTIVE] *= cycle_ratio;
    kernel->counters[COUNTER_TENSOR_ACTIVE] *= cycle_ratio;
    kernel->counters[COUNTER_CYCLES] = (double)(kernel->cycles = (uint64_t)cycles);

    enum limiter rested = kernel->limiter;
    kernel->limiter = limiter_of(kernel->bounds_us, kernel->time_us - kernel->op.overhead_us);
    bool follows_clock = kernel->limiter >= LIMITER_ISSUE && kernel->limiter != LIMITER_DRAM;
    bool needs_clock = kernel->limiter_key && !strcmp(kernel->limiter_key, CLOCK_KEY);
    if (kernel->limiter != rested || (follows_clock && slowdown > BINDING_SLOWDOWN) ||
        (needs_clock && kernel->is_power_limited))
        kernel->limiter_key = "power.limit";
}

double power_window_us(const struct arch *arch)
{
    return duration_ns(arch->power.window, arch->sm.clock_hz) / 1e3;
}

void demand_add(struct power_demand *sum, const struct power_demand *part, double share)
{
    sum->time_us += share * part->time_us;
    sum->sm_us += share * part->sm_us;
    sum->l2_us += share * part->l2_us;
    sum->dram_us += share * part->dram_us;
    sum->switching_j += share * part->switching_j;
    sum->dram_j += share * part->dram_j;
}

struct regulator regulator_at_rest(const struct arch *arch)
{
    struct regulator regulator = {arch, .slowdown = 1};
    for (unsigned i = 1; i < WINDOW_STEPS; i++)
        regulator.window[i].time_us = power_window_us(arch) / WINDOW_STEPS;
    return regulator;
}

static void move_window(struct regulator *regulator)
{
    struct power_demand whole = {0};
    for (unsigned i = 0; i < WINDOW_STEPS; i++)
        demand_add(&whole, &regulator->window[i], 1);
    regulator->slowdown = sustained_slowdown(regulator->arch, &whole);
    regulator->newest = (regulator->newest + 1) % WINDOW_STEPS;
    regulator->window[regulator->newest] = (struct power_demand){0};
}

/* Once a demand has filled the whole window, the rest of it changes nothing. */
double regulator_pass(struct regulator *regulator, const struct power_demand *demand)
{
    double step_us = power_window_us(regulator->arch) / WINDOW_STEPS, share_left = 1, mean_excess = 0;
    for (unsigned steps = 0; steps <= WINDOW_STEPS; steps++) {
        struct power_demand *newest = &regulator->window[regulator->newest];
        double room_us = step_us - newest->time_us;
        if (share_left * demand->time_us < room_us) {
            demand_add(newest, demand, share_left);
            break;
        }
        double share = room_us > 0 ? room_us / demand->time_us : 0;
        demand_add(newest, demand, share);
        mean_excess += share * (regulator->slowdown - 1);
        share_left -= share;
        move_window(regulator);
    }
    return 1 + mean_excess + share_left * (regulator->slowdown - 1);
}
