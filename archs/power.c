#include "archs/power.h"

#include <math.h>

/* Cards stop lowering the voltage at about two thirds of its top. */
static const double LEAST_SWITCHING_SCALE = 0.45;

struct design_point design_point_of(const struct arch *arch)
{
    return (struct design_point){.sm_count = arch->sm.count,
                                 .clock_hz = arch->sm.clock_hz,
                                 .l1_bytes = (double)arch->l1.cache.size_bytes,
                                 .shared_bytes = arch->l1.includes_shared ? 0 : (double)arch->shared.size_bytes,
                                 .l2_bytes = (double)arch->l2.cache.size_bytes};
}

double *price_field(struct arch *arch, enum price price)
{
    double *const fields[PRICE_COUNT] = {
        [PRICE_STATIC] = &arch->power.active_w,        [PRICE_FP32] = &arch->energy.fp32_pj_per_flop,
        [PRICE_FP64] = &arch->energy.fp64_pj_per_flop, [PRICE_TENSOR] = &arch->energy.tensor_pj_per_flop,
        [PRICE_L1] = &arch->energy.l1_pj_per_byte,     [PRICE_L2] = &arch->energy.l2_pj_per_byte};
    return fields[price];
}

double switching_scale(const struct arch *arch, double clock_hz)
{
    return fmax(LEAST_SWITCHING_SCALE, pow(clock_hz / arch->stock.point.clock_hz, arch->power.voltage_exponent));
}

static double sm_memory_bytes(struct design_point point)
{
    return point.sm_count * (point.l1_bytes + point.shared_bytes);
}

/* The static power of the SMs and caches at the stock voltage, as a share of the stock card's whole. */
static double chip_share(const struct arch *arch, struct design_point point)
{
    const struct arch_power *power = &arch->power;
    struct design_point stock = arch->stock.point;
    return power->sm_share * (point.sm_count / stock.sm_count) +
           power->l1_share * (sm_memory_bytes(point) / sm_memory_bytes(stock)) +
           power->l2_share * (point.l2_bytes / stock.l2_bytes);
}

/* A price at some point, over that of the stock card. */
static double price_scale(const struct arch *arch, enum price price, struct design_point point)
{
    struct design_point stock = arch->stock.point;
    double switching = switching_scale(arch, point.clock_hz);
    if (price == PRICE_STATIC)
        return 1 + (chip_share(arch, point) * switching - chip_share(arch, stock));
    double size_ratio = price == PRICE_L1   ? point.l1_bytes / stock.l1_bytes
                        : price == PRICE_L2 ? point.l2_bytes / stock.l2_bytes
                                            : 1;
    return switching * pow(size_ratio, arch->energy.size_exponent);
}

static double scale_since_given(const struct arch *arch, enum price price, double clock_hz)
{
    struct design_point point = design_point_of(arch);
    point.clock_hz = clock_hz;
    return price_scale(arch, price, point) / price_scale(arch, price, arch->stock.priced_at[price]);
}

static struct arch priced_at_clock(const struct arch *arch, double clock_hz)
{
    struct arch scaled = *arch;
    for (enum price price = 0; price < PRICE_COUNT; price++) {
        *price_field(&scaled, price) *= scale_since_given(arch, price, clock_hz);
        scaled.stock.priced_at[price] = design_point_of(arch);
        scaled.stock.priced_at[price].clock_hz = clock_hz;
    }
    return scaled;
}

struct arch arch_with_scaled_prices(const struct arch *arch)
{
    return priced_at_clock(arch, arch->sm.clock_hz);
}

struct arch_energy energy_at_stock_voltage(const struct arch *arch)
{
    return priced_at_clock(arch, arch->stock.point.clock_hz).energy;
}

double static_watts(const struct arch *arch)
{
    return arch->power.active_w * scale_since_given(arch, PRICE_STATIC, arch->sm.clock_hz);
}

/* power.voltage_exponent is measured under the limit with static power taken as fixed, so it already holds what the
 * stock chip saves below the stock clock. Only what was added to that chip saves more. */
double limited_static_watts(const struct arch *arch, double clock_hz)
{
    struct design_point point = design_point_of(arch);
    point.clock_hz = clock_hz;
    double stock_chip = fmin(chip_share(arch, point), chip_share(arch, arch->stock.point));
    double counted_twice = stock_chip * fmax(0, 1 - switching_scale(arch, clock_hz));
    return arch->power.active_w * (price_scale(arch, PRICE_STATIC, point) + counted_twice) /
           price_scale(arch, PRICE_STATIC, arch->stock.priced_at[PRICE_STATIC]);
}
