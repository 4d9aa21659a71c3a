/* Tiled matrix products: tries the tile shapes and splits along k that libraries have, and keeps the fastest. */
#include "model/planners.h"

#include <math.h>

enum { SECTOR_BYTES = 32, SHARED_BYTES_PER_CYCLE = 128, WARPGROUP_ROWS = 64 };

/* Libraries lean towards large tiles, which draw less power, and away from splits. These weigh only in the choice. */
static const double EDGE_COST = 10, SPLIT_COST = 1.05;

enum style { STYLE_FMA, STYLE_MMA, STYLE_WGMMA };

struct search {
    const struct machine *machine;
    const struct product *product;
    struct multiplier multiplier;
    enum style style;
    double element_bytes, depth; /* `depth` is the tile's length along k */
    double best_us;
    struct plan best;
};

struct tile {
    double rows, columns;
};

double aligned_bytes(double row_bytes)
{
    double bytes = WIDE_LOAD_BYTES;
    while (bytes > 1 && fmod(row_bytes, bytes) != 0)
        bytes /= 2;
    return bytes;
}

static double edge_bytes(const struct search *search, struct tile tile)
{
    return (tile.rows + tile.columns) * search->element_bytes;
}

static double products_in_lane(const struct search *search)
{
    return search->multiplier.pipe == LIMITER_INTEGER ? DP4A_PRODUCTS : 1;
}

/* Each thread keeps a square of sums, and loads its edges from shared memory at every step along k. */
static void add_fma_loop(const struct search *search, struct tile tile, double steps, struct work *work)
{
    const struct constants *constants = search->machine->constants;
    const struct arch *arch = search->machine->arch;
    double area = tile.rows * tile.columns;
    double sums = fmin(fmin(64, arch->sm.max_registers_per_thread / 2.0), area / 128), warps = area / sums / 32;
    double shared_loads = warps * 2 * sqrt(sums) * search->element_bytes / WIDE_LOAD_BYTES;
    double global_loads = edge_bytes(search, tile) / 32 / search->product->load_bytes;
    double others = constants->fma_shared_slots * shared_loads + constants->fma_global_slots * global_loads;
    /* Lanes beyond a warp for each scheduler need multiply-adds in pairs, which register ports seldom allow. */
    double lanes = search->multiplier.per_cycle, warp_lanes = 32.0 * arch->sm.sub_cores;
    double fed_lanes = lanes > warp_lanes && work->pipe == LIMITER_FP32
                           ? warp_lanes + constants->fma_paired_share * (lanes - warp_lanes)
                           : lanes;
    work->math_cycles = steps * area / fed_lanes / constants->fma_efficiency;
    double per_slot = fmax(32 * products_in_lane(search), fed_lanes / arch->sm.sub_cores);
    work->issue_cycles = steps * (area / per_slot + others) / arch->sm.sub_cores / arch->sm.issue_width;
    work->shared_cycles =
        steps * (constants->fma_shared_passes * shared_loads + edge_bytes(search, tile) / SHARED_BYTES_PER_CYCLE);
    work->idle_cycles = constants->fma_fixed_cycles + steps / search->depth * constants->fma_step_cycles;
    work->blocks_per_sm = floor(arch->sm.registers / (warps * 32 * (sums + 56)));
}

/* Four or eight warps each keep a square of sums, and load its edges from shared memory. */
static void add_mma_loop(const struct search *search, struct tile tile, double steps, struct work *work)
{
    const struct constants *constants = search->machine->constants;
    const struct arch *arch = search->machine->arch;
    double area = tile.rows * tile.columns, warps = area > 128 * 128 ? 8 : 4;
    double fragment_bytes = warps * 2 * sqrt(area / warps) * search->element_bytes;
    double narrowing = 1 + constants->mma_narrow_loads * (WIDE_LOAD_BYTES / search->product->load_bytes - 1);
    double rate =
        search->multiplier.per_cycle * (search->product->dtype == TYPE_FP64 ? 1 : arch->tensor.mma_efficiency);
    work->math_cycles = steps * area / rate / constants->mma_efficiency;
    work->shared_cycles = steps * constants->mma_shared_passes *
                          (fragment_bytes + narrowing * edge_bytes(search, tile)) / SHARED_BYTES_PER_CYCLE;
    work->idle_cycles = constants->mma_fixed_cycles + steps / search->depth * constants->mma_step_cycles;
    work->blocks_per_sm = floor(arch->sm.registers / (area + warps * 32 * 96));
}

/* One block stays on each SM. Its warpgroups read both operands from shared memory, which the TMA fills. */
static void add_wgmma_loop(const struct search *search, struct tile tile, double steps, struct work *work)
{
    const struct constants *constants = search->machine->constants;
    double operand_bytes = tile.columns / WARPGROUP_ROWS * (WARPGROUP_ROWS + tile.rows) * search->element_bytes;
    double efficiency =
        constants->wgmma_efficiency * (fmod(tile.rows, WARPGROUP_ROWS) > 0 ? constants->wgmma_odd_efficiency : 1);
    work->math_cycles = steps * tile.rows * tile.columns / search->multiplier.per_cycle / efficiency;
    work->shared_cycles = steps * constants->wgmma_shared_passes * operand_bytes / SHARED_BYTES_PER_CYCLE;
    work->idle_cycles = constants->wgmma_fixed_cycles + steps / search->depth * constants->wgmma_step_cycles;
    work->blocks_per_sm = 1;
    work->multicast_saving = constants->wgmma_multicast;
}

/* The tiles in flight form a patch of C, and fetch its rows of A and columns of B once. An operand is fetched again
 * for each such patch, unless L2 still holds it. */
static double dram_read_bytes(const struct search *search, struct tile tile, double tiles_in_flight)
{
    const struct product *product = search->product;
    double area = tiles_in_flight * tile.rows * tile.columns * search->machine->constants->patch_share;
    double rows = fmin(product->m, fmax(sqrt(area), area / product->n)), columns = fmin(product->n, area / rows);
    double a = product->a_bytes / product->batch, b = product->b_bytes / product->batch;
    double patch_bytes = a * rows / product->m + b * columns / product->n;
    double again_bytes = a * (product->n / columns - 1) + b * (product->m / rows - 1);
    double kept = hit_share(fmin(a, b) + patch_bytes / 2, search->machine->l2_bytes);
    double first_bytes = product->a_bytes * (1 - product->a_cached) +
                         product->b_bytes * (1 + product->extra_passes) * (1 - product->b_cached) +
                         (product->reads_c ? product->c_bytes * (1 - product->c_cached) : 0);
    double waste = 1 + search->machine->constants->unaligned_dram * product->unaligned_share;
    return waste * (first_bytes + product->batch * again_bytes * (1 - kept));
}

static void add_traffic(const struct search *search, struct tile tile, double tiles, double splits, struct work *work)
{
    const struct product *product = search->product;
    const struct machine *machine = search->machine;
    /* The parts of edge tiles that lie outside the matrices are neither loaded nor stored. */
    double used_rows = product->m / ceil(product->m / tile.rows),
           used_columns = product->n / ceil(product->n / tile.columns);
    double waste = 1 + machine->constants->unaligned_l2 * product->unaligned_share * SECTOR_BYTES /
                           (search->depth * search->element_bytes);
    double c_bytes = product->c_bytes / tiles;
    work->read_bytes = waste * (used_rows + used_columns) * product->k / splits * search->element_bytes +
                       (product->reads_c ? c_bytes / splits : 0);
    work->written_bytes = splits > 1 ? used_rows * used_columns * SUM_BYTES : c_bytes;
    work->dram_read_bytes = dram_read_bytes(search, tile, machine->sms * work->blocks_per_sm);
    work->dram_written_bytes = product->c_bytes * (1 - product->c_cached);
}

/* False if the tile does not fit an SM. */
static bool tile_work(const struct search *search, struct tile tile, double tiles, double splits, struct work *work)
{
    static void (*const add_loop[])(const struct search *, struct tile, double, struct work *) = {
        [STYLE_FMA] = add_fma_loop, [STYLE_MMA] = add_mma_loop, [STYLE_WGMMA] = add_wgmma_loop};
    const struct arch *arch = search->machine->arch;
    const struct constants *constants = search->machine->constants;
    double iterations = ceil(search->product->k / splits / search->depth), steps = iterations * search->depth;
    *work = (struct work){.blocks = tiles * splits, .pipe = search->multiplier.pipe};
    add_loop[search->style](search, tile, steps, work);

    double stage_bytes = edge_bytes(search, tile) * search->depth;
    double stages = fmin(search->style == STYLE_FMA ? 2 : arch->library.stages,
                         floor((double)arch->shared.max_per_block_bytes / stage_bytes));
    work->blocks_per_sm = fmin(fmin(work->blocks_per_sm, arch->sm.max_blocks),
                               floor((double)arch->shared.size_bytes / (fmax(stages, 1) * stage_bytes)));
    if (work->blocks_per_sm < 1)
        return false;
    add_traffic(search, tile, tiles, splits, work);
    const double trip_costs[] = {constants->fma_trips, constants->mma_trips, constants->wgmma_trips};
    const double store_costs[] = {constants->fma_store, constants->mma_store, constants->wgmma_store};
    work->round_trips = trip_costs[search->style] * iterations / fmax(stages - 1, 1);
    /* A block that stays on its SM fetches its next tile while it stores the last. */
    work->idle_trips =
        search->style == STYLE_WGMMA ? 1 / ceil(work->blocks / search->machine->sms) : 1 + search->product->reads_c;
    work->idle_cycles += store_costs[search->style] * work->written_bytes / arch->interconnect.sm_write_bytes_per_cycle;
    work->math_cycles /= search->product->efficiency;
    work->issue_cycles /= search->product->efficiency;
    double useful_flops = 2 * search->product->batch * search->product->m * search->product->n * search->product->k;
    double issued_flops = 2 * work->blocks * tile.rows * tile.columns * steps;
    double energy_scale = search->style == STYLE_FMA ? constants->fma_energy : constants->tensor_energy;
    /* Padding multiplies zeros, which switch fewer wires. */
    work->math_j = 1e-12 * energy_scale * search->multiplier.pj_per_flop * (useful_flops + issued_flops) / 2;
    return true;
}

static void try_split(struct search *search, struct tile tile, double tiles, double splits)
{
    const struct machine *machine = search->machine;
    struct work product, sum = {0};
    if (!tile_work(search, tile, tiles, splits, &product))
        return;
    double leaning = 1 + EDGE_COST * (1 / fmin(tile.rows, fmax(search->product->m, 32)) +
                                      1 / fmin(tile.columns, fmax(search->product->n, 32)));
    double time_us = work_time(machine, &product).time_us, choice_us = time_us * leaning;
    if (splits > 1 && choice_us < search->best_us) {
        double partial_bytes = product.blocks * product.written_bytes;
        sum =
            stream_work(machine, partial_bytes, search->product->c_bytes, hit_share(partial_bytes, machine->l2_bytes));
        sum.idle_cycles += machine->constants->split_cycles;
        choice_us = (time_us + work_time(machine, &sum).time_us) * leaning * SPLIT_COST;
    }
    if (choice_us >= search->best_us)
        return;
    search->best_us = choice_us;
    search->best = (struct plan){.tile_rows = tile.rows, .tile_columns = tile.columns, .splits = splits};
    plan_add(&search->best, product);
    if (splits > 1)
        plan_add(&search->best, sum);
}

static void try_tile(struct search *search, struct tile tile)
{
    const struct product *product = search->product;
    double tiles = product->batch * ceil(product->m / tile.rows) * ceil(product->n / tile.columns);
    double least_cycles =
        tiles * tile.rows * tile.columns * product->k / search->multiplier.per_cycle / search->machine->sms;
    if (least_cycles / search->machine->clock_hz * 1e6 >= search->best_us * product->efficiency)
        return;
    try_split(search, tile, tiles, 1);
    /* Split so as to fill every SM once, twice or four times. */
    double most = fmin(product->most_splits, floor(product->k / search->depth / 4)), tried = 1;
    for (int fills = 1; fills <= 4; fills *= 2) {
        double splits = fmin(floor(fills * search->machine->sms / tiles), most);
        if (splits > tried)
            try_split(search, tile, tiles, tried = splits);
    }
}

static void try_square_tiles(struct search *search)
{
    static const struct tile tiles[] = {{128, 128}, {256, 128}, {128, 256}, {160, 128}, {128, 160}, {96, 128},
                                        {256, 64},  {64, 256},  {128, 64},  {64, 128},  {64, 64},   {128, 32},
                                        {32, 128},  {64, 32},   {32, 64},   {32, 32},   {16, 64},   {64, 16}};
    const struct arch_library *library = &search->machine->arch->library;
    double least = fmax(library->least_tile, search->product->is_implicit || search->style == STYLE_FMA ? 32 : 0);
    bool is_batch = search->style == STYLE_FMA && search->product->batch > 1 && !search->product->is_implicit;
    bool has_odd_tiles = search->style == STYLE_MMA && library->stages > 2 && !search->product->is_implicit;
    for (const struct tile *tile = tiles; tile < tiles + COUNT_OF(tiles); tile++) {
        bool is_odd = fmod(256, tile->rows) + fmod(256, tile->columns) > 0;
        bool is_too_large = search->style == STYLE_FMA && fmax(tile->rows, tile->columns) > 128;
        bool is_too_small =
            fmin(tile->rows, tile->columns) < least || (is_batch && tile->rows * tile->columns < 128 * 64);
        if (!is_too_large && !is_too_small && (!is_odd || has_odd_tiles))
            try_tile(search, *tile);
    }
}

/* A warpgroup mma is 64 long in one direction, and any multiple of 8 in the other. */
static void try_warpgroup_tiles(struct search *search)
{
    static const double rows[] = {128, 256, 192, 176, 160, 144, 112, 96, 80, 64, 48, 32, 16, 8};
    static const double columns[] = {256, 128, 192, 320, 64};
    const double most_sums = 0.69 * search->machine->arch->sm.registers;
    for (size_t c = 0; c < COUNT_OF(columns); c++)
        for (size_t r = 0; r < COUNT_OF(rows); r++)
            if (rows[r] * columns[c] <= most_sums && rows[r] < 2 * search->product->m + 8 &&
                columns[c] < search->product->n + 64)
                try_tile(search, (struct tile){rows[r], columns[c]});
}

void plan_product(const struct machine *machine, const struct product *product, struct plan *plan)
{
    struct search search = {.machine = machine,
                            .product = product,
                            .multiplier = multiplier_for(machine->arch, product->dtype),
                            .element_bytes = type_bytes(product->dtype),
                            .best_us = INFINITY};
    /* The TMA moves only rows that start on 16 bytes. */
    bool takes_wgmma = machine->arch->tensor.has_wgmma && !product->avoids_wgmma &&
                       product->load_bytes == WIDE_LOAD_BYTES && product->dtype != TYPE_FP64;
    search.style = search.multiplier.pipe != LIMITER_TENSOR ? STYLE_FMA : takes_wgmma ? STYLE_WGMMA : STYLE_MMA;
    search.depth = search.style == STYLE_FMA ? 8 * products_in_lane(&search)
                                             : (search.style == STYLE_MMA ? 64 : 128) / search.element_bytes;
    (search.style == STYLE_WGMMA && !product->is_implicit && search.element_bytes > 1 ? try_warpgroup_tiles
                                                                                      : try_square_tiles)(&search);
    if (!search.best.count)
        return;
    plan->tile_rows = search.best.tile_rows;
    plan->tile_columns = search.best.tile_columns;
    plan->splits = search.best.splits;
    plan_add_main(plan, search.best.kernels[0]);
    if (search.best.count > 1)
        plan_add(plan, search.best.kernels[1]);
}

/* A block takes a row of A: one pass finds its scale, and a second converts it. */
static struct work quantize_work(const struct task *task, double written_bytes)
{
    enum { PASS_BYTES = 256 * WIDE_LOAD_BYTES };
    double rows = task->op->batch * task->op->m, row_bytes = task->amounts.input_bytes / rows;
    struct work work = stream_work(task->machine, task->amounts.input_bytes, written_bytes, task->cached.inputs);
    work.issue_cycles *= 2 * work.blocks / rows;
    work.blocks = rows;
    work.blocks_per_sm = ceil(work.blocks_per_sm / 2);
    work.read_bytes = 2 * row_bytes;
    work.written_bytes = written_bytes / rows;
    /* With many rows, a warp takes each. */
    const struct constants *constants = task->machine->constants;
    bool is_by_warp = rows > 2 * task->machine->sms;
    work.round_trips =
        (is_by_warp ? constants->quantize_warp_trips : constants->quantize_trips) * ceil(row_bytes / PASS_BYTES);
    work.blocks_per_sm *= is_by_warp ? 4 : 1;
    work.idle_cycles += constants->quantize_fixed_cycles;
    work.dram_read_bytes *=
        2 - hit_share(fmin(rows, task->machine->sms * work.blocks_per_sm) * row_bytes, task->machine->l2_bytes);
    return work;
}

void plan_gemm(const struct task *task, struct plan *plan)
{
    const struct op *op = task->op;
    double bytes = type_bytes(op->dtype), a_bytes = op->batch * op->m * op->k * bytes;
    double a_row_bytes = (op->a_is_transposed ? op->m : op->k) * bytes;
    double b_row_bytes = (op->b_is_transposed ? op->k : op->n) * bytes;
    const struct arch_library *library = &task->machine->arch->library;
    bool starts_inside_sectors = fmod(op->k * bytes, SECTOR_BYTES) != 0;
    struct product product = {
        op->batch,
        op->m,
        op->n,
        op->k,
        op->dtype,
        .a_bytes = a_bytes,
        .b_bytes = task->amounts.weight_bytes,
        .c_bytes = task->amounts.output_bytes,
        .a_cached = task->cached.inputs,
        .b_cached = task->cached.weights,
        .c_cached = task->cached.outputs,
        .load_bytes = fmin(aligned_bytes(a_row_bytes), aligned_bytes(b_row_bytes)),
        .unaligned_share = starts_inside_sectors * (!op->a_is_transposed + op->b_is_transposed) / 2.0,
        .efficiency = 1,
        .reads_c = op->epilogue == EPILOGUE_ACCUMULATE,
        .most_splits = op->batch == 1 && library->splits_k ? INFINITY : 1,
        .extra_passes = op->m > 4 && op->m <= 16 ? library->thin_passes - 1 : 0,
    };
    if (op->epilogue == EPILOGUE_QUANTIZE) {
        plan_add(plan, quantize_work(task, a_bytes));
        product.efficiency = task->machine->constants->quantize_efficiency;
        product.a_cached = hit_share(task->amounts.input_bytes + a_bytes, task->machine->l2_bytes);
    }
    plan->algorithm = "tiled product";
    plan_product(task->machine, &product, plan);
}
