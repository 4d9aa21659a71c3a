/* The calls that give out the driver's functions by name, in both APIs. */
#include "common/text.h"
#include "frontend/emulate/driver/api.h"
#include "frontend/emulate/driver/symbols.h"

#include <dlfcn.h>

/* These need no GPU, and start nothing. The default stream is a setting of the whole program, so no flag matters. */
CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *symbolStatus)
{
    bool is_known;
    if (!symbol || !pfn || cudaVersion / 1000 > CUDA_VERSION / 1000 ||
        flags > CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
        return CUDA_ERROR_INVALID_VALUE;
    *pfn = (void *)driver_call_of_release(symbol, cudaVersion, &is_known);
    if (symbolStatus)
        *symbolStatus = *pfn       ? CU_GET_PROC_ADDRESS_SUCCESS
                        : is_known ? CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT
                                   : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return CUDA_SUCCESS;
}

CALL_WITHOUT_DEVICE(cudaGetDriverEntryPointByVersion(const char *symbol, void **funcPtr, unsigned cudaVersion,
                                                     unsigned long long flags,
                                                     enum cudaDriverEntryPointQueryResult *driverStatus),
                    cuGetProcAddress(symbol, funcPtr, (int)cudaVersion, flags,
                                     (CUdriverProcAddressQueryResult *)driverStatus)
                        ? refuse(STATUS_INVALID_VALUE,
                                 "it needs a name, room for the result, a release up to CUDA 13 and at most one flag")
                        : STATUS_OK)

cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **funcPtr, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *driverStatus)
{
    return cudaGetDriverEntryPointByVersion(symbol, funcPtr, CUDART_VERSION, flags, driverStatus);
}

/* Only NVIDIA's own code asks for these tables. Its compilers do without them, and so does a profiler, which then sees
 * no kernels. A runtime that is linked statically cannot. */
CUresult cuGetExportTable(const void **ppExportTable, const CUuuid *pExportTableId)
{
    DRIVER_ENTRY;
    (void)ppExportTable, (void)pExportTableId;
    Dl_info found;
    bool has_name = dladdr(__builtin_return_address(0), &found) && found.dli_fname;
    const char *caller = has_name ? path_base_name(found.dli_fname) : "the program";
    if (text_starts_with(caller, "libcupti"))
        core_note_once("the program's own profiler sees no kernels on the virtual GPU; warpclock's report has them");
    else if (!text_starts_with(caller, "libnvrtc") && !text_starts_with(caller, "libnvJitLink"))
        core_stop("%s needs the driver's private tables, which are not emulated; if it is your own code, link it with "
                  "-cudart shared, or else do this step on the CPU",
                  caller);
    return CUDA_ERROR_NOT_SUPPORTED;
}
