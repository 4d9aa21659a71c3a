#include "sim/gpu/gpu.h"

#include "sim/fast/functional.h"
#include "sim/memory/resource.h"
#include "sim/pages.h"

#include <math.h>

/* SMs are numbered GPC by GPC. A grid too small to fill them goes a few TPCs of a GPC at a time, and to a TPC's second
 * SM last. */
static void assign_gpcs(struct gpu *gpu, const struct gpc_layout *layout)
{
    for (uint32_t gpc = 0, sm = 0; gpc < layout->gpc_count; gpc++)
        for (uint32_t place = 0; place < gpc_size(layout, gpc); place++, sm++) {
            gpu->sms[sm].port.gpc = gpc;
            gpu->sms[sm].port.partition = gpc_partition(layout, gpu->arch->l2.partitions, gpc, place);
            uint32_t round =
                place % SMS_PER_TPC * gpu->sm_count + place / SMS_PER_TPC / gpu->arch->launch.tpcs_per_turn;
            gpu->spread_turns[sm] = round * gpu->sm_count + sm;
        }
}

static void assign_groups(struct gpu *gpu)
{
    for (uint32_t i = 0; i < gpu->group_count; i++) {
        struct sm_group *group = &gpu->groups[i];
        group->first = gpu->sms + i * gpu->sm_count / gpu->group_count;
        group->end = gpu->sms + (i + 1) * gpu->sm_count / gpu->group_count;
        for (struct sm *sm = group->first; sm < group->end; sm++) {
            sm->group = i;
            sm->workspace = gpu->workspaces;
        }
    }
}

void gpu_use_sms(struct gpu *gpu, const struct sm_array *array, const struct gpc_layout *layout)
{
    gpu->sms = array->sms;
    gpu->sm_count = array->count;
    gpu->gpc_count = layout->gpc_count;
    gpu->largest_gpc = largest_gpc_size(layout);
    gpu->spread_turns = array->spread_turns;
    gpu->candidates = array->candidates;
    assign_gpcs(gpu, layout);
    assign_groups(gpu);
}

/* A quantum lasts as long as the thread with the most groups needs, so a further thread that does not lower that number
 * would only spin. One more serves L2. */
static uint32_t useful_workers(uint32_t threads, uint32_t groups)
{
    if (threads < 2 || groups < 2)
        return 1;
    uint32_t largest_share = (groups - 1) / threads + 1;
    return (uint32_t)min_u64(min_u64(threads, groups), divide_up(groups, largest_share) + 1);
}

/* An observer adds to one profile for all SMs, so a run that has one gets a single thread. */
static bool start_threads(struct gpu *gpu)
{
    const struct sim_options *options = gpu->options;
    gpu->group_count = (uint32_t)min_u64(gpu->arch->sm.count, MAX_GROUPS);
    gpu->worker_count =
        options->kernel_profiled || options->warp_issued ? 1 : useful_workers(options->threads, gpu->group_count);
    gpu->workspaces = pages_allocate(gpu->worker_count * sizeof *gpu->workspaces);
    gpu->team = thread_team_create(gpu->worker_count, gpu->group_count, gpu);
    for (uint32_t i = 0; gpu->workspaces && i < gpu->worker_count; i++) {
        gpu->workspaces[i].worker = i;
        gpu->workspaces[i].coalescer.banks = gpu->arch->shared.banks;
        gpu->workspaces[i].coalescer.tag_banks = gpu->arch->l1.tags_per_cycle;
    }
    return gpu->workspaces && gpu->team;
}

bool gpu_init(struct gpu *gpu, const struct arch *arch, const struct sim_options *options, struct result *result,
              struct error *error)
{
    *gpu = (struct gpu){.arch = arch,
                        .options = options,
                        .result = result,
                        .own_gpcs = gpc_layout_of(arch),
                        .l2_storage = pages_allocate(cache_storage_bytes(&arch->l2.cache)),
                        .quantum.cycle_ns = 1e9 / arch->sm.clock_hz};
    if (!gpu->l2_storage || !start_threads(gpu))
        return fail_out_of_memory(error);
    if (!sm_timing_init(&gpu->timing, arch, error) ||
        !sm_array_init(&gpu->own_sms, arch->sm.count, &gpu->timing, error))
        return false;
    gpu_use_sms(gpu, &gpu->own_sms, &gpu->own_gpcs);
    uint8_t *storage = gpu->l2_storage;
    return interconnect_init(&gpu->interconnect, arch, gpu->gpc_count, &storage, error);
}

void gpu_free(struct gpu *gpu)
{
    while (gpu->kernel_count)
        kernel_free(gpu, gpu->kernels[--gpu->kernel_count]);
    stand_in_free(gpu);
    sm_array_free(&gpu->own_sms);
    if (gpu->l2_storage)
        pages_free(gpu->l2_storage, cache_storage_bytes(&gpu->arch->l2.cache));
    thread_team_destroy(gpu->team);
    pages_free(gpu->workspaces, gpu->worker_count * sizeof *gpu->workspaces);
    for (uint32_t i = 0; i < gpu->group_count; i++) {
        array_free(&gpu->groups[i].transfers);
        array_free(&gpu->groups[i].served);
    }
    functional_free(gpu->functional);
    interconnect_free(&gpu->interconnect);
}

static uint64_t next_busy_cycle(const struct gpu *gpu)
{
    uint64_t cycle = next_dispatch_cycle(gpu), now = gpu->quantum.end_cycle;
    for (const struct sm *sm = gpu->sms; sm < gpu->sms + gpu->sm_count && cycle > now; sm++)
        cycle = min_u64(cycle, min_u64(sm_next_cycle(sm), port_next_cycle(&sm->port)));
    return max_u64(cycle, now);
}

double gpu_next_busy_ns(const struct gpu *gpu)
{
    uint64_t cycle = gpu->is_lagging ? gpu->quantum.end_cycle : next_busy_cycle(gpu);
    return cycle == NEVER ? INFINITY : ns_at(&gpu->quantum, cycle) - gpu->origin_ns;
}

/* A poll may await writes that come from the host, or from blocks that a smaller GPU cannot hold at the same time. A
 * look at an mbarrier times out on hardware, and a trace does not say whether its answer mattered. */
static const char *let_waiters_go(struct gpu *gpu)
{
    bool had_any = false;
    for (uint32_t i = 0; i < gpu->kernel_count; i++)
        had_any |= polls_give_up(&gpu->kernels[i]->polls, gpu->quantum.end_cycle);
    if (had_any)
        return "A polling loop awaits writes that no running block makes, so it was let go; on this GPU the real "
               "kernel might hang or take another path.";
    for (uint32_t i = 0; i < gpu->sm_count && gpu->trace_ran_on_hardware; i++)
        had_any |= mbarriers_give_up(&gpu->sms[i], gpu->quantum.end_cycle);
    return had_any ? "Warps await an mbarrier phase that never ends here, though the real kernel finished, so they "
                     "were let go; that kernel's time is less certain."
                   : NULL;
}

static bool break_deadlock(struct gpu *gpu, struct error *error)
{
    const char *note = let_waiters_go(gpu);
    if (!note)
        return fail_in_deadlock(gpu, error);
    return (result_add_note(gpu->result, "%s", note) || fail_out_of_memory(error)) && deliver_messages(gpu, error);
}

struct kernel *gpu_take_ended_kernel(struct gpu *gpu)
{
    for (uint32_t i = 0; i < gpu->kernel_count; i++) {
        struct kernel *kernel = gpu->kernels[i];
        if (kernel->ended_blocks < kernel->block_count || kernel_tally(gpu, kernel).open_requests)
            continue;
        kernel->tally = kernel_tally(gpu, kernel);
        for (gpu->kernel_count--; i < gpu->kernel_count; i++)
            gpu->kernels[i] = gpu->kernels[i + 1];
        stand_in_leave(gpu, kernel);
        kernel->last_cycle = max_u64(kernel->last_cycle, kernel->tally.last_write_cycle);
        kernel->end_ns = later(ns_at(&gpu->quantum, kernel->last_cycle), kernel->first_ns) +
                         duration_ns(gpu->arch->launch.end_latency, gpu->arch->sm.clock_hz);
        gpu->done_instructions += kernel->grid.launch->warp_instructions;
        return kernel;
    }
    return NULL;
}

bool gpu_advance(struct gpu *gpu, struct error *error)
{
    if (sim_is_interrupted(gpu->options)) {
        gpu->result->was_interrupted = true;
        return fail(error, "interrupted");
    }
    uint64_t cycle = next_busy_cycle(gpu);
    if (gpu->is_lagging && cycle > gpu->quantum.end_cycle) /* an answer may come sooner */
        return catch_up(gpu, error);
    if (cycle == NEVER)
        return break_deadlock(gpu, error);
    return run_quantum(gpu, cycle, error);
}
