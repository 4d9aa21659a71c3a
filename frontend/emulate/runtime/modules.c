/* The kernels and variables that nvcc's code registers before main. */
#include "frontend/emulate/core/modules.h"
#include "frontend/emulate/runtime/api.h"

CALL(cudaGetSymbolAddress(void **devPtr, const void *symbol), variable_address(symbol, 0, 0, devPtr))
CALL(cudaGetSymbolSize(size_t *size, const void *symbol), variable_size(size, symbol))

/* Trailing arguments that mean nothing here are left out. */
// NOLINTBEGIN(bugprone-reserved-identifier)

EXPORTED struct module *__cudaRegisterFatBinary(const void *wrapper)
{
    return module_create(fatbin_of_image(wrapper));
}

EXPORTED void __cudaRegisterFatBinaryEnd(void) {}

/* Destructors may call the runtime later still, so nothing is freed. */
EXPORTED void __cudaUnregisterFatBinary(void) {}

EXPORTED void __cudaRegisterFunction(struct module *module, const void *host_stub, const char *name)
{
    module_add_function(module, host_stub, name);
}

EXPORTED void __cudaRegisterVar(struct module *module, const void *symbol, const char *name)
{
    module_add_variable(module, name, symbol, NULL);
}

EXPORTED void __cudaRegisterManagedVar(struct module *module, void **pointer, const char *name)
{
    module_add_variable(module, name, NULL, pointer);
}

EXPORTED char __cudaInitModule(struct module *module)
{
    RUNTIME_ENTRY;
    module_load(module);
    return true;
}

EXPORTED cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *host_stub)
{
    return cudaGetKernel(kernel, host_stub);
}

// NOLINTEND(bugprone-reserved-identifier)
