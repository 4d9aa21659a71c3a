#include "frontend/emulate/core/modules.h"

#include "common/hash_map.h"
#include "frontend/emulate/core/changes.h"
#include "frontend/emulate/program.h"

#include <elf.h>
#include <string.h>

enum { SYMBOL_IS_MANAGED = 4 }; /* a bit of a cubin symbol's `other` */

struct variable {
    struct module *module;
    const char *name;
    const void *symbol;     /* what the host calls it by */
    void **managed_pointer; /* through which the host reaches a __managed__ one; else NULL */
    uint64_t address, bytes;
    uint8_t *data, *first_value; /* NULL while it is not placed */
};

static ARRAY(struct module *) modules;
static HASH_MAP(const void *, struct CUkern_st *) functions; /* by handle, and by host stub */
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
    core_lock();
    must_push(&modules, module);
    core_unlock();
    return module;
}

static void index_function(const void *key, struct CUkern_st *function)
{
    struct CUkern_st **place = must_have(hash_map_insert(&functions, &key));
    *place = *place ? *place : function;
}

void module_add_function(struct module *module, const void *host_stub, const char *name)
{
    struct CUkern_st *function = must_have(malloc(sizeof *function));
    *function = (struct CUkern_st){host_stub, name, module, .max_dynamic_shared_bytes = -1,
                                   .carveout_percent = CARVEOUT_DEFAULT};
    core_lock();
    must_push(&module->functions, function);
    index_function(function, function);
    if (host_stub)
        index_function(host_stub, function);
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

uint32_t module_target_sm(void)
{
    return compiler_target_for(&core.settings.arch).sm;
}

static void load_code(struct module *module, const struct gpu_code *code)
{
    struct error error;
    if (!(module->loaded = machine_load(core.machine, code->cubin.data, code->cubin.bytes, &error)))
        core_stop("%s", error.message);
    module->virtual_sm = code->virtual_sm;
    uint32_t found_sm = machine_module_cubin(module->loaded)->target_sm;
    if (!cubin_runs_on(found_sm, module_target_sm()))
        core_note_once("the program has no code for sm_%u, so its sm_%u code runs", module_target_sm(), found_sm);
}

void module_load(struct module *module)
{
    if (module->loaded)
        return;
    struct error error;
    struct gpu_code code;
    if (!fatbin_extract(module->fatbin, module_target_sm(), (struct jit_options){0}, &code, &error))
        core_stop("%s", error.message);
    load_code(module, &code);
    for (size_t i = 0; i < variables.count; i++)
        if (variables.items[i].module == module)
            place_variable(&variables.items[i]);
}

struct module *module_of_code(const struct gpu_code *code)
{
    static void *managed_pointer; /* no host code names these variables */
    struct module *module = module_create(NULL);
    load_code(module, code);
    const struct cubin *cubin = machine_module_cubin(module->loaded);
    for (uint32_t i = 0; i < cubin->symbol_count; i++) {
        const struct cubin_symbol *symbol = &cubin->symbols[i];
        if (cubin_is_kernel(symbol))
            module_add_function(module, NULL, symbol->name);
        else if (symbol->bytes && symbol->type != STT_FUNC && symbol->type != STT_SECTION)
            module_add_variable(module, symbol->name, NULL,
                                symbol->other & SYMBOL_IS_MANAGED ? &managed_pointer : NULL);
    }
    return module;
}

struct module *module_find(const void *handle)
{
    for (size_t i = modules.count; i-- > 0;)
        if (modules.items[i] == handle && !modules.items[i]->is_unloaded)
            return modules.items[i];
    refuse(STATUS_INVALID_HANDLE, "the module %p was never loaded, or was unloaded", handle);
    return NULL;
}

/* Its code stays, since graphs and the trace's writer point to it. */
enum status module_unload(const void *handle)
{
    struct module *module = module_find(handle);
    return module ? answer(&module->is_unloaded, true) : STATUS_INVALID_HANDLE;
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
    struct CUkern_st **found = hash_map_find(&functions, &stub_or_handle);
    if (found && !(*found)->module->is_unloaded)
        return opened(*found);
    refuse(STATUS_INVALID_FUNCTION, "%p is not a __global__ function", stub_or_handle);
    return NULL;
}

static struct CUkern_st *function_named(const struct module *module, const char *name)
{
    for (size_t i = 0; i < module->functions.count; i++)
        if (strcmp(module->functions.items[i]->name, name) == 0)
            return opened(module->functions.items[i]);
    return NULL;
}

struct CUkern_st *function_of_kernel(const struct machine_kernel *kernel)
{
    const char *name = machine_kernel_info(kernel)->name;
    for (size_t i = 0; i < modules.count; i++) {
        struct CUkern_st *function = modules.items[i]->loaded ? function_named(modules.items[i], name) : NULL;
        if (function && function->kernel == kernel)
            return function;
    }
    return NULL;
}

enum status module_function(struct CUkern_st **function, const void *handle, const char *name)
{
    if (!function || !name)
        return refuse_null();
    const struct module *module = module_find(handle);
    if (!module)
        return STATUS_INVALID_HANDLE;
    struct CUkern_st *found = function_named(module, name);
    return found ? answer(function, found)
                 : refuse(STATUS_NOT_FOUND, "the module has no kernel %s; a C++ kernel has a mangled name", name);
}

enum status module_variable(void **address, size_t *bytes, const void *handle, const char *name)
{
    if (!name || (!address && !bytes))
        return refuse_null();
    struct module *module = module_find(handle);
    if (!module)
        return STATUS_INVALID_HANDLE;
    module_load(module);
    for (const struct variable *each = variables.items; each != variables.items + variables.count; each++) {
        if (each->module != module || !each->data || strcmp(each->name, name) != 0)
            continue;
        if (address)
            *address = each->managed_pointer ? each->data : as_pointer(each->address);
        return bytes ? answer(bytes, each->bytes) : STATUS_OK;
    }
    return refuse(STATUS_NOT_FOUND, "the module has no variable %s", name);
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

void variables_visit(const struct module *module, void (*visit)(uint64_t address, uint64_t bytes))
{
    for (size_t i = 0; i < variables.count; i++)
        if (variables.items[i].module == module && variables.items[i].data)
            visit(variables.items[i].address, variables.items[i].bytes);
}

void variables_reset(void)
{
    changes_note_all();
    for (size_t i = 0; i < variables.count; i++)
        if (variables.items[i].data)
            memcpy(variables.items[i].data, variables.items[i].first_value, variables.items[i].bytes);
}
