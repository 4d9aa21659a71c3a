/* Functions and kernels: their attributes, and their occupancy. */
#include "frontend/emulate/core/modules.h"
#include "frontend/emulate/core/residency.h"
#include "frontend/emulate/driver/api.h"

static enum status get_attribute(int *value, CUfunction_attribute attribute, const void *function)
{
    struct cudaFuncAttributes all;
    RETURN_IF_REFUSED(twin(cudaFuncGetAttributes(&all, function)));
    const int values[] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = all.maxThreadsPerBlock,
        [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)all.sharedSizeBytes,
        [CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] = (int)all.constSizeBytes,
        [CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = (int)all.localSizeBytes,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = all.numRegs,
        [CU_FUNC_ATTRIBUTE_PTX_VERSION] = all.ptxVersion,
        [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = all.binaryVersion,
        [CU_FUNC_ATTRIBUTE_CACHE_MODE_CA] = all.cacheModeCA,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = all.maxDynamicSharedSizeBytes,
        [CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = all.preferredShmemCarveout,
        [CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET] = all.clusterDimMustBeSet,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH] = all.requiredClusterWidth,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT] = all.requiredClusterHeight,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH] = all.requiredClusterDepth,
        [CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED] = all.nonPortableClusterSizeAllowed,
        [CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE] = all.clusterSchedulingPolicyPreference,
    };
    RETURN_IF_REFUSED(check_range("an attribute", (int)attribute, 0, (int)COUNT_OF(values) - 1));
    return answer(value, values[attribute]);
}

static enum status get_module(void **module, const void *handle)
{
    const struct CUkern_st *function = function_find(handle);
    return function ? answer(module, function->module) : STATUS_INVALID_FUNCTION;
}

DRIVER_CALL(cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc),
            get_attribute(pi, attrib, hfunc))
DRIVER_CALL(cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value),
            twin(cudaFuncSetAttribute(hfunc, (enum cudaFuncAttribute)attrib, value)))
DRIVER_CALL(cuFuncSetCacheConfig(CUfunction hfunc, CUfunc_cache config),
            twin(cudaFuncSetCacheConfig(hfunc, (enum cudaFuncCache)config)))
DRIVER_CALL(cuFuncSetSharedMemConfig(CUfunction hfunc, CUsharedconfig config),
            function_find(hfunc) ? check_range("a bank size", (int)config, 0, CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE)
                                 : STATUS_INVALID_FUNCTION)
DRIVER_CALL(cuFuncGetModule(CUmodule *hmod, CUfunction hfunc), get_module((void **)hmod, hfunc))
DRIVER_CALL(cuFuncGetName(const char **name, CUfunction hfunc), twin(cudaFuncGetName(name, hfunc)))
DRIVER_CALL(cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset, size_t *paramSize),
            twin(cudaFuncGetParamInfo(func, paramIndex, paramOffset, paramSize)))
DRIVER_CALL(cuFuncIsLoaded(CUfunctionLoadingState *state, CUfunction function),
            function_find(function) ? answer(state, CU_FUNCTION_LOADING_STATE_LOADED) : STATUS_INVALID_FUNCTION)
DRIVER_CALL(cuFuncLoad(CUfunction function), function_find(function) ? STATUS_OK : STATUS_INVALID_FUNCTION)

DRIVER_CALL(cuKernelGetFunction(CUfunction *pFunc, CUkernel kernel), twin(cudaGetKernel((CUkernel *)pFunc, kernel)))
DEVICE_CALL(cuKernelGetLibrary(CUlibrary *pLib, CUkernel kernel), get_module((void **)pLib, kernel))
DEVICE_CALL(cuKernelGetAttribute(int *pi, CUfunction_attribute attrib, CUkernel kernel, CUdevice dev),
            dev ? device_check(dev) : get_attribute(pi, attrib, kernel))
DEVICE_CALL(cuKernelSetAttribute(CUfunction_attribute attrib, int val, CUkernel kernel, CUdevice dev),
            twin(cudaKernelSetAttributeForDevice(kernel, (enum cudaFuncAttribute)attrib, val, dev)))
DEVICE_CALL(cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice dev),
            dev ? device_check(dev) : twin(cudaFuncSetCacheConfig(kernel, (enum cudaFuncCache)config)))
DEVICE_CALL(cuKernelGetName(const char **name, CUkernel hfunc), twin(cudaFuncGetName(name, hfunc)))
DEVICE_CALL(cuKernelGetParamInfo(CUkernel kernel, size_t paramIndex, size_t *paramOffset, size_t *paramSize),
            twin(cudaFuncGetParamInfo(kernel, paramIndex, paramOffset, paramSize)))

/* The largest block among those that put the most threads on an SM, and how many such blocks fill the GPU. */
static enum status suggest_block(int *grid_blocks, int *block_threads, CUfunction handle,
                                 CUoccupancyB2DSize shared_bytes_of, size_t shared_bytes, int limit, unsigned flags)
{
    const struct CUkern_st *function = function_find(handle);
    if (!function)
        return STATUS_INVALID_FUNCTION;
    RETURN_IF_REFUSED(check_range("the limit of a block's size", limit, 0, INT_MAX));
    int most = function_max_threads(function), best_threads = 0, best_blocks = 0;
    most = limit && limit < most ? limit : most;
    for (int size = (int)round_up((uint64_t)most, WARP_LANES); size > 0; size -= WARP_LANES) {
        int threads = size < most ? size : most, blocks;
        RETURN_IF_REFUSED(twin(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
            &blocks, function, threads, shared_bytes_of ? shared_bytes_of(threads) : shared_bytes, flags)));
        if (blocks * threads > best_blocks * best_threads) {
            best_blocks = blocks;
            best_threads = threads;
        }
    }
    RETURN_IF_REFUSED(answer(grid_blocks, best_blocks * (int)core.settings.arch.sm.count));
    return answer(block_threads, best_threads);
}

DRIVER_CALL(cuOccupancyMaxPotentialBlockSize(int *minGridSize, int *blockSize, CUfunction func,
                                             CUoccupancyB2DSize blockSizeToDynamicSMemSize, size_t dynamicSMemSize,
                                             int blockSizeLimit),
            suggest_block(minGridSize, blockSize, func, blockSizeToDynamicSMemSize, dynamicSMemSize, blockSizeLimit, 0))
DRIVER_CALL(cuOccupancyMaxPotentialBlockSizeWithFlags(int *minGridSize, int *blockSize, CUfunction func,
                                                      CUoccupancyB2DSize blockSizeToDynamicSMemSize,
                                                      size_t dynamicSMemSize, int blockSizeLimit, unsigned flags),
            suggest_block(minGridSize, blockSize, func, blockSizeToDynamicSMemSize, dynamicSMemSize, blockSizeLimit,
                          flags))
DRIVER_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                        size_t dynamicSMemSize),
            twin(cudaOccupancyMaxActiveBlocksPerMultiprocessor(numBlocks, func, blockSize, dynamicSMemSize)))
DRIVER_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *numBlocks, CUfunction func, int blockSize,
                                                                 size_t dynamicSMemSize, unsigned flags),
            twin(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(numBlocks, func, blockSize, dynamicSMemSize,
                                                                        flags)))
DRIVER_CALL(cuOccupancyAvailableDynamicSMemPerBlock(size_t *dynamicSmemSize, CUfunction func, int numBlocks,
                                                    int blockSize),
            twin(cudaOccupancyAvailableDynamicSMemPerBlock(dynamicSmemSize, func, numBlocks, blockSize)))
