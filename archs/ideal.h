/* Ideal parts, for limit studies. */
#ifndef ARCHS_IDEAL_H
#define ARCHS_IDEAL_H

#include "archs/arch.h"

/* The same GPU, with the rates and times that its ideal interconnect, L2 or DRAM imply. */
struct arch arch_with_ideals(const struct arch *arch);

#endif
