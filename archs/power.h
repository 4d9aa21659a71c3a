/* How a card's prices of energy follow its size and its clock. The laws are estimates: see docs/energy.md. */
#ifndef ARCHS_POWER_H
#define ARCHS_POWER_H

#include "archs/arch.h"

struct design_point design_point_of(const struct arch *arch);

/* The field of arch->power or arch->energy that holds a price. */
double *price_field(struct arch *arch, enum price price);

/* Switching energy at a clock, over that at the stock clock. It goes with the square of the voltage. */
double switching_scale(const struct arch *arch, double clock_hz);

/* The prices of activity for this card's caches, at the voltage of the stock clock. */
struct arch_energy energy_at_stock_voltage(const struct arch *arch);

/* What the card draws at sm.clock with no kernel running. */
double static_watts(const struct arch *arch);

/* The same in a loop that the power limit may have slowed to `clock_hz`. */
double limited_static_watts(const struct arch *arch, double clock_hz);

/* The card, with each price as it is for its own size and clock. */
struct arch arch_with_scaled_prices(const struct arch *arch);

#endif
