/* Clusters run one after another, which is fastest and which several threads can imitate. But once one of them may be
 * waiting for another, or sharing out work with it, as many as could be resident take turns. */
#include "frontend/emulate/machine/schedule.h"

#include "frontend/emulate/machine/cluster.h"
#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/rounds.h"

/* No card of these generations holds more on one SM. */
enum { MAX_SM_THREADS = 2048, MAX_SM_BLOCKS = 32, MAX_SM_REGISTERS = 65536, MAX_SM_SHARED_BYTES = 228 * KIB };
enum { INSTRUCTIONS_BETWEEN_REPORTS = 100000 };

static uint64_t resident_cluster_count(const struct machine_grid *grid)
{
    if (grid->shape->flags & LAUNCH_COOPERATIVE)
        return grid->cluster_count;
    uint64_t threads = (uint64_t)grid->block_warps * WARP_LANES;
    uint64_t per_sm = min_u64(MAX_SM_BLOCKS, MAX_SM_THREADS / threads);
    per_sm = min_u64(per_sm, MAX_SM_REGISTERS / (threads * max_u64(grid->shape->registers_per_thread, 1)));
    per_sm = min_u64(per_sm, MAX_SM_SHARED_BYTES / max_u64(grid->shape->shared_bytes, 1));
    return min_u64(grid->cluster_count, max_u64(1, per_sm * grid->machine->options.sm_count / grid->cluster_blocks));
}

static void report_progress(struct machine_grid *grid)
{
    const struct machine_options *options = &grid->machine->options;
    if (!options->on_progress || grid->executed < grid->next_report || grid->ended_clusters == grid->cluster_count)
        return;
    grid->next_report = grid->executed + INSTRUCTIONS_BETWEEN_REPORTS;
    options->on_progress(options->context, grid->shape->name,
                         (double)grid->ended_clusters / (double)grid->cluster_count);
}

static bool start_next(struct machine_grid *grid, struct cluster *cluster)
{
    return grid->started_clusters < grid->cluster_count && cluster_start(cluster, grid, grid->started_clusters++);
}

/* A cluster that ends leaves its place, which is still in the host's caches, to the next at once. */
static bool serve(struct machine_grid *grid, struct cluster *cluster)
{
    while (!grid->fault && (cluster->live_warps || start_next(grid, cluster))) {
        cluster_take_turn(cluster, grid);
        report_progress(grid);
        if (cluster->live_warps)
            return true;
    }
    return false;
}

/* The first cluster has had its turn in the first pass. */
static void take_turns(struct machine_grid *grid, struct cluster *first)
{
    uint64_t other_count = resident_cluster_count(grid) - 1;
    struct cluster *others = calloc(max_u64(other_count, 1), sizeof *others);
    if (!others) {
        grid_lacks_memory(grid);
        return;
    }
    for (bool is_running = true, is_first_pass = true; is_running; is_first_pass = false) {
        is_running = is_first_pass || serve(grid, first);
        for (uint64_t i = 0; i < other_count; i++)
            is_running |= serve(grid, &others[i]);
        grid_end_pass(grid);
    }
    for (uint64_t i = 0; i < other_count; i++)
        cluster_free(&others[i], grid);
    free(others);
}

void schedule_run(struct machine_grid *grid)
{
    struct cluster cluster = {0};
    struct rounds *rounds = NULL;
    while (!grid->fault && grid->started_clusters < grid->cluster_count) {
        report_progress(grid);
        if (rounds_run_next(&rounds, grid) || grid->fault || !start_next(grid, &cluster))
            continue;
        while (cluster_take_turn_alone(&cluster, grid))
            report_progress(grid);
        if (cluster.live_warps && !grid->fault)
            take_turns(grid, &cluster);
    }
    rounds_end(rounds, grid);
    cluster_free(&cluster, grid);
}
