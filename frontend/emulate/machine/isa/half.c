/* Arithmetic on pairs of FP16 or BF16 values. */
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/isa/halves.h"

enum { HALF_ADD, HALF_MULTIPLY, HALF_FUSED };

INLINE struct format format_of_op(const struct machine_op *op)
{
    return format_of(op->types[0] == TYPE_BF16 ? TYPE_BF16 : TYPE_F16);
}

INLINE void flush_if_asked(const struct machine_op *op, union wide_lanes *value)
{
    double least = power_of_two(format_of_op(op).least_exponent);
    if (op->flags & FLAG_FTZ)
        FOR_ALL_LANES
            value->f[lane] = fabs(value->f[lane]) < least ? copysign(0, value->f[lane]) : value->f[lane];
}

/* sm_75 can take a float as a source, which stands for the conversion that truncates it. */
static void truncate_floats(union lanes *bits)
{
    struct format format = format_of(TYPE_F16);
    FOR_ALL_LANES {
        uint32_t nearest = (uint32_t)narrow(bits->f[lane], format);
        bits->u[lane] = (nearest - (fabs(widen(nearest, format)) > fabsf(bits->f[lane]))) * 0x10001;
    }
}

INLINE union wide_lanes read_halves(const struct machine_warp *warp, const struct machine_op *op, unsigned index,
                                    unsigned half)
{
    const struct source *source = &op->sources[index];
    union lanes bits = read_bits(warp, op, index);
    if (source->selector == SELECT_F32)
        truncate_floats(&bits);
    bool is_crossed = source->selector == SELECT_H0_NH1; /* for complex products: the low result gets -H1 */
    unsigned shift = source->selector == SELECT_H0_H0   ? 0
                     : source->selector == SELECT_H1_H1 ? 16
                                                        : 16 * (half ^ is_crossed);
    uint32_t kept = source->absolute ? 0x7fff : 0xffff;
    uint32_t flipped = source->negated != (is_crossed && !half) ? 0x8000 : 0;
    struct format format = format_of_op(op);
    union wide_lanes value;
    FOR_ALL_LANES
        value.f[lane] = widen((bits.u[lane] >> shift & kept) ^ flipped, format);
    flush_if_asked(op, &value);
    return value;
}

/* Products are exact as doubles. */
INLINE union wide_lanes compute(const struct machine_warp *warp, const struct machine_op *op, unsigned half)
{
    union wide_lanes d = read_halves(warp, op, 0, half);
    if (op->variant != HALF_ADD) {
        union wide_lanes b = read_halves(warp, op, 1, half);
        bool zero_wins = op->flags & FLAG_FMZ;
        FOR_ALL_LANES
            d.f[lane] = zero_wins & ((d.f[lane] == 0) | (b.f[lane] == 0)) ? 0 : d.f[lane] * b.f[lane];
    }
    if (op->variant != HALF_MULTIPLY) {
        union wide_lanes c = read_halves(warp, op, op->variant == HALF_ADD ? 1 : 2, half);
        FOR_ALL_LANES
            d.f[lane] = add_to_odd(d.f[lane], c.f[lane]);
    }
    flush_if_asked(op, &d);
    if (op->flags & FLAG_SAT)
        FOR_ALL_LANES
            d.f[lane] = d.f[lane] > 1 ? 1 : d.f[lane] > 0 ? d.f[lane] : 0;
    if (op->flags & FLAG_RELU) {
        uint32_t enabled = read_optional_condition(warp, op);
        FOR_ALL_LANES
            d.f[lane] = has_lane(enabled, lane) && d.f[lane] <= 0 ? 0 : d.f[lane];
    }
    return d;
}

INLINE void pack_half(const struct machine_op *op, unsigned half, const union wide_lanes *value, union lanes *d)
{
    struct format format = format_of_op(op);
    FOR_ALL_LANES
        d->u[lane] |= (uint32_t)narrow(value->f[lane], format) << 16 * half;
}

HANDLER(arithmetic)
{
    union lanes d = {0};
    for (unsigned half = 0; half < 2; half++) {
        union wide_lanes value = compute(warp, op, half);
        pack_half(op, half, &value, &d);
    }
    write_result(warp, op, mask, &d);
}

/* The usual conversion from FP16 to FP32 is such an addition of -0. */
HANDLER(arithmetic_to_float)
{
    union wide_lanes value = compute(warp, op, 0);
    union lanes d;
    FOR_ALL_LANES
        d.f[lane] = (float)value.f[lane];
    write_floats(warp, op, mask, &d);
}

/* ---- The usual forms, with no modifier but their type, are computed as floats. ---- */

/* Both halves, in the result's order and with their signs. */
INLINE const union lanes *halves_at(struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    const struct source *source = &op->sources[index];
    const union lanes *bits = source_at(warp, op, index);
    if (!(source->selector | source->absolute | source->negated))
        return bits;
    unsigned low_shift = source->selector == SELECT_H1_H1 ? 16 : 0,
             high_shift = source->selector == SELECT_H0_H0 ? 16 : 0;
    uint32_t kept = source->absolute ? 0x7fff7fff : UINT32_MAX, flipped = source->negated ? 0x80008000 : 0;
    union lanes *value = &warp->rows[SPARE_ROW + index];
    FOR_EACH_LANE_ALONE
        value->u[lane] =
            (((bits->u[lane] >> low_shift & 0xffff) | (bits->u[lane] << high_shift & 0xffff0000)) & kept) ^ flipped;
    return value;
}

/* As add_to_odd, for floats. */
INLINE float add_floats_to_odd(float a, float b)
{
    float sum = a + b, b_part = sum - a, lost = (a - (sum - b_part)) + (b - b_part);
    uint32_t bits = bits_of_float(sum), is_too_large = (bits ^ bits_of_float(lost)) >> 31;
    return float_of_bits(choose(fabsf(lost) > 0, (bits - is_too_large) | 1, bits));
}

/* A float holds a product exactly, and has enough bits that a sum of two can be rounded twice. */
INLINE float compute_float(unsigned variant, float a, float b, float c)
{
    return variant == HALF_ADD ? a + b : variant == HALF_MULTIPLY ? a * b : add_floats_to_odd(a * b, c);
}

INLINE uint32_t compute_f16(unsigned variant, uint32_t a, uint32_t b, uint32_t c)
{
    return half_of_float(compute_float(variant, float_of_half(a), float_of_half(b), float_of_half(c)));
}

INLINE uint32_t compute_bf16(uint32_t a, uint32_t b, uint32_t c)
{
    return bf16_of_float(compute_float(HALF_FUSED, float_of_bf16(a), float_of_bf16(b), float_of_bf16(c)));
}

#define BOTH_F16(variant)                                       \
    (compute_f16(variant, a->u[lane], b->u[lane], c->u[lane]) | \
     compute_f16(variant, a->u[lane] >> 16, b->u[lane] >> 16, c->u[lane] >> 16) << 16)

INLINE void plain_f16(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    const union lanes *a = halves_at(warp, op, 0), *b = halves_at(warp, op, 1), *c = halves_at(warp, op, 2);
    if (op->variant == HALF_ADD)
        SET_RESULT(warp, op, mask, BOTH_F16(HALF_ADD));
    else if (op->variant == HALF_MULTIPLY)
        SET_RESULT(warp, op, mask, BOTH_F16(HALF_MULTIPLY));
    else
        SET_RESULT(warp, op, mask, BOTH_F16(HALF_FUSED));
}

/* BF16 has a float's range, so a float holds the product of two only if each is 0 or within 2^-60 to 2^60. */
INLINE uint32_t is_extreme_bf16(uint32_t bits)
{
    uint32_t magnitude = bits & 0x7fff;
    return choose(magnitude == 0, 0, choose(magnitude - ((127 - 60) << 7) > 120 << 7, 1, 0));
}

/* A sum is a * 1 + b, and a product a * b + -0. */
INLINE void plain_bf16(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    const union lanes *a = halves_at(warp, op, 0), *b = halves_at(warp, op, 1), *c = halves_at(warp, op, 2);
    if (op->variant != HALF_FUSED) {
        write_row_of_one(warp, SPARE_ROW + 2, ALL_LANES, op->variant == HALF_ADD ? 0x3f803f80 : 0x80008000);
        c = op->variant == HALF_ADD ? b : &warp->rows[SPARE_ROW + 2];
        b = op->variant == HALF_ADD ? &warp->rows[SPARE_ROW + 2] : b;
    }
    uint32_t has_extreme = 0;
    FOR_ALL_LANES
        has_extreme |= lane_bit_if(is_extreme_bf16(a->u[lane]) | is_extreme_bf16(a->u[lane] >> 16) |
                                       is_extreme_bf16(b->u[lane]) | is_extreme_bf16(b->u[lane] >> 16),
                                   lane);
    if (has_extreme & mask)
        arithmetic(warp, op, mask);
    else
        SET_RESULT(warp, op, mask,
                   compute_bf16(a->u[lane], b->u[lane], c->u[lane]) |
                       compute_bf16(a->u[lane] >> 16, b->u[lane] >> 16, c->u[lane] >> 16) << 16);
}

HANDLER(plain_arithmetic)
{
    if (op->types[0] == TYPE_BF16)
        plain_bf16(warp, op, mask);
    else
        plain_f16(warp, op, mask);
}

static bool is_plain(const struct machine_op *op)
{
    for (unsigned i = 0; i < op->source_count; i++)
        if (op->sources[i].selector != SELECT_WHOLE && op->sources[i].selector != SELECT_H0_H0 &&
            op->sources[i].selector != SELECT_H1_H1)
            return false;
    return !op->flags;
}

/* A float need not hold the sum exactly, since it is rounded only once. */
HANDLER(plain_sum_to_float)
{
    const union lanes *a = halves_at(warp, op, 0), *b = halves_at(warp, op, 1);
    SET_RESULT(warp, op, mask, float_result(float_of_half(a->u[lane]) + float_of_half(b->u[lane])));
}

static bool is_plain_f16(const struct machine_op *op)
{
    return is_plain(op) && op->types[0] != TYPE_BF16;
}

/* The compiler loads constants with -0 * 0 + c. */
static void load_constant(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    write_scalar_result(warp, op, mask, op->sources[2].immediate[1]);
}

static bool spot_constant(struct machine_op *op, struct machine_program *program)
{
    (void)program;
    const struct source *a = &op->sources[0], *b = &op->sources[1], *c = &op->sources[2];
    bool is_minus_zero =
        !a->scalar && !b->scalar && a->row == ZERO_ROW && b->row == ZERO_ROW && a->negated != b->negated;
    uint64_t infinity = format_of_op(op).overflow;
    bool has_nan = (c->immediate[1] & 0x7fff) > infinity || (c->immediate[1] >> 16 & 0x7fff) > infinity;
    if (is_minus_zero && c->pair_offset && !has_nan && !op->flags)
        op->execute = load_constant;
    return true;
}

HANDLER(extreme)
{
    uint32_t wants_least = read_condition(warp, op, 0);
    union lanes raw_a = read_bits(warp, op, 0), raw_b = read_bits(warp, op, 1), d = {0};
    for (unsigned half = 0; half < 2; half++) {
        union wide_lanes a = read_halves(warp, op, 0, half);
        for (unsigned i = 1; i < op->source_count; i++) {
            union wide_lanes b = read_halves(warp, op, i, half);
            FOR_ALL_LANES
                a.f[lane] = real_extreme(a.f[lane], b.f[lane], has_lane(wants_least, lane), op->flags & FLAG_NAN);
        }
        if (op->flags & FLAG_XORSIGN)
            FOR_ALL_LANES
                a.f[lane] = copysign(a.f[lane], (raw_a.u[lane] ^ raw_b.u[lane]) >> (16 * half + 15) & 1 ? -1 : 1);
        pack_half(op, half, &a, &d);
    }
    write_result(warp, op, mask, &d);
}

INLINE uint32_t compare_halves(const struct machine_warp *warp, const struct machine_op *op, unsigned half)
{
    union wide_lanes a = read_halves(warp, op, 0, half), b = read_halves(warp, op, 1, half);
    uint32_t holds;
    COMPARE_LANES(holds, op, a.f, b.f);
    return holds;
}

HANDLER(compare_to_predicates)
{
    uint32_t low = compare_halves(warp, op, 0), high = compare_halves(warp, op, 1);
    if (op->flags & FLAG_H_AND)
        write_comparison(warp, op, mask, low & high);
    else
        write_predicates(warp, op, mask, combine(warp, op, low), combine(warp, op, high));
}

HANDLER(compare_to_register)
{
    uint32_t low = combine(warp, op, compare_halves(warp, op, 0)),
             high = combine(warp, op, compare_halves(warp, op, 1));
    uint32_t truth = op->flags & FLAG_BF ? (uint32_t)narrow(1, format_of_op(op)) : 0xffff;
    union lanes d;
    FOR_ALL_LANES
        d.u[lane] = (has_lane(high, lane) ? truth << 16 : 0) | (has_lane(low, lane) ? truth : 0);
    write_result(warp, op, mask, &d);
}

#define ARITHMETIC "MMA BF16_V2 FTZ FMZ SAT RELU"

const struct form HALF_FORMS[] = {
    {"HADD2", NULL, arithmetic, ARITHMETIC, HALF_ADD, .quick = plain_arithmetic, is_plain},
    {"HMUL2", NULL, arithmetic, ARITHMETIC, HALF_MULTIPLY, .quick = plain_arithmetic, is_plain},
    {"HFMA2", NULL, arithmetic, ARITHMETIC, HALF_FUSED, .prepare = spot_constant, plain_arithmetic, is_plain},
    {"HADD2", "F32", arithmetic_to_float, ARITHMETIC, HALF_ADD, .quick = plain_sum_to_float, is_plain_f16},
    {"HMUL2", "F32", arithmetic_to_float, ARITHMETIC, HALF_MULTIPLY},
    {"HFMA2", "F32", arithmetic_to_float, ARITHMETIC, HALF_FUSED},
    {"HMNMX2 VHMNMX", NULL, extreme, "BF16_V2 FTZ NAN XORSIGN"},
    {"HSETP2", NULL, compare_to_predicates, "BF16_V2 FTZ H_AND " REAL_COMPARISONS},
    {"HSET2", NULL, compare_to_register, "BF16_V2 FTZ BF " REAL_COMPARISONS},
    {0},
};
