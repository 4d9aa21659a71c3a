/* Reads and writes operands for all 32 lanes at once. Handlers compute every lane, in loops that the compiler
 * vectorizes, and the mask applies only on writing. The read_ and write_ functions copy operands, so results may
 * overlap sources. Frequent instructions save those copies with the _at functions, and do all their work in one loop.
 */
#ifndef FRONTEND_EMULATE_MACHINE_LANES_H
#define FRONTEND_EMULATE_MACHINE_LANES_H

#include "common/vectorized.h"
#include "frontend/emulate/machine/grid.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

#define HANDLER(name) VECTORIZED static void name(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)

#define FOR_ALL_LANES for (unsigned lane = 0; lane < WARP_LANES; lane++)
/* For a loop over rows that may be the same row, in which no lane touches another's words. */
#ifdef __clang__
#define FOR_EACH_LANE_ALONE FOR_ALL_LANES
#else
#define FOR_EACH_LANE_ALONE _Pragma("GCC ivdep") FOR_ALL_LANES
#endif
#define FOR_LANES_IN(mask) for (uint32_t rest = (mask), lane; rest && (lane = lowest_bit(rest), true); rest &= rest - 1)

#define SIGN_BIT UINT32_C(0x80000000)

/* A pair of registers. */
union wide_lanes {
    uint64_t u[WARP_LANES];
    int64_t s[WARP_LANES];
    double f[WARP_LANES];
};

/* From a table, since not every processor shifts a vector by a vector. */
INLINE uint32_t lane_bit(unsigned lane)
{
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
    static const uint32_t bits[WARP_LANES] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                              FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};
    return bits[lane];
}

INLINE bool has_lane(uint32_t mask, unsigned lane)
{
    return (mask & lane_bit(lane)) != 0;
}

INLINE uint32_t lane_bit_if(bool condition, unsigned lane)
{
    return lane_bit(lane) & (0 - (uint32_t)condition);
}

/* Unlike with ?:, both are read, so that the compiler need not branch. */
INLINE uint32_t choose(bool condition, uint32_t if_so, uint32_t if_not)
{
    return if_not ^ ((if_so ^ if_not) & (0 - (uint32_t)condition));
}

INLINE uint32_t low_bits(unsigned count)
{
    return count >= 32 ? UINT32_MAX : (1U << count) - 1;
}

/* Field number `index` of those that are `bits` wide, extended to a word. */
INLINE int32_t packed_field(uint32_t word, unsigned index, unsigned bits, bool is_unsigned)
{
    uint32_t at_top = word << (32 - bits - index * bits);
    return is_unsigned ? (int32_t)(at_top >> (32 - bits)) : (int32_t)at_top >> (32 - bits);
}

INLINE union lanes broadcast(uint32_t value)
{
    union lanes all;
    FOR_ALL_LANES
        all.u[lane] = value;
    return all;
}

/* Source number `index`, without its sign modifiers. */
INLINE union lanes read_bits(const struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    const struct source *source = &op->sources[index];
    union lanes value;
    if (source->scalar) {
        uint32_t scalar;
        memcpy(&scalar, source->scalar, sizeof scalar);
        FOR_ALL_LANES
            value.u[lane] = scalar;
    } else {
        FOR_ALL_LANES
            value.u[lane] = warp->rows[source->row].u[lane];
    }
    return value;
}

/* Whether all lanes have the same value. */
INLINE bool source_is_uniform(const struct source *source)
{
    return source->scalar || source->row == ZERO_ROW || (source->row >= UNIFORM_ROW && source->row < VECTOR_ROW);
}

INLINE uint32_t read_first_lane(const struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    const struct source *source = &op->sources[index];
    uint32_t value;
    memcpy(&value, source->scalar ? source->scalar : (const void *)&warp->rows[source->row], sizeof value);
    return value;
}

INLINE union lanes read_integers(const struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    const struct source *source = &op->sources[index];
    union lanes value = read_bits(warp, op, index);
    uint32_t one = source->negated;
    if (source->negated || source->inverted)
        FOR_ALL_LANES
            value.u[lane] = ~value.u[lane] + one;
    return value;
}

INLINE union wide_lanes read_row_pair(const struct machine_warp *warp, unsigned row)
{
    union wide_lanes value;
    FOR_ALL_LANES
        value.u[lane] = (uint64_t)warp->rows[row + 1].u[lane] << 32 | warp->rows[row].u[lane];
    return value;
}

INLINE union wide_lanes read_wide_bits(const struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    const struct source *source = &op->sources[index];
    if (!source->scalar)
        return read_row_pair(warp, source->row);
    uint64_t scalar;
    memcpy(&scalar, source->scalar + source->pair_offset, sizeof scalar);
    union wide_lanes value;
    FOR_ALL_LANES
        value.u[lane] = scalar;
    return value;
}

INLINE uint32_t read_condition(const struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    return warp->predicates[op->conditions[index].predicate] ^ op->conditions[index].flip;
}

/* Of an instruction whose second predicate is spelled only when it is not PT. */
INLINE uint32_t read_optional_condition(const struct machine_warp *warp, const struct machine_op *op)
{
    return op->condition_count ? read_condition(warp, op, 0) : ALL_LANES;
}

INLINE void write_row(struct machine_warp *warp, unsigned row, uint32_t mask, const union lanes *value)
{
    union lanes *to = &warp->rows[row];
    if (mask == ALL_LANES)
        FOR_ALL_LANES
            to->u[lane] = value->u[lane];
    else
        FOR_ALL_LANES
            to->u[lane] ^= (to->u[lane] ^ value->u[lane]) & (0 - (uint32_t)has_lane(mask, lane));
}

INLINE void write_row_of_one(struct machine_warp *warp, unsigned row, uint32_t mask, uint32_t value)
{
    union lanes *to = &warp->rows[row];
    if (mask == ALL_LANES)
        FOR_ALL_LANES
            to->u[lane] = value;
    else
        FOR_ALL_LANES
            to->u[lane] = choose(has_lane(mask, lane), value, to->u[lane]);
}

INLINE void write_result(struct machine_warp *warp, const struct machine_op *op, uint32_t mask,
                         const union lanes *value)
{
    write_row(warp, op->result_row, op->is_uniform_result ? ALL_LANES : mask, value);
}

INLINE void write_scalar_result(struct machine_warp *warp, const struct machine_op *op, uint32_t mask, uint32_t value)
{
    write_row_of_one(warp, op->result_row, op->is_uniform_result ? ALL_LANES : mask, value);
}

INLINE void write_row_pair(struct machine_warp *warp, unsigned row, uint32_t mask, const union wide_lanes *value)
{
    union lanes low, high;
    FOR_ALL_LANES {
        low.u[lane] = (uint32_t)value->u[lane];
        high.u[lane] = (uint32_t)(value->u[lane] >> 32);
    }
    write_row(warp, row, mask, &low);
    write_row(warp, row + 1, mask, &high);
}

INLINE void write_wide_result(struct machine_warp *warp, const struct machine_op *op, uint32_t mask,
                              const union wide_lanes *value)
{
    write_row_pair(warp, op->result_row, op->is_uniform_result ? ALL_LANES : mask, value);
}

/* Source number `index` where it lies, without its sign modifiers. */
INLINE const union lanes *source_at(struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    const struct source *source = &op->sources[index];
    if (!source->scalar)
        return &warp->rows[source->row];
    uint32_t scalar;
    memcpy(&scalar, source->scalar, sizeof scalar);
    FOR_ALL_LANES
        warp->rows[SPARE_ROW + index].u[lane] = scalar;
    return &warp->rows[SPARE_ROW + index];
}

INLINE const union lanes *integers_at(struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    const union lanes *bits = source_at(warp, op, index);
    if (!(op->sources[index].negated | op->sources[index].inverted))
        return bits;
    union lanes *signed_value = &warp->rows[SPARE_ROW + index];
    uint32_t one = op->sources[index].negated;
    FOR_EACH_LANE_ALONE
        signed_value->u[lane] = ~bits->u[lane] + one;
    return signed_value;
}

/* The low row of a pair. Only the op's last source may be taken so. */
INLINE const union lanes *pair_at(struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    const struct source *source = &op->sources[index];
    if (!source->scalar)
        return &warp->rows[source->row];
    uint32_t words[2];
    memcpy(words, source->scalar + source->pair_offset, sizeof words);
    FOR_ALL_LANES {
        warp->rows[SPARE_ROW + index].u[lane] = words[0];
        warp->rows[SPARE_ROW + index + 1].u[lane] = words[1];
    }
    return &warp->rows[SPARE_ROW + index];
}

/* Where to put all lanes' results. keep_result must follow: if only some lanes execute, it moves theirs into place. */
INLINE union lanes *result_at(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    return &warp->rows[mask == ALL_LANES || op->is_uniform_result ? op->result_row : SINK_ROW];
}

INLINE void keep_result(struct machine_warp *warp, const struct machine_op *op, uint32_t mask, unsigned row_count)
{
    for (unsigned i = 0; mask != ALL_LANES && !op->is_uniform_result && i < row_count; i++) {
        union lanes *to = &warp->rows[op->result_row + i];
        FOR_EACH_LANE_ALONE
            to->u[lane] = choose(has_lane(mask, lane), warp->rows[SINK_ROW + i].u[lane], to->u[lane]);
    }
}

/* Sets a result of one row to an expression of `lane`. */
#define SET_RESULT(warp, op, mask, expression)                 \
    do {                                                       \
        union lanes *result = result_at((warp), (op), (mask)); \
        FOR_EACH_LANE_ALONE                                    \
            result->u[lane] = (expression);                    \
        keep_result((warp), (op), (mask), 1);                  \
    } while (0)

INLINE void write_predicate(struct machine_warp *warp, const struct machine_op *op, unsigned index, uint32_t mask,
                            uint32_t value)
{
    unsigned predicate = op->predicate_results[index];
    uint32_t written = predicate >= UNIFORM_PREDICATES ? ALL_LANES : mask;
    warp->predicates[predicate] ^= (warp->predicates[predicate] ^ value) & written;
}

/* The first wins where both are the same predicate. */
INLINE void write_predicates(struct machine_warp *warp, const struct machine_op *op, uint32_t mask, uint32_t first,
                             uint32_t second)
{
    write_predicate(warp, op, 1, mask, second);
    write_predicate(warp, op, 0, mask, first);
}

/* The lanes in which the op's comparison holds. Those in none of the three masks are unordered. */
INLINE uint32_t comparison_holds(const struct machine_op *op, uint32_t less, uint32_t equal, uint32_t greater)
{
    return (op->comparison & IS_LESS ? less : 0) | (op->comparison & IS_EQUAL ? equal : 0) |
           (op->comparison & IS_GREATER ? greater : 0) |
           (op->comparison & IS_UNORDERED ? ~(less | equal | greater) : 0);
}

/* For two arrays of any one type. */
#define COMPARE_LANES(holds, op, a, b)                           \
    do {                                                         \
        uint32_t less = 0, equal = 0, greater = 0;               \
        FOR_ALL_LANES {                                          \
            less |= lane_bit_if((a)[lane] < (b)[lane], lane);    \
            equal |= lane_bit_if((a)[lane] == (b)[lane], lane);  \
            greater |= lane_bit_if((a)[lane] > (b)[lane], lane); \
        }                                                        \
        (holds) = comparison_holds((op), less, equal, greater);  \
    } while (0)

/* With the op's first condition. */
INLINE uint32_t combine(const struct machine_warp *warp, const struct machine_op *op, uint32_t holds)
{
    uint32_t other = op->condition_count ? read_condition(warp, op, 0) : ALL_LANES;
    return op->combination == COMBINE_AND  ? holds & other
           : op->combination == COMBINE_OR ? holds | other
                                           : holds ^ other;
}

INLINE void write_comparison(struct machine_warp *warp, const struct machine_op *op, uint32_t mask, uint32_t holds)
{
    write_predicates(warp, op, mask, combine(warp, op, holds), combine(warp, op, ~holds));
}

#endif
