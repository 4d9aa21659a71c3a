/* MUFU, the special function unit. Its results here are the host's, which are within the hardware's documented error
 * but not the same bits. Code that refines them, as division does, gets the same answer from either. */
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/isa/reals.h"

enum function { RECIPROCAL, RECIPROCAL_ROOT, ROOT, EXP2, LOG2, SINE, COSINE, TANH };

/* Angles are in turns. */
static double evaluate(enum function function, double x)
{
    switch (function) {
    case RECIPROCAL:
        return 1 / x;
    case RECIPROCAL_ROOT:
        return 1 / sqrt(x);
    case ROOT:
        return sqrt(x);
    case EXP2:
        return exp2f((float)x);
    case LOG2:
        return log2f((float)x);
    case SINE:
        return sinf((float)(2 * M_PI * (x == 0 ? x : x - rint(x))));
    case COSINE:
        return cosf((float)(2 * M_PI * (x - rint(x))));
    default:
        return tanhf((float)x);
    }
}

/* All but TANH flush subnormals. */
HANDLER(of_floats)
{
    union lanes a = read_floats(warp, op, 0);
    if (op->variant != TANH)
        FOR_ALL_LANES
            a.u[lane] = flush_subnormal(a.u[lane]);
    if (op->variant == RECIPROCAL)
        FOR_ALL_LANES
            a.f[lane] = 1 / a.f[lane];
    else if (op->variant == RECIPROCAL_ROOT)
        FOR_ALL_LANES
            a.f[lane] = (float)(1 / sqrt((double)a.f[lane]));
    else
        FOR_LANES_IN (mask)
            a.f[lane] = (float)evaluate(op->variant, a.f[lane]);
    if (op->variant != TANH)
        FOR_ALL_LANES
            a.u[lane] = flush_subnormal(a.u[lane]);
    write_floats(warp, op, mask, &a);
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
        double y = evaluate(op->variant, source->negated ? -x : x);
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
