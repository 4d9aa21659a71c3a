/* A launch, from the checks that it can run to its place among the running kernels. */
#include "common/names.h"
#include "decode/traced_card.h"
#include "sim/gpu/gpu.h"
#include "sim/gpu/slowdowns.h"
#include "traces/barriers.h"
#include "traces/launch_buffers.h"

#include <inttypes.h>

enum { NAME_BYTES = 80 };

bool fail_in_kernel(const struct launch *launch, struct error *error)
{
    char *name = name_shortened(launch->name, NAME_BYTES);
    (void)fail_within(error, "kernel %s", name ? name : launch->name);
    free(name);
    return false;
}

static bool find_occupancy(struct gpu *gpu, struct kernel_start start, struct grid *grid, struct error *error)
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
    return trace_barrier_count(start.trace, start.operation, &demand.barriers, error) &&
           occupancy_of(gpu->arch, demand, launch->carveout_percent, &grid->occupancy, error);
}

static bool check_shape(const struct gpu *gpu, const struct kernel *kernel, struct error *error)
{
    uint64_t most_blocks = min_u64(gpu->arch->cluster.max_blocks, largest_gpc_size(&gpu->own_gpcs));
    const struct launch *launch = kernel->grid.launch;
    if (dimensions_volume(launch->cluster) > most_blocks)
        return fail(error,
                    "its clusters have %" PRIu64 " blocks, and %s allows %" PRIu64
                    "; `warpclock model gemm` and the like predict operators instead",
                    dimensions_volume(launch->cluster), gpu->arch->name, most_blocks);
    if (!launch->cluster.x || !launch->cluster.y || !launch->cluster.z || launch->grid.x % launch->cluster.x ||
        launch->grid.y % launch->cluster.y || launch->grid.z % launch->cluster.z)
        return fail(error, "its grid is no whole number of clusters, which no GPU accepts; make the trace again");
    return true;
}

/* More SMs can mean smaller GPCs, which hold fewer clusters. */
static bool note_unused_sms(struct gpu *gpu, const struct kernel *kernel)
{
    uint64_t blocks_per_sm = kernel->grid.occupancy.blocks_per_sm;
    uint64_t blocks = resident_clusters(&gpu->own_gpcs, kernel->cluster_blocks, blocks_per_sm) * kernel->cluster_blocks;
    bool is_held_back = blocks < kernel->wave_blocks && (blocks < kernel->block_count || is_stretched(&kernel->sizing));
    return !is_held_back || gpu->arch->sm.count == gpu->traced_card.sm.count ||
           result_add_note(gpu->result,
                           "A cluster must lie within one GPC, so clusters of %u blocks can use only %" PRIu64
                           " of the %u SMs, and more SMs in smaller GPCs can be slower; see sm.gpc_sizes.",
                           kernel->cluster_blocks, divide_up(blocks, blocks_per_sm), gpu->arch->sm.count);
}

static bool size_for_gpu(struct gpu *gpu, struct kernel *kernel, struct trace *trace, struct error *error)
{
    if (!gpu->traced_card.sm.count)
        gpu->traced_card = traced_card_of(trace_summary(trace), gpu->arch);
    if (launch_is_sample(kernel->grid.launch)) {
        kernel->sizing = slice_sizing(gpu, kernel);
        return true;
    }
    struct sizing_request request = {trace,     kernel->operation,      kernel->grid.program, &gpu->traced_card,
                                     gpu->arch, &kernel->grid.occupancy};
    if (!find_sizing(request, &kernel->sizing, error) || !note_crowded_l2(request, gpu->result, error))
        return false;
    if (kernel->grid.launch->flags & LAUNCH_COOPERATIVE && kernel->block_count > kernel->wave_blocks &&
        !kernel->sizing.is_sized)
        return fail(error,
                    "it is a cooperative launch of %" PRIu64 " blocks, more than any GPU holds at once; make the "
                    "trace again",
                    kernel->block_count);
    return note_unused_sms(gpu, kernel) || fail_out_of_memory(error);
}

static bool allocate_parts(const struct gpu *gpu, struct kernel *kernel)
{
    struct grid *grid = &kernel->grid;
    grid->execution_steps =
        calloc((grid->program->code->instruction_count + (size_t)1) * gpu->worker_count, sizeof(int64_t));
    grid->tallies = calloc(gpu->group_count, sizeof *grid->tallies);
    grid->layouts = kernel->layouts = calloc(grid->launch->tensor_map_count + (size_t)1, sizeof *kernel->layouts);
    kernel->sm_uses = calloc(max_u64(gpu->arch->sm.count, kernel->sizing.stand_in.sm_count), sizeof *kernel->sm_uses);
    if (!grid->execution_steps || !grid->tallies || !kernel->layouts || !kernel->sm_uses)
        return false;
    if (gpu->options->kernel_profiled || gpu->options->warp_issued) {
        size_t profile_bytes = grid->program->code->instruction_count * sizeof(struct instruction_profile);
        if (!(grid->observer = calloc(1, sizeof *grid->observer + profile_bytes)))
            return false;
        *grid->observer = (struct observer){gpu->options, kernel->operation};
    }
    for (uint32_t i = 0; i < grid->launch->tensor_map_count; i++) {
        tensor_map_decode(&grid->launch->tensor_maps[i], &kernel->layouts[i]);
        kernel->layouts[i].base = launch_own_address(grid->launch, kernel->layouts[i].base);
    }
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
                        .polls.block_count = dimensions_volume(launch->grid),
                        .start_ns = start.start_ns,
                        .first_ns = start.start_ns + duration_ns(gpu->arch->launch.latency, gpu->arch->sm.clock_hz)};
    if (gpu->last_program != start.program)
        kernel->first_ns += duration_ns(gpu->arch->launch.new_code_latency, gpu->arch->sm.clock_hz);
    gpu->last_program = start.program;
    uint32_t place = gpu->kernel_count++;
    uint32_t first_place = gpu->sms != gpu->own_sms.sms; /* the kernel on a stand-in stays first */
    for (; place > first_place && gpu->kernels[place - 1]->start_ns > start.start_ns &&
           !gpu->kernels[place - 1]->started_blocks;
         place--)
        gpu->kernels[place] = gpu->kernels[place - 1];
    gpu->kernels[place] = kernel;
    gpu->next_dispatch_cycle = gpu->quantum.end_cycle;
    if (!find_occupancy(gpu, start, &kernel->grid, error) || !check_shape(gpu, kernel, error))
        return fail_in_kernel(launch, error);
    kernel->wave_blocks = (uint64_t)kernel->grid.occupancy.blocks_per_sm * gpu->arch->sm.count;
    if (!size_for_gpu(gpu, kernel, start.trace, error))
        return fail_in_kernel(launch, error);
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

/* Makes an ended kernel `added_ns` longer. If no other kernel runs, the GPU's clock need not go through that time: the
 * origin of the timeline moves back instead. Kernels that waited for a stand-in have not begun, and move with it. */
static void stretch(struct gpu *gpu, struct kernel *kernel, double busy_ns, double added_ns)
{
    kernel->last_cycle =
        kernel->first_cycle + (uint64_t)((double)(kernel->last_cycle - kernel->first_cycle) * (1 + added_ns / busy_ns));
    kernel->end_ns += added_ns;
    if (gpu->kernel_count && !kernel->sizing.needs_stand_in)
        return;
    for (uint32_t i = 0; i < gpu->kernel_count; i++) {
        gpu->kernels[i]->start_ns -= added_ns;
        gpu->kernels[i]->first_ns -= added_ns;
    }
    gpu->origin_ns -= added_ns;
    kernel->start_ns -= added_ns;
    kernel->first_ns -= added_ns;
    kernel->end_ns -= added_ns;
}

/* See struct ended_launch. */
static double busy_sm_share(const struct gpu *gpu, const struct kernel *kernel)
{
    if (kernel->sizing.needs_stand_in || kernel->block_count > kernel->wave_blocks ||
        kernel->last_cycle == kernel->first_cycle)
        return 1;
    double used_sms = (double)min_u64(kernel->block_count, gpu->arch->sm.count);
    return (double)kernel->tally.sm_cycles / used_sms / (double)(kernel->last_cycle - kernel->first_cycle);
}

bool kernel_correct_time(struct gpu *gpu, struct kernel *kernel)
{
    double busy_ns =
        kernel->end_ns - kernel->first_ns - duration_ns(gpu->arch->launch.end_latency, gpu->arch->sm.clock_hz);
    double saved_ns =
        kernel->block_count <= kernel->wave_blocks ? busy_ns - claims_fair_end_ns(&kernel->claims, busy_ns) : 0;
    double added_ns = kernel->sampling.skipped_ns - saved_ns;
    if (kernel->sizing.needs_stand_in)
        added_ns = resized_ns(&kernel->sizing, busy_ns + added_ns) - busy_ns;
    struct ended_launch ended = {&kernel->tally, busy_ns, busy_sm_share(gpu, kernel),
                                 kernel->polls.pollers.capacity > 0};
    if (added_ns != 0 && busy_ns > 0)
        stretch(gpu, kernel, busy_ns, added_ns);
    if (!note_placement(&gpu->traced_card, gpu->arch, ended, gpu->result))
        return false;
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
