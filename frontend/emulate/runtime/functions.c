/* Kernels' attributes, and occupancy queries. */
#include "frontend/emulate/runtime/functions.h"

#include "archs/occupancy.h"
#include "frontend/emulate/runtime/launch.h"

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

uint32_t function_blocks_per_sm(const struct CUkern_st *function, uint64_t threads, uint64_t dynamic_shared_bytes,
                                struct error *cause)
{
    struct occupancy occupancy;
    struct block_demand demand = {(uint32_t)min_u64(threads, UINT32_MAX),
                                  machine_kernel_info(function->kernel)->registers,
                                  machine_kernel_static_shared_bytes(function->kernel) + dynamic_shared_bytes,
                                  machine_kernel_info(function->kernel)->barrier_count};
    if (dynamic_shared_bytes > function_max_dynamic_shared_bytes(function))
        return fail(cause, "it needs more shared memory than cudaFuncSetAttribute has allowed");
    bool fits = occupancy_of(&runtime.settings.arch, demand, function->carveout_percent, &occupancy, cause);
    return fits ? occupancy.blocks_per_sm : 0;
}

static int max_threads_per_block(const struct CUkern_st *function)
{
    struct error cause;
    uint32_t threads = runtime.settings.arch.sm.max_threads_per_block;
    while (threads > WARP_LANES && !function_blocks_per_sm(function, threads, 0, &cause))
        threads -= WARP_LANES;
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
        .nonPortableClusterSizeAllowed = function->allows_large_clusters,
    };
    return answer(attr, attributes);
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
        if (value < CARVEOUT_DEFAULT || value > 100)
            return refuse(cudaErrorInvalidValue, "a carve-out is a percentage, not %d", value);
        return answer(&function->carveout_percent, value);
    case cudaFuncAttributeRequiredClusterWidth:
        return answer(&function->cluster.x, (uint32_t)value);
    case cudaFuncAttributeRequiredClusterHeight:
        return answer(&function->cluster.y, (uint32_t)value);
    case cudaFuncAttributeRequiredClusterDepth:
        return answer(&function->cluster.z, (uint32_t)value);
    case cudaFuncAttributeNonPortableClusterSizeAllowed:
        return answer(&function->allows_large_clusters, value != 0);
    case cudaFuncAttributeClusterDimMustBeSet:
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
        return cudaSuccess;
    default:
        return refuse(cudaErrorInvalidValue, "there is no attribute %d", attr);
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
    static const int percents[] = {[cudaFuncCachePreferNone] = CARVEOUT_DEFAULT,
                                   [cudaFuncCachePreferShared] = 100,
                                   [cudaFuncCachePreferL1] = 0,
                                   [cudaFuncCachePreferEqual] = 50};
    if ((size_t)cacheConfig >= COUNT_OF(percents))
        return refuse(cudaErrorInvalidValue, "there is no cache preference %d", cacheConfig);
    return cudaFuncSetAttribute(func, cudaFuncAttributePreferredSharedMemoryCarveout, percents[cacheConfig]);
}

/* Banks have had one width since Maxwell. */
cudaError_t cudaFuncSetSharedMemConfig(const void *func, enum cudaSharedMemConfig config)
{
    RUNTIME_CALL;
    (void)config;
    return function_find(func) ? cudaSuccess : cudaErrorInvalidDeviceFunction;
}

cudaError_t cudaGetKernel(cudaKernel_t *kernelPtr, const void *entryFuncAddr)
{
    RUNTIME_CALL;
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

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, const void *func, int blockSize,
                                                          size_t dynamicSMemSize)
{
    RUNTIME_CALL;
    struct error cause;
    const struct CUkern_st *function = function_find(func);
    if (!function)
        return cudaErrorInvalidDeviceFunction;
    if (blockSize <= 0)
        return refuse(cudaErrorInvalidValue, "a block cannot have %d threads", blockSize);
    return answer(numBlocks, (int)function_blocks_per_sm(function, (uint64_t)blockSize, dynamicSMemSize, &cause));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *numBlocks, const void *func, int blockSize,
                                                                   size_t dynamicSMemSize, unsigned flags)
{
    (void)flags;
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(numBlocks, func, blockSize, dynamicSMemSize);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *dynamicSmemSize, const void *func, int numBlocks,
                                                      int blockSize)
{
    RUNTIME_CALL;
    struct error cause;
    const struct CUkern_st *function = function_find(func);
    if (!function)
        return cudaErrorInvalidDeviceFunction;
    if (numBlocks <= 0 || function_blocks_per_sm(function, (uint64_t)blockSize, 0, &cause) < (uint32_t)numBlocks)
        return refuse(cudaErrorInvalidValue, "an SM cannot hold %d blocks of %d threads", numBlocks, blockSize);
    uint64_t fitting = 0, too_many = function_max_dynamic_shared_bytes(function) + 1;
    while (too_many - fitting > 1) {
        uint64_t middle = (fitting + too_many) / 2;
        bool fits = function_blocks_per_sm(function, (uint64_t)blockSize, middle, &cause) >= (uint32_t)numBlocks;
        *(fits ? &fitting : &too_many) = middle;
    }
    return answer(dynamicSmemSize, fitting);
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *clusterSize, const void *func,
                                                 const cudaLaunchConfig_t *launchConfig)
{
    RUNTIME_CALL;
    (void)launchConfig;
    const struct CUkern_st *function = function_find(func);
    return function ? answer(clusterSize, (int)function_max_cluster_blocks(function)) : cudaErrorInvalidDeviceFunction;
}

/* A cluster lies within one GPC. */
cudaError_t cudaOccupancyMaxActiveClusters(int *numClusters, const void *func, const cudaLaunchConfig_t *launchConfig)
{
    RUNTIME_CALL;
    struct error cause;
    struct launch_request request;
    cudaError_t status = launch_describe(launchConfig, func, &request);
    if (status)
        return status;
    const struct arch_sm *sm = &runtime.settings.arch.sm;
    uint64_t per_sm = function_blocks_per_sm(request.function, dimensions_volume(request.block),
                                             request.dynamic_shared_bytes, &cause);
    uint64_t blocks = dimensions_volume(request.cluster),
             clusters = sm->gpc_sizes.count ? 0 : sm->count * per_sm / blocks;
    for (uint32_t i = 0; i < sm->gpc_sizes.count; i++)
        clusters += sm->gpc_sizes.items[i] * per_sm / blocks;
    return answer(numClusters, (int)clusters);
}
