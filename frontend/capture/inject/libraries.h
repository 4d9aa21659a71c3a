/* The driver and CUPTI, opened at run time: the program may have brought its own CUPTI, and the one that this library
 * was built with may be elsewhere on this machine. */
#ifndef FRONTEND_CAPTURE_INJECT_LIBRARIES_H
#define FRONTEND_CAPTURE_INJECT_LIBRARIES_H

#include "common/error.h"

#include <cupti.h>

/* clang-format off */
#define DRIVER_FUNCTIONS(X) \
    X(cuCtxGetCurrent) X(cuCtxGetDevice) X(cuDeviceGetName) X(cuFuncGetAttribute) X(cuFuncGetModule) \
    X(cuFuncGetName) X(cuFuncLoad) X(cuFuncSetAttribute) X(cuGetErrorName) X(cuKernelGetFunction) X(cuLaunchKernelEx) \
    X(cuMemAlloc) X(cuMemcpyDtoDAsync) X(cuMemHostAlloc) X(cuMemHostGetDevicePointer) X(cuMemsetD8Async) \
    X(cuModuleGetFunction) X(cuModuleGetGlobal) X(cuModuleLoadData) X(cuModuleUnload) X(cuPointerGetAttribute) \
    X(cuStreamGetFlags) X(cuStreamGetId) X(cuStreamIsCapturing) X(cuStreamSynchronize) \
    X(cuThreadExchangeStreamCaptureMode) X(cuEventRecord) X(cuStreamWaitEvent) X(cuLaunchHostFunc) X(cuMemcpy3DAsync) \
    X(cuMemsetD2D8Async) X(cuMemsetD2D16Async) X(cuMemsetD2D32Async) X(cuGraphChildGraphNodeGetGraph) X(cuGraphClone) \
    X(cuGraphCreate) X(cuGraphDestroy) X(cuGraphEventRecordNodeGetEvent) X(cuGraphEventWaitNodeGetEvent) \
    X(cuGraphGetEdges) X(cuGraphGetNodes) X(cuGraphHostNodeGetParams) X(cuGraphInstantiateWithFlags) \
    X(cuGraphKernelNodeGetAttribute) X(cuGraphKernelNodeGetParams) X(cuGraphKernelNodeSetParams) \
    X(cuGraphMemcpyNodeGetParams) X(cuGraphMemcpyNodeSetParams) X(cuGraphMemsetNodeGetParams) \
    X(cuGraphMemsetNodeSetParams) X(cuGraphNodeFindInClone) X(cuGraphNodeGetType) X(cuGraphNodeSetParams) \
    X(cuGraphHostNodeSetParams) X(cuGraphExecDestroy)
#define CUPTI_FUNCTIONS(X) \
    X(cuptiActivityEnable) X(cuptiActivityFlushAll) X(cuptiActivityGetNextRecord) X(cuptiActivityRegisterCallbacks) \
    X(cuptiEnableCallback) X(cuptiGetResultString) X(cuptiSubscribe)
/* clang-format on */

#define DECLARE_POINTER(name) __typeof__(name) *(name);
extern struct cuda_functions {
    DRIVER_FUNCTIONS(DECLARE_POINTER)
    CUPTI_FUNCTIONS(DECLARE_POINTER)
} cuda;

bool libraries_open(struct error *error);

/* False, with an error, unless the result is success. `action` follows "cannot". */
bool driver_did(CUresult result, const char *action, struct error *error);
bool cupti_did(CUptiResult result, struct error *error);

#endif
