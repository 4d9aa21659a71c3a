#include "decode/block_work.h"

#include "traces/format.h"

#include <math.h>
#include <string.h>

enum { SAMPLED_BLOCKS = 8 };
enum { GRID_SIZE_OFFSET_BYTES = 0xc }; /* of gridDim.x in constant bank 0, from sm_70 to sm_90; y and z follow */

/* A store ends a large piece if this many instructions came before it, and this share of the longest such stretch.
 * Counting one instruction's executions would not do, since loops are unrolled. */
enum { LARGE_PIECE_INSTRUCTIONS = 128 };
#define LEAST_STRETCH_SHARE 0.125
#define EQUAL_PIECE_SHARE 0.25 /* of a piece, by which a block may be longer or shorter than its pieces explain */
#define EQUAL_BLOCK_SHARE 0.02 /* by which blocks of equal work may differ in instructions */

struct block_counts {
    uint64_t instructions, products; /* of all its warps; the rest are the busiest warp's */
    uint64_t loop_turns;             /* executions of one instruction */
    uint64_t store_turns;            /* executions of one global store */
    uint64_t claim_turns;            /* executions of one atomic by which a single lane takes a number */
    uint64_t large_pieces, waits;
};

struct survey {
    const struct program *program;
    uint64_t *executions; /* of each instruction, by the warp in hand */
    bool reads_grid_size[3];
    struct block_counts blocks[SAMPLED_BLOCKS];
    unsigned count;
};

static bool is_global(const struct op *op, const struct operands *operands)
{
    return op->space == SPACE_GLOBAL ||
           (op->space == SPACE_GENERIC && operands->addresses[0].base < GENERIC_SHARED_BASE);
}

static bool is_result_store(const struct op *op, const struct operands *operands)
{
    if (op->class == CLASS_BULK_STORE || op->class == CLASS_BULK_REDUCTION)
        return true;
    return (op->class == CLASS_STORE || op->class == CLASS_REDUCTION) && is_global(op, operands);
}

static bool is_claim(const struct op *op, const struct operands *operands)
{
    return op->class == CLASS_ATOMIC && !(op->flags & (OP_POLLS | OP_SIGNALS | OP_IS_FLOAT)) &&
           count_bits(operands->mask) == 1 && is_global(op, operands);
}

static void note_constant(struct survey *survey, const struct instruction *instruction)
{
    uint32_t axis = (instruction->constant_offset_bytes - GRID_SIZE_OFFSET_BYTES) / sizeof(uint32_t);
    if (instruction->constant_bank == 0 && instruction->constant_offset_bytes >= GRID_SIZE_OFFSET_BYTES && axis < 3)
        survey->reads_grid_size[axis] = true;
}

static void survey_warp(struct survey *survey, struct warp_cursor *cursor, struct block_counts *block)
{
    const struct code *code = survey->program->code;
    uint64_t stretch = 0, longest_stretch = 0, large_pieces = 0, waits = 0;
    memset(survey->executions, 0, code->instruction_count * sizeof *survey->executions);
    for (struct run run; cursor_next_run(cursor, &run);)
        for (uint32_t i = run.first; i < run.first + run.count; i++) {
            const struct op *op = &survey->program->ops[i];
            struct operands operands;
            operands.mask = run.active_mask;
            block->instructions++;
            stretch++;
            if (op->flags & OP_RECORDED)
                cursor_next_operands(cursor, &operands);
            if (!operands.mask)
                continue;
            uint64_t turns = ++survey->executions[i];
            block->loop_turns = max_u64(block->loop_turns, turns);
            block->products += op->class == CLASS_MMA || op->class == CLASS_WGMMA;
            note_constant(survey, &code->instructions[i]);
            if (!(op->flags & OP_RECORDED))
                continue;
            waits += op->flags & OP_POLLS && operands.values[POLL_AWAITED_WRITES];
            if (is_claim(op, &operands))
                block->claim_turns = max_u64(block->claim_turns, turns);
            if (!is_result_store(op, &operands))
                continue;
            block->store_turns = max_u64(block->store_turns, turns);
            longest_stretch = max_u64(longest_stretch, stretch);
            large_pieces += (double)stretch >= fmax(LARGE_PIECE_INSTRUCTIONS, LEAST_STRETCH_SHARE * longest_stretch);
            stretch = 0;
        }
    block->large_pieces = max_u64(block->large_pieces, large_pieces);
    block->waits = max_u64(block->waits, waits);
}

/* Blocks spread over the grid, and then the last. Any grid's last block may be short, but seldom the one before. */
static bool survey_blocks(struct survey *survey, const struct launch *launch, struct launch_reader *reader,
                          struct error *error)
{
    uint64_t blocks = dimensions_volume(launch->grid);
    survey->count = (unsigned)min_u64(SAMPLED_BLOCKS, blocks);
    for (unsigned i = 0; i < survey->count; i++) {
        uint64_t index = i + 1 == survey->count ? blocks - 1 : i * (blocks - 2) / max_u64(1, survey->count - 2);
        struct block_trace *block = launch_read_block(reader, index, error);
        if (!block)
            return false;
        for (unsigned warp = 0; warp < warps_of_block(launch->block); warp++)
            survey_warp(survey, block_warp(block, warp), &survey->blocks[i]);
        block_release(block);
    }
    return launch_stayed_intact(reader, error);
}

static struct block_counts most_of(const struct survey *survey)
{
    struct block_counts most = {0};
    for (const struct block_counts *block = survey->blocks; block < survey->blocks + survey->count; block++) {
        most.loop_turns = max_u64(most.loop_turns, block->loop_turns);
        most.products = max_u64(most.products, block->products);
        most.store_turns = max_u64(most.store_turns, block->store_turns);
        most.claim_turns = max_u64(most.claim_turns, block->claim_turns);
        most.large_pieces = max_u64(most.large_pieces, block->large_pieces);
        most.waits = max_u64(most.waits, block->waits);
    }
    return most;
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    return b ? greatest_common_divisor(b, a % b) : a;
}

/* Tensor cores' code stores every tile with the same instructions, so those count the tiles. But two groups of warps
 * may take turns at the tiles: then the blocks' products are multiples of a tile's, and count up to twice as many. */
static void count_tiles(struct survey *survey)
{
    struct block_counts most = most_of(survey);
    uint64_t tile_products = 0;
    for (unsigned i = 0; i < survey->count; i++)
        tile_products = greatest_common_divisor(tile_products, survey->blocks[i].products);
    uint64_t most_tiles = most.products / max_u64(1, tile_products);
    bool takes_turns = most_tiles > most.store_turns && most_tiles <= 2 * most.store_turns;
    for (struct block_counts *block = survey->blocks; block < survey->blocks + survey->count; block++)
        block->large_pieces = takes_turns ? block->products * most_tiles / most.products : block->store_turns;
}

static double large_pieces_of(const struct block_counts *block)
{
    return (double)max_u64(1, block->large_pieces);
}

static bool is_dealt_in_turn(const struct survey *survey)
{
    double first = large_pieces_of(survey->blocks), previous = first;
    for (unsigned i = 1; i < survey->count; i++) {
        double pieces = large_pieces_of(&survey->blocks[i]);
        bool must_be_short = i + 2 >= survey->count;
        if (pieces > previous || pieces < first - 1 || (must_be_short && pieces == first))
            return false;
        previous = pieces;
    }
    return survey->count > 2;
}

/* Draws a line through the blocks with the most and the fewest pieces, against their instructions. If all lie on it,
 * the pieces are equal, and the launch's own total of instructions gives their number. */
static bool count_equal_pieces(const struct survey *survey, double mean_instructions, double *pieces)
{
    const struct block_counts *end = survey->blocks + survey->count, *most = survey->blocks, *fewest = most;
    for (const struct block_counts *block = survey->blocks; block < end; block++) {
        most = large_pieces_of(block) > large_pieces_of(most) ? block : most;
        fewest = large_pieces_of(block) < large_pieces_of(fewest) ? block : fewest;
    }
    double top = large_pieces_of(most), top_instructions = (double)most->instructions;
    double piece_instructions =
        most == fewest ? top_instructions / top
                       : (top_instructions - (double)fewest->instructions) / (top - large_pieces_of(fewest));
    for (const struct block_counts *block = survey->blocks; block < end; block++) {
        double expected = top_instructions - (top - large_pieces_of(block)) * piece_instructions;
        if (fabs((double)block->instructions - expected) >= EQUAL_PIECE_SHARE * piece_instructions)
            return false;
    }
    double lacking = top_instructions - mean_instructions;
    bool are_all_equal = most == fewest && fabs(lacking) < EQUAL_BLOCK_SHARE * top_instructions;
    *pieces = are_all_equal ? top : top - lacking / piece_instructions;
    return true;
}

static void count_pieces(const struct survey *survey, const struct launch *launch, struct block_work *work)
{
    double mean_instructions = (double)launch->warp_instructions / (double)dimensions_volume(launch->grid);
    bool are_large = !work->waits && (most_of(survey).products || most_of(survey).large_pieces > 1);
    work->has_whole_pieces = are_large && count_equal_pieces(survey, mean_instructions, &work->pieces);
    if (!work->has_whole_pieces) {
        double pieces = 0, instructions = 0;
        for (const struct block_counts *block = survey->blocks; block < survey->blocks + survey->count; block++) {
            pieces += are_large ? large_pieces_of(block) : (double)block->loop_turns;
            instructions += (double)block->instructions;
        }
        work->pieces = pieces / fmax(1, instructions) * mean_instructions / (double)max_u64(1, work->waits);
    }
    work->pieces = fmax(1, work->pieces);
}

/* A grid of rows and columns reads its size merely to number its blocks, so there the pieces must show it too. */
static bool strides_by_grid(const struct survey *survey, struct dimensions grid)
{
    const uint32_t sizes[] = {grid.x, grid.y, grid.z};
    uint64_t first_stores = survey->blocks[0].store_turns, last_stores = survey->blocks[survey->count - 1].store_turns;
    bool has_uneven_stores = last_stores > 0 && last_stores + 1 == first_stores;
    for (unsigned axis = 0; axis < COUNT_OF(sizes); axis++)
        if (survey->reads_grid_size[axis] && (sizes[axis] == dimensions_volume(grid) || has_uneven_stores))
            return most_of(survey).loop_turns > 1;
    return false;
}

static bool has_tile_pipeline(const struct program *program)
{
    for (uint32_t i = 0; i < program->code->instruction_count; i++)
        if (program->ops[i].class == CLASS_BULK_LOAD || program->ops[i].class == CLASS_WGMMA)
            return program->uses_tensor_cores;
    return false;
}

bool survey_block_work(struct trace *trace, uint32_t operation, const struct program *program, struct block_work *work,
                       struct error *error)
{
    const struct launch *launch = &trace_summary(trace)->operations[operation].launch;
    struct survey survey = {program, .executions = calloc(program->code->instruction_count + 1, sizeof(uint64_t))};
    if (!survey.executions)
        return fail_out_of_memory(error);
    struct launch_reader *reader = launch_open(trace, operation, error);
    bool is_done = reader && survey_blocks(&survey, launch, reader, error);
    launch_close(reader);
    free(survey.executions);
    if (!is_done)
        return false;
    if (most_of(&survey).products)
        count_tiles(&survey);
    struct block_counts most = most_of(&survey);
    *work = (struct block_work){.waits = most.waits,
                                .first_block_waits = survey.blocks[0].waits > 0,
                                .strides_by_grid = strides_by_grid(&survey, launch->grid),
                                .is_dealt_in_turn = is_dealt_in_turn(&survey),
                                .claims_pieces = most.claim_turns > 1 && most.large_pieces > 1,
                                .has_tile_pipeline = has_tile_pipeline(program)};
    count_pieces(&survey, launch, work);
    return true;
}
