/* Kernels' attributes. */
#include "frontend/emulate/core/modules.h"
#include "frontend/emulate/core/residency.h"
#include "frontend/emulate/runtime/api.h"

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func)
{
    RUNTIME_CALL;
    const struct CUkern_st *function = function_find(func);
    if (!function)
        return reply(STATUS_INVALID_FUNCTION);
    const struct cubin *cubin = machine_module_cubin(function->module->loaded);
    const struct cubin_section *constants = cubin_find_section(cubin, ".nv.constant3", "");
    const struct cubin_kernel *kernel = machine_kernel_info(function->kernel);
    struct cudaFuncAttributes attributes = {
        .sharedSizeBytes = machine_kernel_static_shared_bytes(function->kernel),
        .constSizeBytes = constants ? constants->bytes : 0,
        .localSizeBytes = kernel->stack_bytes,
        .maxThreadsPerBlock = function_max_threads(function),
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
    return reply(answer(attr, attributes));
}

cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value)
{
    RUNTIME_CALL;
    struct CUkern_st *function = function_find(func);
    if (!function)
        return reply(STATUS_INVALID_FUNCTION);
    switch (attr) {
    case cudaFuncAttributeMaxDynamicSharedMemorySize:
        return reply(function_allow_shared_bytes(function, value));
    case cudaFuncAttributePreferredSharedMemoryCarveout:
        REPLY_IF_REFUSED(check_range("a carve-out's percentage", value, CARVEOUT_DEFAULT, 100));
        return reply(answer(&function->carveout_percent, value));
    case cudaFuncAttributeRequiredClusterWidth:
        return reply(function_set_cluster_side(function, &function->cluster.x, value));
    case cudaFuncAttributeRequiredClusterHeight:
        return reply(function_set_cluster_side(function, &function->cluster.y, value));
    case cudaFuncAttributeRequiredClusterDepth:
        return reply(function_set_cluster_side(function, &function->cluster.z, value));
    case cudaFuncAttributeNonPortableClusterSizeAllowed:
        return reply(answer(&function->allows_large_clusters, value));
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
        REPLY_IF_REFUSED(check_range("a scheduling policy", value, 0, cudaClusterSchedulingPolicyLoadBalancing));
        return reply(answer(&function->cluster_policy, value));
    default:
        return reply(refuse(STATUS_INVALID_VALUE, "attribute %d cannot be set", attr));
    }
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attr, int value, int device)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(device_check(device));
    return cudaFuncSetAttribute(kernel, attr, value);
}

cudaError_t cudaFuncSetCacheConfig(const void *func, enum cudaFuncCache cacheConfig)
{
    RUNTIME_CALL;
    struct CUkern_st *function = function_find(func);
    if (!function)
        return reply(STATUS_INVALID_FUNCTION);
    REPLY_IF_REFUSED(check_range("a cache preference", (int)cacheConfig, 0, cudaFuncCachePreferEqual));
    return reply(answer(&function->cache_preference, (enum cache_preference)cacheConfig));
}

/* Banks have had one width since Maxwell. */
CALL(cudaFuncSetSharedMemConfig(const void *func, enum cudaSharedMemConfig config),
     function_find(func) ? check_range("a bank size", (int)config, 0, cudaSharedMemBankSizeEightByte)
                         : STATUS_INVALID_FUNCTION)

cudaError_t cudaGetKernel(cudaKernel_t *kernelPtr, const void *entryFuncAddr)
{
    RUNTIME_ENTRY;
    struct CUkern_st *function = function_find(entryFuncAddr);
    return reply(function ? answer(kernelPtr, function) : STATUS_INVALID_FUNCTION);
}

CALL(cudaGetFuncBySymbol(cudaFunction_t *functionPtr, const void *symbolPtr),
     status_of_code(cudaGetKernel((cudaKernel_t *)functionPtr, symbolPtr)))

cudaError_t cudaFuncGetName(const char **name, const void *func)
{
    RUNTIME_CALL;
    const struct CUkern_st *function = function_find(func);
    return reply(function ? answer(name, function->name) : STATUS_INVALID_FUNCTION);
}

cudaError_t cudaFuncGetParamInfo(const void *func, size_t paramIndex, size_t *paramOffset, size_t *paramSize)
{
    RUNTIME_CALL;
    const struct CUkern_st *function = function_find(func);
    if (!function)
        return reply(STATUS_INVALID_FUNCTION);
    const struct cubin_kernel *kernel = machine_kernel_info(function->kernel);
    if (paramIndex >= kernel->parameter_count)
        return reply(refuse(STATUS_INVALID_VALUE, "the kernel has only %u parameters", kernel->parameter_count));
    if (paramSize)
        *paramSize = kernel->parameters[paramIndex].bytes;
    return reply(answer(paramOffset, kernel->parameters[paramIndex].offset_bytes));
}
