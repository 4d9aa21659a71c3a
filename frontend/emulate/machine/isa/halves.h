/* FP16 and BF16 to and from FP32, without branches, so that loops over lanes are vectorized. No step takes a subnormal
 * float, on which some hosts are slow. The host must round to the nearest. */
#ifndef FRONTEND_EMULATE_MACHINE_ISA_HALVES_H
#define FRONTEND_EMULATE_MACHINE_ISA_HALVES_H

#include "frontend/emulate/machine/isa/reals.h"

enum { HALF_NAN = 0x7fff, HALF_INFINITY = 0x7c00, HALF_SIGN = 0x8000 };

/* Both are exact, and ignore the upper 16 bits. */
INLINE float float_of_bf16(uint32_t bits)
{
    return float_of_bits(bits << 16);
}

INLINE float float_of_half(uint32_t bits)
{
    const int32_t rebias = (127 - 15) << 23, least_normal = 1 << 23;
    int32_t aligned = (int32_t)(bits & 0x7fff) << 13;
    /* A subnormal is what its fraction adds to the least normal value. */
    uint32_t subnormal = bits_of_float(float_of_bits((uint32_t)(aligned + rebias + least_normal)) - 0x1p-14F);
    uint32_t normal = (uint32_t)(aligned + (aligned >= HALF_INFINITY << 13 ? 2 * rebias : rebias));
    return float_of_bits((aligned < least_normal ? subnormal : normal) | (bits << 16 & SIGN_BIT));
}

/* Both round to the nearest, and give the hardware's one NaN. */
INLINE uint32_t bf16_of_float(float value)
{
    uint32_t bits = bits_of_float(value);
    return isnan(value) ? HALF_NAN : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

INLINE uint32_t half_of_float(float value)
{
    const int32_t rebias = (127 - 15) << 23;
    int32_t magnitude = (int32_t)(bits_of_float(value) & ~SIGN_BIT);
    /* The last bit of a sum with 0.5 is worth as much as that of a subnormal half. */
    int32_t subnormal = (int32_t)(bits_of_float(fabsf(value) + 0.5F) - bits_of_float(0.5F));
    int32_t normal = (magnitude - rebias + 0xfff + (magnitude >> 13 & 1)) >> 13;
    int32_t rounded = magnitude < rebias + (1 << 23) ? subnormal : normal < HALF_INFINITY ? normal : HALF_INFINITY;
    return isnan(value) ? HALF_NAN : (uint32_t)rounded | (bits_of_float(value) >> 16 & HALF_SIGN);
}

#endif
