/* The arithmetic of a tensor core, which mma and wgmma share.
 *
 * A tile is one register of a warp, and holds 8 rows of 16 bytes: with g = lane / 4 and t = lane % 4, a lane has the
 * t-th quarter of row g. A row of a tile of A runs along k. B is held transposed, so its rows run along k too. Every
 * product is built from products of 8 rows of A with 8 columns of B, each of which is a few tiles long. */
#ifndef FRONTEND_EMULATE_MACHINE_ISA_TENSOR_CORE_H
#define FRONTEND_EMULATE_MACHINE_ISA_TENSOR_CORE_H

#include "frontend/emulate/machine/isa/reals.h"

enum { TILE_ROWS = 8, TILE_ROW_LANES = 4, TILE_ROW_BYTES = 16, TILE_ROW_BITS = 128 };
enum { MAX_K_TILES = 4, MAX_PLANES = 32 };
enum { OPERAND_A, OPERAND_B };

/* The variants of the forms that multiply bits. */
enum { COUNT_XOR, COUNT_AND };

/* Vectors of 32 bytes, which the compiler maps to whatever the host has. One holds a row of 8 sums. */
typedef float float_x8 __attribute__((vector_size(32), may_alias));
typedef int32_t int32_x8 __attribute__((vector_size(32), may_alias));
typedef uint32_t uint32_x8 __attribute__((vector_size(32), may_alias));
typedef int16_t int16_x16 __attribute__((vector_size(32), may_alias));
typedef uint16_t uint16_x16 __attribute__((vector_size(32), may_alias));

/* C has no operator for the larger or the smaller of two vectors, but compilers know this loop. */
#define KEEP_EXTREME(kept, order, other)                                                                   \
    do {                                                                                                   \
        __typeof__(kept) old_ = (kept), other_ = (other), new_;                                            \
        _Pragma("GCC unroll 16") for (unsigned i_ = 0; i_ < sizeof old_ / sizeof old_[0]; i_++) new_[i_] = \
            other_[i_] order old_[i_] ? other_[i_] : old_[i_];                                             \
        (kept) = new_;                                                                                     \
    } while (0)
#define KEEP_LARGER(kept, other) KEEP_EXTREME(kept, >, other)
#define KEEP_SMALLER(kept, other) KEEP_EXTREME(kept, <, other)

/* It stands for the exponent of zero, so low that a product's exponent can be the sum of its factors'. */
enum { ZERO_EXPONENT = -4096 };

/* A tile's 32 words, or one value for each. Those of A are in the lanes' order. Those of B are ordered by quarter
 * first, so that its 8 columns lie side by side. */
union plane {
    uint32_t u[WARP_LANES];
    int32_t s[WARP_LANES];
    float f[WARP_LANES];
    uint32_x8 vectors[TILE_ROW_LANES];
};

/* Eight rows of A or columns of B, unpacked. */
struct factor {
    union plane words[MAX_K_TILES];
    union plane values[MAX_PLANES];        /* of the same element of each word, as floats */
    union plane exponents[MAX_PLANES / 4]; /* the biased ones of two elements of each word, in 16 bits each */
    union plane present[MAX_K_TILES];      /* of a sparse A: ones in the elements that it holds */
    int16_x16 are_special;                 /* not 0 if there is an infinity or a NaN, whose value above is wrong */
};

INLINE unsigned elements_per_word(enum type type)
{
    return 32 >> lowest_bit(type_bits(type));
}

/* Sets the op's shape, and leaves the types of A and B in types[0] and types[1]. False for what no GPU has. */
bool tensor_core_prepare(struct machine_op *op, struct machine_program *program);

/* How many tiles long the columns of B are. A sparse A holds half as many. Single bits have no type. */
static inline unsigned tensor_core_k_tiles(const struct machine_op *op)
{
    return op->shape.k * (op->types[OPERAND_B] == TYPE_NONE ? 1 : type_bits(op->types[OPERAND_B])) / TILE_ROW_BITS;
}

/* The registers that 8 by 8 sums take. */
static inline unsigned tensor_core_sum_registers(const struct machine_op *op)
{
    return type_bits(op->shape.sum_type) / 16;
}

/* Unpacks the warp's 8 or 16 rows of A, whose tiles go down first and then along k. A sparse A has half of its
 * elements, whose places the register `nibbles` gives, in the lanes that `selector` names. */
void tensor_core_load_a(const struct machine_op *op, const union lanes *tiles, const union lanes *nibbles,
                        unsigned selector, struct factor *restrict a);
void tensor_core_load_b(const struct machine_op *op, const union lanes *tiles, struct factor *restrict b);

/* d = a b + c, for 8 by 8 sums. A lane has columns 2 t and 2 t + 1 of row g. `d` may be `c`. */
void tensor_core_multiply(const struct machine_op *op, const struct factor *a, const struct factor *b,
                          const union lanes *c, union lanes *d);

INLINE double truncate_to_float(double sum)
{
    double normal = double_of_bits(bits_of_double(sum) & ~(uint64_t)low_bits(DOUBLE_FRACTION_BITS - 23));
    return fabs(sum) < 0x1p-126 ? trunc(sum * 0x1p149) * 0x1p-149 : normal;
}

/* Transposes a tile of 8 by 8 halves. Three perfect shuffles swap the row's three bits with the column's. */
INLINE void transpose_tile(union lanes *tile)
{
    enum { HALVES = 2 * WARP_LANES };
    uint16_t from[HALVES], to[HALVES];
    memcpy(from, tile, sizeof from);
    for (unsigned round = 0; round < 3; round++) {
        FOR_ALL_LANES {
            to[2 * lane] = from[lane];
            to[2 * lane + 1] = from[WARP_LANES + lane];
        }
        memcpy(from, to, sizeof from);
    }
    memcpy(tile, to, sizeof to);
}

#endif
