#include "frontend/emulate/machine/cluster.h"

#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/lanes.h"
#include "frontend/emulate/machine/turn.h"

/* Warps that keep meeting at barriers may still be waiting for another block. */
enum { MAX_ROUNDS_IN_A_TURN = 256 };

static unsigned warp_count(const struct machine_grid *grid)
{
    return grid->cluster_blocks * grid->block_warps;
}

static size_t shared_bytes(const struct machine_grid *grid)
{
    return round_up(max_u64(grid->shared_end, grid->reserved_shared_address + RESERVED_SHARED_BYTES),
                    SHARED_VECTOR_BYTES);
}

/* From calloc, which leaves the pages of unused registers untouched. */
bool cluster_allocate(struct cluster *cluster, const struct machine_grid *grid)
{
    uint8_t *memory = cluster->allocation = calloc(warp_count(grid) + 1, sizeof(struct machine_warp));
    cluster->warps =
        memory ? (struct machine_warp *)(memory + (0 - (uintptr_t)memory) % alignof(struct machine_warp)) : NULL;
    cluster->blocks = calloc(grid->cluster_blocks, sizeof *cluster->blocks);
    for (unsigned i = 0; cluster->blocks && i < grid->cluster_blocks; i++)
        if (!(cluster->blocks[i].shared = malloc(shared_bytes(grid))))
            return false;
    return cluster->warps && cluster->blocks;
}

void cluster_free(struct cluster *cluster, const struct machine_grid *grid)
{
    for (unsigned i = 0; cluster->warps && i < warp_count(grid); i++) {
        wait_filter_free(&cluster->warps[i].filter);
        free(cluster->warps[i].stacks);
    }
    for (unsigned i = 0; cluster->blocks && i < grid->cluster_blocks; i++)
        free(cluster->blocks[i].shared);
    free(cluster->blocks);
    free(cluster->allocation);
}

static struct dimensions position_in(struct dimensions size, uint64_t index)
{
    return (struct dimensions){(uint32_t)(index % size.x), (uint32_t)(index / size.x % size.y),
                               (uint32_t)(index / size.x / size.y)};
}

/* Registers keep what the last warp left, as they do on a GPU. */
static void start_warp(struct machine_warp *warp, struct machine_grid *grid, struct block *block, unsigned number)
{
    uint8_t *stacks = warp->stacks;
    uint32_t stack_bytes = warp->stack_bytes;
    memset(warp, 0, offsetof(struct machine_warp, rows));
    warp->stacks = stacks;
    warp->stack_bytes = stack_bytes;
    warp->grid = grid;
    warp->block = block;
    warp->number = number;
    warp->paths.alive = warp->paths.active = low_bits(grid->block_threads - number * WARP_LANES);
    warp->predicates[SASS_PT] = warp->predicates[UNIFORM_PREDICATES + SASS_PT] = ALL_LANES;
    /* sm_87 code sets up its barriers unless an earlier warp has left UR2 set, as nearly always one has. */
    warp->rows[UNIFORM_ROW + 2] = broadcast(1);
    if (grid->writer)
        warp->filter = (struct wait_filter){
            &grid->program->plan, recorder_begin(grid->writer, block->linear_index, number), .signals = grid->signals};
}

void cluster_start(struct cluster *cluster, struct machine_grid *grid, uint64_t index)
{
    struct dimensions size = grid->shape->cluster, blocks = grid->shape->grid;
    struct dimensions origin = position_in(grid->cluster_grid, index);
    cluster->live_warps = warp_count(grid);
    for (unsigned rank = 0; rank < grid->cluster_blocks; rank++) {
        struct block *block = &cluster->blocks[rank];
        struct dimensions at = position_in(size, rank);
        at = (struct dimensions){origin.x * size.x + at.x, origin.y * size.y + at.y, origin.z * size.z + at.z};
        *block = (struct block){
            .cluster = cluster,
            .index = at,
            .linear_index = ((uint64_t)at.z * blocks.y + at.y) * blocks.x + at.x,
            .rank = rank,
            .live_warps = grid->block_warps,
            .shared = memset(block->shared, 0, shared_bytes(grid)),
            .warps = &cluster->warps[rank * grid->block_warps],
        };
        for (unsigned i = 0; i < grid->block_warps; i++)
            start_warp(&block->warps[i], grid, block, i);
    }
}

static bool can_run(const struct machine_warp *warp)
{
    return warp->paths.active | warp->paths.ready;
}

static void retire(struct cluster *cluster, struct machine_warp *warp)
{
    struct machine_grid *grid = warp->grid;
    cluster->live_warps--;
    grid->longest_warp_cycles =
        max_u64(grid->longest_warp_cycles, warp_clock_cycles(warp) - grid->machine->clock_cycles);
    if (grid->writer && !wait_filter_end(&warp->filter))
        grid_lacks_memory(grid);
}

static bool run_round(struct cluster *cluster, struct machine_grid *grid)
{
    bool has_run = false;
    for (struct machine_warp *warp = cluster->warps; warp < cluster->warps + warp_count(grid) && !grid->fault; warp++) {
        if (warp->is_paused || !can_run(warp))
            continue;
        has_run = true;
        warp_run_turn(warp);
        if (!warp->paths.alive && !grid->fault)
            retire(cluster, warp);
    }
    return has_run;
}

void cluster_take_turn(struct cluster *cluster, struct machine_grid *grid)
{
    for (struct machine_warp *warp = cluster->warps; warp < cluster->warps + warp_count(grid); warp++) {
        warp->is_paused = false;
        warp->last_look = NO_LOOK;
        warp->yields = 0;
    }
    unsigned rounds = 0;
    while (rounds < MAX_ROUNDS_IN_A_TURN && cluster->live_warps && run_round(cluster, grid))
        rounds++;
    if (rounds == 0 && !grid->fault)
        report_deadlock(cluster, grid);
}
