/* Blocks start in order, each on the SM that has room first. A later kernel gets only what earlier ones leave,
 * unless it has a higher priority. */
#include "sim/gpu/gpu.h"

#include <math.h>

struct dispatch {
    struct gpu *gpu;
    struct kernel *kernel;
    struct candidate *candidates; /* the SMs that have room within the quantum */
    uint32_t count;
    uint64_t earliest_cycle;
};

/* Gives whether the SM is a candidate. */
static bool ask_sm(struct dispatch *dispatch, struct candidate *candidate)
{
    struct gpu *gpu = dispatch->gpu;
    candidate->cycle = sm_fit_cycle(&gpu->sms[candidate->sm], &dispatch->kernel->grid, gpu->quantum.start_cycle,
                                    gpu->quantum.end_cycle);
    return candidate->cycle < gpu->quantum.end_cycle;
}

/* Of SMs that are equally early, the one with more free warp slots comes first, and then the next in turn. */
static uint64_t rank_of(const struct dispatch *dispatch, const struct candidate *candidate)
{
    const struct gpu *gpu = dispatch->gpu;
    uint64_t wait_cycles = max_u64(candidate->cycle, dispatch->earliest_cycle) - dispatch->earliest_cycle;
    uint64_t turn = candidate->sm + (candidate->sm < gpu->next_sm ? gpu->sm_count : 0);
    if (dispatch->kernel->block_count < gpu->sm_count && dispatch->kernel->cluster_blocks == 1)
        turn = gpu->spread_turns[candidate->sm];
    return wait_cycles << 40 | (uint64_t)count_bits(~gpu->sms[candidate->sm].resources.free_slots) << 32 | turn;
}

/* Moves the best of the candidates from `first` on to that place. With `gpc`, only from that GPC. */
static bool bring_best_forward(struct dispatch *dispatch, uint32_t first, const uint32_t *gpc)
{
    struct candidate *best = NULL;
    uint64_t best_rank = UINT64_MAX;
    for (struct candidate *candidate = dispatch->candidates + first; candidate < dispatch->candidates + dispatch->count;
         candidate++) {
        uint64_t rank = rank_of(dispatch, candidate);
        if (rank < best_rank && (!gpc || dispatch->gpu->sms[candidate->sm].port.gpc == *gpc)) {
            best = candidate;
            best_rank = rank;
        }
    }
    if (!best)
        return false;
    struct candidate chosen = *best;
    *best = dispatch->candidates[first];
    dispatch->candidates[first] = chosen;
    return true;
}

/* Brings an SM for each block of a cluster to the front, all from one GPC. */
static bool choose_sms(struct dispatch *dispatch)
{
    while (bring_best_forward(dispatch, 0, NULL)) {
        uint32_t gpc = dispatch->gpu->sms[dispatch->candidates[0].sm].port.gpc, found = 1;
        while (found < dispatch->kernel->cluster_blocks && bring_best_forward(dispatch, found, &gpc))
            found++;
        if (found == dispatch->kernel->cluster_blocks)
            return true;
        while (found--)
            dispatch->candidates[found] = dispatch->candidates[--dispatch->count];
    }
    return false;
}

/* Clusters are numbered with x fastest, and so are the ranks within one. */
uint64_t block_in_order(const struct kernel *kernel, uint64_t position)
{
    if (kernel->cluster_blocks == 1)
        return position;
    const struct launch *launch = kernel->grid.launch;
    uint64_t cluster = position / kernel->cluster_blocks, rank = position % kernel->cluster_blocks;
    struct dimensions size = launch->cluster;
    uint64_t across = launch->grid.x / size.x, down = launch->grid.y / size.y;
    uint64_t x = cluster % across * size.x + rank % size.x;
    uint64_t y = cluster / across % down * size.y + rank / size.x % size.y;
    uint64_t z = cluster / across / down * size.z + rank / size.x / size.y;
    return (z * launch->grid.y + y) * launch->grid.x + x;
}

static bool start_block(struct dispatch *dispatch, struct block_start start, struct error *error)
{
    struct kernel *kernel = dispatch->kernel;
    uint32_t sm = dispatch->candidates[start.rank].sm;
    start.index = block_in_order(kernel, kernel->started_blocks);
    start.trace = launch_read_block(kernel->reader, start.index, error);
    if (!start.trace)
        return false;
    kernel->started_blocks++;
    struct sm_use *use = &kernel->sm_uses[sm];
    if (!use->blocks++)
        use->since_cycle = start.cycle;
    struct block *block = sm_place_block(&dispatch->gpu->sms[sm], start);
    block->start_ns = ns_at(&dispatch->gpu->quantum, start.cycle);
    if (start.cluster) {
        start.cluster->blocks[start.rank] = block;
        start.cluster->open_blocks++;
        start.cluster->running_warps += kernel->grid.occupancy.warps_per_block;
    }
    return true;
}

static void note_first_block(struct gpu *gpu, struct kernel *kernel, uint64_t cycle)
{
    gpu->interconnect.l2.spares_home =
        gpu->is_warming && blocks_stay_on_all_sides(kernel->block_count, kernel->wave_blocks, gpu->sm_count);
    double first_ns = ns_at(&gpu->quantum, cycle);
    kernel->start_ns += fmax(0, first_ns - kernel->first_ns); /* the nearest cycle may be a little earlier */
    kernel->first_ns = first_ns;
    kernel->first_cycle = kernel->last_cycle = cycle;
    clock_start_kernel(gpu, kernel);
}

static bool start_cluster(struct dispatch *dispatch, struct error *error)
{
    struct gpu *gpu = dispatch->gpu;
    struct kernel *kernel = dispatch->kernel;
    uint32_t size = kernel->cluster_blocks;
    struct block_start start = {.grid = &kernel->grid, .cycle = dispatch->earliest_cycle};
    for (uint32_t rank = 0; rank < size; rank++)
        start.cycle = max_u64(start.cycle, dispatch->candidates[rank].cycle);
    if (!kernel->started_blocks)
        note_first_block(gpu, kernel, start.cycle);
    if (kernel->started_blocks >= kernel->sampling.next_mark_blocks)
        sampling_mark(gpu, kernel, ns_at(&gpu->quantum, start.cycle));
    if (size > 1 && !(start.cluster = calloc(1, sizeof *start.cluster)))
        return fail_out_of_memory(error);
    for (; start.rank < size; start.rank++)
        if (!start_block(dispatch, start, error)) {
            free(start.rank ? NULL : start.cluster);
            return false;
        }
    uint32_t intervals = size + (size > 1 ? gpu->arch->launch.cluster_extra_intervals : 0);
    double interval_cycles = duration_cycles(gpu->arch->launch.block_interval, gpu->arch->sm.clock_hz) * intervals;
    interval_cycles /= kernel->sizing.gpu_share > 0 ? kernel->sizing.gpu_share : 1;
    gpu->dispatch_tick = max_u64(gpu->dispatch_tick, start.cycle * TICKS_PER_CYCLE) +
                         (uint64_t)lround(interval_cycles * TICKS_PER_CYCLE);
    gpu->next_sm = dispatch->candidates[size - 1].sm + 1;
    /* Blocks fill a GPC first, and clusters go round the GPCs. */
    while (size > 1 && gpu->next_sm < gpu->sm_count &&
           gpu->sms[gpu->next_sm].port.gpc == gpu->sms[gpu->next_sm - 1].port.gpc)
        gpu->next_sm++;
    for (uint32_t rank = size; rank--;)
        if (!ask_sm(dispatch, &dispatch->candidates[rank]))
            dispatch->candidates[rank] = dispatch->candidates[--dispatch->count];
    return true;
}

static bool dispatch_kernel(struct gpu *gpu, struct kernel *kernel, struct error *error)
{
    uint64_t first_cycle = cycle_at(&gpu->quantum, kernel->first_ns);
    if (!kernel->started_blocks && first_cycle < gpu->quantum.end_cycle) {
        if (!stand_in_prepare(gpu, kernel, error))
            return false;
        if (kernel->sizing.needs_stand_in && kernel != gpu->kernels[0])
            return true;
    }
    struct dispatch dispatch = {.gpu = gpu, .kernel = kernel, .candidates = gpu->candidates};
    for (uint32_t sm = 0; sm < gpu->sm_count && first_cycle < gpu->quantum.end_cycle; sm++) {
        dispatch.candidates[dispatch.count].sm = sm;
        dispatch.count += ask_sm(&dispatch, &dispatch.candidates[dispatch.count]);
    }
    gpu->next_sm = kernel->started_blocks ? gpu->next_sm : 0;
    while (kernel->started_blocks < kernel->block_count) {
        dispatch.earliest_cycle = max_u64(first_cycle, gpu->dispatch_tick / TICKS_PER_CYCLE);
        if (dispatch.earliest_cycle >= gpu->quantum.end_cycle) {
            gpu->next_dispatch_cycle = dispatch.earliest_cycle;
            break;
        }
        if (!choose_sms(&dispatch))
            break;
        if (!start_cluster(&dispatch, error))
            return false;
    }
    return true;
}

/* Of the kernels that are ready and have blocks left, the first of the highest priority; NULL if none has one. A kernel
 * that needs a stand-in neither overtakes nor is overtaken. */
static struct kernel *most_urgent(const struct gpu *gpu)
{
    struct kernel *urgent = NULL;
    for (uint32_t i = 0; i < gpu->kernel_count && !gpu->kernels[i]->sizing.needs_stand_in; i++) {
        struct kernel *kernel = gpu->kernels[i];
        if (kernel->grid.launch->priority > (urgent ? urgent->grid.launch->priority : 0) &&
            kernel->started_blocks < kernel->block_count &&
            cycle_at(&gpu->quantum, kernel->first_ns) < gpu->quantum.end_cycle)
            urgent = kernel;
    }
    return urgent;
}

bool dispatch_blocks(struct gpu *gpu, struct error *error)
{
    gpu->next_dispatch_cycle = NEVER;
    for (struct kernel *urgent; (urgent = most_urgent(gpu));) {
        if (!dispatch_kernel(gpu, urgent, error))
            return false;
        if (urgent->started_blocks < urgent->block_count)
            return true;
    }
    for (uint32_t i = 0; i < gpu->kernel_count; i++) {
        struct kernel *kernel = gpu->kernels[i];
        if (kernel->started_blocks < kernel->block_count && !dispatch_kernel(gpu, kernel, error))
            return false;
        if (kernel->started_blocks < kernel->block_count || kernel->sizing.needs_stand_in)
            break;
    }
    return true;
}

uint64_t next_dispatch_cycle(const struct gpu *gpu)
{
    uint64_t cycle = gpu->next_dispatch_cycle;
    bool has_blocks = false;
    for (uint32_t i = 0; i < gpu->kernel_count; i++)
        has_blocks |= gpu->kernels[i]->started_blocks < gpu->kernels[i]->block_count;
    for (const struct sm *sm = gpu->sms;
         has_blocks && gpu->next_dispatch_cycle == NEVER && sm < gpu->sms + gpu->sm_count; sm++)
        cycle = min_u64(cycle, sm_next_release_cycle(sm));
    return cycle;
}
