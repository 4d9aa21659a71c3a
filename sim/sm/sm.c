/* Setting up an SM from a card's values. */
#include "sim/sm/warp.h"

#include <math.h>
#include <string.h>

/* Requests that may queue beyond what the port can send in a quantum, so that it never runs dry. It is no hardware. */
enum { BACKLOG_SLACK = 32 };

static uint32_t cycles_of(struct duration duration, const struct arch *arch)
{
    return (uint32_t)lround(duration_cycles(duration, arch->sm.clock_hz));
}

bool sm_timing_init(struct sm_timing *timing, const struct arch *arch, struct error *error)
{
    *timing = (struct sm_timing){
        .arch = arch,
        .scheduler = scheduler_named(arch->sm.scheduler, error),
        .l1_cycles = cycles_of(arch->l1.cache.latency, arch),
        .l2_cycles = cycles_of(arch->l2.cache.latency, arch),
        .fence_cycles = (uint32_t)max_u64(1, cycles_of(arch->l2.fence_latency, arch)),
        .tma_cycles = cycles_of(arch->tma.latency, arch),
        .cluster_cycles = cycles_of(arch->cluster.latency, arch),
        .block_cycles = (uint32_t)max_u64(1, cycles_of(arch->launch.block_latency, arch)),
        .block_interval_cycles = cycles_of(arch->launch.sm_block_interval, arch),
        .cluster_way_cycles = (uint32_t)max_u64(1, cycles_of(arch->cluster.latency, arch) / 2),
        .l0_lines = (uint32_t)(arch->fetch.l0_bytes / LINE_BYTES),
        .constant_sets =
            (uint32_t)divide_up(arch->fetch.constant_bytes / CONSTANT_LINE_BYTES, arch->fetch.constant_ways),
        .backlog_limit = (uint32_t)(MAX_QUANTUM_CYCLES * arch->interconnect.sm_requests_per_cycle) + BACKLOG_SLACK,
    };
    timing->constant_lines = timing->constant_sets * arch->fetch.constant_ways;
    timing->texture_cycles = (uint32_t)(timing->l1_cycles * arch->l1.texture_latency_ratio);
    timing->fence_interval_cycles = (uint32_t)(timing->fence_cycles * arch->l2.fence_interval_ratio);
    timing->narrow_pass_ticks = (uint32_t)lround(arch->l1.narrow_pass_cycles * TICKS_PER_CYCLE);
    return timing->scheduler != NULL;
}

/* Warp slots are dealt to the sub-cores in turn. */
static void init_sub_cores(struct sm *sm)
{
    const struct arch_sm *config = &sm->timing->arch->sm;
    for (unsigned slot = 0; slot < MAX_WARPS_PER_SM; slot++) {
        struct warp *warp = &sm->warps[slot];
        warp->slot = (uint8_t)slot;
        warp->sub_core = (uint8_t)(slot % config->sub_cores);
        memset(warp->scoreboard_stalls, COUNTER_STALL_LONG_SCOREBOARD, sizeof warp->scoreboard_stalls);
        sm->sub_cores[warp->sub_core].scheduler.warps |= slot_bit(warp);
    }
    for (struct sub_core *sub_core = sm->sub_cores; sub_core < sm->sub_cores + config->sub_cores; sub_core++) {
        sub_core->scheduler.greedy_warps = sm->timing->scheduler->is_greedy ? UINT64_MAX : 0;
        sub_core->register_file.window = bytes_all(config->register_window_cycles);
    }
}

static struct arch_cache code_cache_of(const struct arch *arch)
{
    return (struct arch_cache){.size_bytes = arch->fetch.l1_bytes,
                               .ways = (uint32_t)min_u64(arch->fetch.l1_ways, arch->fetch.l1_bytes / LINE_BYTES),
                               .line_bytes = LINE_BYTES,
                               .sector_bytes = SECTOR_BYTES,
                               .replacement = "lru",
                               .index = "hash",
                               .write_policy = "through"};
}

size_t sm_storage_bytes(const struct arch *arch)
{
    struct arch_cache code_cache = code_cache_of(arch);
    return cache_storage_bytes(&arch->l1.cache) + cache_storage_bytes(&code_cache) + port_storage_bytes(arch);
}

bool sm_init(struct sm *sm, uint32_t index, const struct sm_timing *timing, uint8_t **storage, struct error *error)
{
    const struct arch *arch = timing->arch;
    sm->timing = timing;
    sm->index = sm->port.sm = index;
    sm->next_wake_cycle = NEVER;
    resources_init(&sm->resources, arch);
    sm->fetch.constant_lines = calloc(timing->constant_lines, sizeof *sm->fetch.constant_lines);
    sm->fetch.code_lines = calloc(timing->l0_lines, sizeof *sm->fetch.code_lines);
    init_sub_cores(sm);
    if (!sm->fetch.code_lines || !sm->fetch.constant_lines)
        return fail_out_of_memory(error);
    struct arch_cache code_cache = code_cache_of(arch);
    return cache_init(&sm->l1.cache, "l1", &arch->l1.cache, storage, error) &&
           cache_init(&sm->fetch.cache, "fetch", &code_cache, storage, error) &&
           port_init(&sm->port, arch, storage, error);
}

void sm_free(struct sm *sm)
{
    free(sm->fetch.code_lines);
    for (unsigned i = 0; i < MAX_WARPS_PER_SM; i++)
        array_free(&sm->blocks[i].mbarriers);
    free(sm->fetch.constant_lines);
    port_free(&sm->port);
    array_free(&sm->tickets);
    array_free(&sm->free_tickets);
    array_free(&sm->outbox);
    array_free(&sm->resources.releases);
}
