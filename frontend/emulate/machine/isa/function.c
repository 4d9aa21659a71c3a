/* MUFU, the special function unit. Its results here come from Taylor series, which are within the hardware's documented
 * error but not the same bits. Code that refines them, as division does, gets the same answer from either. The C
 * library's functions would not be vectorized, and their last bits differ from host to host. */
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/isa/reals.h"

enum function { RECIPROCAL, RECIPROCAL_ROOT, ROOT, EXP2, LOG2, SINE, COSINE, TANH };

/* Adding this to a small number leaves the nearest integer in the low bits. */
#define INTEGER_SHIFTER 0x1.8p52

/* Each series is good to about 1e-10 in its range, so nearly every result is the nearest float. */
INLINE double exp_minus_one(double x) /* up to ln(2) / 2 */
{
    return x * (1 + x * (1. / 2 +
                         x * (1. / 6 +
                              x * (1. / 24 + x * (1. / 120 + x * (1. / 720 + x * (1. / 5040 + x * (1. / 40320))))))));
}

INLINE double atanh_of_small(double x) /* up to 0.18 */
{
    double s = x * x;
    return x * (1 + s * (1. / 3 + s * (1. / 5 + s * (1. / 7 + s * (1. / 9 + s * (1. / 11))))));
}

INLINE double sine_of_small(double x) /* up to pi / 2 */
{
    double s = -x * x;
    return x *
           (1 + s * (1. / 6 +
                     s * (1. / 120 +
                          s * (1. / 5040 + s * (1. / 362880 + s * (1. / 39916800 + s * (1. / 6227020800 +
                                                                                        s * (1. / 1307674368000))))))));
}

/* 2^x - less. No float is as far from 1 as the limit's power is. */
INLINE double exp2_less(double x, double less)
{
    const double limit = 200;
    x = x > limit ? limit : x;
    x = x < -limit ? -limit : x;
    double shifted = x + INTEGER_SHIFTER, scale = power_of_two(bits_of_double(shifted) + DOUBLE_BIAS);
    return scale * exp_minus_one((x - (shifted - INTEGER_SHIFTER)) * M_LN2) + (scale - less);
}

/* The argument is not subnormal. It is taken apart into a power of two and a factor from sqrt(1/2) to sqrt(2). */
INLINE float log2_of(float x)
{
    int32_t exponent = (int32_t)(bits_of_float(x) - bits_of_float((float)M_SQRT1_2)) >> 23;
    double factor = float_of_bits(bits_of_float(x) - ((uint32_t)exponent << 23));
    float finite = (float)(exponent + 2 * M_LOG2E * atanh_of_small((factor - 1) / (factor + 1)));
    uint32_t special = choose(x == 0, bits_of_float(-INFINITY), choose(x == INFINITY, bits_of_float(x), FLOAT_NAN));
    return float_of_bits(choose((x > 0) & (x < INFINITY), bits_of_float(finite), special));
}

/* Angles are in turns. This one is from -1/2 to 1/2. */
INLINE double within_a_turn(float x)
{
    float whole = copysignf((fabsf(x) + 0x1p23F) - 0x1p23F, x);
    return x - float_of_bits(choose(fabsf(x) < 0x1p23F, bits_of_float(whole), bits_of_float(x)));
}

INLINE float sine_of(float x)
{
    double turns = within_a_turn(x), folded = 0.25 - fabs(0.25 - fabs(turns));
    folded = fabs(turns) < 0.25 ? fabs(turns) : folded;
    float sine = (float)copysign(sine_of_small(2 * M_PI * folded), turns);
    return float_of_bits(choose(x == 0, bits_of_float(x), bits_of_float(sine)));
}

INLINE float cosine_of(float x)
{
    return (float)sine_of_small(2 * M_PI * (0.25 - fabs(within_a_turn(x))));
}

INLINE double tanh_of(double x)
{
    double grown = exp2_less(2 * M_LOG2E * fabs(x), 1);
    return copysign(grown / (grown + 2), x);
}

#define SET_FLUSHED(expression) SET_RESULT(warp, op, mask, flush_subnormal(float_result(expression)))
#define FLUSHED_X float_of_bits(flush_subnormal(a->u[lane]))

/* All but TANH flush subnormals. */
HANDLER(of_floats)
{
    const union lanes *a = floats_at(warp, op, 0);
    switch (op->variant) {
    case RECIPROCAL:
        SET_FLUSHED(1 / FLUSHED_X);
        break;
    case RECIPROCAL_ROOT:
        SET_FLUSHED((float)(1 / sqrt((double)FLUSHED_X)));
        break;
    case ROOT:
        SET_FLUSHED(sqrtf(FLUSHED_X));
        break;
    case EXP2:
        SET_FLUSHED((float)exp2_less(a->f[lane], 0));
        break;
    case LOG2:
        SET_FLUSHED(log2_of(FLUSHED_X));
        break;
    case SINE:
        SET_FLUSHED(sine_of(FLUSHED_X));
        break;
    case COSINE:
        SET_FLUSHED(cosine_of(FLUSHED_X));
        break;
    default:
        SET_RESULT(warp, op, mask, float_result((float)tanh_of(a->f[lane])));
    }
}

INLINE uint32_t flush_high_word(uint32_t bits)
{
    return bits & 0x7ff00000 ? bits : bits & SIGN_BIT;
}

/* From the upper word of a double to that of the result. */
HANDLER(of_high_words)
{
    union lanes a = read_floats(warp, op, 0);
    FOR_ALL_LANES {
        double x = double_of_bits((uint64_t)flush_high_word(a.u[lane]) << 32);
        double y = 1 / (op->variant == RECIPROCAL ? x : sqrt(x));
        a.u[lane] = isnan(y) ? FLOAT_NAN : flush_high_word((uint32_t)(bits_of_double(y) >> 32));
    }
    write_result(warp, op, mask, &a);
}

HANDLER(of_halves)
{
    const struct source *source = &op->sources[0];
    struct format format = format_of(op->types[0]);
    bool flushes = op->types[0] == TYPE_BF16 && op->variant != TANH;
    union lanes a = read_bits(warp, op, 0);
    FOR_LANES_IN (mask) {
        double x = widen(a.u[lane] >> (source->selector == SELECT_H1 ? 16 : 0), format);
        x = source->absolute ? fabs(x) : x;
        x = source->negated ? -x : x;
        double y = op->variant == EXP2 ? exp2_less(x, 0) : tanh_of(x);
        a.u[lane] = (uint32_t)narrow(flushes && fabs(y) < power_of_two(format.least_exponent) ? 0 : y, format);
    }
    write_result(warp, op, mask, &a);
}

const struct form FUNCTION_FORMS[] = {
    {"MUFU", "RCP", of_floats, NULL, RECIPROCAL},
    {"MUFU", "RSQ", of_floats, NULL, RECIPROCAL_ROOT},
    {"MUFU", "SQRT", of_floats, NULL, ROOT},
    {"MUFU", "EX2", of_floats, NULL, EXP2},
    {"MUFU", "LG2", of_floats, NULL, LOG2},
    {"MUFU", "SIN", of_floats, NULL, SINE},
    {"MUFU", "COS", of_floats, NULL, COSINE},
    {"MUFU", "TANH", of_floats, NULL, TANH},
    {"MUFU", "RCP64H", of_high_words, NULL, RECIPROCAL},
    {"MUFU", "RSQ64H", of_high_words, NULL, RECIPROCAL_ROOT},
    {"MUFU", "EX2", of_halves, "F16 BF16", EXP2},
    {"MUFU", "TANH", of_halves, "F16 BF16", TANH},
    {0},
};
