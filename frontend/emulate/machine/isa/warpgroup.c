/* wgmma: a warpgroup, which is four neighbouring warps, multiplies 64 rows of A with a B in shared memory. Its warps go
 * through the instruction together, as on the hardware, so one of them may hand the memory back for all. The product is
 * complete when they go on, and the instructions that wait for it have nothing to do. */
#include "frontend/emulate/machine/access.h"
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/isa/swizzle.h"
#include "frontend/emulate/machine/isa/tensor_core.h"
#include "frontend/emulate/machine/paths.h"

enum { GROUP_WARPS = 4, WARP_ROWS = 16, A_K_TILES = 2 };

/* The sources, counted from the descriptors, before which comes A if it is in registers. */
enum { SOURCE_DESCRIPTORS, SOURCE_SUMS, SOURCE_NIBBLES, SOURCE_SELECTOR };

/* Where a matrix lies in shared memory, from the 64 bits that the PTX manual calls its descriptor. */
struct descriptor {
    uint32_t start, leading_bytes, stride_bytes;
    uint32_t swizzle_bytes;  /* 16 if there is none */
    uint32_t pattern_offset; /* from a multiple of 1,024 bytes to where the swizzle starts */
    bool is_transposed;      /* its rows run along m or n, and not along k */
};

/* What one warp brings to the product. */
struct share {
    struct machine_warp *warp;
    const union lanes *sums; /* NULL if they start from zero */
    union lanes *results;
    struct factor a[2];
};

static bool has_a_in_registers(const struct machine_op *op)
{
    return op->sass->operands[1].kind == SASS_REGISTER;
}

static const struct source *source_of(const struct machine_op *op, unsigned source)
{
    return &op->sources[source + has_a_in_registers(op)];
}

static struct descriptor read_descriptor(const struct machine_warp *warp, const struct machine_op *op, unsigned operand)
{
    enum { FIELD_MASK = 0x3fff };
    const union lanes *words = &warp->rows[source_of(op, SOURCE_DESCRIPTORS)->row + 2 * operand];
    uint32_t low = words[0].u[0], high = words[1].u[0], mode = high >> 30;
    return (struct descriptor){
        .start = (low & FIELD_MASK) * TILE_ROW_BYTES,
        .leading_bytes = (low >> 16 & FIELD_MASK) * TILE_ROW_BYTES,
        .stride_bytes = (high & FIELD_MASK) * TILE_ROW_BYTES,
        .swizzle_bytes = mode ? 256 >> mode : TILE_ROW_BYTES,
        .pattern_offset = (high >> 17 & 7) * SWIZZLE_LINE_BYTES,
        .is_transposed = op->shape.is_transposed[operand],
    };
}

/* The first row of the tile that is number `across` along m or n, and number `along_k` along k. Its other rows follow
 * at the swizzle's width. Tiles fill that width before the leading offset applies, and the stride leads to the next
 * eight rows; a transposed matrix without a swizzle has the two offsets the other way round. */
static uint32_t tile_address(const struct descriptor *matrix, unsigned across, unsigned along_k)
{
    bool is_turned = matrix->is_transposed && matrix->swizzle_bytes > TILE_ROW_BYTES;
    unsigned in_row = is_turned ? across : along_k, down = is_turned ? along_k : across;
    unsigned row_bytes = in_row * TILE_ROW_BYTES, width_bytes = matrix->swizzle_bytes;
    return matrix->start + (row_bytes & (width_bytes - 1)) +
           (row_bytes >> lowest_bit(width_bytes)) * matrix->leading_bytes + down * matrix->stride_bytes;
}

/* False after a fault. */
INLINE bool read_tile(struct machine_warp *warp, const struct descriptor *matrix, unsigned across, unsigned along_k,
                      union lanes *tile)
{
    enum { ADDRESS_MASK = 0x3ffff };
    const struct machine_grid *grid = warp->grid;
    uint32_t first = tile_address(matrix, across, along_k) - matrix->pattern_offset;
    for (unsigned row = 0; row < TILE_ROWS; row++) {
        uint32_t address = swizzle(first + row * matrix->swizzle_bytes, matrix->swizzle_bytes);
        address = (address + matrix->pattern_offset) & ADDRESS_MASK;
        const uint8_t *place = warp->block->shared + address;
        if (address < grid->shared_begin || address + TILE_ROW_BYTES > grid->shared_end) {
            struct access read = {"read", SPACE_SHARED, TILE_ROW_BYTES, TILE_ROW_BYTES};
            if (!(place = access_locate_one(warp, 0, &read, warp->block->rank << SHARED_RANK_SHIFT | address)))
                return false;
        }
        memcpy(&tile->u[row * TILE_ROW_LANES], place, TILE_ROW_BYTES);
    }
    if (matrix->is_transposed)
        transpose_tile(tile);
    return true;
}

INLINE bool take_share(struct machine_warp *warp, const struct machine_op *op, struct share *share)
{
    bool accumulates = read_optional_condition(warp, op) && source_of(op, SOURCE_SUMS)->row != ZERO_ROW;
    share->warp = warp;
    share->sums = accumulates ? &warp->rows[source_of(op, SOURCE_SUMS)->row] : NULL;
    share->results = &warp->rows[op->result_row];
    union lanes tiles[2 * A_K_TILES];
    struct descriptor a = read_descriptor(warp, op, OPERAND_A);
    for (unsigned i = 0; !has_a_in_registers(op) && i < COUNT_OF(tiles); i++)
        if (!read_tile(warp, &a, warp->number % GROUP_WARPS * 2 + i % 2, i / 2, &tiles[i]))
            return false;
    tensor_core_load_a(op, has_a_in_registers(op) ? &warp->rows[op->sources[0].row] : tiles,
                       &warp->rows[source_of(op, SOURCE_NIBBLES)->row], source_of(op, SOURCE_SELECTOR)->immediate[1],
                       share->a);
    return true;
}

/* A warp's sums are those of an mma for each 8 columns in turn. */
INLINE void multiply_shares(struct machine_warp *warp, const struct machine_op *op, const struct share *shares)
{
    struct descriptor matrix = read_descriptor(warp, op, OPERAND_B);
    unsigned k_tiles = tensor_core_k_tiles(op), registers = tensor_core_sum_registers(op);
    for (unsigned across = 0; across < op->shape.n / TILE_ROWS; across++) {
        union lanes tiles[MAX_K_TILES];
        struct factor b;
        for (unsigned along_k = 0; along_k < k_tiles; along_k++)
            if (!read_tile(warp, &matrix, across, along_k, &tiles[along_k]))
                return;
        tensor_core_load_b(op, tiles, &b);
        for (const struct share *share = shares; share < shares + GROUP_WARPS; share++) {
            for (unsigned half = 0, at = 2 * across * registers; half < 2; half++, at += registers)
                tensor_core_multiply(op, &share->a[half], &b, share->sums ? &share->sums[at] : &warp->rows[ZERO_ROW],
                                     &share->results[at]);
        }
    }
}

/* The wgmma at which all of a warp's lanes wait, or NULL. The compiler may have given each warp a copy of the code. */
static const struct machine_op *awaited_product(const struct machine_warp *warp, const struct machine_op *own)
{
    if (warp->paths.at_barrier != ALL_LANES)
        return NULL;
    const struct machine_op *op = &warp->grid->program->ops[warp->paths.resume_pcs[0] - 1];
    return op == own || strcmp(op->sass->mnemonic, own->sass->mnemonic) == 0 ? op : NULL;
}

/* The last warp to come multiplies for all. */
HANDLER(multiply_in_group)
{
    unsigned first = warp->number - warp->number % GROUP_WARPS;
    struct machine_warp *group = &warp->block->warps[first];
    const struct machine_op *ops[GROUP_WARPS];
    paths_park(&warp->paths, mask, &warp->paths.at_barrier);
    for (unsigned i = 0; i < GROUP_WARPS; i++)
        if (first + i >= warp->grid->block_warps || !(ops[i] = awaited_product(&group[i], op)))
            return;
    struct share shares[GROUP_WARPS];
    for (unsigned i = 0; i < GROUP_WARPS; i++)
        if (!take_share(&group[i], ops[i], &shares[i]))
            return;
    multiply_shares(warp, op, shares);
    for (unsigned i = 0; i < GROUP_WARPS; i++)
        paths_release(&group[i].paths, ALL_LANES);
}

/* The descriptors' operand has suffixes such as .negA.tnspB. A wgmma without a result only ends a commit group. */
static bool read_options(struct machine_op *op, struct machine_program *program)
{
    if (op->sass->operand_count < 3 || !tensor_core_prepare(op, program))
        return false;
    if (op->result_row == SINK_ROW)
        op->execute = only_take_time;
    const char *options = op->sass->operands[1 + has_a_in_registers(op)].word;
    op->shape.is_negated[OPERAND_A] = strstr(options, "negA") || op->sources[0].negated;
    op->shape.is_negated[OPERAND_B] = strstr(options, "negB");
    op->shape.is_transposed[OPERAND_A] = strstr(options, "tnspA");
    op->shape.is_transposed[OPERAND_B] = strstr(options, "tnspB");
    unsigned registers = op->shape.n / TILE_ROWS * 2 * tensor_core_sum_registers(op);
    return op->shape.m == GROUP_WARPS * WARP_ROWS &&
           max_u64(op->result_row, source_of(op, SOURCE_SUMS)->row) + registers <= ROW_COUNT &&
           tensor_core_k_tiles(op) == (op->flags & FLAG_SP ? 2 * A_K_TILES : A_K_TILES);
}

const struct form WARPGROUP_FORMS[] = {
    {"WARPGROUP", "ARRIVE DEPBAR", only_take_time, "LE"},
    {"WARPGROUPSET", NULL, only_take_time},
    {"HGMMA", NULL, multiply_in_group, ANY_SHAPE " SP F16 F32 BF16 TF32", 0, ENDS_RUN, read_options},
    {"QGMMA", NULL, multiply_in_group, ANY_SHAPE " SP F16 F32 E4M3 E5M2", 0, ENDS_RUN, read_options},
    {"IGMMA", NULL, multiply_in_group, ANY_SHAPE " SP S8 U8 SAT", 0, ENDS_RUN, read_options},
    {"BGMMA", "AND", multiply_in_group, ANY_SHAPE " POPC", COUNT_AND, ENDS_RUN, read_options},
    {0},
};
