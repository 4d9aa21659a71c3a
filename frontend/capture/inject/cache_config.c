/* The first of these that is set counts: the function's carve-out, and the cache configs of the function, of its
 * CUkernel and of the context. The driver tells only the first and the last, so the others are kept here, also when
 * they are set outside the region. */
#include "frontend/capture/inject/cache_config.h"

#include "frontend/capture/inject/modules.h"
#include "frontend/capture/inject/recording.h"

/* A CUkernel need not be loaded on its device yet, so it is known by its name. */
struct kernel_config {
    char *name;
    CUdevice device;
    CUfunc_cache config;
};

static ARRAY(struct kernel_config) kernel_configs;

static struct kernel_config *find(const char *name, CUdevice device)
{
    for (size_t i = 0; i < kernel_configs.count; i++)
        if (kernel_configs.items[i].device == device && strcmp(kernel_configs.items[i].name, name) == 0)
            return &kernel_configs.items[i];
    return NULL;
}

static void set_for_kernel(const cuKernelSetCacheConfig_params *call)
{
    const char *name = NULL;
    if (cuda.cuKernelGetName(&name, call->kernel) != CUDA_SUCCESS)
        return;
    struct kernel_config *known = find(name, call->dev);
    if (known) {
        known->config = call->config;
        return;
    }
    struct kernel_config added = {strdup(name), call->dev, call->config};
    if (!added.name || !array_push(&kernel_configs, added)) {
        free(added.name);
        recording_streams()->order.lacked_memory = true;
    }
}

/* With its cubin known, the kernel is remembered for as long as that stays loaded. */
static void set_for_function(const cuFuncSetCacheConfig_params *call)
{
    struct kernel *kernel = kernel_of(call->hfunc);
    CUmodule module = NULL;
    if (!kernel)
        return;
    kernel->cache_config = call->config;
    if (!kernel->cubin_serial && cuda.cuFuncGetModule(&module, kernel->original) == CUDA_SUCCESS)
        modules_cubin(module, kernel->name, &kernel->cubin_serial);
}

void cache_config_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    if (!call_has_succeeded(call))
        return;
    recording_lock();
    if (id == CALL(cuKernelSetCacheConfig))
        set_for_kernel(call->functionParams);
    else
        set_for_function(call->functionParams);
    recording_unlock();
}

static CUfunc_cache config_in_effect(const struct kernel *kernel)
{
    CUdevice device = 0;
    CUfunc_cache config = kernel->cache_config;
    cuda.cuCtxGetDevice(&device);
    const struct kernel_config *known = find(kernel->name, device);
    if (config == CU_FUNC_CACHE_PREFER_NONE && known)
        config = known->config;
    if (config == CU_FUNC_CACHE_PREFER_NONE)
        cuda.cuCtxGetCacheConfig(&config);
    return config;
}

/* The percentages are those that cuda_occupancy.h takes for each config. */
int32_t cache_config_carveout_percent(const struct kernel *kernel)
{
    static const int32_t percents[] = {[CU_FUNC_CACHE_PREFER_NONE] = CARVEOUT_DEFAULT,
                                       [CU_FUNC_CACHE_PREFER_SHARED] = 100,
                                       [CU_FUNC_CACHE_PREFER_L1] = 0,
                                       [CU_FUNC_CACHE_PREFER_EQUAL] = 50};
    int32_t percent = kernel_attribute(kernel, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
    return percent != CARVEOUT_DEFAULT ? percent : percents[config_in_effect(kernel) % COUNT_OF(percents)];
}
