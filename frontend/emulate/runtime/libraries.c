/* Libraries: modules that the program loads itself. */
#include "frontend/emulate/core/images.h"
#include "frontend/emulate/runtime/api.h"

/* A library's own options only say how long the program keeps the image, which is copied anyway. */
cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code, enum cudaJitOption *jitOptions,
                                void **jitOptionsValues, unsigned numJitOptions, enum cudaLibraryOption *libraryOptions,
                                void **libraryOptionValues, unsigned numLibraryOptions)
{
    RUNTIME_CALL;
    (void)libraryOptions, (void)libraryOptionValues, (void)numLibraryOptions;
    struct jit_request request = {0};
    REPLY_IF_REFUSED(jit_request_read(&request, jitOptions, jitOptionsValues, numJitOptions));
    return reply(image_load((struct module **)library, code, &request));
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *fileName, enum cudaJitOption *jitOptions,
                                    void **jitOptionsValues, unsigned numJitOptions,
                                    enum cudaLibraryOption *libraryOptions, void **libraryOptionValues,
                                    unsigned numLibraryOptions)
{
    RUNTIME_CALL;
    (void)libraryOptions, (void)libraryOptionValues, (void)numLibraryOptions;
    struct jit_request request = {0};
    REPLY_IF_REFUSED(jit_request_read(&request, jitOptions, jitOptionsValues, numJitOptions));
    return reply(image_load_file((struct module **)library, fileName, &request));
}

CALL(cudaLibraryUnload(cudaLibrary_t library), module_unload(library))
CALL(cudaLibraryGetKernel(cudaKernel_t *pKernel, cudaLibrary_t library, const char *name),
     module_function(pKernel, library, name))
CALL(cudaLibraryGetGlobal(void **dptr, size_t *bytes, cudaLibrary_t library, const char *name),
     module_variable(dptr, bytes, library, name))

cudaError_t cudaLibraryGetManaged(void **dptr, size_t *bytes, cudaLibrary_t library, const char *name)
{
    RUNTIME_CALL;
    void *address = NULL;
    REPLY_IF_REFUSED(module_variable(&address, NULL, library, name));
    if (memory_type((uintptr_t)address) != MEMORY_MANAGED)
        return reply(refuse(STATUS_NOT_FOUND, "%s is not a __managed__ variable", name));
    return reply(module_variable(dptr, bytes, library, name));
}

cudaError_t cudaLibraryGetKernelCount(unsigned *count, cudaLibrary_t lib)
{
    RUNTIME_CALL;
    const struct module *module = module_find(lib);
    return reply(module ? answer(count, (unsigned)module->functions.count) : STATUS_INVALID_HANDLE);
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *kernels, unsigned numKernels, cudaLibrary_t lib)
{
    RUNTIME_CALL;
    const struct module *module = module_find(lib);
    if (!module || !kernels)
        return reply(module ? refuse_null() : STATUS_INVALID_HANDLE);
    for (size_t i = 0; i < min_u64(numKernels, module->functions.count); i++)
        kernels[i] = module->functions.items[i];
    return cudaSuccess;
}
