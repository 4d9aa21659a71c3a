/* CUDA's log of errors, in both APIs. It stays empty, since the causes of refusals go to the user as notes. These calls
 * start nothing. */
#include "frontend/emulate/driver/api.h"

CUresult cuLogsRegisterCallback(CUlogsCallback callbackFunc, void *userData, CUlogsCallbackHandle *callback_out)
{
    (void)userData;
    if (callbackFunc && callback_out)
        *callback_out = (CUlogsCallbackHandle)callbackFunc;
    return callbackFunc ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLogsUnregisterCallback(CUlogsCallbackHandle callback)
{
    return callback ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLogsCurrent(CUlogIterator *iterator_out, unsigned flags)
{
    if (!iterator_out || flags)
        return CUDA_ERROR_INVALID_VALUE;
    *iterator_out = 0;
    return CUDA_SUCCESS;
}

CUresult cuLogsDumpToMemory(CUlogIterator *iterator, char *buffer, size_t *size, unsigned flags)
{
    (void)iterator;
    if (!buffer || !size || !*size || flags)
        return CUDA_ERROR_INVALID_VALUE;
    *buffer = '\0';
    *size = 0;
    return CUDA_SUCCESS;
}

cudaError_t cudaLogsRegisterCallback(cudaLogsCallback_t callbackFunc, void *userData,
                                     cudaLogsCallbackHandle *callback_out)
{
    return (cudaError_t)cuLogsRegisterCallback((CUlogsCallback)callbackFunc, userData, callback_out);
}

cudaError_t cudaLogsUnregisterCallback(cudaLogsCallbackHandle callback)
{
    return (cudaError_t)cuLogsUnregisterCallback(callback);
}

cudaError_t cudaLogsCurrent(cudaLogIterator *iterator_out, unsigned flags)
{
    return (cudaError_t)cuLogsCurrent(iterator_out, flags);
}

cudaError_t cudaLogsDumpToMemory(cudaLogIterator *iterator, char *buffer, size_t *size, unsigned flags)
{
    return (cudaError_t)cuLogsDumpToMemory(iterator, buffer, size, flags);
}
