/* Subscribes to the driver calls that matter, and to no others, and passes each to its handler. */
#include "frontend/capture/inject/tracer.h"

#include "common/text.h"
#include "frontend/capture/inject/cache_config.h"
#include "frontend/capture/inject/copy_calls.h"
#include "frontend/capture/inject/flags.h"
#include "frontend/capture/inject/graphs.h"
#include "frontend/capture/inject/kernels.h"
#include "frontend/capture/inject/launches.h"
#include "frontend/capture/inject/modules.h"
#include "frontend/capture/inject/omissions.h"
#include "frontend/capture/inject/recording.h"
#include "frontend/capture/inject/waits.h"

/* The CUPTI in use may know more calls than the headers that built this. CUDA 13.5 has 877. */
enum { MAX_CALL_ID = 2048 };

static void on_profiler_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    (void)call;
    recording_set_open(id == CALL(cuProfilerStart));
}

/* The first row that a call's name starts with counts. */
static const struct {
    const char *prefix;
    call_handler *handler;
} watched[] = {
    {"cuLaunchHostFunc", waits_on_host_function},
    {"cuLaunch", launches_on_call},
    {"cuMemcpy", copy_calls_on_call},
    {"cuMemset", copy_calls_on_call},
    {"cuCtxDestroy_v2", waits_on_call},
    {"cuCtxRecordEvent", waits_on_call},
    {"cuCtxSynchronize", waits_on_call},
    {"cuCtxWaitEvent", waits_on_call},
    {"cuDevicePrimaryCtxReset", waits_on_call},
    {"cuEventDestroy", waits_on_event_lifetime},
    {"cuEventRecord", waits_on_call},
    {"cuEventSynchronize", waits_on_call},
    {"cuGreenCtxRecordEvent", waits_on_call},
    {"cuGreenCtxWaitEvent", waits_on_call},
    {"cuIpcOpenEventHandle", waits_on_event_lifetime},
    {"cuMemFree_v2", waits_on_call},
    {"cuMemFreeHost", waits_on_call},
    {"cuMemHostUnregister", waits_on_call},
    {"cuStreamAddCallback", waits_on_host_function},
    {"cuStreamSynchronize", waits_on_call},
    {"cuStreamWaitEvent", waits_on_call},
    {"cuStreamBatchMemOp", flags_on_call},
    {"cuStreamWaitValue", flags_on_call},
    {"cuStreamWriteValue", flags_on_call},
    {"cuFuncSetCacheConfig", cache_config_on_call},
    {"cuKernelSetCacheConfig", cache_config_on_call},
    {"cuMemBatchDecompress", omissions_on_call},
    {"cuMemDiscardAndPrefetch", omissions_on_call},
    {"cuMemPrefetch", omissions_on_call},
    {"cuWaitExternalSemaphores", omissions_on_call},
    {"cuGraphExec", graphs_on_call},
    {"cuGraphInstantiate", graphs_on_call},
    {"cuGraphLaunch", graphs_on_call},
    {"cuGraphNodeSetEnabled", graphs_on_call},
    {"cuFuncLoad", modules_on_call},
    {"cuFuncSetAttribute", modules_on_call},
    {"cuKernelGetFunction", modules_on_call},
    {"cuKernelSetAttribute", modules_on_call},
    {"cuLibraryGetModule", modules_on_call},
    {"cuModuleGetFunction", modules_on_call},
    {"cuModuleLoad", modules_on_call},
    {"cuProfilerStart", on_profiler_call},
    {"cuProfilerStop", on_profiler_call},
};

static call_handler *handlers[MAX_CALL_ID];

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    static _Thread_local bool is_inside;
    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        modules_on_resource(id, data);
    } else if (!is_inside) {
        is_inside = true;
        if (call_is_starting(data))
            modules_begin_call();
        handlers[id](id, data);
        is_inside = false;
    }
}

static call_handler *handler_of(CUpti_CallbackId id)
{
    const char *name = NULL;
    if (cuda.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS || !name)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        if (text_starts_with(name, watched[i].prefix))
            return watched[i].handler;
    return NULL;
}

bool tracer_start(struct error *error)
{
    static const CUpti_CallbackId resources[] = {CUPTI_CBID_RESOURCE_MODULE_LOADED,
                                                 CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
                                                 CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING};
    CUpti_SubscriberHandle subscriber = NULL;
    bool done = recording_start(error) && kernels_start(error) &&
                cupti_did(cuda.cuptiSubscribe(&subscriber, on_callback, NULL), error);
    for (size_t i = 0; done && i < COUNT_OF(resources); i++)
        done = cupti_did(cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, resources[i]), error);
    for (CUpti_CallbackId id = 1; done && id < COUNT_OF(handlers); id++) {
        handlers[id] = handler_of(id);
        if (handlers[id])
            cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    return done;
}
