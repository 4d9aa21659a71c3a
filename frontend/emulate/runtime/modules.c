#include "frontend/emulate/runtime/modules.h"

#include "frontend/emulate/fatbin.h"
#include "frontend/emulate/program.h"
#include "frontend/emulate/runtime/memory.h"

#include <string.h>

struct fatbin_wrapper {
    uint32_t magic, version;
    const void *fatbin;
};

struct variable {
    struct module *module;
    const char *name;
    const void *symbol;     /* what the host calls it by */
    void **managed_pointer; /* through which the host reaches a __managed__ one; else NULL */
    uint64_t address, bytes;
    uint8_t *data, *first_value; /* NULL while it is not placed */
};

static ARRAY(struct CUkern_st *) functions;
static ARRAY(struct variable) variables;

static void place_variable(struct variable *variable)
{
    uint64_t bytes_left;
    if (!machine_find_variable(variable->module->loaded, variable->name, &variable->address, &variable->bytes))
        return;
    variable->data = machine_resolve(runtime.machine, variable->address, &bytes_left);
    if (!variable->data)
        return;
    /* Pages of zeros stay untouched, and so take no room. */
    variable->first_value = must_have(calloc(variable->bytes, 1));
    if (memcmp(variable->first_value, variable->data, variable->bytes) != 0)
        memcpy(variable->first_value, variable->data, variable->bytes);
    if (variable->managed_pointer) {
        memory_add_managed_variable(variable->data, variable->bytes);
        variable->symbol = *variable->managed_pointer = variable->data;
    }
}

static void load(struct module *module)
{
    if (module->loaded)
        return;
    struct error error;
    struct gpu_code code;
    uint32_t target_sm = compiler_target_for(&runtime.settings.arch).sm;
    if (!fatbin_extract(module->fatbin, target_sm, &code, &error) ||
        !(module->loaded = machine_load(runtime.machine, code.cubin, code.bytes, &error)))
        runtime_stop("%s", error.message);
    module->virtual_sm = code.virtual_sm;
    uint32_t found_sm = machine_module_cubin(module->loaded)->target_sm;
    if (found_sm != target_sm)
        runtime_note_once("the program has no code for sm_%u, so its sm_%u code runs", target_sm, found_sm);
    for (size_t i = 0; i < variables.count; i++)
        if (variables.items[i].module == module)
            place_variable(&variables.items[i]);
}

static struct CUkern_st *opened(struct CUkern_st *function)
{
    if (function->kernel)
        return function;
    struct error error;
    load(function->module);
    function->kernel = machine_find_kernel(function->module->loaded, function->name, &error);
    if (!function->kernel)
        runtime_stop("%s", error.message);
    const uint32_t *cluster = machine_kernel_info(function->kernel)->cluster;
    function->cluster = (struct dimensions){cluster[0], cluster[1], cluster[2]};
    return function;
}

struct CUkern_st *function_find(const void *stub_or_handle)
{
    for (size_t i = 0; i < functions.count; i++)
        if (functions.items[i] == stub_or_handle || functions.items[i]->host_stub == stub_or_handle)
            return opened(functions.items[i]);
    refuse(cudaErrorInvalidDeviceFunction, "%p is not a __global__ function", stub_or_handle);
    return NULL;
}

struct CUkern_st *function_of_kernel(const struct machine_kernel *kernel)
{
    const char *name = machine_kernel_info(kernel)->name;
    for (size_t i = 0; i < functions.count; i++) {
        struct CUkern_st *function = functions.items[i];
        if (function->module->loaded && strcmp(function->name, name) == 0 && opened(function)->kernel == kernel)
            return function;
    }
    return NULL;
}

static const struct variable *find_variable(const void *symbol)
{
    for (size_t i = 0; symbol && i < variables.count; i++) {
        struct variable *variable = &variables.items[i];
        if (variable->symbol != symbol && variable->managed_pointer != symbol)
            continue;
        load(variable->module);
        if (variable->data)
            return variable;
    }
    refuse(cudaErrorInvalidSymbol, "%p is not a __device__ or __constant__ variable; pass the variable itself", symbol);
    return NULL;
}

cudaError_t variable_address(const void *symbol, size_t offset, size_t bytes, void **address)
{
    const struct variable *variable = find_variable(symbol);
    if (!variable)
        return cudaErrorInvalidSymbol;
    if (bytes && (offset > variable->bytes || bytes > variable->bytes - offset))
        return refuse(cudaErrorInvalidValue, "%zu B from offset %zu do not fit %s, which has %zu B", bytes, offset,
                      variable->name, (size_t)variable->bytes);
    return answer(address, as_pointer(variable->address + offset));
}

void variables_visit(memory_visitor *visit, void *context)
{
    for (size_t i = 0; i < variables.count; i++)
        if (variables.items[i].data)
            visit(context, variables.items[i].data, variables.items[i].bytes);
}

void variables_reset(void)
{
    for (size_t i = 0; i < variables.count; i++)
        if (variables.items[i].data)
            memcpy(variables.items[i].data, variables.items[i].first_value, variables.items[i].bytes);
}

cudaError_t cudaGetSymbolAddress(void **devPtr, const void *symbol)
{
    RUNTIME_CALL;
    return variable_address(symbol, 0, 0, devPtr);
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    RUNTIME_CALL;
    const struct variable *variable = find_variable(symbol);
    return variable ? answer(size, variable->bytes) : cudaErrorInvalidSymbol;
}

/* What nvcc's code calls. Registering starts nothing, so that a program may fork before it uses CUDA. Trailing
 * arguments that mean nothing here are left out. */
// NOLINTBEGIN(bugprone-reserved-identifier)

EXPORTED struct module *__cudaRegisterFatBinary(const struct fatbin_wrapper *wrapper)
{
    struct module *module = must_have(calloc(1, sizeof *module));
    module->fatbin = wrapper->fatbin;
    return module;
}

EXPORTED void __cudaRegisterFatBinaryEnd(void) {}

/* Destructors may call the runtime later still, so nothing is freed. */
EXPORTED void __cudaUnregisterFatBinary(void) {}

EXPORTED void __cudaRegisterFunction(struct module *module, const void *host_stub, const char *name)
{
    struct CUkern_st *function = must_have(malloc(sizeof *function));
    *function = (struct CUkern_st){host_stub, name, module, .max_dynamic_shared_bytes = -1,
                                   .carveout_percent = CARVEOUT_DEFAULT};
    runtime_lock();
    must_push(&functions, function);
    runtime_unlock();
}

static void register_variable(struct variable variable)
{
    runtime_lock();
    if (variable.module->loaded)
        place_variable(&variable);
    must_push(&variables, variable);
    runtime_unlock();
}

EXPORTED void __cudaRegisterVar(struct module *module, const void *symbol, const char *name)
{
    register_variable((struct variable){module, name, .symbol = symbol});
}

EXPORTED void __cudaRegisterManagedVar(struct module *module, void **pointer, const char *name)
{
    register_variable((struct variable){module, name, .managed_pointer = pointer});
}

EXPORTED char __cudaInitModule(struct module *module)
{
    RUNTIME_ENTRY;
    load(module);
    return true;
}

EXPORTED cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *host_stub)
{
    return cudaGetKernel(kernel, host_stub);
}

// NOLINTEND(bugprone-reserved-identifier)
