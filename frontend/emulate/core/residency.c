#include "frontend/emulate/core/residency.h"

#include "archs/gpcs.h"

uint32_t launch_blocks_per_sm(const struct launch_request *request, struct error *cause)
{
    const struct CUkern_st *function = request->function;
    const struct cubin_kernel *kernel = machine_kernel_info(function->kernel);
    if (request->dynamic_shared_bytes > function_max_dynamic_shared_bytes(function))
        return fail(cause, "it needs more shared memory than cudaFuncSetAttribute has allowed");
    struct block_demand demand = {(uint32_t)min_u64(dimensions_volume(request->block), UINT32_MAX), kernel->registers,
                                  machine_kernel_static_shared_bytes(function->kernel) + request->dynamic_shared_bytes,
                                  kernel->barrier_count};
    struct occupancy occupancy;
    bool fits = occupancy_of(&core.settings.arch, demand, request->carveout_percent, &occupancy, cause);
    return fits ? occupancy.blocks_per_sm : 0;
}

/* Unless the program asks for load balancing, each block of a cluster gets an SM of its own. */
static uint64_t clusters_in_group(const struct launch_request *request, uint64_t sms, uint64_t blocks_per_sm)
{
    uint64_t blocks = max_u64(dimensions_volume(request->cluster), 1);
    return blocks <= sms || request->balances_load ? sms * blocks_per_sm / blocks : 0;
}

/* A cluster lies within one GPC, or within a lone TPC. The largest GPCs have one of those each. */
uint64_t launch_resident_clusters(const struct launch_request *request)
{
    const struct arch *arch = &core.settings.arch;
    struct error cause;
    uint64_t per_sm = min_u64(launch_blocks_per_sm(request, &cause), arch->cluster.blocks_per_sm), clusters = 0;
    struct gpc_layout layout = gpc_layout_of(arch);
    uint32_t lone_tpcs = arch->cluster.lone_sms / SMS_PER_TPC, largest = largest_gpc_size(&layout);
    for (uint32_t gpc = 0; gpc < layout.gpc_count; gpc++) {
        uint32_t sms = gpc_size(&layout, gpc);
        uint32_t lone_sms = lone_tpcs && sms == largest && sms > SMS_PER_TPC ? SMS_PER_TPC : 0;
        lone_tpcs -= lone_sms > 0;
        clusters += clusters_in_group(request, sms - lone_sms, per_sm) + clusters_in_group(request, lone_sms, per_sm);
    }
    return clusters;
}

int function_max_threads(const struct CUkern_st *function)
{
    struct error cause;
    struct launch_request request = launch_of_block(function, core.settings.arch.sm.max_threads_per_block, 0);
    while (request.block.x > WARP_LANES && !launch_blocks_per_sm(&request, &cause))
        request.block.x -= WARP_LANES;
    uint32_t threads = request.block.x;
    uint32_t bound = machine_kernel_info(function->kernel)->max_threads;
    return (int)(bound && bound < threads ? bound : threads);
}
