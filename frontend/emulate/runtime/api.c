#include "frontend/emulate/runtime/api.h"

#include "frontend/emulate/core/contexts.h"

static const char UNKNOWN_CODE[] = "unrecognized error code";

/* Programs compare and print the names and descriptions of codes, so the build takes them from the real runtime: see
 * frontend/emulate/tools/list_errors.c. */
static const struct error_row {
    int code;
    const char *name, *description;
} rows[] = {
#include "runtime/error_list.h"
};

static _Thread_local cudaError_t last_error;

static struct error_row row_of(cudaError_t error)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].code == (int)error)
            return rows[i];
    return (struct error_row){(int)error, UNKNOWN_CODE, UNKNOWN_CODE};
}

#define CODE(status, code) \
    case status:           \
        return code

/* A switch, so that the compiler names any status that is missing. */
cudaError_t code_of_status(enum status status)
{
    switch (status) {
        CODE(STATUS_OK, cudaSuccess);
        CODE(STATUS_ALREADY_REGISTERED, cudaErrorHostMemoryAlreadyRegistered);
        CODE(STATUS_ASSERTION, cudaErrorAssert);
        CODE(STATUS_CAPTURED_EVENT, cudaErrorCapturedEvent);
        CODE(STATUS_CAPTURE_IMPLICIT, cudaErrorStreamCaptureImplicit);
        CODE(STATUS_CAPTURE_INVALIDATED, cudaErrorStreamCaptureInvalidated);
        CODE(STATUS_CAPTURE_ISOLATION, cudaErrorStreamCaptureIsolation);
        CODE(STATUS_CAPTURE_MERGE, cudaErrorStreamCaptureMerge);
        CODE(STATUS_CAPTURE_UNJOINED, cudaErrorStreamCaptureUnjoined);
        CODE(STATUS_CAPTURE_UNMATCHED, cudaErrorStreamCaptureUnmatched);
        CODE(STATUS_CAPTURE_UNSUPPORTED, cudaErrorStreamCaptureUnsupported);
        CODE(STATUS_CAPTURE_WRONG_THREAD, cudaErrorStreamCaptureWrongThread);
        CODE(STATUS_CONTEXT_DESTROYED, cudaErrorContextIsDestroyed);
        CODE(STATUS_FILE_NOT_FOUND, cudaErrorFileNotFound);
        CODE(STATUS_INVALID_CONTEXT, cudaErrorDeviceUninitialized);
        CODE(STATUS_INVALID_IMAGE, cudaErrorInvalidKernelImage);
        CODE(STATUS_INVALID_SOURCE, cudaErrorInvalidSource);
        CODE(STATUS_INVALID_PTX, cudaErrorInvalidPtx);
        CODE(STATUS_OPERATING_SYSTEM, cudaErrorOperatingSystem);
        CODE(STATUS_NOT_FOUND, cudaErrorSymbolNotFound);
        CODE(STATUS_NOT_INITIALIZED, cudaErrorInitializationError);
        CODE(STATUS_NO_BINARY, cudaErrorNoKernelImageForDevice);
        CODE(STATUS_COOPERATIVE_LAUNCH_TOO_LARGE, cudaErrorCooperativeLaunchTooLarge);
        CODE(STATUS_DEVICE_UNAVAILABLE, cudaErrorDevicesUnavailable);
        CODE(STATUS_ILLEGAL_ADDRESS, cudaErrorIllegalAddress);
        CODE(STATUS_ILLEGAL_STATE, cudaErrorIllegalState);
        CODE(STATUS_INVALID_CLUSTER_SIZE, cudaErrorInvalidClusterSize);
        CODE(STATUS_INVALID_DEVICE, cudaErrorInvalidDevice);
        CODE(STATUS_INVALID_DIRECTION, cudaErrorInvalidMemcpyDirection);
        CODE(STATUS_INVALID_FUNCTION, cudaErrorInvalidDeviceFunction);
        CODE(STATUS_INVALID_HANDLE, cudaErrorInvalidResourceHandle);
        CODE(STATUS_INVALID_PITCH, cudaErrorInvalidPitchValue);
        CODE(STATUS_INVALID_SYMBOL, cudaErrorInvalidSymbol);
        CODE(STATUS_INVALID_VALUE, cudaErrorInvalidValue);
        CODE(STATUS_LAUNCH_OUT_OF_RESOURCES, cudaErrorLaunchOutOfResources);
        CODE(STATUS_LOSSY_QUERY, cudaErrorLossyQuery);
        CODE(STATUS_MISALIGNED_ADDRESS, cudaErrorMisalignedAddress);
        CODE(STATUS_MISSING_CONFIGURATION, cudaErrorMissingConfiguration);
        CODE(STATUS_NOT_PERMITTED, cudaErrorNotPermitted);
        CODE(STATUS_NOT_READY, cudaErrorNotReady);
        CODE(STATUS_NOT_REGISTERED, cudaErrorHostMemoryNotRegistered);
        CODE(STATUS_NOT_SUPPORTED, cudaErrorNotSupported);
        CODE(STATUS_OUT_OF_MEMORY, cudaErrorMemoryAllocation);
        CODE(STATUS_TRAP, cudaErrorLaunchFailure);
        CODE(STATUS_UNSUPPORTED_LIMIT, cudaErrorUnsupportedLimit);
        CODE(STATUS_UPDATE_FAILED, cudaErrorGraphExecUpdateFailure);
    }
    return cudaErrorUnknown;
}

const char *name_of_status(enum status status)
{
    return row_of(code_of_status(status)).name;
}

cudaError_t reply(enum status status)
{
    cudaError_t code = code_of_status(status);
    if (status != STATUS_OK && status != STATUS_NOT_READY && current_call.name_of_status == name_of_status)
        last_error = code;
    return code;
}

enum status status_of_code(cudaError_t code)
{
    enum status status = STATUS_OK;
    while (status < STATUS_DEVICE_UNAVAILABLE && code_of_status(status) != code)
        status++;
    return status;
}

enum status runtime_admit(bool needs_device, bool is_nested)
{
    RETURN_IF_REFUSED(core_admit(needs_device));
    core.is_initialized = true;
    if (needs_device && !is_nested)
        primary_context_bind();
    return STATUS_OK;
}

void call_with_own_errors(cudaHostFn_t function, void *data)
{
    cudaError_t callers_error = cudaGetLastError();
    function(data);
    last_error = callers_error;
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t code = last_error;
    last_error = cudaSuccess;
    return code;
}

const char *cudaGetErrorName(cudaError_t error)
{
    return row_of(error).name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return row_of(error).description;
}
