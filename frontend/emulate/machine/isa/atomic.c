/* Atomics and reductions in memory. Lanes take their turns from the lowest up. */
#include "frontend/emulate/machine/isa/atomic.h"

#include "frontend/emulate/machine/access.h"
#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/isa/reals.h"
#include "frontend/emulate/machine/overlay.h"

enum { MAX_UNITS = 4, SHARED_BANKS = 32 };

/* The mbarrier of sm_80. Its upper word counts up to a carry into the phase bit, and then starts again from the count
 * that the lower word holds. */
static uint64_t arrive(uint64_t barrier)
{
    uint32_t expected = (0 - (uint32_t)barrier) & 0xfffff, count = (uint32_t)(barrier >> 32) + 1;
    if ((count & ~SIGN_BIT) == 0)
        count |= (0 - expected) & ~SIGN_BIT;
    return (uint64_t)count << 32 | (uint32_t)barrier;
}

static uint64_t update_halves(struct reduction reduction, uint64_t old, uint64_t value)
{
    struct format format = format_of(reduction.type);
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 16) {
        double a = widen(old >> shift, format), b = widen(value >> shift, format);
        result |= narrow(reduction.update == UPDATE_ADD ? add_to_odd(a, b)
                                                        : real_extreme(a, b, reduction.update == UPDATE_MIN, false),
                         format)
                  << shift;
    }
    return result;
}

static uint64_t update_real(struct reduction reduction, uint64_t old, uint64_t value)
{
    if (reduction.type == TYPE_F64) { /* a NaN is not even quieted */
        double a = double_of_bits(old), b = double_of_bits(value);
        return isnan(b) ? value : isnan(a) ? old : isnan(a + b) ? DOUBLE_NAN : bits_of_double(a + b);
    }
    if (reduction.type != TYPE_F32)
        return update_halves(reduction, old, value);
    union float_bits a = {.u = (uint32_t)old}, b = {.u = (uint32_t)value};
    if (reduction.flushes_subnormals) {
        a.u = flush_subnormal(a.u);
        b.u = flush_subnormal(b.u);
    }
    union float_bits sum = {a.f + b.f};
    return isnan(sum.f) ? FLOAT_NAN : reduction.flushes_subnormals ? flush_subnormal(sum.u) : sum.u;
}

INLINE uint64_t update_integer(struct reduction reduction, uint64_t old, uint64_t value, uint64_t replacement)
{
    uint64_t bias = reduction.type == TYPE_S32 ? SIGN_BIT : reduction.type == TYPE_S64 ? DOUBLE_SIGN : 0;
    switch (reduction.update) {
    case UPDATE_ADD:
        return old + value;
    case UPDATE_MIN:
        return (value ^ bias) < (old ^ bias) ? value : old;
    case UPDATE_MAX:
        return (value ^ bias) > (old ^ bias) ? value : old;
    case UPDATE_INCREMENT:
        return old >= value ? 0 : old + 1;
    case UPDATE_DECREMENT:
        return old == 0 || old > value ? value : old - 1;
    case UPDATE_AND:
        return old & value;
    case UPDATE_OR:
        return old | value;
    case UPDATE_XOR:
        return old ^ value;
    case UPDATE_EXCHANGE:
        return value;
    case UPDATE_ADD_ONE:
        return old + 1;
    case UPDATE_ARRIVE:
        return arrive(old);
    default:
        return old == value ? replacement : old;
    }
}

void atomic_reduce(struct reduction reduction, uint8_t *place, const uint8_t *values, size_t bytes)
{
    size_t element_bytes = type_bits(reduction.type) / 8;
    for (size_t at = 0; at + element_bytes <= bytes; at += element_bytes) {
        uint64_t old = 0, value = 0;
        memcpy(&old, place + at, element_bytes);
        memcpy(&value, values + at, element_bytes);
        uint64_t result = type_is_real(reduction.type) ? update_real(reduction, old, value)
                                                       : update_integer(reduction, old, value, 0);
        memcpy(place + at, &result, element_bytes);
    }
}

INLINE uint64_t read_unit(const struct machine_warp *warp, unsigned row, unsigned lane, bool is_wide)
{
    return warp->rows[row].u[lane] | (is_wide ? (uint64_t)warp->rows[row + 1].u[lane] << 32 : 0);
}

/* A vector of floats is several units of one word. */
INLINE void update_lane(struct machine_warp *warp, const struct machine_op *op, unsigned lane, uint8_t *place)
{
    bool is_real = type_is_real(op->types[0]), is_wide = is_real ? op->types[0] == TYPE_F64 : op->access_bytes >= 8;
    unsigned unit_words = is_wide ? 2 : 1, words = op->access_bytes / 4U;
    uint32_t before[MAX_UNITS + 1] = {0}, after[MAX_UNITS + 1] = {0};
    struct reduction reduction = {op->variant, op->types[0], .flushes_subnormals = true};
    bool is_equal = true;
    for (unsigned i = 0; i < words; i++)
        memcpy(&before[i], place + 4 * i, 4);
    for (unsigned i = 0; i < words; i += unit_words) {
        uint64_t old = before[i] | (is_wide ? (uint64_t)before[i + 1] << 32 : 0);
        uint64_t value = read_unit(warp, op->sources[0].row + i, lane, is_wide);
        uint64_t result =
            is_real ? update_real(reduction, old, value)
                    : update_integer(reduction, old, value, read_unit(warp, op->sources[1].row + i, lane, is_wide));
        is_equal &= old == value;
        memcpy(&after[i], &result, sizeof result);
    }
    bool stores = is_equal || (op->variant != UPDATE_SWAP_IF_EQUAL && op->variant != UPDATE_TRY_STORE);
    for (unsigned i = 0; i < words; i++) {
        memcpy(place + 4 * i, stores ? &after[i] : &before[i], 4);
        warp->rows[op->result_row + i].u[lane] = op->variant == UPDATE_TRY_STORE ? i == 0 && is_equal : before[i];
    }
}

/* Atomics that the hardware lacks in shared memory, such as sums of floats. The compiler tries them on a generic
 * address first, and falls back to a loop where the predicate comes back false. */
static uint32_t refused_lanes(const struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    uint32_t refused = 0;
    if (op->predicate_results[0] != SINK_PREDICATE && op->space == SPACE_GENERIC)
        FOR_LANES_IN (mask)
            refused |= lane_bit_if(warp->grid->operands.addresses[0][lane] >= GENERIC_SHARED_BASE, lane);
    return refused;
}

/* Blocks that run on several threads leave such updates until they are committed. False if it is no such update. */
static bool defer(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    if (op->result_row != SINK_ROW || op->variant > UPDATE_XOR || op->space == SPACE_SHARED ||
        (!type_is_real(op->types[0]) && op->access_bytes != type_bits(op->types[0]) / 8))
        return false;
    struct access access = {"atomic update",  op->space, op->access_bytes,
                            op->access_bytes, mask,      access_compute(warp, op, 0, 0, mask)};
    FOR_LANES_IN (mask)
        if (!access_is_global(&access, access.addresses[lane]))
            return false;
    uint8_t *places[WARP_LANES];
    if (!access_locate_in_memory(warp, &access, places))
        return true;
    struct reduction reduction = {op->variant, op->types[0], .flushes_subnormals = true};
    FOR_LANES_IN (mask) {
        uint32_t values[MAX_UNITS];
        for (unsigned i = 0; i < op->access_bytes / sizeof *values; i++)
            values[i] = warp->rows[op->sources[0].row + i].u[lane];
        if (!overlay_reduce(warp->grid->overlay, reduction, places[lane], (const uint8_t *)values, op->access_bytes))
            grid_lacks_memory(warp->grid);
    }
    write_predicate(warp, op, 0, mask, mask);
    return true;
}

HANDLER(update)
{
    if (warp->grid->overlay && defer(warp, op, mask))
        return;
    uint8_t *places[WARP_LANES];
    if (!access_find(warp, op, "atomic update", op->access_bytes, mask, places))
        return;
    uint32_t served = mask & ~refused_lanes(warp, op, mask);
    FOR_LANES_IN (served)
        update_lane(warp, op, lane, places[lane]);
    write_predicate(warp, op, 0, mask, served);
}

/* ARRIVES on sm_80. The copies that it stands for have already landed. */
static void arrive_after_copies(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    uint8_t *places[WARP_LANES];
    if (!access_find(warp, op, "barrier update", sizeof(uint64_t), mask, places))
        return;
    FOR_LANES_IN (mask)
        update_lane(warp, op, lane, places[lane]);
    warp->grid->operands.values[MBARRIER_ARRIVALS] = 1;
    warp->grid->operands.values[MBARRIER_BYTES] = 0;
}

#define ATOMICS "ATOM ATOMG ATOMS RED REDG"
#define INTEGERS CACHE_HINTS " 32 64 128 U32 S32 U64 S64"
#define NUMBERS INTEGERS " F16x2 F16x4 F16x8 BF16x2 BF16x4 BF16x8 F32 F32x2 F32x4 F64 FTZ RN"

const struct form ATOMIC_FORMS[] = {
    {ATOMICS, "ADD", update, NUMBERS, UPDATE_ADD},
    {ATOMICS, "MIN", update, NUMBERS, UPDATE_MIN},
    {ATOMICS, "MAX", update, NUMBERS, UPDATE_MAX},
    {ATOMICS, "INC", update, INTEGERS, UPDATE_INCREMENT},
    {ATOMICS, "DEC", update, INTEGERS, UPDATE_DECREMENT},
    {ATOMICS, "AND", update, INTEGERS, UPDATE_AND},
    {ATOMICS, "OR", update, INTEGERS, UPDATE_OR},
    {ATOMICS, "XOR", update, INTEGERS, UPDATE_XOR},
    {ATOMICS, "EXCH", update, INTEGERS, UPDATE_EXCHANGE},
    {ATOMICS, "CAS", update, INTEGERS, UPDATE_SWAP_IF_EQUAL},
    {ATOMICS, "CAST", update, INTEGERS " SPIN", UPDATE_TRY_STORE},
    {"ATOMS", "POPC", update, "INC 32", UPDATE_ADD_ONE},
    {"ATOMS", "ARRIVE", update, "64", UPDATE_ARRIVE},
    {"ARRIVES", "LDGSTSBAR", arrive_after_copies, "64", UPDATE_ARRIVE},
    {0},
};
