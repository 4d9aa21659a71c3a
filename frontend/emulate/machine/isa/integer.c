/* Integer arithmetic and comparisons, with their packed and DPX forms. */
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/lanes.h"

enum { EXTREME_OF_TWO, EXTREME_OF_THREE, EXTREME_OF_SUM };

INLINE bool has_carry_out(const struct machine_op *op)
{
    return op->predicate_results[0] != SINK_PREDICATE || op->predicate_results[1] != SINK_PREDICATE;
}

/* -x enters a sum as ~x + 1, so that subtracting 0 carries. */
INLINE uint32_t complement_of(const struct source *source)
{
    return source->negated || source->inverted ? UINT32_MAX : 0;
}

struct addend {
    const union lanes *value;
    const struct source *source; /* for its sign */
};

/* Adds three terms, with their signs and the carries in, and writes the carries out. The flags are constants. */
INLINE void add_terms(struct machine_warp *warp, const struct machine_op *op, uint32_t mask,
                      const struct addend terms[3], bool has_carries_in, bool has_carries_out)
{
    const union lanes *a = terms[0].value, *b = terms[1].value, *c = terms[2].value;
    uint32_t flip_a = complement_of(terms[0].source), flip_b = complement_of(terms[1].source),
             flip_c = complement_of(terms[2].source);
    uint32_t ones = (uint32_t)terms[0].source->negated + terms[1].source->negated + terms[2].source->negated;
    uint32_t first_in = read_condition(warp, op, 0), second_in = read_condition(warp, op, 1);
    uint32_t first_out = 0, second_out = 0;
    union lanes *d = result_at(warp, op, mask);
    FOR_EACH_LANE_ALONE {
        uint32_t in = has_carries_in ? ones + has_lane(first_in, lane) + has_lane(second_in, lane) : ones;
        uint32_t x = a->u[lane] ^ flip_a;
        uint32_t xy = x + (b->u[lane] ^ flip_b);
        uint32_t xyz = xy + (c->u[lane] ^ flip_c);
        d->u[lane] = xyz + in;
        uint32_t carries = (uint32_t)(xy < x) + (xyz < xy) + (xyz + in < xyz);
        first_out |= lane_bit_if(carries >= 1, lane);
        second_out |= lane_bit_if(carries >= 2, lane);
    }
    keep_result(warp, op, mask, 1);
    if (has_carries_out)
        write_predicates(warp, op, mask, first_out, second_out);
}

INLINE void add_with_carries(struct machine_warp *warp, const struct machine_op *op, uint32_t mask,
                             const struct addend terms[3])
{
    if (has_carry_out(op) && op->condition_count)
        add_terms(warp, op, mask, terms, true, true);
    else if (has_carry_out(op))
        add_terms(warp, op, mask, terms, false, true);
    else if (op->condition_count)
        add_terms(warp, op, mask, terms, true, false);
    else
        add_terms(warp, op, mask, terms, false, false);
}

HANDLER(add)
{
    const struct addend terms[] = {{source_at(warp, op, 0), &op->sources[0]},
                                   {source_at(warp, op, 1), &op->sources[1]},
                                   {source_at(warp, op, 2), &op->sources[2]}};
    add_with_carries(warp, op, mask, terms);
}

HANDLER(add_wide)
{
    union wide_lanes d = {0};
    for (unsigned i = 0; i < 3; i++) {
        union wide_lanes term = read_wide_bits(warp, op, i);
        uint64_t sign = op->sources[i].negated ? UINT64_MAX : 1;
        FOR_ALL_LANES
            d.u[lane] += term.u[lane] * sign;
    }
    write_wide_result(warp, op, mask, &d);
}

/* LEA: the shift is the last source, and the high form has the upper half of the shifted pair before it. */
HANDLER(shift_and_add)
{
    static const struct source no_source;
    const union lanes *a = source_at(warp, op, 0), *high = op->flags & FLAG_HI ? source_at(warp, op, 2) : a;
    union lanes *shifted = &warp->rows[SPARE_ROW];
    unsigned shift = op->sources[op->source_count - 1].immediate[1] % 32;
    if (!(op->flags & FLAG_HI))
        FOR_EACH_LANE_ALONE
            shifted->u[lane] = a->u[lane] << shift;
    else if (op->flags & FLAG_SX32)
        FOR_EACH_LANE_ALONE
            shifted->s[lane] = a->s[lane] >> 1 >> (31 - shift);
    else
        FOR_EACH_LANE_ALONE
            shifted->u[lane] = high->u[lane] << shift | a->u[lane] >> 1 >> (31 - shift);
    const struct addend terms[] = {
        {shifted, &op->sources[0]}, {source_at(warp, op, 1), &op->sources[1]}, {&warp->rows[ZERO_ROW], &no_source}};
    add_with_carries(warp, op, mask, terms);
}

HANDLER(multiply_add)
{
    const union lanes *a = integers_at(warp, op, 0), *b = integers_at(warp, op, 1), *c = integers_at(warp, op, 2);
    uint32_t carry_in = read_condition(warp, op, 0);
    if (carry_in)
        SET_RESULT(warp, op, mask, a->u[lane] * b->u[lane] + c->u[lane] + has_lane(carry_in, lane));
    else
        SET_RESULT(warp, op, mask, a->u[lane] * b->u[lane] + c->u[lane]);
}

/* The usual IMAD.WIDE or IMAD.HI, with no carry in or out. A signed product's upper half is the unsigned one's, less
 * each factor where the other is negative. */
HANDLER(multiply_add_wide_plainly)
{
    const union lanes *a = integers_at(warp, op, 0), *b = integers_at(warp, op, 1), *c = pair_at(warp, op, 2);
    uint32_t signs = op->types[0] == TYPE_U32 ? 0 : UINT32_MAX;
    bool is_high = op->flags & FLAG_HI;
    union lanes *d = result_at(warp, op, mask), *low = is_high ? &warp->rows[SINK_ROW + 1] : d, *high = d + !is_high;
    FOR_EACH_LANE_ALONE {
        uint32_t x = a->u[lane], y = b->u[lane], sum = x * y + c[0].u[lane];
        uint32_t excess = ((uint32_t)((int32_t)x >> 31) & y) + ((uint32_t)((int32_t)y >> 31) & x);
        uint32_t upper = (uint32_t)((uint64_t)x * y >> 32) - (excess & signs) + c[1].u[lane] + (sum < c[0].u[lane]);
        low->u[lane] = sum;
        high->u[lane] = upper;
    }
    keep_result(warp, op, mask, is_high ? 1 : 2);
}

static bool has_no_carries(const struct machine_op *op)
{
    return !has_carry_out(op) && !op->condition_count && !complement_of(&op->sources[2]);
}

/* IMAD.WIDE, and IMAD.HI, which keeps the upper half of the same sum. */
HANDLER(multiply_add_wide)
{
    union lanes a = read_integers(warp, op, 0), b = read_integers(warp, op, 1);
    union wide_lanes c = read_wide_bits(warp, op, 2), d;
    if (op->types[0] == TYPE_U32)
        FOR_ALL_LANES
            d.u[lane] = (uint64_t)a.u[lane] * b.u[lane];
    else
        FOR_ALL_LANES
            d.s[lane] = (int64_t)a.s[lane] * b.s[lane];
    uint64_t flip = complement_of(&op->sources[2]) ? UINT64_MAX : 0;
    uint32_t carry_in = op->sources[2].negated ? ALL_LANES : read_condition(warp, op, 0), carry_out = 0;
    FOR_ALL_LANES {
        uint64_t sum = d.u[lane] + (c.u[lane] ^ flip), total = sum + has_lane(carry_in, lane);
        carry_out |= lane_bit_if((sum < d.u[lane]) | (total < sum), lane);
        d.u[lane] = total;
    }
    write_predicate(warp, op, 0, mask, carry_out);
    if (!(op->flags & FLAG_HI)) {
        write_wide_result(warp, op, mask, &d);
        return;
    }
    FOR_ALL_LANES
        a.u[lane] = (uint32_t)(d.u[lane] >> 32);
    write_result(warp, op, mask, &a);
}

/* Flipping the sign bit orders unsigned values as signed ones. */
INLINE uint32_t order_bias(const struct machine_op *op)
{
    return type_is_unsigned(op->types[0]) ? SIGN_BIT : 0;
}

HANDLER(compare)
{
    const union lanes *a = source_at(warp, op, 0), *b = source_at(warp, op, 1);
    uint32_t bias = order_bias(op), holds = 0, equal = 0;
    /* One test will do: a <= b is not b < a, and so on. */
    bool is_less = op->comparison & IS_LESS, is_equal = op->comparison & IS_EQUAL,
         is_greater = op->comparison & IS_GREATER;
    if (is_less == is_greater || (op->flags & FLAG_EX))
        FOR_ALL_LANES
            equal |= lane_bit_if(a->u[lane] == b->u[lane], lane);
    if (is_less == is_greater) {
        holds = (is_equal ? equal : 0) | (is_less ? ~equal : 0);
    } else {
        const union lanes *low = is_less != is_equal ? a : b, *high = is_less != is_equal ? b : a;
        FOR_ALL_LANES
            holds |= lane_bit_if((int32_t)(low->u[lane] ^ bias) < (int32_t)(high->u[lane] ^ bias), lane);
        holds = is_equal ? ~holds : holds;
    }
    if (op->flags & FLAG_EX)
        holds = (holds & ~equal) | (equal & read_condition(warp, op, 1));
    write_comparison(warp, op, mask, holds);
}

/* One half of a packed source, moved to the top of the word, where it orders and wraps as a whole word does. */
INLINE union lanes read_part(const struct machine_warp *warp, const struct machine_op *op, unsigned index,
                             unsigned half)
{
    if (!(op->flags & FLAG_PACKED))
        return read_integers(warp, op, index);
    union lanes part = read_bits(warp, op, index);
    uint32_t sign = op->sources[index].negated ? UINT32_MAX : 1;
    FOR_ALL_LANES
        part.u[lane] = ((half ? part.u[lane] : part.u[lane] << 16) & 0xffff0000) * sign;
    return part;
}

HANDLER(add_halves)
{
    union lanes low = read_part(warp, op, 0, 0), high = read_part(warp, op, 0, 1);
    union lanes other_low = read_part(warp, op, 1, 0), other_high = read_part(warp, op, 1, 1);
    FOR_ALL_LANES
        low.u[lane] = (high.u[lane] + other_high.u[lane]) | (low.u[lane] + other_low.u[lane]) >> 16;
    write_result(warp, op, mask, &low);
}

/* Returns the lanes that kept `a`. */
INLINE uint32_t keep_extreme(union lanes *a, const union lanes *b, uint32_t wants_least, uint32_t bias)
{
    uint32_t kept = 0;
    FOR_ALL_LANES {
        int32_t x = (int32_t)(a->u[lane] ^ bias), y = (int32_t)(b->u[lane] ^ bias);
        int32_t least = x < y ? x : y, most = x < y ? y : x, chosen = has_lane(wants_least, lane) ? least : most;
        kept |= lane_bit_if(chosen == x, lane);
        a->u[lane] = (uint32_t)chosen ^ bias;
    }
    return kept;
}

INLINE union lanes extreme_of_part(const struct machine_warp *warp, const struct machine_op *op, unsigned half,
                                   uint32_t *kept_first)
{
    union lanes a = read_part(warp, op, 0, half), b = read_part(warp, op, 1, half);
    uint32_t wants_least = read_condition(warp, op, 0);
    if (op->variant == EXTREME_OF_SUM)
        FOR_ALL_LANES
            a.u[lane] += b.u[lane];
    else
        *kept_first = keep_extreme(&a, &b, wants_least, order_bias(op));
    if (op->variant != EXTREME_OF_TWO) {
        union lanes c = read_part(warp, op, 2, half);
        keep_extreme(&a, &c, wants_least, order_bias(op));
    }
    if (op->flags & FLAG_RELU)
        FOR_ALL_LANES
            a.s[lane] = a.s[lane] < 0 ? 0 : a.s[lane];
    return a;
}

/* The minimum where the condition holds, else the maximum. */
HANDLER(extreme)
{
    uint32_t kept_low = 0, kept_high = 0;
    union lanes d = extreme_of_part(warp, op, 0, &kept_low);
    if (op->flags & FLAG_PACKED) {
        union lanes high = extreme_of_part(warp, op, 1, &kept_high);
        FOR_ALL_LANES
            d.u[lane] = high.u[lane] | d.u[lane] >> 16;
    }
    write_result(warp, op, mask, &d);
    write_predicates(warp, op, mask, kept_low, kept_high);
}

HANDLER(extreme_of_words)
{
    const union lanes *a = integers_at(warp, op, 0), *b = integers_at(warp, op, 1);
    uint32_t wants_least = read_condition(warp, op, 0), bias = order_bias(op);
    SET_RESULT(warp, op, mask,
               choose(((int32_t)(a->u[lane] ^ bias) < (int32_t)(b->u[lane] ^ bias)) == has_lane(wants_least, lane),
                      a->u[lane], b->u[lane]));
}

static bool is_plain_extreme(const struct machine_op *op)
{
    return !op->flags && !has_carry_out(op);
}

HANDLER(absolute)
{
    const union lanes *a = source_at(warp, op, 0);
    SET_RESULT(warp, op, mask, choose(a->s[lane] < 0, 0 - a->u[lane], a->u[lane]));
}

HANDLER(add_distance)
{
    union lanes a = read_bits(warp, op, 0), b = read_bits(warp, op, 1), c = read_bits(warp, op, 2);
    uint32_t bias = order_bias(op);
    FOR_ALL_LANES
        c.u[lane] +=
            (int32_t)(a.u[lane] ^ bias) < (int32_t)(b.u[lane] ^ bias) ? b.u[lane] - a.u[lane] : a.u[lane] - b.u[lane];
    write_result(warp, op, mask, &c);
}

HANDLER(byte_distances)
{
    union lanes a = read_bits(warp, op, 0), b = read_bits(warp, op, 1), d = {0};
    bool is_unsigned = op->types[0] == TYPE_U8;
    if (op->flags & FLAG_ACC)
        d = read_bits(warp, op, 2);
    for (unsigned byte = 0; byte < 4; byte++) {
        unsigned shift = op->flags & FLAG_ACC ? 0 : 8 * byte;
        FOR_ALL_LANES
            d.u[lane] += (uint32_t)abs(packed_field(a.u[lane], byte, 8, is_unsigned) -
                                       packed_field(b.u[lane], byte, 8, is_unsigned))
                         << shift;
    }
    write_result(warp, op, mask, &d);
}

/* Four bytes by four bytes, or two halves by the low or high two bytes. */
HANDLER(dot_product)
{
    union lanes a = read_bits(warp, op, 0), b = read_bits(warp, op, 1), d = read_integers(warp, op, 2);
    unsigned bits = type_bits(op->types[0]), first_byte = op->flags & FLAG_HI ? 2 : 0;
    bool a_is_unsigned = type_is_unsigned(op->types[0]), b_is_unsigned = type_is_unsigned(op->types[1]);
    for (unsigned i = 0; i < 32 / bits; i++)
        FOR_ALL_LANES
            d.u[lane] += (uint32_t)(packed_field(a.u[lane], i, bits, a_is_unsigned) *
                                    packed_field(b.u[lane], first_byte + i, 8, b_is_unsigned));
    write_result(warp, op, mask, &d);
}

#define EXTREME_TYPES "U32 S32 U16x2 S16x2 RELU"

const struct form INTEGER_FORMS[] = {
    {"IMAD UIMAD", NULL, multiply_add, "U32 X MOV SHL IADD"},
    {"IMAD UIMAD", "WIDE HI", multiply_add_wide, "U32 X", .quick = multiply_add_wide_plainly, has_no_carries},
    {"IADD3 UIADD3 VIADD", NULL, add, "X 32"},
    {"UIADD3", "64", add_wide},
    {"VIADD", "16x2", add_halves},
    {"LEA ULEA", NULL, shift_and_add, "HI X SX32"},
    {"ISETP UISETP", NULL, compare, "F LT EQ LE GT NE GE T U32 EX " COMBINING},
    {"IMNMX VIMNMX", NULL, extreme, EXTREME_TYPES, EXTREME_OF_TWO, .quick = extreme_of_words, is_plain_extreme},
    {"VIMNMX3", NULL, extreme, EXTREME_TYPES, EXTREME_OF_THREE},
    {"VIADDMNMX", NULL, extreme, EXTREME_TYPES, EXTREME_OF_SUM},
    {"IABS", NULL, absolute},
    {"VABSDIFF", NULL, add_distance, "U32"},
    {"VABSDIFF4", NULL, byte_distances, "U8 S8 ACC"},
    {"IDP IDP4A", NULL, dot_product, "4A 2A LO HI U8 S8 U16 S16"},
    {0},
};
