/* The names and descriptions of error codes. The build lists the toolkit's codes in error_list.h. */
#include "frontend/emulate/runtime/runtime.h"

#define UNKNOWN_CODE "unrecognized error code"

const char *cudaGetErrorName(cudaError_t error)
{
    switch (error) {
#define ERROR_CODE(name) \
    case name:           \
        return #name;
#include "runtime/error_list.h"
    default:
        return UNKNOWN_CODE;
    }
}

/* Programs compare and print these, so they are the real runtime's. Other codes are described by their names. */
const char *cudaGetErrorString(cudaError_t error)
{
    static const struct {
        cudaError_t code;
        const char *text;
    } descriptions[] = {
        {cudaSuccess, "no error"},
        {cudaErrorInvalidValue, "invalid argument"},
        {cudaErrorMemoryAllocation, "out of memory"},
        {cudaErrorInvalidConfiguration, "invalid configuration argument"},
        {cudaErrorInvalidPitchValue, "invalid pitch argument"},
        {cudaErrorInvalidSymbol, "invalid device symbol"},
        {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
        {cudaErrorInvalidDeviceFunction, "invalid device function"},
        {cudaErrorNoDevice, "no CUDA-capable device is detected"},
        {cudaErrorInvalidDevice, "invalid device ordinal"},
        {cudaErrorUnsupportedLimit, "limit is not supported on this architecture"},
        {cudaErrorInvalidResourceHandle, "invalid resource handle"},
        {cudaErrorIllegalState, "the operation cannot be performed in the present state"},
        {cudaErrorNotReady, "device not ready"},
        {cudaErrorIllegalAddress, "an illegal memory access was encountered"},
        {cudaErrorLaunchOutOfResources, "too many resources requested for launch"},
        {cudaErrorHostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped"},
        {cudaErrorHostMemoryNotRegistered, "pointer does not correspond to a registered memory region"},
        {cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"},
        {cudaErrorNotSupported, "operation not supported"},
        {cudaErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"},
        {cudaErrorStreamCaptureInvalidated, "operation failed due to a previous error during capture"},
        {cudaErrorStreamCaptureUnjoined, "capturing stream has unjoined work"},
        {cudaErrorStreamCaptureImplicit,
         "operation would make the legacy stream depend on a capturing blocking stream"},
        {cudaErrorInvalidClusterSize, "a kernel launch error has occurred due to cluster misconfiguration"},
        {cudaErrorUnknown, "unknown error"},
    };
    for (size_t i = 0; i < COUNT_OF(descriptions); i++)
        if (descriptions[i].code == error)
            return descriptions[i].text;
    return cudaGetErrorName(error);
}
