/* Conversions. All but those from 64-bit integers pass through doubles, which hold every source exactly. A prepare
 * function puts the result's type first and the source's second, and fills in what the mnemonic leaves out. */
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/isa/halves.h"

enum { RESULT, SOURCE };
enum { PACK_TWO, PACK_ONE, UNPACK_TWO };

INLINE unsigned selected_shift(const struct source *source)
{
    if (source->selector >= SELECT_B0 && source->selector <= SELECT_B3)
        return 8 * (source->selector - SELECT_B0);
    return source->selector == SELECT_H1 || source->selector == SELECT_H1_H1 ? 16 : 0;
}

INLINE union wide_lanes read_narrow(const struct machine_warp *warp, const struct machine_op *op, unsigned index,
                                    unsigned shift)
{
    union lanes bits = read_bits(warp, op, index);
    struct format format = format_of(op->types[SOURCE]);
    union wide_lanes value;
    FOR_ALL_LANES
        value.f[lane] = widen(bits.u[lane] >> shift, format);
    apply_signs(&op->sources[index], &value);
    return value;
}

INLINE union wide_lanes read_reals(const struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    if (op->types[SOURCE] == TYPE_F64)
        return read_doubles(warp, op, index);
    if (op->types[SOURCE] != TYPE_F32)
        return read_narrow(warp, op, index, selected_shift(&op->sources[index]));
    union lanes floats = read_floats(warp, op, index), raw = read_bits(warp, op, index);
    union wide_lanes value;
    FOR_ALL_LANES
        value.f[lane] = isnan(raw.f[lane]) ? raw.f[lane] : floats.f[lane];
    return value;
}

/* Shifted up by `shift` and merged into `d`. */
INLINE void pack_narrow(const struct machine_op *op, const union wide_lanes *value, unsigned shift, union lanes *d)
{
    struct format format = format_of(op->types[RESULT]);
    bool saturates = op->flags & FLAG_SATFINITE, drops_negatives = op->flags & FLAG_RELU;
    uint64_t above = format.overflow - (saturates || op->rounding == ROUND_TO_ZERO || op->rounding == ROUND_DOWN);
    uint64_t below = format.overflow - (saturates || op->rounding == ROUND_TO_ZERO || op->rounding == ROUND_UP);
    FOR_ALL_LANES {
        double x = (drops_negatives & (value->f[lane] <= 0)) ? 0 : value->f[lane];
        d->u[lane] |= (uint32_t)narrow_with_limit(x, format, x < 0 ? below : above, saturates) << shift;
    }
}

/* Only conversions to and from FP64 keep a NaN's sign and payload. */
static void keep_payloads(const struct machine_op *op, const union wide_lanes *value, union lanes *d)
{
    bool is_float = op->types[RESULT] == TYPE_F32;
    struct format format =
        is_float ? (struct format){23, 31, .overflow = FLOAT_EXPONENT} : format_of(op->types[RESULT]);
    FOR_ALL_LANES {
        uint64_t payload = (value->u[lane] | DOUBLE_QUIET) << 12 >> (64 - format.fraction_bits);
        if (isnan(value->f[lane]))
            d->u[lane] = (uint32_t)(value->u[lane] >> 63 << format.sign_shift | format.overflow | payload);
    }
}

INLINE void write_reals(struct machine_warp *warp, const struct machine_op *op, uint32_t mask, union wide_lanes *value)
{
    union lanes d = {0};
    if (op->types[RESULT] == TYPE_F64) {
        FOR_ALL_LANES
            value->u[lane] |= isnan(value->f[lane]) ? DOUBLE_QUIET : 0;
        write_wide_result(warp, op, mask, value);
        return;
    }
    if (op->types[RESULT] == TYPE_F32) {
        bool flushes = op->flags & FLAG_FTZ;
        FOR_ALL_LANES {
            d.f[lane] = (float)value->f[lane];
            d.u[lane] = isnan(d.f[lane]) ? FLOAT_NAN : flushes ? flush_subnormal(d.u[lane]) : d.u[lane];
        }
    } else {
        pack_narrow(op, value, 0, &d);
    }
    if (op->types[SOURCE] == TYPE_F64)
        keep_payloads(op, value, &d);
    write_result(warp, op, mask, &d);
}

INLINE void round_to_integers(const struct machine_op *op, union wide_lanes *value)
{
    if (op->rounding == ROUND_NEAREST)
        FOR_ALL_LANES
            value->f[lane] = rint(value->f[lane]);
    else if (op->rounding == ROUND_DOWN)
        FOR_ALL_LANES
            value->f[lane] = floor(value->f[lane]);
    else if (op->rounding == ROUND_UP)
        FOR_ALL_LANES
            value->f[lane] = ceil(value->f[lane]);
    else
        FOR_ALL_LANES
            value->f[lane] = trunc(value->f[lane]);
}

HANDLER(real_to_real)
{
    union wide_lanes value = read_reals(warp, op, 0);
    write_reals(warp, op, mask, &value);
}

HANDLER(round_real)
{
    union wide_lanes value = read_reals(warp, op, 0);
    round_to_integers(op, &value);
    write_reals(warp, op, mask, &value);
}

INLINE int64_t least_of(enum type type)
{
    return type_is_unsigned(type) ? 0 : -((int64_t)1 << (type_bits(type) - 1));
}

/* Of a type with at most 32 bits. */
INLINE int64_t most_of(enum type type)
{
    return low_bits(type_bits(type) - !type_is_unsigned(type));
}

/* A NaN gives 0 with .NTZ, and otherwise the type's top bit. */
INLINE union lanes read_saturated(const struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    union wide_lanes value = read_reals(warp, op, index);
    round_to_integers(op, &value);
    double least = (double)least_of(op->types[RESULT]), most = (double)most_of(op->types[RESULT]);
    double for_nan = op->flags & FLAG_NTZ ? 0 : power_of_two(DOUBLE_BIAS + type_bits(op->types[RESULT]) - 1);
    union lanes d;
    FOR_ALL_LANES {
        double x = value.f[lane];
        x = isnan(x) ? for_nan : x < least ? least : x > most ? most : x;
        d.u[lane] = (uint32_t)bits_of_double(x + 0x1.8p52); /* which leaves the integer in the low bits */
    }
    return d;
}

HANDLER(real_to_integer)
{
    if (type_bits(op->types[RESULT]) < 64) {
        union lanes d = read_saturated(warp, op, 0);
        write_result(warp, op, mask, &d);
        return;
    }
    union wide_lanes value = read_reals(warp, op, 0);
    round_to_integers(op, &value);
    FOR_ALL_LANES {
        double x = value.f[lane];
        if (isnan(x))
            value.u[lane] = op->flags & FLAG_NTZ ? 0 : DOUBLE_SIGN;
        else if (op->types[RESULT] == TYPE_U64)
            value.u[lane] = x <= 0 ? 0 : x >= 0x1p64 ? UINT64_MAX : (uint64_t)x;
        else
            value.s[lane] = x <= -0x1p63 ? INT64_MIN : x >= 0x1p63 ? INT64_MAX : (int64_t)x;
    }
    write_wide_result(warp, op, mask, &value);
}

/* A 64-bit integer that is bound for a narrower type gets an odd last bit if it loses any, so it is rounded once. */
static double long_to_double(const struct machine_op *op, uint64_t bits)
{
    bool is_negative = op->types[SOURCE] == TYPE_S64 && (int64_t)bits < 0;
    uint64_t magnitude = is_negative ? 0 - bits : bits;
    if (op->types[RESULT] != TYPE_F64 && magnitude >> 53 && magnitude % 2048)
        magnitude = (magnitude - magnitude % 2048) | 2048;
    long double exact = (long double)magnitude;
    return (double)(is_negative ? -exact : exact);
}

HANDLER(integer_to_real)
{
    union wide_lanes value;
    unsigned bits = type_bits(op->types[SOURCE]);
    if (bits == 64) {
        value = read_wide_bits(warp, op, 0);
        FOR_ALL_LANES
            value.f[lane] = long_to_double(op, value.u[lane]);
    } else {
        union lanes a = read_bits(warp, op, 0);
        unsigned shift = selected_shift(&op->sources[0]);
        bool is_unsigned = type_is_unsigned(op->types[SOURCE]);
        FOR_ALL_LANES {
            int32_t field = packed_field(a.u[lane] >> shift, 0, bits, is_unsigned);
            value.f[lane] = (is_unsigned & (field < 0)) ? field + 0x1p32 : field;
        }
    }
    write_reals(warp, op, mask, &value);
}

INLINE union lanes read_clamped(const struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    if (type_is_real(op->types[SOURCE]))
        return read_saturated(warp, op, index);
    union lanes a = read_bits(warp, op, index);
    int32_t least = (int32_t)least_of(op->types[RESULT]), most = (int32_t)most_of(op->types[RESULT]);
    FOR_ALL_LANES
        a.s[lane] = a.s[lane] < least ? least : a.s[lane] > most ? most : a.s[lane];
    return a;
}

HANDLER(clamp_integer)
{
    union lanes d = read_clamped(warp, op, 0);
    write_result(warp, op, mask, &d);
}

/* The third source fills what the two results leave free. */
HANDLER(pack_integers)
{
    union lanes a = read_clamped(warp, op, 0), b = read_clamped(warp, op, 1), c = read_bits(warp, op, 2);
    unsigned bits = type_bits(op->types[RESULT]), shift = selected_shift(&op->sources[2]);
    FOR_ALL_LANES
        c.u[lane] =
            c.u[lane] >> shift << bits << bits | (a.u[lane] & low_bits(bits)) << bits | (b.u[lane] & low_bits(bits));
    write_result(warp, op, mask, &c);
}

/* F2FP. If the results leave the upper half free, a last source fills it. */
HANDLER(pack_reals)
{
    unsigned bits = type_bits(op->types[RESULT]), used_count = op->variant == PACK_TWO ? 2 : 1;
    union lanes d = read_bits(warp, op, used_count);
    unsigned merged_shift = selected_shift(&op->sources[used_count]), shift = selected_shift(&op->sources[0]);
    FOR_ALL_LANES
        d.u[lane] = d.u[lane] >> merged_shift << 16;
    union wide_lanes low = read_reals(warp, op, used_count - 1);
    pack_narrow(op, &low, op->types[RESULT] == TYPE_TF32 ? 13 : 0, &d);
    if (op->variant != PACK_ONE) {
        union wide_lanes high = op->variant == PACK_TWO
                                    ? read_reals(warp, op, 0)
                                    : read_narrow(warp, op, 0, shift + type_bits(op->types[SOURCE]));
        pack_narrow(op, &high, bits, &d);
    }
    write_result(warp, op, mask, &d);
}

/* ---- The usual forms need no doubles. ---- */

/* F2F or F2FP from one float or two. The first goes to the upper half. */
HANDLER(plain_floats_to_halves)
{
    bool has_two = op->source_count > 1;
    const union lanes *low = floats_at(warp, op, has_two),
                      *high = has_two ? floats_at(warp, op, 0) : &warp->rows[ZERO_ROW];
    if (op->types[RESULT] == TYPE_BF16)
        SET_RESULT(warp, op, mask, bf16_of_float(high->f[lane]) << 16 | bf16_of_float(low->f[lane]));
    else
        SET_RESULT(warp, op, mask, half_of_float(high->f[lane]) << 16 | half_of_float(low->f[lane]));
}

HANDLER(plain_word_to_float)
{
    const union lanes *a = source_at(warp, op, 0);
    if (op->types[SOURCE] == TYPE_S32)
        SET_RESULT(warp, op, mask, bits_of_float((float)a->s[lane]));
    else /* both parts are exact */
        SET_RESULT(warp, op, mask,
                   bits_of_float((float)(int32_t)(a->u[lane] >> 16) * 0x1p16F + (float)(a->s[lane] & 0xffff)));
}

static bool is_plain_narrowing(const struct machine_op *op)
{
    return !op->flags && op->rounding == ROUND_NEAREST && op->source_count <= 2 && op->types[SOURCE] == TYPE_F32 &&
           (op->types[RESULT] == TYPE_F16 || op->types[RESULT] == TYPE_BF16);
}

static bool is_word_to_float(const struct machine_op *op)
{
    return !op->sources[0].selector && op->types[RESULT] == TYPE_F32 && type_bits(op->types[SOURCE]) == 32;
}

static enum type type_among(const struct machine_op *op, bool is_real, enum type otherwise)
{
    for (unsigned i = 0; i < MAX_OP_TYPES; i++)
        if (op->types[i] && type_is_real(op->types[i]) == is_real)
            return op->types[i];
    return otherwise;
}

static bool set_types(struct machine_op *op, enum type result, enum type source)
{
    op->types[RESULT] = (uint8_t)result;
    op->types[SOURCE] = (uint8_t)source;
    return true;
}

static bool prepare_types(struct machine_op *op, struct machine_program *program)
{
    (void)program;
    enum type real = type_among(op, true, TYPE_F32), integer = type_among(op, false, TYPE_S32);
    if (sass_is(op->sass, "F2I F2IP"))
        return set_types(op, integer, real);
    if (sass_is(op->sass, "I2F I2FP"))
        return set_types(op, real, integer);
    if (sass_is(op->sass, "FRND"))
        return set_types(op, real, real);
    return set_types(op, op->types[0] ? op->types[0] : TYPE_F16, op->types[1] ? op->types[1] : TYPE_F32);
}

#define REAL_TYPES "F16 BF16 F32 F64"
#define INTEGRAL_MODES "ROUND FLOOR CEIL TRUNC FTZ"
#define PACKING "F16 BF16 TF32 E4M3 E5M2 F32 RELU SATFINITE RN RZ"

const struct form CONVERT_FORMS[] = {
    {"I2F I2FP", NULL, integer_to_real, REAL_TYPES " " INTEGER_TYPES " " ROUNDING_MODES, 0, ROUNDS_ON_HOST,
     prepare_types, plain_word_to_float, is_word_to_float},
    {"F2I", NULL, real_to_integer, REAL_TYPES " " INTEGER_TYPES " NTZ " INTEGRAL_MODES, .prepare = prepare_types},
    {"F2F", NULL, real_to_real, REAL_TYPES " FTZ " ROUNDING_MODES, 0, ROUNDS_ON_HOST, prepare_types,
     plain_floats_to_halves, is_plain_narrowing},
    {"FRND", NULL, round_real, REAL_TYPES " " INTEGRAL_MODES, .prepare = prepare_types},
    {"F2FP UF2FP", "PACK_AB PACK_AB_MERGE_C", pack_reals, PACKING, PACK_TWO, ROUNDS_ON_HOST, prepare_types,
     plain_floats_to_halves, is_plain_narrowing},
    {"F2FP UF2FP", "PACK_B MERGE_C", pack_reals, PACKING, PACK_ONE, ROUNDS_ON_HOST, prepare_types},
    {"F2FP UF2FP", "UNPACK_B UNPACK_B_MERGE_C", pack_reals, PACKING, UNPACK_TWO, ROUNDS_ON_HOST, prepare_types},
    {"I2I", "SAT", clamp_integer, "U8 S8 U16 S16 S32"},
    {"I2IP", "SAT", pack_integers, "U2 S2 U4 S4 U8 S8 U16 S16 S32"},
    {"F2IP", NULL, pack_integers, "U8 S8 F32 NTZ " INTEGRAL_MODES, .prepare = prepare_types},
    {0},
};
