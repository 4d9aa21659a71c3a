/* Lays a launch out, and runs it. */
#include "common/target.h"
#include "frontend/emulate/machine/driver_bank.h"
#include "frontend/emulate/machine/recording.h"
#include "frontend/emulate/machine/schedule.h"

#include <fenv.h>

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
    grid->cluster_count = dimensions_volume(grid->cluster_grid);
    grid->cluster_blocks = (unsigned)dimensions_volume(cluster);
    grid->block_threads = (unsigned)dimensions_volume(grid->shape->block);
    grid->block_warps = (unsigned)divide_up(grid->block_threads, WARP_LANES);
    lay_out_shared_memory(grid);
    if (grid->shape->flags & LAUNCH_COOPERATIVE)
        grid->workspace = machine_allocate(grid->machine, WORKSPACE_BYTES);
    return true;
}

/* The program that shares this thread may have changed the rounding, or flush subnormals. */
static void run_clusters(struct machine_grid *grid)
{
    const struct machine_options *options = &grid->machine->options;
    uint64_t limit = grid->launch->instruction_limit ? grid->launch->instruction_limit : options->instruction_limit;
    grid->instruction_limit = limit ? limit : UINT64_MAX;
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    schedule_run(grid);
    fesetenv(&environment);
}

static bool prepare(struct machine_kernel *kernel, struct error *error)
{
    if (!kernel->program)
        kernel->program = program_prepare(kernel, error);
    return kernel->program != NULL;
}

bool machine_kernel_polls_memory(struct machine_kernel *kernel)
{
    struct error ignored;
    return prepare(kernel, &ignored) && kernel->program->plan.polls_memory;
}

static enum machine_fault run(struct machine *machine, struct machine_launch *launch, struct error *error)
{
    struct machine_kernel *kernel = launch->kernel;
    if (!prepare(kernel, error))
        return FAULT_HOST;
    describe_launch(launch);
    launch->is_repeatable = !kernel->program->reads_grid_id;
    machine->launch_count++;
    struct machine_grid grid = {machine, launch, kernel->program, &launch->operation.launch, .error = error};
    if (lay_out(&grid) && recording_begin(&grid)) {
        driver_bank_fill(&grid);
        run_clusters(&grid);
    } else {
        grid.fault = FAULT_HOST;
    }
    recording_end(&grid);
    if (grid.workspace)
        machine_release(machine, grid.workspace);
    launch->executed_instructions = grid.executed;
    machine->clock_cycles += grid.longest_warp_cycles;
    return grid.fault;
}

enum machine_fault machine_run(struct machine *machine, struct machine_launch *launch, struct error *error)
{
    const struct machine_options *options = &machine->options;
    if (options->on_progress)
        options->on_progress(options->context, launch->kernel->info.name, 0);
    enum machine_fault fault = run(machine, launch, error);
    if (options->on_progress)
        options->on_progress(options->context, launch->kernel->info.name, 1);
    return fault;
}
