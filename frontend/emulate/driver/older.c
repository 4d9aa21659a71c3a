/* The older versions of calls that code built with CUDA 11 and 12 asks for, as Python's bindings of CUDA do. Today's
 * header hides them behind macros. */
#include "frontend/emulate/driver/api.h"

#undef cuCtxDestroy
#undef cuCtxPopCurrent
#undef cuCtxPushCurrent
#undef cuDeviceGetUuid
#undef cuDevicePrimaryCtxRelease
#undef cuDevicePrimaryCtxReset
#undef cuDevicePrimaryCtxSetFlags
#undef cuEventDestroy
#undef cuEventElapsedTime
#undef cuGetProcAddress
#undef cuGraphAddDependencies
#undef cuGraphGetEdges
#undef cuStreamDestroy

#define OLDER(signature, newest) \
    EXPORTED CUresult signature  \
    {                            \
        return newest;           \
    }

OLDER(cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device), cuCtxCreate_v4(context, NULL, flags, device))
OLDER(cuCtxDestroy(CUcontext context), cuCtxDestroy_v2(context))
OLDER(cuCtxPopCurrent(CUcontext *context), cuCtxPopCurrent_v2(context))
OLDER(cuCtxPushCurrent(CUcontext context), cuCtxPushCurrent_v2(context))
OLDER(cuDeviceGetUuid(CUuuid *uuid, CUdevice device), cuDeviceGetUuid_v2(uuid, device))
OLDER(cuDevicePrimaryCtxRelease(CUdevice device), cuDevicePrimaryCtxRelease_v2(device))
OLDER(cuDevicePrimaryCtxReset(CUdevice device), cuDevicePrimaryCtxReset_v2(device))
OLDER(cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags), cuDevicePrimaryCtxSetFlags_v2(device, flags))
OLDER(cuEventDestroy(CUevent event), cuEventDestroy_v2(event))
OLDER(cuEventElapsedTime(float *ms, CUevent start, CUevent end), cuEventElapsedTime_v2(ms, start, end))
OLDER(cuGetProcAddress(const char *name, void **function, int release, cuuint64_t flags),
      cuGetProcAddress_v2(name, function, release, flags, NULL) ? CUDA_ERROR_INVALID_VALUE
      : *function                                               ? CUDA_SUCCESS
                                                                : CUDA_ERROR_NOT_FOUND)
OLDER(cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count),
      cuGraphAddDependencies_v2(graph, from, to, NULL, count))
OLDER(cuGraphGetEdges(CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count),
      cuGraphGetEdges_v2(graph, from, to, NULL, count))
OLDER(cuStreamDestroy(CUstream stream), cuStreamDestroy_v2(stream))
OLDER(cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                const CUgraphNode **dependences, size_t *count),
      cuStreamGetCaptureInfo_v3(stream, status, id, graph, dependences, NULL, count))
