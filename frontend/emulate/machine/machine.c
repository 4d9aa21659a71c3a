/* Runs a launch. Blocks run one after the other, which is fastest, unless they may wait for each other or share out
 * work: then as many as could be resident take turns. */
#include "common/target.h"
#include "frontend/emulate/machine/cluster.h"
#include "frontend/emulate/machine/driver_bank.h"
#include "frontend/emulate/machine/fault.h"

#include <fenv.h>

/* No card of these generations holds more on one SM. */
enum { MAX_SM_THREADS = 2048, MAX_SM_BLOCKS = 32, MAX_SM_REGISTERS = 65536, MAX_SM_SHARED_BYTES = 228 * KIB };
enum { WORKSPACE_BYTES = 64 };

struct machine *machine_create(const struct machine_options *options, struct error *error)
{
    struct machine *machine = calloc(1, sizeof *machine);
    if (machine)
        machine->options = *options;
    else
        (void)fail_out_of_memory(error);
    return machine;
}

void machine_free(struct machine *machine)
{
    if (!machine)
        return;
    for (size_t i = 0; i < machine->modules.count; i++)
        module_free(machine->modules.items[i]);
    array_free(&machine->modules);
    memory_free(&machine->memory);
    free(machine);
}

static void describe_launch(struct machine_launch *launch)
{
    const struct cubin_kernel *info = &launch->kernel->info;
    struct launch *shape = &launch->operation.launch;
    if (info->cluster[0] && dimensions_volume(shape->cluster) <= 1)
        shape->cluster = (struct dimensions){info->cluster[0], info->cluster[1], info->cluster[2]};
    if (dimensions_volume(shape->cluster) == 0)
        shape->cluster = (struct dimensions){1, 1, 1};
    launch->operation.kind = OPERATION_LAUNCH;
    shape->name = info->name;
    shape->registers_per_thread = info->registers;
    shape->barrier_count = info->barrier_count;
    shape->shared_bytes = machine_kernel_static_shared_bytes(launch->kernel) + launch->dynamic_shared_bytes;
    shape->local_bytes_per_thread = info->stack_bytes;
    if (!dimensions_volume(launch->whole_grid))
        launch->whole_grid = shape->grid;
    shape->weight = (double)dimensions_volume(launch->whole_grid) / (double)dimensions_volume(shape->grid);
}

/* The driver's KiB comes first on sm_90, and last before it. */
static void lay_out_shared_memory(struct machine_grid *grid)
{
    bool reserves_start = target_has(grid->program->target_sm, TARGET_RESERVE_COMES_FIRST);
    uint32_t begin = reserves_start ? RESERVED_SHARED_BYTES : 0;
    uint32_t static_bytes = machine_kernel_static_shared_bytes(grid->launch->kernel);
    uint32_t dynamic_bytes = grid->launch->dynamic_shared_bytes;
    uint32_t end = begin + (uint32_t)round_up(static_bytes, dynamic_bytes ? SHARED_VECTOR_BYTES : 1) + dynamic_bytes;
    grid->reserved_shared_address = reserves_start ? 0 : (uint32_t)round_up(end, SHARED_VECTOR_BYTES);
    bool uses_reserved = grid->program->uses_reserved_shared;
    grid->shared_begin = uses_reserved ? 0 : begin;
    grid->shared_end = uses_reserved && !reserves_start ? grid->reserved_shared_address + RESERVED_SHARED_BYTES : end;
}

static bool lay_out(struct machine_grid *grid)
{
    struct dimensions blocks = grid->shape->grid, cluster = grid->shape->cluster;
    if (!dimensions_volume(blocks) || !dimensions_volume(grid->shape->block) || blocks.x % cluster.x ||
        blocks.y % cluster.y || blocks.z % cluster.z)
        return fail(grid->error, "the grid of %s is empty or is no whole number of clusters", grid->shape->name);
    grid->cluster_grid = (struct dimensions){blocks.x / cluster.x, blocks.y / cluster.y, blocks.z / cluster.z};
    grid->cluster_blocks = (unsigned)dimensions_volume(cluster);
    grid->block_threads = (unsigned)dimensions_volume(grid->shape->block);
    grid->block_warps = (unsigned)divide_up(grid->block_threads, WARP_LANES);
    lay_out_shared_memory(grid);
    if (grid->shape->flags & LAUNCH_COOPERATIVE)
        grid->workspace = machine_allocate(grid->machine, WORKSPACE_BYTES);
    return true;
}

static uint64_t resident_cluster_count(const struct machine_grid *grid)
{
    uint64_t all = dimensions_volume(grid->cluster_grid);
    if (!grid->program->blocks_interact)
        return 1;
    if (grid->shape->flags & LAUNCH_COOPERATIVE)
        return all;
    uint64_t threads = (uint64_t)grid->block_warps * WARP_LANES;
    uint64_t per_sm = min_u64(MAX_SM_BLOCKS, MAX_SM_THREADS / threads);
    per_sm = min_u64(per_sm, MAX_SM_REGISTERS / (threads * max_u64(grid->shape->registers_per_thread, 1)));
    per_sm = min_u64(per_sm, MAX_SM_SHARED_BYTES / max_u64(grid->shape->shared_bytes, 1));
    return min_u64(all, max_u64(1, per_sm * grid->machine->options.sm_count / grid->cluster_blocks));
}

/* Before sm_90, the wait at an mbarrier is a loop that reads it and sleeps. */
static void end_pass(struct machine_grid *grid)
{
    bool dozes = (grid->activity & ACTIVITY_SLEEP) && (grid->activity & ACTIVITY_SHARED_READ);
    if (grid->activity & ACTIVITY_PROGRESS)
        grid->idle_passes = 0;
    else if (dozes || (grid->activity & ACTIVITY_LOOK))
        grid->idle_passes++;
    grid->activity = 0;
}

static bool start_next(struct machine_grid *grid, struct cluster *cluster)
{
    if (grid->started_clusters == dimensions_volume(grid->cluster_grid))
        return false;
    if (!cluster->allocation && !cluster_allocate(cluster, grid)) {
        grid_lacks_memory(grid);
        return false;
    }
    grid->executed_at_last_start = grid->executed;
    cluster_start(cluster, grid, grid->started_clusters++);
    return true;
}

/* A cluster that ends leaves its place, which is still in the host's caches, to the next at once. */
static bool serve(struct machine_grid *grid, struct cluster *cluster)
{
    while (!grid->fault && (cluster->live_warps || start_next(grid, cluster))) {
        cluster_take_turn(cluster, grid);
        if (cluster->live_warps)
            return true;
    }
    return false;
}

static void take_turns(struct machine_grid *grid, struct cluster *clusters, uint64_t count)
{
    for (bool is_running = true; is_running; end_pass(grid)) {
        is_running = false;
        for (uint64_t i = 0; i < count; i++)
            is_running |= serve(grid, &clusters[i]);
    }
}

/* The program that shares this thread may have changed the rounding, or flush subnormals. */
static void run_clusters(struct machine_grid *grid)
{
    uint64_t count = resident_cluster_count(grid);
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): a grid has a cluster
    struct cluster *clusters = calloc(count, sizeof *clusters);
    if (!clusters) {
        grid_lacks_memory(grid);
        return;
    }
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    take_turns(grid, clusters, count);
    fesetenv(&environment);
    for (uint64_t i = 0; i < count; i++)
        cluster_free(&clusters[i], grid);
    free(clusters);
}

static bool begin_recording(struct machine_grid *grid)
{
    struct trace_writer *writer = grid->launch->writer;
    struct machine_program *program = grid->program;
    if (!writer)
        return true;
    if (program->writer != writer &&
        !trace_writer_add_code(writer, &program->code.code, &program->code_id, grid->error))
        return false;
    program->writer = writer;
    grid->launch->operation.launch.code_id = program->code_id;
    if (program->plan.polls_memory && !(grid->signals = signal_log_create()))
        return fail_out_of_memory(grid->error);
    grid->writer = launch_writer_begin(writer, &program->code.code, grid->shape->grid, grid->shape->block, grid->error);
    return grid->writer != NULL;
}

static void end_recording(struct machine_grid *grid)
{
    if (grid->writer && grid->fault)
        launch_writer_discard(grid->writer);
    else if (grid->writer && !launch_writer_end(grid->writer, &grid->launch->operation, grid->error))
        grid->fault = FAULT_HOST;
    if (grid->signals)
        signal_log_free(grid->signals);
}

enum machine_fault machine_run(struct machine *machine, struct machine_launch *launch, struct error *error)
{
    struct machine_kernel *kernel = launch->kernel;
    if (!kernel->program && !(kernel->program = program_prepare(kernel, error)))
        return FAULT_HOST;
    describe_launch(launch);
    launch->is_repeatable = !kernel->program->reads_grid_id;
    machine->launch_count++;
    struct machine_grid grid = {machine, launch, kernel->program, &launch->operation.launch, .error = error};
    if (lay_out(&grid) && begin_recording(&grid)) {
        driver_bank_fill(&grid);
        run_clusters(&grid);
    } else {
        grid.fault = FAULT_HOST;
    }
    end_recording(&grid);
    if (grid.workspace)
        machine_release(machine, grid.workspace);
    launch->executed_instructions = grid.executed;
    machine->clock_cycles += grid.longest_warp_cycles;
    return grid.fault;
}
