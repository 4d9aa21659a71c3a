/* Tensor cores, and the loads and stores of their fragments. With g = lane / 4 and t = lane % 4, every fragment is made
 * of tiles of 8 rows, in which a lane's register holds the t-th quarter of row g. */
#include "common/target.h"
#include "frontend/emulate/machine/access.h"
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/isa/reals.h"
#include "frontend/sass/widths.h"

enum { TILE_ROWS = 8, ROW_LANES = 4, ROW_BYTES = 16, MAX_M = 16, COLUMNS = 8, MAX_K = 64, MAX_SUMS = MAX_M * COLUMNS };
enum { COUNT_XOR, COUNT_AND };

/* A matrix of 8 by 8 halves is the same bytes as one row of registers. */
static void transpose(union lanes *tile)
{
    uint16_t from[TILE_ROWS][TILE_ROWS], to[TILE_ROWS][TILE_ROWS];
    memcpy(from, tile, sizeof from);
    for (unsigned i = 0; i < TILE_ROWS; i++)
        for (unsigned j = 0; j < TILE_ROWS; j++)
            to[i][j] = from[j][i];
    memcpy(tile, to, sizeof to);
}

/* Eight lanes give the rows of each matrix. The trace has every lane's address. */
static bool find_rows(struct machine_warp *warp, const struct machine_op *op, const char *verb, uint32_t mask,
                      uint8_t *places[WARP_LANES])
{
    uint32_t giving = low_bits(op->access_bytes / sizeof(uint32_t) * TILE_ROWS);
    struct access access = {verb, SPACE_SHARED, ROW_BYTES, ROW_BYTES, giving, access_compute(warp, op, 0, 0, mask)};
    return access_locate(warp, &access, places);
}

static void load_matrices(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    uint8_t *places[WARP_LANES];
    if (!find_rows(warp, op, "read", mask, places))
        return;
    for (unsigned i = 0; i < op->access_bytes / sizeof(uint32_t); i++) {
        union lanes *tile = &warp->rows[op->result_row + i];
        for (unsigned row = 0; row < TILE_ROWS; row++)
            memcpy(&tile->u[row * ROW_LANES], places[i * TILE_ROWS + row], ROW_BYTES);
        if (op->flags & FLAG_TRANSPOSED)
            transpose(tile);
    }
}

static void store_matrices(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    uint8_t *places[WARP_LANES];
    if (!find_rows(warp, op, "write", mask, places))
        return;
    for (unsigned i = 0; i < op->access_bytes / sizeof(uint32_t); i++) {
        union lanes tile = warp->rows[op->sources[0].row + i];
        if (op->flags & FLAG_TRANSPOSED)
            transpose(&tile);
        for (unsigned row = 0; row < TILE_ROWS; row++)
            memcpy(places[i * TILE_ROWS + row], &tile.u[row * ROW_LANES], ROW_BYTES);
    }
}

static void move_matrix(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    union lanes tile = read_bits(warp, op, 0);
    transpose(&tile);
    write_result(warp, op, mask, &tile);
}

/* The tiles of a fragment go down first, then along k. */
INLINE void read_fragment(const struct machine_warp *warp, const struct source *source, enum type type, unsigned rows,
                          unsigned k, double to[MAX_M][MAX_K])
{
    unsigned bits = type_bits(type), per_lane = bits > 32 ? 1 : 32 / bits, down = rows / TILE_ROWS;
    for (unsigned tile = 0; tile < down * k / (ROW_LANES * per_lane); tile++) {
        const union lanes *words = &warp->rows[source->row + tile * (bits > 32 ? 2 : 1)];
        for (unsigned i = 0; i < per_lane; i++) {
            union wide_lanes values;
            if (type == TYPE_F64) {
                values = read_row_pair(warp, source->row + 2 * tile);
            } else if (type_is_real(type)) {
                struct format format = format_of(type);
                unsigned shift = type == TYPE_TF32 ? 13 : i * bits;
                FOR_ALL_LANES
                    values.f[lane] = widen(words->u[lane] >> shift, format);
            } else {
                FOR_ALL_LANES
                    values.f[lane] = packed_field(words->u[lane], i, bits, type_is_unsigned(type));
            }
            apply_signs(source, &values);
            FOR_ALL_LANES
                to[tile % down * TILE_ROWS + lane / ROW_LANES]
                  [(tile / down * ROW_LANES + lane % ROW_LANES) * per_lane + i] = values.f[lane];
        }
    }
}

/* Of every four columns a sparse A holds two, and a nibble says which. The selector names the lanes of each row's four
 * that hold the nibbles: a register has 16 columns of rows g and g + 8. */
static void spread_sparse(const struct machine_warp *warp, const struct machine_op *op, double a[MAX_M][MAX_K])
{
    const union lanes *nibbles = &warp->rows[op->sources[3].row];
    unsigned first = op->sources[4].immediate[1] * (op->shape.k / 16U) % ROW_LANES;
    for (unsigned row = 0; row < op->shape.m; row++) {
        for (unsigned four = op->shape.k / 4U; four-- > 0;) {
            uint32_t nibble =
                nibbles->u[row % TILE_ROWS * ROW_LANES + first + four / 4] >> (row / TILE_ROWS * 16 + four % 4 * 4);
            double held[] = {a[row][2 * four], a[row][2 * four + 1]}, *to = &a[row][4 * four];
            to[0] = to[1] = to[2] = to[3] = 0;
            to[nibble & 3] = held[0];
            to[nibble >> 2 & 3] = held[1];
        }
    }
}

/* Sum number i of a lane is in row g + 8 (i / 2), column 2 t + i % 2. */
INLINE unsigned sum_index(unsigned lane, unsigned i)
{
    return i / 2 * TILE_ROWS * COLUMNS + 2 * lane + i % 2;
}

INLINE void read_sums(const struct machine_warp *warp, const struct machine_op *op, double sums[MAX_SUMS])
{
    const union lanes *from = &warp->rows[op->sources[2].row];
    for (unsigned i = 0; i < op->shape.m / 4U; i++) {
        union wide_lanes values;
        if (op->shape.sum_type == TYPE_F64)
            values = read_row_pair(warp, op->sources[2].row + 2 * i);
        else if (op->shape.sum_type == TYPE_F16)
            FOR_ALL_LANES
                values.f[lane] = widen(from[i / 2].u[lane] >> i % 2 * 16, format_of(TYPE_F16));
        else
            FOR_ALL_LANES
                values.f[lane] = op->shape.sum_type == TYPE_F32 ? (double)from[i].f[lane] : from[i].s[lane];
        apply_signs(&op->sources[2], &values);
        FOR_ALL_LANES
            sums[sum_index(lane, i)] = values.f[lane];
    }
}

INLINE uint32_t bits_of_sum(const struct machine_op *op, double sum)
{
    if (op->shape.sum_type == TYPE_F32)
        return isnan(sum) ? FLOAT_NAN : (union float_bits){(float)sum}.u;
    if (op->flags & FLAG_SAT)
        sum = sum < INT32_MIN ? INT32_MIN : sum > INT32_MAX ? INT32_MAX : sum;
    return (uint32_t)bits_of_double(sum + 0x1.8p52);
}

INLINE void write_sums(struct machine_warp *warp, const struct machine_op *op, const double sums[MAX_SUMS])
{
    union lanes *to = &warp->rows[op->result_row];
    for (unsigned i = 0; i < op->shape.m / 4U; i++) {
        union wide_lanes values;
        FOR_ALL_LANES
            values.f[lane] = sums[sum_index(lane, i)];
        if (op->shape.sum_type == TYPE_F64)
            write_row_pair(warp, op->result_row + 2 * i, ALL_LANES, &values);
        else if (op->shape.sum_type == TYPE_F16)
            FOR_ALL_LANES
                to[i / 2].u[lane] = (i % 2 ? to[i / 2].u[lane] : 0) |
                                    (uint32_t)narrow(values.f[lane], format_of(TYPE_F16)) << i % 2 * 16;
        else
            FOR_ALL_LANES
                to[i].u[lane] = bits_of_sum(op, values.f[lane]);
    }
}

/* The power of two that a value's exponent field stands for. Zeros have none. */
INLINE double scale_of(double value, double least)
{
    double power = double_of_bits(bits_of_double(value) & bits_of_double(INFINITY));
    return value == 0 ? 0 : power < least ? least : power;
}

INLINE double truncate_to_float(double sum)
{
    double normal = double_of_bits(bits_of_double(sum) & ~(uint64_t)low_bits(DOUBLE_FRACTION_BITS - 23));
    return fabs(sum) < 0x1p-126 ? trunc(sum * 0x1p149) * 0x1p-149 : normal;
}

struct factors {
    double a[MAX_M][MAX_K], b[MAX_K][COLUMNS], b_scales[MAX_K][COLUMNS];
};

/* A tensor core adds a block of products and the sum so far in fixed point, aligned to the largest exponent, and
 * truncates both the terms and the total (Khattak and Mikaitis, arXiv 2512.07004). */
INLINE void add_block(const struct machine_op *op, const struct factors *factors, unsigned row, unsigned first,
                      double sums[COLUMNS])
{
    const double *a = factors->a[row];
    unsigned end = (unsigned)min_u64(first + op->shape.block_products, op->shape.k);
    bool sums_halves = op->shape.sum_type == TYPE_F16;
    double least = power_of_two(format_of(op->types[0]).least_exponent),
           steps = power_of_two(DOUBLE_BIAS + op->shape.kept_bits);
    double largest[COLUMNS], to_fixed[COLUMNS], total[COLUMNS];
    for (unsigned n = 0; n < COLUMNS; n++)
        largest[n] = scale_of(sums[n], sums_halves ? 0x1p-14 : 0x1p-126);
    for (unsigned k = first; k < end; k++) {
        double a_scale = scale_of(a[k], least);
        for (unsigned n = 0; n < COLUMNS; n++)
            largest[n] =
                a_scale * factors->b_scales[k][n] > largest[n] ? a_scale * factors->b_scales[k][n] : largest[n];
    }
    for (unsigned n = 0; n < COLUMNS; n++) {
        to_fixed[n] = steps / (largest[n] == INFINITY ? 1 : largest[n] < 0x1p-133 ? 0x1p-133 : largest[n]);
        total[n] = 0.0 + trunc(sums[n] * to_fixed[n]);
    }
    for (unsigned k = first; k < end; k++)
        for (unsigned n = 0; n < COLUMNS; n++)
            total[n] += trunc(a[k] * factors->b[k][n] * to_fixed[n]);
    for (unsigned n = 0; n < COLUMNS; n++)
        sums[n] = sums_halves ? total[n] / to_fixed[n] : truncate_to_float(total[n] / to_fixed[n]);
}

INLINE void read_factors(const struct machine_warp *warp, const struct machine_op *op, struct factors *factors)
{
    double columns[MAX_M][MAX_K];
    read_fragment(warp, &op->sources[0], op->types[0], op->shape.m, op->shape.k / (op->flags & FLAG_SP ? 2U : 1U),
                  factors->a);
    read_fragment(warp, &op->sources[1], op->types[1], COLUMNS, op->shape.k, columns);
    if (op->flags & FLAG_SP)
        spread_sparse(warp, op, factors->a);
    double least = op->shape.block_products ? power_of_two(format_of(op->types[1]).least_exponent) : 0;
    for (unsigned k = 0; k < op->shape.k; k++) {
        for (unsigned n = 0; n < COLUMNS; n++) {
            // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): read_fragment filled it
            factors->b[k][n] = columns[n][k];
            factors->b_scales[k][n] = scale_of(columns[n][k], least);
        }
    }
}

/* Doubles are a chain of fused multiply-adds, which is also exact for integers. */
HANDLER(multiply_matrices)
{
    (void)mask;
    struct factors factors;
    double sums[MAX_SUMS];
    read_factors(warp, op, &factors);
    read_sums(warp, op, sums);
    for (unsigned row = 0; row < op->shape.m; row++) {
        double *row_sums = &sums[row * COLUMNS];
        for (unsigned k = 0; op->shape.block_products && k < op->shape.k; k += op->shape.block_products)
            add_block(op, &factors, row, k, row_sums);
        for (unsigned k = 0; !op->shape.block_products && k < op->shape.k; k++)
            for (unsigned n = 0; n < COLUMNS; n++)
                // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): read_factors and read_sums filled them
                row_sums[n] = fma(factors.a[row][k], factors.b[k][n], row_sums[n]);
    }
    write_sums(warp, op, sums);
}

/* Element k of row (or column) `index` of a quad pair's factor. Its lanes hold rows, or else four values down a column.
 */
static double quad_pair_factor(const struct machine_warp *warp, unsigned row, bool holds_rows, unsigned lane,
                               unsigned index, unsigned k)
{
    unsigned holder = (lane & 0xc) + index / 4 * 16 + (holds_rows ? index % 4 : k),
             element = holds_rows ? k : index % 4;
    return widen(warp->rows[row + element / 2].u[holder] >> element % 2 * 16, format_of(TYPE_F16));
}

/* Volta's mma, which Turing still has: lanes 4p to 4p + 3 and the four 16 above them multiply matrices of their own,
 * and each step gives two of a lane's registers. The variant is the step. */
static void multiply_in_quad_pairs(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    bool a_in_rows = strcmp(op->sass->operands[1].word, "ROW") == 0,
         b_in_columns = strcmp(op->sass->operands[2].word, "COL") == 0;
    unsigned per_word = op->types[0] == TYPE_F16 ? 2 : 1;
    union lanes d[2] = {0};
    FOR_ALL_LANES {
        for (unsigned i = 0; i < 2 * per_word; i++) {
            unsigned element = op->variant * 2 * per_word + i, shift = i % per_word * 16;
            unsigned row = lane / 16 * 4 + (per_word == 2 ? lane % 4 : lane % 2 + (element & 2));
            unsigned column = per_word == 2 ? element : (element & 5) + (lane & 2);
            const union lanes *c = &warp->rows[op->sources[2].row + i / per_word];
            double sum = per_word == 2 ? widen(c->u[lane] >> shift, format_of(TYPE_F16)) : c->f[lane];
            for (unsigned k = 0; k < 4; k++)
                sum += quad_pair_factor(warp, op->sources[0].row, a_in_rows, lane, row, k) *
                       quad_pair_factor(warp, op->sources[1].row, b_in_columns, lane, column, k);
            d[i / per_word].u[lane] |= per_word == 2 ? (uint32_t)narrow(sum, format_of(TYPE_F16)) << shift
                                                     : (union float_bits){(float)truncate_to_float(sum)}.u;
        }
    }
    write_row(warp, op->result_row, mask, &d[0]);
    write_row(warp, op->result_row + 1, mask, &d[1]);
}

static bool read_step(struct machine_op *op, struct machine_program *program)
{
    (void)program;
    op->variant = (uint8_t)(op->sass->mnemonic[strlen(op->sass->mnemonic) - 1] - '0');
    return op->types[0] == op->types[1] && op->variant < 4;
}

static void count_matching_bits(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    (void)mask;
    const union lanes *a = &warp->rows[op->sources[0].row], *b = &warp->rows[op->sources[1].row];
    unsigned down = op->shape.m / TILE_ROWS;
    double sums[MAX_SUMS];
    read_sums(warp, op, sums);
    for (unsigned i = 0; i < op->shape.m * COLUMNS; i++) {
        for (unsigned word = 0, row = i / COLUMNS; word < op->shape.k / 32U; word++) {
            uint32_t x = a[word / ROW_LANES * down + row / TILE_ROWS].u[row % TILE_ROWS * ROW_LANES + word % ROW_LANES];
            uint32_t y = b[word / ROW_LANES].u[i % COLUMNS * ROW_LANES + word % ROW_LANES];
            // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): read_sums filled it
            sums[i] += count_bits(op->variant == COUNT_AND ? x & y : x ^ y);
        }
    }
    write_sums(warp, op, sums);
}

/* Leaves the types of A and B in types[0] and types[1]. */
static bool read_shape(struct machine_op *op, struct machine_program *program)
{
    struct sass_matrix_shape shape = sass_matrix_shape(op->sass);
    op->shape = (struct matrix_shape){(uint16_t)shape.m, (uint16_t)shape.n, (uint16_t)shape.k, TYPE_S32};
    if (sass_is(op->sass, "DMMA")) {
        op->shape.sum_type = op->types[0] = op->types[1] = TYPE_F64;
    } else if (sass_is(op->sass, "HMMA QMMA")) {
        op->shape.sum_type = op->types[0];
        op->types[0] = op->types[1] ? op->types[1] : TYPE_F16;
        op->types[1] = op->types[2] ? op->types[2] : op->types[0];
        const struct target *target = target_of(program->target_sm);
        op->shape.block_products =
            (uint8_t)(target->mma_step_bits / type_bits(op->types[0]) * (op->flags & FLAG_SP ? 2 : 1));
        op->shape.kept_bits = (uint8_t)target->mma_kept_bits;
    }
    return !(op->flags & FLAG_SP) || type_bits(op->types[0]) == 16;
}

const struct form MATRIX_FORMS[] = {
    {"LDSM", "M88 MT88", load_matrices, "16 2 4"},
    {"STSM", "M88 MT88", store_matrices, "16 2 4"},
    {"MOVM", "MT88", move_matrix, "16"},
    {"HMMA", "1684 1688 16816 16832", multiply_matrices, "SP F16 F32 BF16 TF32", .prepare = read_shape},
    {"HMMA", "884", multiply_in_quad_pairs, "F16 F32 STEP0 STEP1 STEP2 STEP3", .prepare = read_step},
    {"QMMA", "16816 16832", multiply_matrices, "F16 F32 E4M3 E5M2", .prepare = read_shape},
    {"IMMA", "8816 8832 16816 16832 16864", multiply_matrices, "S8 U8 S4 U4 SAT", .prepare = read_shape},
    {"DMMA", "884 8x8x4 16x8x4 16x8x8 16x8x16", multiply_matrices, ROUNDING_MODES, 0, ROUNDS_ON_HOST, read_shape},
    {"BMMA", "XOR", count_matching_bits, "88128 168128 168256 POPC", COUNT_XOR, .prepare = read_shape},
    {"BMMA", "AND", count_matching_bits, "88128 168128 168256 POPC", COUNT_AND, .prepare = read_shape},
    {0},
};
