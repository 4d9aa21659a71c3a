/* The driver and CUPTI, opened at run time: the program may have brought its own CUPTI, and the one that this library
 * was built with may be absent, or too new for the driver. */
#ifndef FRONTEND_CAPTURE_INJECT_LIBRARIES_H
#define FRONTEND_CAPTURE_INJECT_LIBRARIES_H

#include "common/error.h"

#include <cupti.h>

/* clang-format off */
#define DRIVER_FUNCTIONS(X) \
    X(cuArray3DGetDescriptor) X(cuCtxGetCacheConfig) X(cuCtxGetDevice) X(cuCtxGetId) X(cuCtxPopCurrent) \
    X(cuCtxPushCurrent) X(cuDeviceGetAttribute) X(cuDeviceGetName) X(cuDeviceGetUuid_v2) X(cuDriverGetVersion) \
    X(cuEventRecord) X(cuFuncGetAttribute) X(cuFuncGetModule) X(cuFuncGetName) X(cuFuncGetParamInfo) X(cuFuncLoad) \
    X(cuFuncSetAttribute) X(cuGetErrorName) X(cuGraphChildGraphNodeGetGraph) X(cuGraphClone) X(cuGraphCreate) \
    X(cuGraphDestroy) X(cuGraphEventRecordNodeGetEvent) X(cuGraphEventWaitNodeGetEvent) X(cuGraphGetEdges_v2) \
    X(cuGraphGetNodes) X(cuGraphHostNodeGetParams) X(cuGraphInstantiateWithFlags) X(cuGraphKernelNodeGetAttribute) \
    X(cuGraphKernelNodeGetParams) X(cuGraphKernelNodeSetParams) X(cuGraphMemcpyNodeGetParams) \
    X(cuGraphMemsetNodeGetParams) X(cuGraphNodeFindInClone) X(cuGraphNodeGetType) X(cuKernelGetFunction) \
    X(cuKernelGetName) X(cuLaunchHostFunc) X(cuLaunchKernelEx) X(cuMemAlloc) X(cuMemcpy3DAsync) X(cuMemcpyDtoDAsync) \
    X(cuMemHostAlloc) X(cuMemHostGetDevicePointer) X(cuMemsetD2D16Async) X(cuMemsetD2D32Async) X(cuMemsetD2D8Async) \
    X(cuMemsetD8Async) X(cuModuleGetFunction) X(cuModuleGetGlobal) X(cuModuleLoadData) X(cuModuleUnload) \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuPointerGetAttribute) X(cuStreamGetAttribute) X(cuStreamGetCtx) \
    X(cuStreamGetFlags) X(cuStreamGetGreenCtx) X(cuStreamGetId) X(cuStreamGetPriority) X(cuStreamIsCapturing) \
    X(cuStreamSynchronize) X(cuStreamWaitEvent) X(cuThreadExchangeStreamCaptureMode)
#define CUPTI_FUNCTIONS(X) \
    X(cuptiActivityEnable) X(cuptiActivityFlushAll) X(cuptiActivityGetNextRecord) \
    X(cuptiActivityGetNumDroppedRecords) X(cuptiActivityRegisterCallbacks) X(cuptiEnableCallback) \
    X(cuptiGetCallbackName) X(cuptiGetResultString) X(cuptiGetVersion) X(cuptiSubscribe)
/* clang-format on */

#define DECLARE_POINTER(name) __typeof__(name) *(name);
extern struct cuda_functions {
    DRIVER_FUNCTIONS(DECLARE_POINTER)
    CUPTI_FUNCTIONS(DECLARE_POINTER)
} cuda;

bool libraries_open(struct error *error);

/* Their CUDA releases, as cuda.h numbers them. */
unsigned driver_release(void);
unsigned cupti_release(void);

/* False, with an error, unless the result is success. `action` follows "cannot". */
bool driver_did(CUresult result, const char *action, struct error *error);
bool cupti_did(CUptiResult result, struct error *error);

#endif
