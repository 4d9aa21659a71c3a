/* Unpacks the tiles of A and B into the floats and the exponents that tensor_core.c multiplies. */
#include "frontend/emulate/machine/isa/halves.h"
#include "frontend/emulate/machine/isa/tensor_core.h"

/* `fraction_bits` is that of the two halves in each word. A subnormal has the exponent of the least normal value. */
INLINE void unpack_exponents(const uint32_x8 *pairs, unsigned fraction_bits, int16_t most_finite, uint32_x8 *to,
                             int16_x16 *are_special)
{
    int16_x16 magnitudes = (int16_x16)*pairs & INT16_MAX, exponents = magnitudes >> fraction_bits;
    KEEP_LARGER(exponents, (int16_x16){0} + 1);
    *to = (uint32_x8)(exponents | ((magnitudes == 0) & ZERO_EXPONENT));
    *are_special |= magnitudes > most_finite;
}

/* A half's bits, moved to where a float has them, are that half divided by 2^112. */
INLINE void unpack_halves(const uint32_x8 *pairs, float gain, uint32_x8 *lower, uint32_x8 *upper)
{
    const uint32_t kept = 0x8fffe000;
    *lower = (uint32_x8)((float_x8)((uint32_x8)((int32_x8)(*pairs << 16) >> 3) & kept) * gain);
    *upper = (uint32_x8)((float_x8)((uint32_x8)((int32_x8)*pairs >> 3) & kept) * gain);
}

/* An E5M2 is a half's upper byte. An E4M3 whose magnitude is moved down by a bit is a half 256 times too small. */
INLINE void unpack_bytes(const uint32_x8 *words, enum type type, unsigned at, union plane values[4],
                         union plane exponents[2], int16_x16 *are_special)
{
    for (unsigned odd = 0; odd < 2; odd++) {
        uint32_x8 pairs = (odd ? *words : *words << 8) & 0xff00ff00;
        if (type == TYPE_E4M3)
            pairs = (uint32_x8)((int16_x16)pairs >> 1) & 0xbfffbfff;
        unpack_halves(&pairs, type == TYPE_E4M3 ? 0x1p120F : 0x1p112F, &values[odd].vectors[at],
                      &values[2 + odd].vectors[at]);
        unpack_exponents(&pairs, 10, type == TYPE_E4M3 ? 0x3f00 : HALF_INFINITY - 1, &exponents[odd].vectors[at],
                         are_special);
    }
}

/* A TF32 has no partner in its word, and gives the exponent of a BF16 that is zero only if it is. */
INLINE void unpack_reals(enum type type, unsigned k_tiles, struct factor *factor)
{
    enum { BF16_INFINITY = 0x7f80 };
    int16_x16 are_special = {0};
    for (size_t tile = 0; tile < k_tiles; tile++) {
        union plane *values = &factor->values[tile * elements_per_word(type)];
        for (unsigned at = 0; at < TILE_ROW_LANES; at++) {
            uint32_x8 words = factor->words[tile].vectors[at], *exponents = &factor->exponents[tile].vectors[at];
            if (type == TYPE_F16) {
                unpack_halves(&words, 0x1p112F, &values[0].vectors[at], &values[1].vectors[at]);
                unpack_exponents(&words, 10, HALF_INFINITY - 1, exponents, &are_special);
            } else if (type == TYPE_BF16) {
                values[0].vectors[at] = words << 16;
                values[1].vectors[at] = words & 0xffff0000;
                unpack_exponents(&words, 7, BF16_INFINITY - 1, exponents, &are_special);
            } else if (type == TYPE_TF32) {
                values[0].vectors[at] = words & 0xffffe000;
                words = words >> 16 | (words >> 13 & 7);
                unpack_exponents(&words, 7, BF16_INFINITY - 1, exponents, &are_special);
            } else {
                unpack_bytes(&words, type, at, values, &factor->exponents[2 * tile], &are_special);
            }
        }
    }
    factor->are_special = are_special;
}

INLINE void unpack_integers(enum type type, unsigned k_tiles, struct factor *factor)
{
    unsigned count = elements_per_word(type), bits = type_bits(type);
    int32_t kept = type_is_unsigned(type) ? (int32_t)low_bits(bits) : -1;
    for (unsigned tile = 0; tile < k_tiles; tile++)
        for (unsigned i = 0; i < count; i++)
            FOR_ALL_LANES
                factor->values[tile * count + i].f[lane] =
                    (float)(packed_field(factor->words[tile].u[lane], i, bits, false) & kept);
}

/* Each real type gets code of its own. */
INLINE void unpack(const struct machine_op *op, unsigned operand, unsigned k_tiles, struct factor *factor)
{
    enum type type = op->types[operand];
    for (unsigned tile = 0; op->shape.is_negated[operand] && tile < k_tiles; tile++) {
        uint32_t signs = UINT32_MAX / low_bits(type_bits(type)) << (type_bits(type) - 1);
        FOR_ALL_LANES
            factor->words[tile].u[lane] ^= signs;
    }
    if (type == TYPE_F16)
        unpack_reals(TYPE_F16, k_tiles, factor);
    else if (type == TYPE_BF16)
        unpack_reals(TYPE_BF16, k_tiles, factor);
    else if (type == TYPE_TF32)
        unpack_reals(TYPE_TF32, k_tiles, factor);
    else if (type == TYPE_E4M3)
        unpack_reals(TYPE_E4M3, k_tiles, factor);
    else if (type == TYPE_E5M2)
        unpack_reals(TYPE_E5M2, k_tiles, factor);
    else if (type != TYPE_NONE)
        unpack_integers(type, k_tiles, factor);
}

/* Of every four units of a row, a sparse A holds two, and a nibble says which. A unit is a byte, or for wider types two
 * bytes. Among a row's four lanes, one has the nibbles for a held tile's rows g and g + 8 if units have two bytes; else
 * two lanes have a row each. */
static void spread_tile(const struct machine_op *op, const union lanes *held, const union lanes *nibbles,
                        unsigned first_lane, unsigned half, union plane spread[2], union plane present[2])
{
    unsigned unit_bytes = type_bits(op->types[OPERAND_A]) > 8 ? 2 : 1;
    memset(spread, 0, 2 * sizeof *spread);
    memset(present, 0, 2 * sizeof *present);
    for (unsigned row = 0; row < TILE_ROWS; row++) {
        const uint32_t *own = &nibbles->u[row * TILE_ROW_LANES + first_lane];
        uint32_t places = unit_bytes == 2 ? own[0] >> 16 * half : own[half];
        const uint8_t *from = (const uint8_t *)&held->u[row * TILE_ROW_LANES];
        for (unsigned unit = 0; unit < TILE_ROW_BYTES / unit_bytes; unit++, places >>= 2) {
            unsigned to = (unit / 2 * 4 + places % 4) * unit_bytes;
            size_t at = to / TILE_ROW_BYTES * sizeof *spread + row * TILE_ROW_BYTES + to % TILE_ROW_BYTES;
            for (unsigned byte = 0; byte < unit_bytes; byte++) {
                ((uint8_t *)spread)[at + byte] = from[unit * unit_bytes + byte];
                ((uint8_t *)present)[at + byte] = UINT8_MAX;
            }
        }
    }
}

WIDELY_VECTORIZED void tensor_core_load_a(const struct machine_op *op, const union lanes *tiles,
                                          const union lanes *nibbles, unsigned selector, struct factor *restrict a)
{
    unsigned halves = op->shape.m == TILE_ROWS ? 1 : 2, k_tiles = tensor_core_k_tiles(op);
    unsigned lanes_per_tile = type_bits(op->types[OPERAND_A]) > 8 ? 1 : 2;
    for (unsigned half = 0; half < halves; half++) {
        if (op->flags & FLAG_SP) {
            for (unsigned held = 0; held < k_tiles / 2; held++)
                spread_tile(op, &tiles[held * halves + half], nibbles,
                            (selector * k_tiles / 2 + held) * lanes_per_tile % TILE_ROW_LANES, half,
                            &a[half].words[2 * held], &a[half].present[2 * held]);
        } else {
            for (unsigned tile = 0; tile < k_tiles; tile++)
                FOR_ALL_LANES
                    a[half].words[tile].u[lane] = tiles[tile * halves + half].u[lane];
        }
        unpack(op, OPERAND_A, k_tiles, &a[half]);
    }
}

WIDELY_VECTORIZED void tensor_core_load_b(const struct machine_op *op, const union lanes *tiles,
                                          struct factor *restrict b)
{
    unsigned k_tiles = tensor_core_k_tiles(op);
    for (unsigned tile = 0; tile < k_tiles; tile++) {
        const uint32_t *from = tiles[tile].u;
        uint32_t *to = b->words[tile].u;
#pragma GCC unroll 1
        for (size_t column = 0; column < TILE_ROWS; column++) {
            to[column] = from[TILE_ROW_LANES * column];
            to[TILE_ROWS + column] = from[TILE_ROW_LANES * column + 1];
            to[2 * TILE_ROWS + column] = from[TILE_ROW_LANES * column + 2];
            to[3 * TILE_ROWS + column] = from[TILE_ROW_LANES * column + 3];
        }
    }
    unpack(op, OPERAND_B, k_tiles, b);
}
