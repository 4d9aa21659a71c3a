#include "tests/frontend/capture/mock/driver.h"

#include <dlfcn.h>
#include <stdlib.h>

#define NAMED(name) [CALL(name)] = #name

static const char *const names[CALL_OF_THE_FUTURE + 1] = {
    NAMED(cuCtxSynchronize),
    NAMED(cuEventRecord),
    NAMED(cuFuncSetCacheConfig),
    NAMED(cuKernelSetCacheConfig),
    NAMED(cuLaunchKernel),
    NAMED(cuMemcpyAsync),
    NAMED(cuMemcpyPeer),
    NAMED(cuMemPrefetchAsync),
    NAMED(cuStreamSynchronize),
    NAMED(cuStreamWaitEvent),
    NAMED(cuStreamWaitValue32_v2),
    NAMED(cuStreamWriteValue32_v2),
    [CALL_CONTEXT_RECORD_EVENT] = "cuCtxRecordEvent",
    [CALL_CONTEXT_WAIT_EVENT] = "cuCtxWaitEvent",
    [CALL_COPY_BATCH] = "cuMemcpyBatchAsync",
    [CALL_COPY_BATCH_V2 + 1] = "cuMemcpyBatchAsync_v2_ptsz",
    [CALL_BOX_BATCH_V2] = "cuMemcpy3DBatchAsync_v2",
    [CALL_CONTEXT_SYNCHRONIZE_V2] = "cuCtxSynchronize_v2",
    [CALL_COPY_WITH_ATTRIBUTES] = "cuMemcpyWithAttributesAsync",
    [CALL_BOX_WITH_ATTRIBUTES] = "cuMemcpy3DWithAttributesAsync",
    [CALL_OF_THE_FUTURE] = "cuMemcpy4DAsync",
};

static bool is_enabled[CALL_OF_THE_FUTURE + 1];
static CUpti_CallbackFunc callback;
static CUpti_BuffersCallbackCompleteFunc take_buffer;
static _Thread_local CUcontext current = CONTEXT(0), pushed_over;

static int setting(const char *name, int otherwise)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static int gpu_of(uintptr_t handle)
{
    return (int)(handle >> GPU_SHIFT) - 1;
}

void mock_start(void)
{
    void *library = dlopen(getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
    ((int (*)(void))dlsym(library, "InitializeInjection"))();
}

void mock_call(CUpti_CallbackId id, const void *parameters)
{
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData call = {CUPTI_API_ENTER, names[id], parameters, .functionReturnValue = &result};
    if (!is_enabled[id])
        return;
    callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
    call.callbackSite = CUPTI_API_EXIT;
    callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
}

/* The names and the signatures are NVIDIA's. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(readability-*,misc-unused-parameters,performance-no-int-to-ptr) */
#define ANSWERS(call, ...) \
    call                   \
    {                      \
        __VA_ARGS__;       \
        return 0;          \
    }

/* clang-format off */
ANSWERS(CUresult cuInit(unsigned flags), )
ANSWERS(CUresult cuDriverGetVersion(int *version), *version = setting("MOCK_DRIVER", 13020))
ANSWERS(CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device),
        *uuid = (CUuuid){{(char)(device ^ setting("MOCK_FIRST_GPU", 0))}})
ANSWERS(CUresult cuCtxSetCurrent(CUcontext context), current = context)
ANSWERS(CUresult cuCtxPushCurrent(CUcontext context), pushed_over = current, current = context)
ANSWERS(CUresult cuCtxPopCurrent(CUcontext *context), *context = current, current = pushed_over)
ANSWERS(CUresult cuCtxGetDevice(CUdevice *device), *device = gpu_of((uintptr_t)current))
ANSWERS(CUresult cuCtxGetId(CUcontext context, unsigned long long *id), *id = (uintptr_t)(context ? context : current))
ANSWERS(CUresult cuCtxGetCacheConfig(CUfunc_cache *config),
        *config = current == CONTEXT(1) ? CU_FUNC_CACHE_PREFER_EQUAL : CU_FUNC_CACHE_PREFER_NONE)
ANSWERS(CUresult cuStreamGetId(CUstream stream, unsigned long long *id), *id = (uint32_t)(uintptr_t)stream)
ANSWERS(CUresult cuStreamGetFlags(CUstream stream, unsigned *flags), *flags = CU_STREAM_NON_BLOCKING)
ANSWERS(CUresult cuStreamGetCtx(CUstream stream, CUcontext *context),
        *context = gpu_of((uintptr_t)stream) < 0 ? current : CONTEXT(gpu_of((uintptr_t)stream)))
ANSWERS(CUresult cuStreamGetPriority(CUstream stream, int *priority), *priority = stream == STREAM(1, 8) ? -2 : 0)
ANSWERS(CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status), )
ANSWERS(CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address),
        *(int *)value = attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL ? gpu_of(address)
                        : address == PINNED_MEMORY ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE)
ANSWERS(CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array),
        shape->Format = CU_AD_FORMAT_HALF, shape->NumChannels = 4)
ANSWERS(CUresult cuFuncGetModule(CUmodule *module, CUfunction function), *module = (CUmodule)function)
ANSWERS(CUresult cuFuncLoad(CUfunction function), )
ANSWERS(CUresult cuFuncGetName(const char **name, CUfunction function), *name = (const char *)function)
ANSWERS(CUresult cuKernelGetName(const char **name, CUkernel kernel), *name = (const char *)kernel)
ANSWERS(CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function),
        *value = attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT ? -1 : 0)

ANSWERS(CUptiResult cuptiGetVersion(uint32_t *version), *version = setting("MOCK_CUPTI", 130200))
ANSWERS(CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name),
        *name = id <= CALL_OF_THE_FUTURE ? names[id] : NULL)
ANSWERS(CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                                        CUpti_CallbackId id), is_enabled[id] |= domain == CUPTI_CB_DOMAIN_DRIVER_API)
ANSWERS(CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind), )
ANSWERS(CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc give,
                                                   CUpti_BuffersCallbackCompleteFunc take), take_buffer = take)
ANSWERS(CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count),
        *count = setting("MOCK_DROPPED", 0))
/* clang-format on */

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc function, void *data)
{
    callback = function;
    return setting("MOCK_SUBSCRIBE", CUPTI_SUCCESS);
}

/* There is always one kernel's record. */
CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    CUpti_ActivityKernel9 *kernel = malloc(sizeof *kernel);
    *kernel =
        (CUpti_ActivityKernel9){CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .start = 1000, .end = 1250, .name = "timed"};
    take_buffer(NULL, 0, (uint8_t *)kernel, sizeof *kernel, sizeof *kernel);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t bytes, CUpti_Activity **record)
{
    *record = *record ? NULL : (CUpti_Activity *)buffer;
    return *record ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}
/* NOLINTEND(readability-*,misc-unused-parameters,performance-no-int-to-ptr) */
