/* What the lanes of a warp tell each other: shuffles, votes, matches and reductions. */
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/lanes.h"

enum { SHUFFLE_INDEX, SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY };
enum { VOTE_ANY, VOTE_ALL, VOTE_EQUAL };
enum { REDUCE_AND, REDUCE_OR, REDUCE_XOR, REDUCE_SUM, REDUCE_MIN, REDUCE_MAX };

/* The third source has the last lane of a segment, and above it the bits that name the segment. */
HANDLER(shuffle)
{
    const union lanes *a = source_at(warp, op, 0), *b = source_at(warp, op, 1), *c = source_at(warp, op, 2);
    union lanes offered, from;
    uint32_t in_range = 0;
    /* The modes are masks, so that the loop has no branch. An index replaces the bits outside the segment's. */
    int32_t is_index = -(op->variant == SHUFFLE_INDEX), flipped = is_index | -(op->variant == SHUFFLE_BUTTERFLY);
    int32_t is_up = -(op->variant == SHUFFLE_UP), is_down = -(op->variant == SHUFFLE_DOWN);
    FOR_ALL_LANES {
        int32_t own = (int32_t)lane, segment = c->s[lane] >> 8 & 31, step = b->s[lane] & 31 & ~(segment & is_index);
        int32_t bound = (own & segment) | (c->s[lane] & 31 & ~segment);
        int32_t other = ((own & (segment | ~is_index)) ^ (step & flipped)) + (step & is_down) - (step & is_up);
        bool is_valid = (other ^ is_up) <= (bound ^ is_up);
        in_range |= lane_bit_if(is_valid, lane);
        from.u[lane] = choose(is_valid, (uint32_t)other, lane);
        offered.u[lane] = choose(has_lane(mask, lane), a->u[lane], 0);
    }
    SET_RESULT(warp, op, mask, offered.u[from.s[lane]]);
    write_predicate(warp, op, 0, mask, in_range);
}

HANDLER(vote)
{
    uint32_t ayes = mask & read_condition(warp, op, 0);
    bool holds = op->variant == VOTE_ANY ? ayes != 0 : ayes == mask || (op->variant == VOTE_EQUAL && ayes == 0);
    write_scalar_result(warp, op, mask, ayes);
    write_predicate(warp, op, 0, mask, holds ? ALL_LANES : 0);
}

HANDLER(match)
{
    union lanes low = read_bits(warp, op, 0), d = {0};
    const union lanes *high = &warp->rows[op->types[0] == TYPE_U64 ? op->sources[0].row + 1 : ZERO_ROW];
    for (unsigned other = 0; other < WARP_LANES; other++) {
        uint32_t bit = mask & lane_bit(other);
        FOR_ALL_LANES
            d.u[lane] |= ((low.u[lane] == low.u[other]) & (high->u[lane] == high->u[other])) ? bit : 0;
    }
    bool all_match = d.u[lowest_bit(mask)] == mask;
    if (op->variant == VOTE_ALL)
        d = broadcast(all_match ? mask : 0);
    write_result(warp, op, mask, &d);
    write_predicate(warp, op, 0, mask, all_match ? ALL_LANES : 0);
}

INLINE uint32_t reduce_pair(unsigned how, uint32_t a, uint32_t b, uint32_t bias)
{
    switch (how) {
    case REDUCE_AND:
        return a & b;
    case REDUCE_OR:
        return a | b;
    case REDUCE_XOR:
        return a ^ b;
    case REDUCE_SUM:
        return a + b;
    default:
        return ((a ^ bias) < (b ^ bias)) == (how == REDUCE_MIN) ? a : b;
    }
}

HANDLER(reduce)
{
    union lanes a = read_bits(warp, op, 0);
    uint32_t result = a.u[lowest_bit(mask)];
    FOR_LANES_IN (mask &(mask - 1))
        result = reduce_pair(op->variant, result, a.u[lane], op->types[0] == TYPE_S32 ? SIGN_BIT : 0);
    write_scalar_result(warp, op, mask, result);
}

/* The predicate marks the lanes whose value differs from the one taken. */
HANDLER(make_uniform)
{
    union lanes a = read_bits(warp, op, 0);
    uint32_t value = a.u[lowest_bit(mask)],
             differing = op->combination == COMBINE_OR ? warp->predicates[op->predicate_results[0]] : 0;
    FOR_ALL_LANES
        differing |= lane_bit_if(a.u[lane] != value, lane);
    write_scalar_result(warp, op, mask, value);
    write_predicate(warp, op, 0, mask, differing);
}

HANDLER(elect)
{
    uint32_t candidates = mask & read_optional_condition(warp, op);
    write_scalar_result(warp, op, mask, candidates ? lowest_bit(candidates) : 0);
    write_predicate(warp, op, 0, mask, candidates & (0 - candidates));
}

const struct form WARP_FORMS[] = {
    {"SHFL", "IDX", shuffle, NULL, SHUFFLE_INDEX},
    {"SHFL", "UP", shuffle, NULL, SHUFFLE_UP},
    {"SHFL", "DOWN", shuffle, NULL, SHUFFLE_DOWN},
    {"SHFL", "BFLY", shuffle, NULL, SHUFFLE_BUTTERFLY},
    {"VOTE VOTEU", "ANY", vote, NULL, VOTE_ANY},
    {"VOTE VOTEU", "ALL", vote, NULL, VOTE_ALL},
    {"VOTE VOTEU", "EQ", vote, NULL, VOTE_EQUAL},
    {"MATCH", "ANY", match, "U64", VOTE_ANY},
    {"MATCH", "ALL", match, "U64", VOTE_ALL},
    {"REDUX", NULL, reduce, "AND S32", REDUCE_AND},
    {"REDUX", "OR", reduce, "S32", REDUCE_OR},
    {"REDUX", "XOR", reduce, "S32", REDUCE_XOR},
    {"REDUX", "SUM", reduce, "S32", REDUCE_SUM},
    {"REDUX", "MIN", reduce, "S32", REDUCE_MIN},
    {"REDUX", "MAX", reduce, "S32", REDUCE_MAX},
    {"R2UR", NULL, make_uniform, "OR"},
    {"ELECT", NULL, elect},
    {0},
};
