/* Modules and libraries. With one device the two are the same thing, and so are a function and a kernel. */
#include "frontend/emulate/core/images.h"
#include "frontend/emulate/driver/api.h"

static enum status load(CUmodule *module, const void *image, unsigned count, const CUjit_option *options, void **values)
{
    struct jit_request request = {0};
    RETURN_IF_REFUSED(jit_request_read(&request, options, values, count));
    return image_load((struct module **)module, image, &request);
}

DRIVER_CALL(cuModuleLoad(CUmodule *module, const char *fname),
            image_load_file((struct module **)module, fname, &(struct jit_request){0}))
DRIVER_CALL(cuModuleLoadData(CUmodule *module, const void *image), load(module, image, 0, NULL, NULL))
DRIVER_CALL(cuModuleLoadFatBinary(CUmodule *module, const void *fatCubin), load(module, fatCubin, 0, NULL, NULL))
DRIVER_CALL(cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions, CUjit_option *options,
                               void **optionValues),
            load(module, image, numOptions, options, optionValues))
DRIVER_CALL(cuModuleUnload(CUmodule hmod), module_unload(hmod))
QUERY_CALL(cuModuleGetLoadingMode(CUmoduleLoadingMode *mode), answer(mode, CU_MODULE_LAZY_LOADING))
DRIVER_CALL(cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name),
            module_function((CUkernel *)hfunc, hmod, name))
DRIVER_CALL(cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name),
            module_variable((void **)dptr, bytes, hmod, name))
DRIVER_CALL(cuModuleGetFunctionCount(unsigned *count, CUmodule mod),
            twin(cudaLibraryGetKernelCount(count, (CUlibrary)mod)))
DRIVER_CALL(cuModuleEnumerateFunctions(CUfunction *functions, unsigned numFunctions, CUmodule mod),
            twin(cudaLibraryEnumerateKernels((CUkernel *)functions, numFunctions, (CUlibrary)mod)))

DEVICE_CALL(cuLibraryLoadData(CUlibrary *library, const void *code, CUjit_option *jitOptions, void **jitOptionsValues,
                              unsigned numJitOptions, CUlibraryOption *libraryOptions, void **libraryOptionValues,
                              unsigned numLibraryOptions),
            twin(cudaLibraryLoadData(library, code, (enum cudaJitOption *)jitOptions, jitOptionsValues, numJitOptions,
                                     (enum cudaLibraryOption *)libraryOptions, libraryOptionValues, numLibraryOptions)))
DEVICE_CALL(cuLibraryLoadFromFile(CUlibrary *library, const char *fileName, CUjit_option *jitOptions,
                                  void **jitOptionsValues, unsigned numJitOptions, CUlibraryOption *libraryOptions,
                                  void **libraryOptionValues, unsigned numLibraryOptions),
            twin(cudaLibraryLoadFromFile(library, fileName, (enum cudaJitOption *)jitOptions, jitOptionsValues,
                                         numJitOptions, (enum cudaLibraryOption *)libraryOptions, libraryOptionValues,
                                         numLibraryOptions)))
DEVICE_CALL(cuLibraryUnload(CUlibrary library), module_unload(library))
DEVICE_CALL(cuLibraryGetKernel(CUkernel *pKernel, CUlibrary library, const char *name),
            module_function(pKernel, library, name))
DEVICE_CALL(cuLibraryGetKernelCount(unsigned *count, CUlibrary lib), twin(cudaLibraryGetKernelCount(count, lib)))
DEVICE_CALL(cuLibraryEnumerateKernels(CUkernel *kernels, unsigned numKernels, CUlibrary lib),
            twin(cudaLibraryEnumerateKernels(kernels, numKernels, lib)))
DRIVER_CALL(cuLibraryGetModule(CUmodule *pMod, CUlibrary library),
            module_find(library) ? answer(pMod, (CUmodule)library) : STATUS_INVALID_HANDLE)
DRIVER_CALL(cuLibraryGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUlibrary library, const char *name),
            module_variable((void **)dptr, bytes, library, name))
DEVICE_CALL(cuLibraryGetManaged(CUdeviceptr *dptr, size_t *bytes, CUlibrary library, const char *name),
            twin(cudaLibraryGetManaged((void **)dptr, bytes, library, name)))
