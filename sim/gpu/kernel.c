/* A launch, from the checks that it can run to its place among the running kernels. */
#include "common/names.h"
#include "sim/gpu/gpu.h"

#include <inttypes.h>

enum { NAME_BYTES = 80 };

bool fail_in_kernel(const struct launch *launch, struct error *error)
{
    char *name = name_shortened(launch->name, NAME_BYTES);
    (void)fail_within(error, "kernel %s", name ? name : launch->name);
    free(name);
    return false;
}

static bool find_occupancy(struct gpu *gpu, struct grid *grid, struct error *error)
{
    const struct launch *launch = grid->launch;
    uint32_t most_registers = gpu->arch->sm.max_registers_per_thread;
    struct block_demand demand = {.threads = (uint32_t)dimensions_volume(launch->block),
                                  .registers_per_thread =
                                      (uint32_t)min_u64(launch->registers_per_thread, most_registers),
                                  .shared_bytes = launch->shared_bytes};
    if (launch->registers_per_thread > most_registers &&
        !result_add_note(gpu->result,
                         "A kernel uses more registers than the %u that a thread has here; the spills that this would "
                         "cause are not simulated.",
                         most_registers))
        return fail_out_of_memory(error);
    return occupancy_of(gpu->arch, demand, launch->carveout_percent, &grid->occupancy, error);
}

static bool check_shape(const struct gpu *gpu, const struct kernel *kernel, struct error *error)
{
    uint64_t most_blocks = min_u64(gpu->arch->cluster.max_blocks, gpu->largest_gpc);
    uint64_t resident_blocks = (uint64_t)kernel->grid.occupancy.blocks_per_sm * gpu->sm_count;
    const struct launch *launch = kernel->grid.launch;
    if (dimensions_volume(launch->cluster) > most_blocks)
        return fail(error,
                    "its clusters have %" PRIu64 " blocks, and %s allows %" PRIu64
                    "; `warpclock model gemm` and the like predict operators instead",
                    dimensions_volume(launch->cluster), gpu->arch->name, most_blocks);
    if (!launch->cluster.x || !launch->cluster.y || !launch->cluster.z || launch->grid.x % launch->cluster.x ||
        launch->grid.y % launch->cluster.y || launch->grid.z % launch->cluster.z)
        return fail(error, "its grid is no whole number of clusters, which no GPU accepts; make the trace again");
    if (launch->flags & LAUNCH_COOPERATIVE && kernel->block_count > resident_blocks)
        return fail(error,
                    "it is a cooperative launch of %" PRIu64 " blocks, and %s holds only %" PRIu64
                    " at once; trace it with a smaller grid",
                    kernel->block_count, gpu->arch->name, resident_blocks);
    return true;
}

static bool allocate_parts(const struct gpu *gpu, struct kernel *kernel)
{
    struct grid *grid = &kernel->grid;
    grid->execution_steps =
        calloc((grid->program->code->instruction_count + (size_t)1) * gpu->worker_count, sizeof(int64_t));
    grid->tallies = calloc(gpu->group_count, sizeof *grid->tallies);
    grid->layouts = kernel->layouts = calloc(grid->launch->tensor_map_count + (size_t)1, sizeof *kernel->layouts);
    kernel->sm_uses = calloc(gpu->sm_count, sizeof *kernel->sm_uses);
    if (!grid->execution_steps || !grid->tallies || !kernel->layouts || !kernel->sm_uses)
        return false;
    if (gpu->options->kernel_profiled || gpu->options->warp_issued) {
        size_t profile_bytes = grid->program->code->instruction_count * sizeof(struct instruction_profile);
        if (!(grid->observer = calloc(1, sizeof *grid->observer + profile_bytes)))
            return false;
        *grid->observer = (struct observer){gpu->options, kernel->operation};
    }
    for (uint32_t i = 0; i < grid->launch->tensor_map_count; i++)
        tensor_map_decode(&grid->launch->tensor_maps[i], &kernel->layouts[i]);
    return true;
}

bool gpu_launch(struct gpu *gpu, struct kernel_start start, struct error *error)
{
    const struct launch *launch = &trace_summary(start.trace)->operations[start.operation].launch;
    struct kernel *kernel = malloc(sizeof *kernel);
    if (!kernel)
        return fail_out_of_memory(error);
    *kernel =
        (struct kernel){.grid = {.serial = ++gpu->launches, .launch = launch, .program = start.program},
                        .operation = start.operation,
                        .block_count = dimensions_volume(launch->grid),
                        .cluster_blocks = (uint32_t)dimensions_volume(launch->cluster),
                        .start_ns = start.start_ns,
                        .first_ns = start.start_ns + duration_ns(gpu->arch->launch.latency, gpu->arch->sm.clock_hz)};
    if (gpu->last_program != start.program)
        kernel->first_ns += duration_ns(gpu->arch->launch.new_code_latency, gpu->arch->sm.clock_hz);
    gpu->last_program = start.program;
    uint32_t place = gpu->kernel_count++;
    for (; place > 0 && gpu->kernels[place - 1]->start_ns > start.start_ns && !gpu->kernels[place - 1]->started_blocks;
         place--)
        gpu->kernels[place] = gpu->kernels[place - 1];
    gpu->kernels[place] = kernel;
    gpu->next_dispatch_cycle = gpu->quantum.end_cycle;
    if (!find_occupancy(gpu, &kernel->grid, error) || !check_shape(gpu, kernel, error))
        return fail_in_kernel(launch, error);
    kernel->wave_blocks = (uint64_t)kernel->grid.occupancy.blocks_per_sm * gpu->sm_count;
    kernel->reader = launch_open(start.trace, start.operation, error);
    return kernel->reader && (allocate_parts(gpu, kernel) || fail_out_of_memory(error));
}

struct tally kernel_tally(const struct gpu *gpu, const struct kernel *kernel)
{
    struct tally sum = kernel->tally;
    for (uint32_t i = 0; i < gpu->group_count; i++)
        tally_add(&sum, &kernel->grid.tallies[i], 1);
    return sum;
}

/* Where no other kernel runs, the timeline moves against the GPU's clock, so that the next one follows at once. */
static void stretch(struct gpu *gpu, struct kernel *kernel, double busy_ns, double added_ns)
{
    kernel->last_cycle =
        kernel->first_cycle + (uint64_t)((double)(kernel->last_cycle - kernel->first_cycle) * (1 + added_ns / busy_ns));
    kernel->end_ns += added_ns;
    if (gpu->kernel_count)
        return;
    gpu->origin_ns -= added_ns;
    kernel->start_ns -= added_ns;
    kernel->first_ns -= added_ns;
    kernel->end_ns -= added_ns;
}

bool kernel_correct_time(struct gpu *gpu, struct kernel *kernel)
{
    double busy_ns =
        kernel->end_ns - kernel->first_ns - duration_ns(gpu->arch->launch.end_latency, gpu->arch->sm.clock_hz);
    double saved_ns =
        kernel->block_count <= kernel->wave_blocks ? busy_ns - claims_fair_end_ns(&kernel->claims, busy_ns) : 0;
    double added_ns = kernel->sampling.skipped_ns - saved_ns;
    if (added_ns != 0 && busy_ns > 0)
        stretch(gpu, kernel, busy_ns, added_ns);
    return saved_ns <= 0 || result_add_note(gpu->result, "Blocks claim their work from a counter, and did so unevenly "
                                                         "while traced; the time is that of even claims.");
}

void kernel_free(struct gpu *gpu, struct kernel *kernel)
{
    for (uint32_t sm = 0; sm < gpu->sm_count && kernel->ended_blocks < kernel->started_blocks; sm++)
        for (struct block *block = gpu->sms[sm].blocks; block < gpu->sms[sm].blocks + MAX_WARPS_PER_SM; block++)
            if (block->trace && kernel_of(block) == kernel)
                end_block(block);
    if (kernel->reader)
        launch_close(kernel->reader);
    polls_free(&kernel->polls);
    free(kernel->grid.execution_steps);
    free(kernel->grid.tallies);
    free(kernel->grid.observer);
    free(kernel->layouts);
    free(kernel->sm_uses);
    free(kernel);
}
