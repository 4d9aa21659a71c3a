#include "frontend/emulate/driver/api.h"

static const struct {
    CUresult result;
    const char *name;
} result_names[] = {
#include "driver/result_list.h"
};

/* The two APIs give an error the same number, but the driver tells fewer kinds apart. */
CUresult result_of_status(enum status status)
{
    switch (status) {
    case STATUS_INVALID_FUNCTION:
        return CUDA_ERROR_INVALID_HANDLE;
    case STATUS_INVALID_SYMBOL:
        return CUDA_ERROR_NOT_FOUND;
    case STATUS_INVALID_PITCH:
    case STATUS_INVALID_DIRECTION:
    case STATUS_MISSING_CONFIGURATION:
        return CUDA_ERROR_INVALID_VALUE;
    default:
        return (CUresult)code_of_status(status);
    }
}

static const char *name_of(CUresult result)
{
    for (size_t i = 0; i < COUNT_OF(result_names); i++)
        if (result_names[i].result == result)
            return result_names[i].name;
    return NULL;
}

const char *name_of_result(enum status status)
{
    return name_of(result_of_status(status));
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    return pStr && (*pStr = name_of(error)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* The runtime's description of the same number, or else the name. */
CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    CUresult result = cuGetErrorName(error, pStr);
    if (result == CUDA_SUCCESS && cudaGetErrorName((cudaError_t)error) != cudaGetErrorString((cudaError_t)error))
        *pStr = cudaGetErrorString((cudaError_t)error);
    return result;
}

enum status driver_admit(enum prerequisite prerequisite)
{
    if (prerequisite >= NEEDS_INIT && !core.is_initialized)
        return refuse(STATUS_NOT_INITIALIZED, "call cuInit first");
    RETURN_IF_REFUSED(core_admit(prerequisite >= NEEDS_DEVICE));
    return prerequisite == NEEDS_CONTEXT ? context_check(context_current()) : STATUS_OK;
}

static enum status initialize(unsigned flags)
{
    RETURN_IF_REFUSED(check_flags(flags, 0));
    return answer(&core.is_initialized, true);
}

DRIVER_CALL_THAT(NEEDS_NOTHING, cuInit(unsigned Flags), initialize(Flags))
DRIVER_CALL_THAT(NEEDS_NOTHING, cuDriverGetVersion(int *driverVersion), answer(driverVersion, CUDA_VERSION))
