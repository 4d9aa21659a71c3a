/* A tensor core adds a block of products and the sum so far in one step, in fixed point. It aligns them to the largest
 * exponent among them, and truncates both the terms and the total (Khattak and Mikaitis, arXiv 2512.07004).
 *
 * A product of two inputs is exact as a float, and a term fits an int32_t, so the usual case takes vectors of those. A
 * step with an infinity, a NaN or an extreme exponent is done again in doubles. Both ways give the same bits. */
#include "frontend/emulate/machine/isa/tensor_core.h"

#include "common/target.h"
#include "frontend/emulate/machine/isa/halves.h"
#include "frontend/sass/widths.h"

enum { SUMS = TILE_ROWS * TILE_ROWS, FLOAT_FRACTION_BITS = 23, FLOAT_BIAS = 127 };

/* Sums of 8-bit reals keep this many bits after the leading one, on Ada as on Hopper. */
enum { FP8_KEPT_BITS = 13 };

/* Within this exponent and its negative, no term that counts is too large or too small for a float. */
enum { ORDINARY_EXPONENT = 100 };

#define FOR_ALL_SUMS for (unsigned i = 0; i < SUMS; i++)
/* The rows' vectors stay in registers. */
#define FOR_ALL_ROWS _Pragma("GCC unroll 8") for (size_t row = 0; row < TILE_ROWS; row++)
#define FOR_ALL_QUARTERS _Pragma("GCC unroll 1") for (size_t quarter = 0; quarter < TILE_ROW_LANES; quarter++)

/* 8 by 8 values, a row after the other. */
union sums {
    float f[SUMS];
    uint32_t u[SUMS];
    uint32_x8 rows[TILE_ROWS];
};

/* The tiles that one step adds. */
struct step {
    const struct machine_op *op;
    const struct factor *a, *b;
    unsigned first_tile, end_tile;
    bool sums_halves;
};

/* ---- One step in doubles, which follows the rule as it is stated. ---- */

/* The power of two that a value's exponent field stands for. Zeros have none. */
INLINE double scale_of(double value, double least)
{
    double power = double_of_bits(bits_of_double(value) & bits_of_double(INFINITY));
    return value == 0 ? 0 : power < least ? least : power;
}

/* The same element of each word of a tile. */
struct elements {
    double values[WARP_LANES], scales[WARP_LANES];
    unsigned shift;
};

INLINE void read_elements(const union plane *words, enum type type, unsigned index, struct elements *elements)
{
    struct format format = format_of(type);
    elements->shift = type == TYPE_TF32 ? 13 : index * type_bits(type);
    FOR_ALL_LANES {
        elements->values[lane] = widen(words->u[lane] >> elements->shift, format);
        elements->scales[lane] = scale_of(elements->values[lane], power_of_two(format.least_exponent));
    }
}

/* The first pass finds the largest scale among each sum's terms, and the second adds them. */
INLINE void visit_products(const struct step *step, bool adds, double *restrict scales, double *restrict totals)
{
    const uint8_t *types = step->op->types;
    for (unsigned tile = step->first_tile; tile < step->end_tile; tile++) {
        for (unsigned index = 0; index < elements_per_word(types[OPERAND_A]); index++) {
            struct elements a, b;
            read_elements(&step->a->words[tile], types[OPERAND_A], index, &a);
            read_elements(&step->b->words[tile], types[OPERAND_B], index, &b);
            FOR_ALL_LANES {
                if (step->op->flags & FLAG_SP && !(step->a->present[tile].u[lane] >> a.shift & 1))
                    continue;
                size_t sum = lane / TILE_ROW_LANES * TILE_ROWS, column = lane % TILE_ROW_LANES * TILE_ROWS;
                for (size_t i = 0; i < TILE_ROWS; i++) {
                    double scale = a.scales[lane] * b.scales[column + i];
                    if (adds)
                        totals[sum + i] += trunc(a.values[lane] * b.values[column + i] * scales[sum + i]);
                    else
                        scales[sum + i] = scale > scales[sum + i] ? scale : scales[sum + i];
                }
            }
        }
    }
}

/* A sum of halves is rounded to the nearest later, so here it only notes in its last bit that it has lost something. */
VECTORIZED static void add_in_doubles(const struct step *step, union sums *sums)
{
    const double steps = power_of_two(DOUBLE_BIAS + step->op->shape.kept_bits), least_scale = 0x1p-133;
    double scales[SUMS], totals[SUMS];
    FOR_ALL_SUMS
        scales[i] = scale_of(sums->f[i], step->sums_halves ? 0x1p-14 : 0x1p-126);
    visit_products(step, false, scales, totals);
    FOR_ALL_SUMS {
        scales[i] = steps / (scales[i] == INFINITY ? 1 : scales[i] < least_scale ? least_scale : scales[i]);
        totals[i] = 0.0 + trunc(sums->f[i] * scales[i]);
    }
    visit_products(step, true, scales, totals);
    FOR_ALL_SUMS {
        double sum = totals[i] / scales[i];
        float cut = (float)truncate_to_float(sum);
        sums->u[i] = isnan(sum) ? FLOAT_NAN : bits_of_float(cut) | (step->sums_halves & (fabs(sum - cut) > 0));
    }
}

/* ---- The same step in floats. ---- */

INLINE int bias_of(enum type type)
{
    return DOUBLE_BIAS + 1 - (int)format_of(type).least_exponent;
}

/* One half of each word gets the largest exponent among that sum's products, with both factors' biases. */
INLINE void find_exponents(const struct step *step, int16_x16 largest[TILE_ROWS])
{
    FOR_ALL_ROWS
        largest[row] = (int16_x16){0} + ZERO_EXPONENT;
    unsigned pairs = (elements_per_word(step->op->types[OPERAND_A]) + 1) / 2;
    for (unsigned pair = step->first_tile * pairs; pair < step->end_tile * pairs; pair++) {
        FOR_ALL_QUARTERS {
            int16_x16 b = (int16_x16)step->b->exponents[pair].vectors[quarter];
            const int32_t *a = &step->a->exponents[pair].s[quarter];
            FOR_ALL_ROWS
                KEEP_LARGER(largest[row], b + (int16_x16)((int32_x8){0} + a[row * TILE_ROW_LANES]));
        }
    }
}

/* What each sum's terms are multiplied with to make them integers. Where that is no float, `are_unusual` is set. */
INLINE void find_scales(const struct step *step, const union sums *sums, float_x8 scales[TILE_ROWS],
                        int32_x8 *are_unusual)
{
    int bias = bias_of(step->op->types[OPERAND_A]) + bias_of(step->op->types[OPERAND_B]);
    int16_x16 largest[TILE_ROWS];
    find_exponents(step, largest);
    int32_x8 highest = {0}, lowest_ordinary = (int32_x8){0} + bias - ORDINARY_EXPONENT;
    uint32_x8 lowest = ~(uint32_x8){0}; /* counted from above those of zeros, which so become the highest */
    FOR_ALL_ROWS {
        int32_x8 exponents = (int32_x8)largest[row];
        KEEP_LARGER(exponents, (int32_x8)((uint32_x8)largest[row] << 16));
        exponents >>= 16;
        uint32_x8 magnitudes = sums->rows[row] << 1;
        int32_x8 own = (int32_x8)(magnitudes >> 24);
        if (step->sums_halves)
            KEEP_LARGER(own, (int32_x8){0} + FLOAT_BIAS + 1 - bias_of(TYPE_F16));
        KEEP_LARGER(exponents, (own + (bias - FLOAT_BIAS)) + ((magnitudes == 0) & ZERO_EXPONENT));
        KEEP_LARGER(highest, exponents);
        KEEP_SMALLER(lowest, (uint32_x8)(exponents - ZERO_EXPONENT / 2));
        KEEP_LARGER(exponents, lowest_ordinary);
        scales[row] =
            (float_x8)((uint32_x8)(FLOAT_BIAS + step->op->shape.kept_bits + bias - exponents) << FLOAT_FRACTION_BITS);
    }
    *are_unusual |= (highest > bias + ORDINARY_EXPONENT) | (lowest < (uint32_x8)(lowest_ordinary - ZERO_EXPONENT / 2));
}

INLINE bool is_any_set(const int32_x8 *bits)
{
    int32_t all = 0;
    for (unsigned i = 0; i < TILE_ROWS; i++)
        all |= (*bits)[i];
    return all != 0;
}

INLINE void add_terms(const struct step *step, const union sums *sums, const float_x8 scales[TILE_ROWS],
                      uint32_x8 totals[TILE_ROWS])
{
    unsigned count = elements_per_word(step->op->types[OPERAND_A]);
    FOR_ALL_ROWS
        totals[row] = (uint32_x8) __builtin_convertvector((float_x8)sums->rows[row] * scales[row], int32_x8);
    for (unsigned plane = step->first_tile * count; plane < step->end_tile * count; plane++) {
        FOR_ALL_QUARTERS {
            float_x8 b = (float_x8)step->b->values[plane].vectors[quarter];
            const float *a = &step->a->values[plane].f[quarter];
            FOR_ALL_ROWS
                totals[row] += (uint32_x8) __builtin_convertvector(a[row * TILE_ROW_LANES] * b * scales[row], int32_x8);
        }
    }
}

/* False if it needs doubles. A total that has overflowed comes back with nearly the largest magnitude. */
INLINE bool add_in_floats(const struct step *step, const union sums *sums, union sums *results)
{
    const uint32_t most_magnitude = 0x7b000000;
    float_x8 scales[TILE_ROWS];
    uint32_x8 totals[TILE_ROWS], largest = {0};
    int32_x8 are_unusual = (int32_x8)(step->a->are_special | step->b->are_special);
    find_scales(step, sums, scales, &are_unusual);
    add_terms(step, sums, scales, totals);
    FOR_ALL_ROWS {
        uint32_x8 magnitudes = totals[row];
        KEEP_SMALLER(magnitudes, -magnitudes);
        KEEP_LARGER(largest, magnitudes);
        /* Without the first bit that a float cannot hold, rounding to the nearest truncates. */
        float_x8 cut =
            __builtin_convertvector((int32_x8)(magnitudes & ~(magnitudes >> (FLOAT_FRACTION_BITS + 1))), float_x8);
        if (step->sums_halves)
            cut = (float_x8)((int32_x8)cut | ((__builtin_convertvector(cut, int32_x8) != (int32_x8)magnitudes) & 1));
        float_x8 inverse_scales = (float_x8)(2 * bits_of_float(1) - (uint32_x8)scales[row]);
        results->rows[row] = (uint32_x8)(cut * inverse_scales) | (totals[row] & SIGN_BIT);
    }
    are_unusual |= largest > most_magnitude;
    return !is_any_set(&are_unusual);
}

INLINE void add_step(const struct step *step, const union sums *sums, union sums *results)
{
    if (!add_in_floats(step, sums, results)) {
        *results = *sums;
        add_in_doubles(step, results);
    }
    if (step->op->shape.kept_bits < FLOAT_FRACTION_BITS && !step->sums_halves)
        FOR_ALL_SUMS
            results->u[i] &=
                isnan(results->f[i]) ? UINT32_MAX : UINT32_MAX << (FLOAT_FRACTION_BITS - step->op->shape.kept_bits);
}

/* ---- Whole products. ---- */

INLINE void read_sums(const union lanes *c, union sums *sums)
{
    FOR_ALL_LANES {
        sums->u[2 * lane] = c[0].u[lane];
        sums->u[2 * lane + 1] = c[1].u[lane];
    }
}

INLINE void write_sums(const union sums *sums, union lanes *d)
{
    FOR_ALL_LANES {
        d[0].u[lane] = sums->u[2 * lane];
        d[1].u[lane] = sums->u[2 * lane + 1];
    }
}

INLINE void multiply_reals(const struct machine_op *op, const struct factor *a, const struct factor *b,
                           const union lanes *c, union lanes *d, bool sums_halves)
{
    unsigned k_tiles = tensor_core_k_tiles(op),
             tiles = op->shape.block_products * type_bits(op->types[OPERAND_A]) / TILE_ROW_BITS;
    union sums both[2], *sums = &both[0], *results = &both[1];
    uint16_t halves[SUMS];
    if (sums_halves)
        memcpy(halves, c, sizeof halves);
    else
        read_sums(c, sums);
    for (unsigned tile = 0; tile < k_tiles; tile += tiles) {
        if (sums_halves)
            FOR_ALL_SUMS
                sums->f[i] = float_of_half(halves[i]);
        add_step(&(struct step){op, a, b, tile, tile + tiles, sums_halves}, sums, results);
        union sums *spare = sums;
        sums = results;
        results = spare;
        if (sums_halves)
            FOR_ALL_SUMS
                halves[i] = (uint16_t)half_of_float(sums->f[i]);
    }
    if (sums_halves)
        memcpy(d, halves, sizeof halves);
    else
        write_sums(sums, d);
}

/* No sum of products of bytes is too large for a float to hold exactly. */
INLINE void multiply_integers(const struct machine_op *op, const struct factor *a, const struct factor *b,
                              union sums *totals)
{
    float_x8 rows[TILE_ROWS];
    FOR_ALL_ROWS
        rows[row] = (float_x8){0};
    for (unsigned plane = 0; plane < op->shape.k / TILE_ROW_LANES; plane++) {
        FOR_ALL_QUARTERS {
            FOR_ALL_ROWS
                rows[row] +=
                    a->values[plane].f[row * TILE_ROW_LANES + quarter] * (float_x8)b->values[plane].vectors[quarter];
        }
    }
    FOR_ALL_ROWS
        totals->rows[row] = (uint32_x8) __builtin_convertvector(rows[row], int32_x8);
}

INLINE void multiply_bits(const struct machine_op *op, const struct factor *a, const struct factor *b,
                          union sums *totals)
{
    unsigned k_tiles = tensor_core_k_tiles(op);
    FOR_ALL_SUMS {
        totals->u[i] = 0;
        for (unsigned word = 0; word < k_tiles * TILE_ROW_LANES; word++) {
            unsigned tile = word / TILE_ROW_LANES, quarter = word % TILE_ROW_LANES;
            uint32_t x = a->words[tile].u[i / TILE_ROWS * TILE_ROW_LANES + quarter];
            uint32_t y = b->words[tile].u[quarter * TILE_ROWS + i % TILE_ROWS];
            totals->u[i] += count_bits(op->variant == COUNT_AND ? x & y : x ^ y);
        }
    }
}

WIDELY_VECTORIZED void tensor_core_multiply(const struct machine_op *op, const struct factor *a, const struct factor *b,
                                            const union lanes *c, union lanes *d)
{
    if (op->shape.sum_type != TYPE_S32) {
        if (op->shape.sum_type == TYPE_F16)
            multiply_reals(op, a, b, c, d, true);
        else
            multiply_reals(op, a, b, c, d, false);
        return;
    }
    union sums sums, totals;
    if (op->types[OPERAND_A] == TYPE_NONE)
        multiply_bits(op, a, b, &totals);
    else
        multiply_integers(op, a, b, &totals);
    read_sums(c, &sums);
    uint32_t saturates = op->flags & FLAG_SAT ? SIGN_BIT : 0;
    FOR_ALL_SUMS {
        uint32_t sum = sums.u[i] + totals.u[i], limit = INT32_MAX + (sums.u[i] >> 31);
        sums.u[i] = (sum ^ sums.u[i]) & (sum ^ totals.u[i]) & saturates ? limit : sum;
    }
    write_sums(&sums, d);
}

bool tensor_core_prepare(struct machine_op *op, struct machine_program *program)
{
    struct sass_matrix_shape shape = sass_matrix_shape(op->sass);
    const struct target *target = target_of(program->target_sm);
    op->shape = (struct matrix_shape){(uint16_t)shape.m, (uint16_t)shape.n, (uint16_t)shape.k, .sum_type = TYPE_S32};
    if (op->sass->info->tensor_type != TENSOR_INT8) {
        op->shape.sum_type = op->types[0];
        op->types[OPERAND_A] = op->types[1] ? op->types[1] : TYPE_F16;
        op->types[OPERAND_B] = op->types[2] ? op->types[2] : op->types[OPERAND_A];
    }
    unsigned k_tiles = tensor_core_k_tiles(op), sparsity = op->flags & FLAG_SP ? 2 : 1;
    if (op->shape.sum_type != TYPE_S32)
        op->shape.block_products = (uint8_t)min_u64(target->mma_step_bits / shape.input_bits * sparsity, shape.k);
    op->shape.kept_bits = (uint8_t)(shape.input_bits == 8 ? FP8_KEPT_BITS : target->mma_kept_bits);
    return k_tiles >= sparsity && k_tiles <= MAX_K_TILES && count_bits(k_tiles) == 1 &&
           type_bits(op->types[OPERAND_A]) == type_bits(op->types[OPERAND_B]);
}
