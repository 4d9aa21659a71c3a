/* FP32 and FP64 arithmetic and comparisons, on the host's own IEEE operations. */
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/isa/reals.h"

#include <float.h>

enum { DOUBLE_ADD, DOUBLE_MULTIPLY, DOUBLE_FUSED };
enum { CHOOSES_LEAST, CHOOSES_MOST };
enum { UNSCALED = 3 }; /* FMUL's variant is its power of two, plus this */

/* .FMZ: zero times anything is +0. */
INLINE void zero_products(const struct machine_op *op, union lanes *a, union lanes *b)
{
    if (!(op->flags & FLAG_FMZ))
        return;
    FOR_ALL_LANES
        if (a->f[lane] == 0 || b->f[lane] == 0)
            a->f[lane] = b->f[lane] = 0;
}

/* .FTZ also flushes a result that only rounding makes normal. */
INLINE float flush_if_tiny(float rounded, double exact)
{
    return fabs(exact) < 0x1p-126 ? copysignf(0, rounded) : rounded;
}

HANDLER(add)
{
    union lanes a = read_floats(warp, op, 0), b = read_floats(warp, op, 1);
    FOR_ALL_LANES
        a.f[lane] += b.f[lane];
    write_floats(warp, op, mask, &a);
}

HANDLER(multiply)
{
    union lanes a = read_floats(warp, op, 0), b = read_floats(warp, op, 1);
    zero_products(op, &a, &b);
    double scale = power_of_two(DOUBLE_BIAS + op->variant - UNSCALED);
    bool flushes = op->flags & FLAG_FTZ;
    if (op->variant == UNSCALED && !flushes) {
        FOR_ALL_LANES
            a.f[lane] *= b.f[lane];
    } else {
        FOR_ALL_LANES {
            double exact = a.f[lane] * scale * b.f[lane];
            a.f[lane] = flushes ? flush_if_tiny((float)exact, exact) : (float)exact;
        }
    }
    write_floats(warp, op, mask, &a);
}

HANDLER(multiply_add)
{
    union lanes a = read_floats(warp, op, 0), b = read_floats(warp, op, 1), c = read_floats(warp, op, 2);
    zero_products(op, &a, &b);
    if (op->flags & FLAG_FTZ)
        FOR_ALL_LANES
            c.f[lane] = flush_if_tiny(fmaf(a.f[lane], b.f[lane], c.f[lane]), (double)a.f[lane] * b.f[lane] + c.f[lane]);
    else
        FOR_ALL_LANES
            c.f[lane] = fmaf(a.f[lane], b.f[lane], c.f[lane]);
    write_floats(warp, op, mask, &c);
}

/* The usual forms of those three have no modifier but .FTZ. They take the long way if that matters to a result. */
INLINE void keep_unless_tiny(struct machine_warp *warp, const struct machine_op *op, uint32_t mask,
                             op_handler *long_way)
{
    const union lanes *d = &warp->rows[SINK_ROW];
    uint32_t is_tiny = 0;
    FOR_ALL_LANES
        is_tiny |= (d->u[lane] & ~SIGN_BIT) - 1 < bits_of_float(FLT_MIN) ? UINT32_MAX : 0;
    if (is_tiny)
        long_way(warp, op, mask);
    else
        write_result(warp, op, mask, d);
}

#define SET_FLOAT_RESULT(warp, op, mask, long_way, expression)                          \
    do {                                                                                \
        bool flushes = (op)->flags & FLAG_FTZ;                                          \
        union lanes *d = flushes ? &(warp)->rows[SINK_ROW] : result_at(warp, op, mask); \
        FOR_EACH_LANE_ALONE                                                             \
            d->u[lane] = float_result(expression);                                      \
        if (flushes)                                                                    \
            keep_unless_tiny(warp, op, mask, long_way);                                 \
        else                                                                            \
            keep_result(warp, op, mask, 1);                                             \
    } while (0)

HANDLER(add_plainly)
{
    const union lanes *a = floats_at(warp, op, 0), *b = floats_at(warp, op, 1);
    SET_FLOAT_RESULT(warp, op, mask, add, a->f[lane] + b->f[lane]);
}

HANDLER(multiply_plainly)
{
    const union lanes *a = floats_at(warp, op, 0), *b = floats_at(warp, op, 1);
    SET_FLOAT_RESULT(warp, op, mask, multiply, a->f[lane] * b->f[lane]);
}

HANDLER(multiply_add_plainly)
{
    const union lanes *a = floats_at(warp, op, 0), *b = floats_at(warp, op, 1), *c = floats_at(warp, op, 2);
    SET_FLOAT_RESULT(warp, op, mask, multiply_add, fmaf(a->f[lane], b->f[lane], c->f[lane]));
}

/* Equal values differ at most in the sign of zero. */
INLINE uint32_t extreme_of(float a, float b, bool wants_least, bool keeps_nan)
{
    uint32_t x = bits_of_float(a), y = bits_of_float(b);
    uint32_t least = choose(a < b, x, choose(a == b, x | y, y)), most = choose(a > b, x, choose(a == b, x & y, y));
    uint32_t chosen = choose(isnan(b), x, choose(wants_least, least, most));
    return choose(keeps_nan ? isunordered(a, b) : isnan(a) & isnan(b), FLOAT_NAN, chosen);
}

HANDLER(extreme)
{
    uint32_t wants_least = read_condition(warp, op, 0);
    bool keeps_nan = op->flags & FLAG_NAN;
    const union lanes *a = floats_at(warp, op, 0), *b = floats_at(warp, op, 1);
    if (op->flags & FLAG_XORSIGN) {
        union lanes raw_a = read_bits(warp, op, 0), raw_b = read_bits(warp, op, 1), d;
        FOR_ALL_LANES
            d.u[lane] = (extreme_of(a->f[lane], b->f[lane], has_lane(wants_least, lane), keeps_nan) & ~SIGN_BIT) |
                        ((raw_a.u[lane] ^ raw_b.u[lane]) & SIGN_BIT);
        write_floats(warp, op, mask, &d);
    } else if (keeps_nan) {
        SET_RESULT(warp, op, mask, extreme_of(a->f[lane], b->f[lane], has_lane(wants_least, lane), true));
    } else {
        SET_RESULT(warp, op, mask, extreme_of(a->f[lane], b->f[lane], has_lane(wants_least, lane), false));
    }
}

/* It also moves the halves of doubles, so no NaN is touched. */
HANDLER(select_float)
{
    const union lanes *a = floats_at(warp, op, 0), *b = floats_at(warp, op, 1);
    uint32_t takes_a = read_condition(warp, op, 0);
    SET_RESULT(warp, op, mask, choose(has_lane(takes_a, lane), a->u[lane], b->u[lane]));
}

INLINE uint32_t compare_floats(struct machine_warp *warp, const struct machine_op *op)
{
    const union lanes *a = floats_at(warp, op, 0), *b = floats_at(warp, op, 1);
    uint32_t holds;
    COMPARE_LANES(holds, op, a->f, b->f);
    return holds;
}

HANDLER(compare_to_predicates)
{
    write_comparison(warp, op, mask, compare_floats(warp, op));
}

HANDLER(compare_to_register)
{
    uint32_t holds = combine(warp, op, compare_floats(warp, op));
    uint32_t truth = op->flags & FLAG_BF ? (union float_bits){1}.u : UINT32_MAX;
    union lanes d;
    FOR_ALL_LANES
        d.u[lane] = has_lane(holds, lane) ? truth : 0;
    write_result(warp, op, mask, &d);
}

/* Whether a division needs its slow path. That depends only on the exponents. */
HANDLER(check_division)
{
    union lanes a = read_bits(warp, op, 0), b = read_bits(warp, op, 1);
    uint32_t is_slow = 0;
    FOR_ALL_LANES {
        int32_t x = a.s[lane] >> 23 & 0xff, y = b.s[lane] >> 23 & 0xff;
        is_slow |= lane_bit_if((x < 25) | (x > 254) | (y < 2) | (y > 251) | (x - y < -124) | (x - y > 126), lane);
    }
    write_predicate(warp, op, 0, mask, is_slow);
}

/* The first NaN among b, c and a is passed on. */
INLINE uint64_t double_nan(double a, double b, double c)
{
    return (isnan(b)   ? bits_of_double(b)
            : isnan(c) ? bits_of_double(c)
            : isnan(a) ? bits_of_double(a)
                       : DOUBLE_NAN) |
           DOUBLE_QUIET;
}

HANDLER(double_arithmetic)
{
    union wide_lanes a = read_doubles(warp, op, 0), b = read_doubles(warp, op, 1), c = read_doubles(warp, op, 2), d;
    if (op->variant == DOUBLE_ADD)
        FOR_ALL_LANES
            d.f[lane] = a.f[lane] + b.f[lane];
    else if (op->variant == DOUBLE_MULTIPLY)
        FOR_ALL_LANES
            d.f[lane] = a.f[lane] * b.f[lane];
    else
        FOR_ALL_LANES
            d.f[lane] = fma(a.f[lane], b.f[lane], c.f[lane]);
    uint64_t has_nan = 0;
    FOR_ALL_LANES
        has_nan |= isnan(d.f[lane]) ? UINT64_MAX : 0;
    if (has_nan)
        FOR_ALL_LANES
            d.u[lane] = isnan(d.f[lane]) ? double_nan(a.f[lane], b.f[lane], c.f[lane]) : d.u[lane];
    write_wide_result(warp, op, mask, &d);
}

HANDLER(compare_doubles)
{
    union wide_lanes a = read_doubles(warp, op, 0), b = read_doubles(warp, op, 1);
    uint32_t holds;
    COMPARE_LANES(holds, op, a.f, b.f);
    write_comparison(warp, op, mask, holds);
}

/* DSETP.MIN and .MAX: whether to take the first, and whether both are NaNs. */
HANDLER(choose_double)
{
    union wide_lanes a = read_doubles(warp, op, 0), b = read_doubles(warp, op, 1);
    uint32_t takes_a = 0, are_nans = 0;
    FOR_ALL_LANES {
        bool is_greater = a.f[lane] > b.f[lane] || (a.f[lane] == b.f[lane] && a.s[lane] > b.s[lane]);
        takes_a |=
            lane_bit_if(!isnan(a.f[lane]) && (isnan(b.f[lane]) || is_greater == (op->variant == CHOOSES_MOST)), lane);
        are_nans |= lane_bit_if(isnan(a.f[lane]) && isnan(b.f[lane]), lane);
    }
    write_predicates(warp, op, mask, combine(warp, op, takes_a), are_nans);
}

static bool is_plain(const struct machine_op *op)
{
    return !(op->flags & ~(uint32_t)FLAG_FTZ);
}

#define ARITHMETIC "FTZ FMZ SAT " ROUNDING_MODES

const struct form FLOAT_FORMS[] = {
    {"FFMA", NULL, multiply_add, ARITHMETIC, 0, ROUNDS_ON_HOST, .quick = multiply_add_plainly, is_plain},
    {"FADD", NULL, add, ARITHMETIC, 0, ROUNDS_ON_HOST, .quick = add_plainly, is_plain},
    {"FMUL", NULL, multiply, ARITHMETIC, UNSCALED, ROUNDS_ON_HOST, .quick = multiply_plainly, is_plain},
    {"FMUL", "D8", multiply, ARITHMETIC, UNSCALED - 3, ROUNDS_ON_HOST},
    {"FMUL", "D4", multiply, ARITHMETIC, UNSCALED - 2, ROUNDS_ON_HOST},
    {"FMUL", "D2", multiply, ARITHMETIC, UNSCALED - 1, ROUNDS_ON_HOST},
    {"FMUL", "M2", multiply, ARITHMETIC, UNSCALED + 1, ROUNDS_ON_HOST},
    {"FMUL", "M4", multiply, ARITHMETIC, UNSCALED + 2, ROUNDS_ON_HOST},
    {"FMUL", "M8", multiply, ARITHMETIC, UNSCALED + 3, ROUNDS_ON_HOST},
    {"FMNMX", NULL, extreme, "FTZ NAN XORSIGN"},
    {"FSEL", NULL, select_float, "FTZ"},
    {"FSETP", NULL, compare_to_predicates, "FTZ " REAL_COMPARISONS},
    {"FSET", NULL, compare_to_register, "FTZ BF " REAL_COMPARISONS},
    {"FCHK", NULL, check_division, "DIVIDE"},
    {"DADD", NULL, double_arithmetic, ROUNDING_MODES, DOUBLE_ADD, ROUNDS_ON_HOST},
    {"DMUL", NULL, double_arithmetic, ROUNDING_MODES, DOUBLE_MULTIPLY, ROUNDS_ON_HOST},
    {"DFMA", NULL, double_arithmetic, ROUNDING_MODES, DOUBLE_FUSED, ROUNDS_ON_HOST},
    {"DSETP", NULL, compare_doubles, REAL_COMPARISONS},
    {"DSETP", "MIN", choose_double, COMBINING, CHOOSES_LEAST},
    {"DSETP", "MAX", choose_double, COMBINING, CHOOSES_MOST},
    {0},
};
