/* A kernel's energy, from its activity and the card's static power. The simulator and the analytic model share it. */
#ifndef ARCHS_ENERGY_H
#define ARCHS_ENERGY_H

#include "archs/arch.h"
#include "common/result.h"

/* Reads time_us, clock_mhz, warp_instructions, the pipes' bounds and the counters of lanes and traffic. Sets energy_j,
 * energy_parts_j and sustained_us. */
void estimate_kernel_energy(const struct arch *arch, struct kernel_result *kernel);

/* The same for each kernel of a finished result, and their sum. Kernels that overlap share the static power. */
void estimate_energy(const struct arch *arch, struct result *result);

#endif
