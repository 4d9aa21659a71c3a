/* A warp's matrix instructions: mma, and the loads and stores of its tiles, which tensor_core.h describes. */
#include "frontend/emulate/machine/access.h"
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/isa/reals.h"
#include "frontend/emulate/machine/isa/tensor_core.h"
#include "frontend/sass/widths.h"

/* Eight lanes give the rows of each matrix. The trace has every lane's address. */
static bool find_rows(struct machine_warp *warp, const struct machine_op *op, const char *verb, uint32_t mask,
                      uint8_t *places[WARP_LANES])
{
    uint32_t giving = low_bits(op->access_bytes / sizeof(uint32_t) * TILE_ROWS);
    struct access access = {verb,           SPACE_SHARED, TILE_ROW_BYTES,
                            TILE_ROW_BYTES, giving,       access_compute(warp, op, 0, 0, mask)};
    return access_locate(warp, &access, places);
}

HANDLER(load_matrices)
{
    uint8_t *places[WARP_LANES];
    if (!find_rows(warp, op, "read", mask, places))
        return;
    for (unsigned i = 0; i < op->access_bytes / sizeof(uint32_t); i++) {
        union lanes *tile = &warp->rows[op->result_row + i];
        for (unsigned row = 0; row < TILE_ROWS; row++)
            memcpy(&tile->u[row * TILE_ROW_LANES], places[i * TILE_ROWS + row], TILE_ROW_BYTES);
        if (op->flags & FLAG_TRANSPOSED)
            transpose_tile(tile);
    }
}

HANDLER(store_matrices)
{
    uint8_t *places[WARP_LANES];
    if (!find_rows(warp, op, "write", mask, places))
        return;
    for (unsigned i = 0; i < op->access_bytes / sizeof(uint32_t); i++) {
        union lanes tile = warp->rows[op->sources[0].row + i];
        if (op->flags & FLAG_TRANSPOSED)
            transpose_tile(&tile);
        for (unsigned row = 0; row < TILE_ROWS; row++)
            memcpy(places[i * TILE_ROWS + row], &tile.u[row * TILE_ROW_LANES], TILE_ROW_BYTES);
    }
}

static void move_matrix(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    union lanes tile = read_bits(warp, op, 0);
    transpose_tile(&tile);
    write_result(warp, op, mask, &tile);
}

static void multiply_matrices(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    (void)mask;
    struct factor a[2], b;
    tensor_core_load_a(op, &warp->rows[op->sources[0].row], &warp->rows[op->sources[3].row],
                       op->sources[4].immediate[1], a);
    tensor_core_load_b(op, &warp->rows[op->sources[1].row], &b);
    for (unsigned half = 0, at = 0; half < op->shape.m / TILE_ROWS; half++, at += tensor_core_sum_registers(op))
        tensor_core_multiply(op, &a[half], &b, &warp->rows[op->sources[2].row + at], &warp->rows[op->result_row + at]);
}

INLINE union wide_lanes read_double_tile(const struct machine_warp *warp, const struct source *source, unsigned tile)
{
    union wide_lanes values = read_row_pair(warp, source->row + 2 * tile);
    apply_signs(source, &values);
    return values;
}

/* A tile of doubles is a pair of registers, with 8 rows of 4. Each sum is a chain of fused multiply-adds. */
HANDLER(multiply_doubles)
{
    (void)mask;
    unsigned halves = op->shape.m / TILE_ROWS;
    union wide_lanes sums[2][2]; /* for each half of the rows, the even and the odd columns */
    for (unsigned i = 0; i < 2 * halves; i++)
        sums[i / 2][i % 2] = read_double_tile(warp, &op->sources[2], i);
    for (unsigned tile = 0; tile < op->shape.k / TILE_ROW_LANES; tile++) {
        union wide_lanes columns = read_double_tile(warp, &op->sources[1], tile);
        double b[2][TILE_ROW_LANES][TILE_ROW_LANES];
#pragma GCC unroll 32
        FOR_ALL_LANES
            b[lane / TILE_ROW_LANES % 2][lane % TILE_ROW_LANES][lane / TILE_ROWS] = columns.f[lane];
        for (unsigned half = 0; half < halves; half++) {
            union wide_lanes a = read_double_tile(warp, &op->sources[0], tile * halves + half);
            for (size_t first = 0; first < WARP_LANES; first += TILE_ROW_LANES)
                for (size_t odd = 0; odd < 2; odd++)
                    for (size_t k = 0; k < TILE_ROW_LANES; k++)
#pragma GCC unroll 1
                        for (size_t t = 0; t < TILE_ROW_LANES; t++)
                            sums[half][odd].f[first + t] =
                                fma(a.f[first + k], b[odd][k][t], sums[half][odd].f[first + t]);
        }
    }
    for (unsigned i = 0; i < 2 * halves; i++)
        write_row_pair(warp, op->result_row + 2 * i, ALL_LANES, &sums[i / 2][i % 2]);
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

static bool read_shape(struct machine_op *op, struct machine_program *program)
{
    if (!tensor_core_prepare(op, program))
        return false;
    op->shape.is_negated[OPERAND_A] = op->sources[0].negated;
    op->shape.is_negated[OPERAND_B] = op->sources[1].negated;
    return !op->sources[0].absolute && !op->sources[1].absolute && !op->sources[2].absolute && !op->sources[2].negated;
}

static bool read_double_shape(struct machine_op *op, struct machine_program *program)
{
    (void)program;
    struct sass_matrix_shape shape = sass_matrix_shape(op->sass);
    op->shape = (struct matrix_shape){(uint16_t)shape.m, (uint16_t)shape.n, (uint16_t)shape.k, TYPE_F64};
    return true;
}

const struct form MATRIX_FORMS[] = {
    {"LDSM", "M88 MT88", load_matrices, "16 2 4"},
    {"STSM", "M88 MT88", store_matrices, "16 2 4"},
    {"MOVM", "MT88", move_matrix, "16"},
    {"HMMA", "1684 1688 16816 16832", multiply_matrices, "SP F16 F32 BF16 TF32", .prepare = read_shape},
    {"HMMA", "884", multiply_in_quad_pairs, "F16 F32 STEP0 STEP1 STEP2 STEP3", .prepare = read_step},
    {"QMMA", "16816 16832 16864", multiply_matrices, "SP F16 F32 E4M3 E5M2", .prepare = read_shape},
    {"IMMA", "8816 8832 16816 16832 16864 168128", multiply_matrices, "SP S8 U8 S4 U4 SAT", .prepare = read_shape},
    {"DMMA", "884 8x8x4 16x8x4 16x8x8 16x8x16", multiply_doubles, ROUNDING_MODES, 0, ROUNDS_ON_HOST, read_double_shape},
    {"BMMA", "XOR", multiply_matrices, "88128 168128 168256 POPC", COUNT_XOR, .prepare = read_shape},
    {"BMMA", "AND", multiply_matrices, "88128 168128 168256 POPC", COUNT_AND, .prepare = read_shape},
    {0},
};
