/* CUPTI hands over a cubin but no handle, so the cubin is tied to the handle of the call during which it was loaded.
 * The driver reports with its own locks held: nothing here calls it while holding ours. */
#include "frontend/capture/inject/modules.h"

#include "common/array.h"

#include <pthread.h>
#include <stdatomic.h>

struct module {
    uint64_t serial;
    uint32_t id; /* CUPTI's */
    CUcontext context;
    CUmodule handle; /* NULL until it is tied */
    struct cubin cubin;
    _Alignas(uint64_t) uint8_t image[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(struct module *) modules;
static uint64_t load_count;
static _Atomic uint64_t unload_count;
static _Thread_local uint64_t fresh_serial; /* of what this thread's current call has loaded, or 0 */
static _Thread_local bool has_stray;        /* since its last launch, a call that we do not watch has loaded one */
static _Thread_local bool loads_own;

void modules_set_own(bool is_own)
{
    loads_own = is_own;
}

void modules_begin_call(void)
{
    has_stray |= fresh_serial != 0;
    fresh_serial = 0;
}

uint64_t modules_unload_count(void)
{
    return unload_count;
}

static void discard(struct module *module)
{
    cubin_close(&module->cubin);
    free(module);
}

/* A cubin that cannot be kept leaves its kernels untraced, and marked so. */
static void keep(CUcontext context, const CUpti_ModuleResourceData *loaded)
{
    struct error ignored;
    struct module *module = malloc(sizeof *module + loaded->cubinSize);
    if (!module)
        return;
    *module = (struct module){++load_count, loaded->moduleId, .context = context};
    memcpy(module->image, loaded->pCubin, loaded->cubinSize);
    if (!cubin_open(&module->cubin, module->image, loaded->cubinSize, &ignored))
        free(module);
    else if (!array_push(&modules, module))
        discard(module);
    else
        fresh_serial = load_count;
}

/* All of the context's, if `unloaded` is NULL. */
static void drop(CUcontext context, const CUpti_ModuleResourceData *unloaded)
{
    size_t kept = 0;
    for (size_t i = 0; i < modules.count; i++) {
        struct module *module = modules.items[i];
        if (module->context == context && (!unloaded || module->id == unloaded->moduleId))
            discard(module);
        else
            modules.items[kept++] = module;
    }
    modules.count = kept;
    unload_count++;
}

void modules_on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource)
{
    const CUpti_ModuleResourceData *module = resource->resourceDescriptor;
    if (loads_own)
        return;
    pthread_mutex_lock(&lock);
    if (id != CUPTI_CBID_RESOURCE_MODULE_LOADED)
        drop(resource->context, id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING ? module : NULL);
    else if (module->pCubin)
        keep(resource->context, module);
    pthread_mutex_unlock(&lock);
}

static struct module *find_serial(uint64_t serial)
{
    for (size_t i = modules.count; i-- > 0;)
        if (modules.items[i]->serial == serial)
            return modules.items[i];
    return NULL;
}

bool modules_is_loaded(uint64_t serial)
{
    pthread_mutex_lock(&lock);
    bool is_loaded = find_serial(serial);
    pthread_mutex_unlock(&lock);
    return is_loaded;
}

static void tie(CUmodule handle)
{
    if (!fresh_serial)
        return;
    pthread_mutex_lock(&lock);
    struct module *module = find_serial(fresh_serial);
    if (module)
        module->handle = handle;
    pthread_mutex_unlock(&lock);
    fresh_serial = 0;
}

static CUmodule module_of(CUfunction function)
{
    CUmodule module = NULL;
    return cuda.cuFuncGetModule(&module, function) == CUDA_SUCCESS ? module : NULL;
}

CUfunction modules_resolve(CUfunction handle)
{
    CUfunction function = handle;
    if (!handle)
        return NULL;
    if ((!module_of(function) || cuda.cuFuncLoad(function) != CUDA_SUCCESS) &&
        (cuda.cuKernelGetFunction(&function, (CUkernel)handle) != CUDA_SUCCESS ||
         cuda.cuFuncLoad(function) != CUDA_SUCCESS))
        return NULL;
    tie(module_of(function));
    return function;
}

/* cuDNN gives many cubins the same kernel name. One that strayed in is therefore claimed by the next launch, while it
 * is the only such one. */
void modules_after_launch(CUfunction handle)
{
    CUfunction function = fresh_serial || has_stray ? modules_resolve(handle) : NULL;
    const char *name = NULL;
    uint64_t serial;
    if (function && has_stray && cuda.cuFuncGetName(&name, function) == CUDA_SUCCESS)
        modules_cubin(module_of(function), name, &serial);
    has_stray = false;
}

/* The calls that share a branch have their module or function in the same place. */
void modules_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    if (!fresh_serial || !call_has_succeeded(call))
        return;
    if (id == CALL(cuFuncLoad) || id == CALL(cuFuncSetAttribute))
        modules_resolve(PARAMETERS(cuFuncSetAttribute)->hfunc);
    else if (id == CALL(cuKernelSetAttribute))
        modules_resolve((CUfunction)PARAMETERS(cuKernelSetAttribute)->kernel);
    else if (id == CALL(cuModuleGetFunction) || id == CALL(cuKernelGetFunction))
        tie(module_of(*PARAMETERS(cuModuleGetFunction)->hfunc));
    else if (id != CALL(cuModuleGetFunctionCount))
        tie(*PARAMETERS(cuModuleLoad)->module);
}

static bool defines(const struct module *module, const char *kernel)
{
    const struct cubin_symbol *symbol = cubin_find_symbol(&module->cubin, kernel);
    return symbol && symbol->section;
}

/* A module that some other call loaded is known by the kernel's name, unless different cubins have that name. */
static struct module *find_module(CUmodule handle, const char *kernel)
{
    struct module *found = NULL;
    for (size_t i = modules.count; i-- > 0;)
        if (modules.items[i]->handle == handle && defines(modules.items[i], kernel))
            return modules.items[i];
    for (size_t i = 0; i < modules.count; i++) {
        struct module *module = modules.items[i];
        if (module->handle || !defines(module, kernel))
            continue;
        if (found &&
            (found->cubin.bytes != module->cubin.bytes || memcmp(found->image, module->image, found->cubin.bytes) != 0))
            return NULL;
        found = module;
    }
    if (found)
        found->handle = handle;
    return found;
}

const struct cubin *modules_cubin(CUmodule module, const char *kernel, uint64_t *serial)
{
    pthread_mutex_lock(&lock);
    const struct module *found = find_module(module, kernel);
    *serial = found ? found->serial : 0;
    pthread_mutex_unlock(&lock);
    return found ? &found->cubin : NULL;
}
