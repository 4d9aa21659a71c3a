#include "frontend/emulate/machine/cluster.h"

#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/lanes.h"
#include "frontend/emulate/machine/recording.h"
#include "frontend/emulate/machine/turn.h"

/* Warps that keep meeting at barriers may still be waiting for another block. */
enum { MAX_SWEEPS_IN_A_TURN = 256 };
/* A cluster that runs this long may be waiting for another in a way that no instruction shows. */
enum { MOST_INSTRUCTIONS_ALONE = 1 << 24 };

static unsigned warp_count(const struct machine_grid *grid)
{
    return grid->cluster_blocks * grid->block_warps;
}

static size_t shared_bytes(const struct machine_grid *grid)
{
    return round_up(max_u64(grid->shared_end, grid->reserved_shared_address + RESERVED_SHARED_BYTES),
                    SHARED_VECTOR_BYTES);
}

/* The pages of unused registers stay untouched. */
static bool allocate(struct cluster *cluster, const struct machine_grid *grid)
{
    cluster->warps = aligned_alloc(alignof(struct machine_warp), warp_count(grid) * sizeof *cluster->warps);
    for (unsigned i = 0; cluster->warps && i < warp_count(grid); i++)
        memset(&cluster->warps[i], 0, offsetof(struct machine_warp, rows[UNIFORM_ROW]));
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
    free(cluster->warps);
    *cluster = (struct cluster){0};
}

static struct dimensions position_in(struct dimensions size, uint64_t index)
{
    return (struct dimensions){(uint32_t)(index % size.x), (uint32_t)(index / size.x % size.y),
                               (uint32_t)(index / size.x / size.y)};
}

/* Registers and stacks start as zeros. What an earlier warp left in them would depend on the number of threads. */
static void start_warp(struct machine_warp *warp, struct machine_grid *grid, struct block *block, unsigned number)
{
    free(warp->stacks);
    memset(warp, 0, offsetof(struct machine_warp, rows));
    memset(&warp->rows[UNIFORM_ROW], 0, grid->program->uniform_rows * sizeof *warp->rows);
    memset(&warp->rows[VECTOR_ROW], 0, grid->program->vector_rows * sizeof *warp->rows);
    warp->grid = grid;
    warp->block = block;
    warp->number = number;
    warp->paths.alive = warp->paths.active = low_bits(grid->block_threads - number * WARP_LANES);
    warp->predicates[SASS_PT] = warp->predicates[UNIFORM_PREDICATES + SASS_PT] = ALL_LANES;
    /* sm_87 code sets up its barriers unless an earlier warp has left UR2 set, as nearly always one has. */
    warp->rows[UNIFORM_ROW + 2] = broadcast(1);
    if (grid->writer)
        recording_begin_warp(warp);
}

/* Of the block that is at `place` in the cluster that is at `origin`. */
static struct dimensions block_index(const struct machine_grid *grid, struct dimensions origin, struct dimensions place)
{
    struct dimensions size = grid->shape->cluster;
    return (struct dimensions){origin.x * size.x + place.x, origin.y * size.y + place.y, origin.z * size.z + place.z};
}

bool cluster_start(struct cluster *cluster, struct machine_grid *grid, uint64_t index)
{
    if (!cluster->warps && !allocate(cluster, grid)) {
        cluster_free(cluster, grid);
        grid_lacks_memory(grid);
        return false;
    }
    struct dimensions size = grid->shape->cluster, blocks = grid->shape->grid, whole = grid->launch->whole_grid;
    struct dimensions origin = position_in(grid->cluster_grid, index), seen_origin = origin;
    if (grid->launch->chosen_clusters)
        seen_origin = position_in((struct dimensions){whole.x / size.x, whole.y / size.y, whole.z / size.z},
                                  grid->launch->chosen_clusters[index]);
    grid->executed_at_last_start = grid->executed;
    grid->has_interacted = false;
    grid->activity |= ACTIVITY_PROGRESS;
    grid->idle_passes = 0;
    cluster->live_warps = warp_count(grid);
    for (unsigned rank = 0; rank < grid->cluster_blocks; rank++) {
        struct block *block = &cluster->blocks[rank];
        struct dimensions place = position_in(size, rank), at = block_index(grid, origin, place);
        *block = (struct block){
            .cluster = cluster,
            .index = block_index(grid, seen_origin, place),
            .linear_index = ((uint64_t)at.z * blocks.y + at.y) * blocks.x + at.x,
            .rank = rank,
            .live_warps = grid->block_warps,
            .shared = memset(block->shared, 0, shared_bytes(grid)),
            .warps = &cluster->warps[rank * grid->block_warps],
        };
        for (unsigned i = 0; i < grid->block_warps; i++)
            start_warp(&block->warps[i], grid, block, i);
    }
    return !grid->fault;
}

static bool can_run(const struct machine_warp *warp)
{
    return warp->paths.active | warp->paths.ready;
}

static void retire(struct cluster *cluster, struct machine_warp *warp)
{
    struct machine_grid *grid = warp->grid;
    cluster->live_warps--;
    grid->ended_clusters += !cluster->live_warps;
    grid->longest_warp_cycles =
        max_u64(grid->longest_warp_cycles, warp_clock_cycles(warp) - grid->machine->clock_cycles);
    if (grid->writer)
        recording_end_warp(warp);
}

static bool sweep_warps(struct cluster *cluster, struct machine_grid *grid)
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
    unsigned sweeps = 0;
    while (sweeps < MAX_SWEEPS_IN_A_TURN && cluster->live_warps && sweep_warps(cluster, grid))
        sweeps++;
    if (sweeps == 0 && !grid->fault)
        report_deadlock(cluster, grid);
}

/* Before sm_90, the wait at an mbarrier is a loop that reads it and sleeps. */
void grid_end_pass(struct machine_grid *grid)
{
    bool dozes = (grid->activity & ACTIVITY_SLEEP) && (grid->activity & ACTIVITY_SHARED_READ);
    if (grid->activity & ACTIVITY_PROGRESS)
        grid->idle_passes = 0;
    else if (dozes || (grid->activity & ACTIVITY_LOOK))
        grid->idle_passes++;
    grid->activity = 0;
}

bool cluster_take_turn_alone(struct cluster *cluster, struct machine_grid *grid)
{
    cluster_take_turn(cluster, grid);
    if (!cluster->live_warps || grid->fault || grid->has_interacted ||
        (grid->program->blocks_interact && grid->executed - grid->executed_at_last_start > MOST_INSTRUCTIONS_ALONE))
        return false;
    grid_end_pass(grid);
    return true;
}
