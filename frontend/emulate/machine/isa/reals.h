/* Floating-point operands, and the formats that the host lacks. Narrow values are computed as doubles. */
#ifndef FRONTEND_EMULATE_MACHINE_ISA_REALS_H
#define FRONTEND_EMULATE_MACHINE_ISA_REALS_H

#include "frontend/emulate/machine/lanes.h"

#include <math.h>

#define FLOAT_NAN UINT32_C(0x7fffffff)
#define FLOAT_EXPONENT UINT32_C(0x7f800000)
#define DOUBLE_SIGN (UINT64_C(1) << 63)
#define DOUBLE_QUIET (UINT64_C(1) << 51)
#define DOUBLE_NAN UINT64_C(0xfff8000000000000)
enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023 };

union double_bits {
    double f;
    uint64_t u;
};

union float_bits {
    float f;
    uint32_t u;
};

INLINE uint64_t bits_of_double(double value)
{
    return (union double_bits){value}.u;
}

INLINE double double_of_bits(uint64_t bits)
{
    return (union double_bits){.u = bits}.f;
}

INLINE uint32_t bits_of_float(float value)
{
    return (union float_bits){value}.u;
}

INLINE float float_of_bits(uint32_t bits)
{
    return (union float_bits){.u = bits}.f;
}

INLINE uint32_t flush_subnormal(uint32_t bits)
{
    return bits & FLOAT_EXPONENT ? bits : bits & SIGN_BIT;
}

/* Every NaN becomes the one that the hardware gives. */
INLINE uint32_t float_result(float value)
{
    return isnan(value) ? FLOAT_NAN : bits_of_float(value);
}

/* With its signs and .FTZ applied. */
INLINE const union lanes *floats_at(struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    const struct source *source = &op->sources[index];
    const union lanes *bits = source_at(warp, op, index);
    bool flushes = op->flags & FLAG_FTZ;
    if (!(source->absolute | source->negated | flushes))
        return bits;
    union lanes *value = &warp->rows[SPARE_ROW + index];
    uint32_t kept = source->absolute ? ~SIGN_BIT : UINT32_MAX, flipped = source->negated ? SIGN_BIT : 0;
    uint32_t kept_if_tiny = flushes ? kept & SIGN_BIT : kept;
    FOR_EACH_LANE_ALONE
        value->u[lane] = (bits->u[lane] & choose(bits->u[lane] & FLOAT_EXPONENT, kept, kept_if_tiny)) ^ flipped;
    return value;
}

INLINE union lanes read_floats(const struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    const struct source *source = &op->sources[index];
    union lanes value = read_bits(warp, op, index);
    uint32_t kept = source->absolute ? ~SIGN_BIT : UINT32_MAX, flipped = source->negated ? SIGN_BIT : 0;
    if (source->absolute || source->negated)
        FOR_ALL_LANES
            value.u[lane] = (value.u[lane] & kept) ^ flipped;
    if (op->flags & FLAG_FTZ)
        FOR_ALL_LANES
            value.u[lane] = flush_subnormal(value.u[lane]);
    return value;
}

/* With .FTZ and .SAT applied, and every NaN made the one that the hardware gives. */
INLINE void write_floats(struct machine_warp *warp, const struct machine_op *op, uint32_t mask, union lanes *d)
{
    if (op->flags & FLAG_FTZ)
        FOR_ALL_LANES
            d->u[lane] = flush_subnormal(d->u[lane]);
    if (op->flags & FLAG_SAT)
        FOR_ALL_LANES
            d->f[lane] = d->f[lane] > 1 ? 1 : d->f[lane] > 0 ? d->f[lane] : 0;
    FOR_ALL_LANES
        d->u[lane] = isnan(d->f[lane]) ? FLOAT_NAN : d->u[lane];
    write_result(warp, op, mask, d);
}

/* The signs of NaNs are left alone, as the hardware does. */
INLINE void apply_signs(const struct source *source, union wide_lanes *value)
{
    uint64_t kept = source->absolute ? ~DOUBLE_SIGN : UINT64_MAX, flipped = source->negated ? DOUBLE_SIGN : 0;
    if (source->absolute || source->negated)
        FOR_ALL_LANES
            value->u[lane] = isnan(value->f[lane]) ? value->u[lane] : (value->u[lane] & kept) ^ flipped;
}

INLINE union wide_lanes read_doubles(const struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    union wide_lanes value = read_wide_bits(warp, op, index);
    apply_signs(&op->sources[index], &value);
    return value;
}

struct format {
    uint64_t fraction_bits, sign_shift;
    uint64_t least_exponent; /* of a normal value, biased as a double's */
    uint64_t overflow;       /* the least magnitude that is not finite */
    bool has_infinity;
};

/* TF32 is the upper 19 bits of its register. */
INLINE struct format format_of(enum type type)
{
    static const struct format formats[] = {
        [TYPE_E4M3] = {3, 7, DOUBLE_BIAS - 6, 0x7f, false},
        [TYPE_E5M2] = {2, 7, DOUBLE_BIAS - 14, 0x7c, true},
        [TYPE_F16] = {10, 15, DOUBLE_BIAS - 14, 0x7c00, true},
        [TYPE_BF16] = {7, 15, DOUBLE_BIAS - 126, 0x7f80, true},
        [TYPE_TF32] = {10, 18, DOUBLE_BIAS - 126, 0x3fc00, true},
    };
    return formats[type];
}

INLINE double power_of_two(uint64_t biased_exponent)
{
    return double_of_bits(biased_exponent << DOUBLE_FRACTION_BITS);
}

/* Bits above the sign are ignored. A NaN keeps its payload. */
INLINE double widen(uint64_t bits, struct format format)
{
    uint64_t sign = bits >> format.sign_shift << 63, magnitude = bits & ((UINT64_C(1) << format.sign_shift) - 1);
    uint64_t aligned = magnitude << (DOUBLE_FRACTION_BITS - format.fraction_bits);
    double least = power_of_two(format.least_exponent);
    uint64_t subnormal = bits_of_double(double_of_bits(aligned + bits_of_double(least)) - least);
    uint64_t normal = aligned + ((format.least_exponent - 1) << DOUBLE_FRACTION_BITS);
    uint64_t finite = magnitude >> format.fraction_bits ? normal : subnormal & ~DOUBLE_SIGN;
    return double_of_bits(
        sign | ((int64_t)magnitude >= (int64_t)format.overflow ? aligned | bits_of_double(INFINITY) : finite));
}

/* Rounds as the host is set to, by adding a power of two that leaves only the wanted bits. A finite value that is too
 * large gives `beyond`, and so does infinity if `saturates`. */
INLINE uint64_t narrow_with_limit(double value, struct format format, uint64_t beyond, bool saturates)
{
    int64_t exponent = (int64_t)(bits_of_double(value) >> DOUBLE_FRACTION_BITS & 0x7ff);
    exponent = exponent < (int64_t)format.least_exponent ? (int64_t)format.least_exponent : exponent;
    exponent = exponent > DOUBLE_BIAS + 200 ? DOUBLE_BIAS + 200 : exponent;
    double shifter = copysign(power_of_two((uint64_t)exponent + DOUBLE_FRACTION_BITS - format.fraction_bits), value);
    uint64_t steps = bits_of_double(value + shifter) - bits_of_double(shifter);
    uint64_t magnitude = (((uint64_t)exponent - format.least_exponent) << format.fraction_bits) + steps;
    uint64_t limit = fabs(value) == INFINITY && !saturates ? format.overflow : beyond;
    magnitude = (int64_t)magnitude >= (int64_t)format.overflow ? limit : magnitude;
    return isnan(value) ? (UINT64_C(1) << format.sign_shift) - 1
                        : bits_of_double(value) >> 63 << format.sign_shift | magnitude;
}

/* To the nearest. */
INLINE uint64_t narrow(double value, struct format format)
{
    return narrow_with_limit(value, format, format.overflow, false);
}

/* An inexact sum gets an odd last bit, so that rounding it again to a narrow format gives what one rounding would. */
INLINE double add_to_odd(double a, double b)
{
    double sum = a + b, b_part = sum - a, lost = (a - (sum - b_part)) + (b - b_part);
    uint64_t bits = bits_of_double(sum), is_too_large = (bits ^ bits_of_double(lost)) >> 63;
    return fabs(lost) > 0 ? double_of_bits((bits - is_too_large) | 1) : sum;
}

/* FMNMX and HMNMX2: a number beats a NaN unless .NAN is given, and -0 is less than +0. */
INLINE double real_extreme(double a, double b, bool wants_least, bool keeps_nan)
{
    bool a_is_less = a < b || (a == b && signbit(a));
    double chosen = a_is_less == wants_least ? a : b;
    return isnan(a) ? (keeps_nan ? a : b) : isnan(b) ? (keeps_nan ? b : a) : chosen;
}

#endif
