#include "frontend/emulate/core/functions.h"

static uint64_t shared_bytes_left(const struct CUkern_st *function, uint64_t per_block_bytes)
{
    per_block_bytes = min_u64(per_block_bytes, core.settings.arch.shared.max_per_block_bytes);
    return per_block_bytes - min_u64(per_block_bytes, machine_kernel_static_shared_bytes(function->kernel));
}

uint64_t function_max_dynamic_shared_bytes(const struct CUkern_st *function)
{
    return function->max_dynamic_shared_bytes >= 0 ? (uint64_t)function->max_dynamic_shared_bytes
                                                   : shared_bytes_left(function, DEFAULT_SHARED_BYTES);
}

uint32_t function_max_cluster_blocks(const struct CUkern_st *function)
{
    uint32_t most = (uint32_t)max_u64(core.settings.arch.cluster.max_blocks, 1);
    return function->allows_large_clusters ? most : (uint32_t)min_u64(most, PORTABLE_CLUSTER_BLOCKS);
}

int function_carveout_percent(const struct CUkern_st *function)
{
    enum cache_preference own = function->cache_preference;
    return occupancy_carveout_percent(&core.settings.arch, function->carveout_percent,
                                      own != PREFER_NOTHING ? own : device_settings.cache_preference);
}

enum status function_set_cluster_side(const struct CUkern_st *function, uint32_t *side, int value)
{
    RETURN_IF_REFUSED(check_range("a cluster's side", value, 0, INT_MAX));
    if (machine_kernel_info(function->kernel)->cluster[0] && *side != (uint32_t)value)
        return refuse(STATUS_NOT_PERMITTED, "__cluster_dims__ has fixed the kernel's cluster");
    return answer(side, (uint32_t)value);
}

enum status function_allow_shared_bytes(struct CUkern_st *function, int dynamic_bytes)
{
    uint64_t most_bytes = shared_bytes_left(function, UINT64_MAX);
    if (dynamic_bytes < 0 || (uint64_t)dynamic_bytes > most_bytes)
        return refuse(STATUS_INVALID_VALUE, "%s has %zu B of dynamic shared memory for this kernel, not %d B",
                      core.settings.arch.name, (size_t)most_bytes, dynamic_bytes);
    function->max_dynamic_shared_bytes = dynamic_bytes;
    return STATUS_OK;
}
