/* A kernel's energy, from its activity and the card's static power. The simulator and the analytic model share it.
 * An engine leaves it unsettled: energy_parts_j holds its activity at the stock voltage, and sustained_us is 0. */
#ifndef ARCHS_ENERGY_H
#define ARCHS_ENERGY_H

#include "archs/arch.h"
#include "common/result.h"

/* Reads clock_mhz, warp_instructions, the pipes' bounds and the counters of lanes and traffic. */
void price_activity(const struct arch *arch, struct kernel_result *kernel);

static inline bool energy_is_settled(const struct kernel_result *kernel)
{
    return kernel->sustained_us > 0;
}

/* Sets energy_j, energy_parts_j and sustained_us to those of a long loop, where the power limit may have lowered the
 * clock and the voltage. Kernels that overlap each pay only a share of the static power. */
void settle_energy(const struct arch *arch, struct kernel_result *kernel, double static_share);

#endif
