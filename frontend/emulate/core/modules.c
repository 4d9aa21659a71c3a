#include "frontend/emulate/core/modules.h"

#include "frontend/emulate/fatbin.h"
#include "frontend/emulate/program.h"

#include <string.h>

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
    variable->data = machine_resolve(core.machine, variable->address, &bytes_left);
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

struct module *module_create(const void *fatbin)
{
    struct module *module = must_have(calloc(1, sizeof *module));
    module->fatbin = fatbin;
    return module;
}

void module_add_function(struct module *module, const void *host_stub, const char *name)
{
    struct CUkern_st *function = must_have(malloc(sizeof *function));
    *function = (struct CUkern_st){host_stub, name, module, .max_dynamic_shared_bytes = -1,
                                   .carveout_percent = CARVEOUT_DEFAULT};
    core_lock();
    must_push(&functions, function);
    core_unlock();
}

void module_add_variable(struct module *module, const char *name, const void *symbol, void **managed_pointer)
{
    struct variable variable = {module, name, symbol, .managed_pointer = managed_pointer};
    core_lock();
    if (module->loaded)
        place_variable(&variable);
    must_push(&variables, variable);
    core_unlock();
}

void module_load(struct module *module)
{
    if (module->loaded)
        return;
    struct error error;
    struct gpu_code code;
    uint32_t target_sm = compiler_target_for(&core.settings.arch).sm;
    if (!fatbin_extract(module->fatbin, target_sm, &code, &error) ||
        !(module->loaded = machine_load(core.machine, code.cubin, code.bytes, &error)))
        core_stop("%s", error.message);
    module->virtual_sm = code.virtual_sm;
    uint32_t found_sm = machine_module_cubin(module->loaded)->target_sm;
    if (found_sm != target_sm)
        core_note_once("the program has no code for sm_%u, so its sm_%u code runs", target_sm, found_sm);
    for (size_t i = 0; i < variables.count; i++)
        if (variables.items[i].module == module)
            place_variable(&variables.items[i]);
}

static struct CUkern_st *opened(struct CUkern_st *function)
{
    if (function->kernel)
        return function;
    struct error error;
    module_load(function->module);
    function->kernel = machine_find_kernel(function->module->loaded, function->name, &error);
    if (!function->kernel)
        core_stop("%s", error.message);
    const uint32_t *cluster = machine_kernel_info(function->kernel)->cluster;
    function->cluster = (struct dimensions){cluster[0], cluster[1], cluster[2]};
    return function;
}

struct CUkern_st *function_find(const void *stub_or_handle)
{
    for (size_t i = 0; i < functions.count; i++)
        if (functions.items[i] == stub_or_handle || functions.items[i]->host_stub == stub_or_handle)
            return opened(functions.items[i]);
    refuse(STATUS_INVALID_FUNCTION, "%p is not a __global__ function", stub_or_handle);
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
        module_load(variable->module);
        if (variable->data)
            return variable;
    }
    refuse(STATUS_INVALID_SYMBOL, "%p is not a __device__ or __constant__ variable; pass the variable itself", symbol);
    return NULL;
}

enum status variable_address(const void *symbol, size_t offset, size_t bytes, void **address)
{
    const struct variable *variable = find_variable(symbol);
    if (!variable)
        return STATUS_INVALID_SYMBOL;
    if (bytes && (offset > variable->bytes || bytes > variable->bytes - offset))
        return refuse(STATUS_INVALID_VALUE, "%zu B from offset %zu do not fit %s, which has %zu B", bytes, offset,
                      variable->name, (size_t)variable->bytes);
    return answer(address, as_pointer(variable->address + offset));
}

enum status variable_size(size_t *bytes, const void *symbol)
{
    const struct variable *variable = find_variable(symbol);
    return variable ? answer(bytes, variable->bytes) : STATUS_INVALID_SYMBOL;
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
