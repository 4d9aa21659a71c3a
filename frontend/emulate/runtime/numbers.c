/* CUDA's runtime API and its driver API give most kinds and flags the same numbers. The core has those numbers too, so
 * that they pass through unchanged, and this file fails to compile if one differs. */
#include "frontend/emulate/core/events.h"
#include "frontend/emulate/core/executable.h"
#include "frontend/emulate/core/limits.h"
#include "frontend/emulate/core/memory.h"
#include "frontend/emulate/core/submit.h"
#include "frontend/emulate/runtime/api.h"

#define SAME(own, theirs) _Static_assert((int)(own) == (int)(theirs), #own " must equal " #theirs)

SAME(WORK_KERNEL, cudaGraphNodeTypeKernel);
SAME(WORK_COPY, cudaGraphNodeTypeMemcpy);
SAME(WORK_MEMSET, cudaGraphNodeTypeMemset);
SAME(WORK_HOST, cudaGraphNodeTypeHost);
SAME(WORK_GRAPH, cudaGraphNodeTypeGraph);
SAME(WORK_EMPTY, cudaGraphNodeTypeEmpty);
SAME(WORK_WAIT_EVENT, cudaGraphNodeTypeWaitEvent);
SAME(WORK_RECORD_EVENT, cudaGraphNodeTypeEventRecord);
SAME(WORK_ALLOCATE, cudaGraphNodeTypeMemAlloc);
SAME(WORK_FREE, cudaGraphNodeTypeMemFree);
SAME(MEMORY_UNREGISTERED, cudaMemoryTypeUnregistered);
SAME(MEMORY_HOST, cudaMemoryTypeHost);
SAME(MEMORY_DEVICE, cudaMemoryTypeDevice);
SAME(MEMORY_MANAGED, cudaMemoryTypeManaged);
SAME(HOST_TO_HOST, cudaMemcpyHostToHost);
SAME(HOST_TO_DEVICE, cudaMemcpyHostToDevice);
SAME(DEVICE_TO_HOST, cudaMemcpyDeviceToHost);
SAME(DEVICE_TO_DEVICE, cudaMemcpyDeviceToDevice);
SAME(ANY_DIRECTION, cudaMemcpyDefault);
SAME(LIMIT_STACK, cudaLimitStackSize);
SAME(LIMIT_PRINTF_BUFFER, cudaLimitPrintfFifoSize);
SAME(LIMIT_HEAP, cudaLimitMallocHeapSize);
SAME(LIMIT_SYNC_DEPTH, cudaLimitDevRuntimeSyncDepth);
SAME(LIMIT_PENDING_LAUNCHES, cudaLimitDevRuntimePendingLaunchCount);
SAME(LIMIT_L2_FETCH, cudaLimitMaxL2FetchGranularity);
SAME(LIMIT_PERSISTING_L2, cudaLimitPersistingL2CacheSize);
SAME(CAPTURE_GLOBAL, cudaStreamCaptureModeGlobal);
SAME(CAPTURE_RELAXED, cudaStreamCaptureModeRelaxed);
SAME(STREAM_NON_BLOCKING, cudaStreamNonBlocking);
SAME(EVENT_BLOCKING_SYNC, cudaEventBlockingSync);
SAME(EVENT_UNTIMED, cudaEventDisableTiming);
SAME(EVENT_INTERPROCESS, cudaEventInterprocess);
SAME(EVENT_EXTERNAL, cudaEventRecordExternal);
SAME(DEVICE_SYNC_MEMOPS, cudaDeviceSyncMemops);
SAME(ATTACH_GLOBAL, cudaMemAttachGlobal);
SAME(ATTACH_HOST, cudaMemAttachHost);
SAME(HOST_PORTABLE, cudaHostRegisterPortable);
SAME(HOST_MAPPED, cudaHostRegisterMapped);
SAME(HOST_MAPPED, cudaHostAllocMapped);
SAME(HOST_IO_MEMORY, cudaHostRegisterIoMemory);
SAME(HOST_READ_ONLY, cudaHostRegisterReadOnly);
SAME(CLUSTER_LOAD_BALANCING, cudaClusterSchedulingPolicyLoadBalancing);
SAME(EDGE_PROGRAMMATIC, cudaGraphDependencyTypeProgrammatic);
SAME(GRAPH_FREES_ON_LAUNCH, cudaGraphInstantiateFlagAutoFreeOnLaunch);
SAME(GRAPH_FOR_DEVICE, cudaGraphInstantiateFlagDeviceLaunch);
SAME(GRAPH_USES_NODE_PRIORITIES, cudaGraphInstantiateFlagUseNodePriority);
SAME(UPDATE_POSSIBLE, cudaGraphExecUpdateSuccess);
SAME(UPDATE_TOPOLOGY_CHANGED, cudaGraphExecUpdateErrorTopologyChanged);
SAME(UPDATE_KIND_CHANGED, cudaGraphExecUpdateErrorNodeTypeChanged);
SAME(UPDATE_PARAMETERS_CHANGED, cudaGraphExecUpdateErrorParametersChanged);
SAME(UPDATE_ATTRIBUTES_CHANGED, cudaGraphExecUpdateErrorAttributesChanged);

SAME(sizeof(struct edge_data), sizeof(cudaGraphEdgeData));
SAME(offsetof(struct edge_data, type), offsetof(cudaGraphEdgeData, type));
