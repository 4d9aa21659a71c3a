/* The cudaOccupancy family. */
#include "frontend/emulate/core/launch_check.h"
#include "frontend/emulate/core/modules.h"
#include "frontend/emulate/core/residency.h"
#include "frontend/emulate/runtime/launch.h"

static enum status count_blocks(const struct CUkern_st *function, int threads, size_t dynamic_shared_bytes, int *blocks)
{
    struct error cause;
    if (!function)
        return STATUS_INVALID_FUNCTION;
    if (threads <= 0)
        return refuse(STATUS_INVALID_VALUE, "a block cannot have %d threads", threads);
    struct launch_request request = launch_of_block(function, (uint32_t)threads, dynamic_shared_bytes);
    return answer(blocks, (int)launch_blocks_per_sm(&request, &cause));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *numBlocks, const void *func, int blockSize,
                                                                   size_t dynamicSMemSize, unsigned flags)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(check_flags(flags, cudaOccupancyDisableCachingOverride));
    return reply(count_blocks(function_find(func), blockSize, dynamicSMemSize, numBlocks));
}

CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, const void *func, int blockSize,
                                                   size_t dynamicSMemSize),
     count_blocks(function_find(func), blockSize, dynamicSMemSize, numBlocks))

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *dynamicSmemSize, const void *func, int numBlocks,
                                                      int blockSize)
{
    RUNTIME_CALL;
    int most_blocks = 0;
    const struct CUkern_st *function = function_find(func);
    REPLY_IF_REFUSED(count_blocks(function, blockSize, 0, &most_blocks));
    if (numBlocks <= 0 || numBlocks > most_blocks)
        return reply(refuse(STATUS_INVALID_VALUE, "an SM cannot hold %d blocks of %d threads", numBlocks, blockSize));
    uint64_t bytes =
        occupancy_dynamic_shared_bytes(&core.settings.arch, machine_kernel_static_shared_bytes(function->kernel),
                                       function_carveout_percent(function), (uint32_t)numBlocks);
    return reply(answer(dynamicSmemSize, min_u64(bytes, function_max_dynamic_shared_bytes(function))));
}

static enum status describe(const cudaLaunchConfig_t *config, const void *function, struct launch_request *request)
{
    RETURN_IF_REFUSED(launch_describe(config, function, request));
    if (!dimensions_volume(request->grid) || !dimensions_volume(request->block))
        return refuse(STATUS_INVALID_VALUE, "the grid or the block is empty");
    return STATUS_OK;
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *clusterSize, const void *func,
                                                 const cudaLaunchConfig_t *launchConfig)
{
    RUNTIME_CALL;
    struct launch_request request;
    REPLY_IF_REFUSED(describe(launchConfig, func, &request));
    request.cluster = (struct dimensions){function_max_cluster_blocks(request.function), 1, 1};
    while (request.cluster.x && !launch_resident_clusters(&request))
        request.cluster.x--;
    return reply(answer(clusterSize, (int)request.cluster.x));
}

cudaError_t cudaOccupancyMaxActiveClusters(int *numClusters, const void *func, const cudaLaunchConfig_t *launchConfig)
{
    RUNTIME_CALL;
    struct error cause;
    struct launch_request request;
    REPLY_IF_REFUSED(describe(launchConfig, func, &request));
    uint32_t most_blocks = function_max_cluster_blocks(request.function);
    /* For a kernel that allows large clusters, the driver counts even those that it would not launch. */
    most_blocks = most_blocks > PORTABLE_CLUSTER_BLOCKS ? core.settings.arch.sm.count : most_blocks;
    enum status status = launch_check_cluster(&request, most_blocks, &cause);
    return reply(status ? refuse(status, "%s", cause.message)
                        : answer(numClusters, (int)launch_resident_clusters(&request)));
}
