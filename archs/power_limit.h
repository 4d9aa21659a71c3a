/* A card averages its power over power.window. When that average would pass power.limit, it lowers its clock, and with
 * that its voltage. A slowdown is the factor by which the clock is divided. All engines share this. */
#ifndef ARCHS_POWER_LIMIT_H
#define ARCHS_POWER_LIMIT_H

#include "archs/arch.h"
#include "common/result.h"

/* A stretch of time as it would pass with no limit. Stretches add up. */
struct power_demand {
    double time_us;
    double sm_us, l2_us, dram_us; /* for how much of it each of the three clock domains is needed */
    double switching_j, dram_j;   /* beyond the static energy, at the voltage of the stock clock */
};

/* Of a kernel whose energy is still unsettled: see energy.h. */
struct power_demand kernel_demand(const struct kernel_result *kernel);

void demand_add(struct power_demand *sum, const struct power_demand *part, double share);

double slowed_time_us(const struct arch *arch, const struct power_demand *demand, double slowdown);

/* The least slowdown that keeps a demand within the limit, if it goes on for ever. */
double sustained_slowdown(const struct arch *arch, const struct power_demand *demand);

/* Stretches a kernel's time and bounds. `demand` is its own. */
void kernel_slow_down(const struct arch *arch, const struct power_demand *demand, double slowdown,
                      struct kernel_result *kernel);

/* The window moves in steps, and the clock is set anew at each. */
enum { WINDOW_STEPS = 16 };

struct regulator {
    const struct arch *arch;
    struct power_demand window[WINDOW_STEPS]; /* a ring */
    unsigned newest;
    double slowdown;
};

/* Of a GPU that has been idle. */
struct regulator regulator_at_rest(const struct arch *arch);

/* Lets a demand pass, and gives its mean slowdown. */
double regulator_pass(struct regulator *regulator, const struct power_demand *demand);

double power_window_us(const struct arch *arch);

#endif
