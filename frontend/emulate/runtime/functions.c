/* Kernels' attributes. */
#include "frontend/emulate/runtime/functions.h"

#include "frontend/emulate/runtime/device.h"
#include "frontend/emulate/runtime/residency.h"

static uint64_t shared_bytes_left(const struct CUkern_st *function, uint64_t per_block_bytes)
{
    per_block_bytes = min_u64(per_block_bytes, runtime.settings.arch.shared.max_per_block_bytes);
    return per_block_bytes - min_u64(per_block_bytes, machine_kernel_static_shared_bytes(function->kernel));
}

uint64_t function_max_dynamic_shared_bytes(const struct CUkern_st *function)
{
    return function->max_dynamic_shared_bytes >= 0 ? (uint64_t)function->max_dynamic_shared_bytes
                                                   : shared_bytes_left(function, DEFAULT_SHARED_BYTES);
}

uint32_t function_max_cluster_blocks(const struct CUkern_st *function)
{
    uint32_t most = (uint32_t)max_u64(runtime.settings.arch.cluster.max_blocks, 1);
    return function->allows_large_clusters ? most : (uint32_t)min_u64(most, PORTABLE_CLUSTER_BLOCKS);
}

int function_carveout_percent(const struct CUkern_st *function)
{
    enum cache_preference own = (enum cache_preference)function->cache_preference;
    return occupancy_carveout_percent(&runtime.settings.arch, function->carveout_percent,
                                      own != PREFER_NOTHING ? own : device_cache_preference());
}

static int max_threads_per_block(const struct CUkern_st *function)
{
    struct error cause;
    struct launch_request request = launch_of_block(function, runtime.settings.arch.sm.max_threads_per_block, 0);
    while (request.block.x > WARP_LANES && !launch_blocks_per_sm(&request, &cause))
        request.block.x -= WARP_LANES;
    uint32_t threads = request.block.x;
    uint32_t bound = machine_kernel_info(function->kernel)->max_threads;
    return (int)(bound && bound < threads ? bound : threads);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func)
{
    RUNTIME_CALL;
    const struct CUkern_st *function = function_find(func);
    if (!function)
        return cudaErrorInvalidDeviceFunction;
    const struct cubin *cubin = machine_module_cubin(function->module->loaded);
    const struct cubin_section *constants = cubin_find_section(cubin, ".nv.constant3", "");
    const struct cubin_kernel *kernel = machine_kernel_info(function->kernel);
    struct cudaFuncAttributes attributes = {
        .sharedSizeBytes = machine_kernel_static_shared_bytes(function->kernel),
        .constSizeBytes = constants ? constants->bytes : 0,
        .localSizeBytes = kernel->stack_bytes,
        .maxThreadsPerBlock = max_threads_per_block(function),
        .numRegs = (int)kernel->registers,
        .ptxVersion = (int)function->module->virtual_sm,
        .binaryVersion = (int)cubin->target_sm,
        .maxDynamicSharedSizeBytes = (int)function_max_dynamic_shared_bytes(function),
        .preferredShmemCarveout = function->carveout_percent,
        .clusterDimMustBeSet = kernel->cluster[0] != 0,
        .requiredClusterWidth = (int)function->cluster.x,
        .requiredClusterHeight = (int)function->cluster.y,
        .requiredClusterDepth = (int)function->cluster.z,
        .clusterSchedulingPolicyPreference = function->cluster_policy,
        .nonPortableClusterSizeAllowed = function->allows_large_clusters,
    };
    return answer(attr, attributes);
}

static cudaError_t set_cluster_side(const struct CUkern_st *function, uint32_t *side, int value)
{
    RETURN_IF_REFUSED(check_range("a cluster's side", value, 0, INT_MAX));
    if (machine_kernel_info(function->kernel)->cluster[0] && *side != (uint32_t)value)
        return refuse(cudaErrorNotPermitted, "__cluster_dims__ has fixed the kernel's cluster");
    return answer(side, (uint32_t)value);
}

cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value)
{
    RUNTIME_CALL;
    struct CUkern_st *function = function_find(func);
    if (!function)
        return cudaErrorInvalidDeviceFunction;
    uint64_t most_bytes = shared_bytes_left(function, UINT64_MAX);
    switch (attr) {
    case cudaFuncAttributeMaxDynamicSharedMemorySize:
        if (value < 0 || (uint64_t)value > most_bytes)
            return refuse(cudaErrorInvalidValue, "%s has %zu B of dynamic shared memory for this kernel, not %d B",
                          runtime.settings.arch.name, (size_t)most_bytes, value);
        return answer(&function->max_dynamic_shared_bytes, value);
    case cudaFuncAttributePreferredSharedMemoryCarveout:
        RETURN_IF_REFUSED(check_range("a carve-out's percentage", value, CARVEOUT_DEFAULT, 100));
        return answer(&function->carveout_percent, value);
    case cudaFuncAttributeRequiredClusterWidth:
        return set_cluster_side(function, &function->cluster.x, value);
    case cudaFuncAttributeRequiredClusterHeight:
        return set_cluster_side(function, &function->cluster.y, value);
    case cudaFuncAttributeRequiredClusterDepth:
        return set_cluster_side(function, &function->cluster.z, value);
    case cudaFuncAttributeNonPortableClusterSizeAllowed:
        return answer(&function->allows_large_clusters, value);
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
        RETURN_IF_REFUSED(check_range("a scheduling policy", value, 0, cudaClusterSchedulingPolicyLoadBalancing));
        return answer(&function->cluster_policy, value);
    default:
        return refuse(cudaErrorInvalidValue, "attribute %d cannot be set", attr);
    }
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attr, int value, int device)
{
    RUNTIME_CALL;
    cudaError_t status = cudaSetDevice(device);
    return status ? status : cudaFuncSetAttribute(kernel, attr, value);
}

cudaError_t cudaFuncSetCacheConfig(const void *func, enum cudaFuncCache cacheConfig)
{
    RUNTIME_CALL;
    struct CUkern_st *function = function_find(func);
    if (!function)
        return cudaErrorInvalidDeviceFunction;
    RETURN_IF_REFUSED(check_range("a cache preference", (int)cacheConfig, 0, cudaFuncCachePreferEqual));
    return answer(&function->cache_preference, cacheConfig);
}

/* Banks have had one width since Maxwell. */
cudaError_t cudaFuncSetSharedMemConfig(const void *func, enum cudaSharedMemConfig config)
{
    RUNTIME_CALL;
    return function_find(func) ? check_range("a bank size", (int)config, 0, cudaSharedMemBankSizeEightByte)
                               : cudaErrorInvalidDeviceFunction;
}

cudaError_t cudaGetKernel(cudaKernel_t *kernelPtr, const void *entryFuncAddr)
{
    RUNTIME_ENTRY;
    struct CUkern_st *function = function_find(entryFuncAddr);
    return function ? answer(kernelPtr, function) : cudaErrorInvalidDeviceFunction;
}

cudaError_t cudaFuncGetName(const char **name, const void *func)
{
    RUNTIME_CALL;
    const struct CUkern_st *function = function_find(func);
    return function ? answer(name, function->name) : cudaErrorInvalidDeviceFunction;
}

cudaError_t cudaFuncGetParamInfo(const void *func, size_t paramIndex, size_t *paramOffset, size_t *paramSize)
{
    RUNTIME_CALL;
    const struct CUkern_st *function = function_find(func);
    if (!function)
        return cudaErrorInvalidDeviceFunction;
    const struct cubin_kernel *kernel = machine_kernel_info(function->kernel);
    if (paramIndex >= kernel->parameter_count)
        return refuse(cudaErrorInvalidValue, "the kernel has only %u parameters", kernel->parameter_count);
    if (paramSize)
        *paramSize = kernel->parameters[paramIndex].bytes;
    return answer(paramOffset, kernel->parameters[paramIndex].offset_bytes);
}
