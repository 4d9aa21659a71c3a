/* The driver's calls hand these structs and numbers to their twins unchanged. This file fails to compile if they
 * differ. */
#include "frontend/emulate/core/mappings.h"
#include "frontend/emulate/driver/api.h"

#define SAME(own, theirs) _Static_assert((int)(own) == (int)(theirs), #own " must equal " #theirs)
/* Two structs of one size whose fields come in the same order agree if the last that matters does. */
#define ALIKE(own, own_field, theirs, their_field) \
    SAME(sizeof(own), sizeof(theirs));             \
    SAME(offsetof(own, own_field), offsetof(theirs, their_field))

ALIKE(CUlaunchAttribute, value, cudaLaunchAttribute, val);
ALIKE(CUaccessPolicyWindow, missProp, struct cudaAccessPolicyWindow, missProp);
ALIKE(CUgraphEdgeData, type, cudaGraphEdgeData, type);
ALIKE(CUmemPoolProps, maxSize, struct cudaMemPoolProps, maxSize);
ALIKE(CUmemAccessDesc, flags, struct cudaMemAccessDesc, flags);
ALIKE(CUmemcpyAttributes, flags, struct cudaMemcpyAttributes, flags);
ALIKE(CUDA_MEMSET_NODE_PARAMS, height, struct cudaMemsetParams, height);
ALIKE(CUDA_HOST_NODE_PARAMS, userData, struct cudaHostNodeParams, userData);
ALIKE(CUDA_MEM_ALLOC_NODE_PARAMS, dptr, struct cudaMemAllocNodeParams, dptr);
ALIKE(CUDA_GRAPH_INSTANTIATE_PARAMS, result_out, cudaGraphInstantiateParams, result_out);
ALIKE(CUgraphExecUpdateResultInfo, errorFromNode, cudaGraphExecUpdateResultInfo, errorFromNode);
ALIKE(CUgraphNodeParams, kernel.extra, struct cudaGraphNodeParams, kernel.extra);
ALIKE(CUgraphNodeParams, memset.height, struct cudaGraphNodeParams, memset.height);
ALIKE(CUgraphNodeParams, alloc.dptr, struct cudaGraphNodeParams, alloc.dptr);

SAME(CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID, cudaDevAttrHostNumaId);
SAME(CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE, cudaFuncAttributeClusterSchedulingPolicyPreference);
SAME(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, cudaFuncAttributeMaxDynamicSharedMemorySize);
SAME(CU_FUNC_CACHE_PREFER_EQUAL, cudaFuncCachePreferEqual);
SAME(CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, cudaLaunchAttributePreferredSharedMemoryCarveout);
SAME(CU_LIMIT_PERSISTING_L2_CACHE_SIZE, cudaLimitPersistingL2CacheSize);
SAME(CU_MEMPOOL_ATTR_USED_MEM_HIGH, cudaMemPoolAttrUsedMemHigh);
SAME(CU_GRAPH_NODE_TYPE_MEM_FREE, cudaGraphNodeTypeMemFree);
SAME(CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH, cudaGraphMemAttrReservedMemHigh);
SAME(CU_JIT_CACHE_MODE, cudaJitCacheMode);
SAME(CU_MEMORYTYPE_DEVICE, cudaMemoryTypeDevice);
SAME(CU_MEM_ACCESS_FLAGS_PROT_READ, ACCESS_READ);
SAME(CU_MEM_ACCESS_FLAGS_PROT_READWRITE, ACCESS_READ_WRITE);
SAME(CUDA_ERROR_ASSERT, cudaErrorAssert);
SAME(CUDA_ERROR_INVALID_CONTEXT, cudaErrorDeviceUninitialized);
SAME(CUDA_ERROR_NOT_FOUND, cudaErrorSymbolNotFound);
