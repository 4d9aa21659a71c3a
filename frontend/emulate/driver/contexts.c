/* Contexts and their settings. */
#include "frontend/emulate/core/limits.h"
#include "frontend/emulate/core/memory.h"
#include "frontend/emulate/core/order.h"
#include "frontend/emulate/core/synchronize.h"
#include "frontend/emulate/driver/api.h"

enum { CONTEXT_API_VERSION = 3020 };

static enum status check_context_flags(unsigned flags)
{
    RETURN_IF_REFUSED(check_flags(flags, CU_CTX_FLAGS_MASK));
    if (count_bits(flags & CU_CTX_SCHED_MASK) > 1)
        return refuse(STATUS_INVALID_VALUE, "0x%x names more than one way of scheduling", flags);
    return STATUS_OK;
}

static enum status set_flags(CUcontext context, unsigned flags)
{
    RETURN_IF_REFUSED(check_context_flags(flags));
    return context == &primary_context ? device_set_flags(flags) : answer(&context->flags, flags);
}

static unsigned flags_of(CUcontext context)
{
    return context == &primary_context ? device_settings.flags : context->flags;
}

static enum status retain_primary(CUcontext *context, CUdevice device)
{
    RETURN_IF_REFUSED(device_check(device));
    RETURN_IF_REFUSED(answer(context, &primary_context));
    primary_context_retain();
    return STATUS_OK;
}

static enum status release_primary(CUdevice device)
{
    RETURN_IF_REFUSED(device_check(device));
    if (!primary_context.holder_count)
        return refuse(STATUS_INVALID_CONTEXT, "the primary context is not retained");
    return --primary_context.holder_count ? STATUS_OK : core_reset();
}

static enum status get_primary_state(CUdevice device, unsigned *flags, int *is_active)
{
    RETURN_IF_REFUSED(device_check(device));
    RETURN_IF_REFUSED(answer(flags, flags_of(&primary_context)));
    return answer(is_active, primary_context.is_active);
}

QUERY_CALL(cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev), retain_primary(pctx, dev))
QUERY_CALL(cuDevicePrimaryCtxRelease(CUdevice dev), release_primary(dev))
QUERY_CALL(cuDevicePrimaryCtxReset(CUdevice dev), dev ? device_check(dev) : core_reset())
QUERY_CALL(cuDevicePrimaryCtxSetFlags(CUdevice dev, unsigned flags),
           dev ? device_check(dev) : set_flags(&primary_context, flags))
QUERY_CALL(cuDevicePrimaryCtxGetState(CUdevice dev, unsigned *flags, int *active),
           get_primary_state(dev, flags, active))

static enum status create(CUcontext *context, const CUctxCreateParams *parameters, unsigned flags, CUdevice device)
{
    RETURN_IF_REFUSED(device_check(device));
    RETURN_IF_REFUSED(check_context_flags(flags));
    if (parameters && (parameters->numExecAffinityParams || parameters->cigParams))
        core_unsupported("a context for a part of the GPU, or one that is shared with graphics");
    RETURN_IF_REFUSED(answer(context, context_create(flags)));
    context_push(*context);
    return STATUS_OK;
}

static enum status destroy(CUcontext context)
{
    RETURN_IF_REFUSED(context ? context_check(context) : refuse_null());
    if (context == &primary_context)
        return refuse(STATUS_INVALID_CONTEXT, "the primary context is released, and not destroyed");
    host_wait_for_all();
    memory_release_all(context);
    context->is_active = false;
    if (context_current() == context)
        context_pop();
    return STATUS_OK;
}

static enum status push(CUcontext context)
{
    RETURN_IF_REFUSED(context ? context_check(context) : refuse_null());
    context_push(context);
    return STATUS_OK;
}

static enum status pop(CUcontext *popped)
{
    CUcontext context = context_pop();
    if (popped)
        *popped = context;
    return context ? STATUS_OK : refuse(STATUS_INVALID_CONTEXT, "the thread has no context");
}

static enum status replace_current(CUcontext context)
{
    RETURN_IF_REFUSED(context && context != &primary_context ? context_check(context) : STATUS_OK);
    context_pop();
    if (context)
        context_push(context);
    return STATUS_OK;
}

QUERY_CALL(cuCtxCreate(CUcontext *pctx, CUctxCreateParams *ctxCreateParams, unsigned flags, CUdevice dev),
           create(pctx, ctxCreateParams, flags, dev))
QUERY_CALL(cuCtxDestroy(CUcontext ctx), destroy(ctx))
QUERY_CALL(cuCtxPushCurrent(CUcontext ctx), push(ctx))
QUERY_CALL(cuCtxPopCurrent(CUcontext *pctx), pop(pctx))
QUERY_CALL(cuCtxSetCurrent(CUcontext ctx), replace_current(ctx))
QUERY_CALL(cuCtxGetCurrent(CUcontext *pctx), answer(pctx, context_current()))

/* Defines a call about a context, for which NULL stands for the current one. */
#define CALL_ABOUT(context, prerequisite, signature, status)   \
    CUresult signature                                         \
    {                                                          \
        DRIVER_ENTRY;                                          \
        RESULT_IF_REFUSED(driver_admit(prerequisite));         \
        (context) = (context) ? (context) : context_current(); \
        RESULT_IF_REFUSED(context_check(context));             \
        return result_of_status(status);                       \
    }

CALL_ABOUT(ctx, NEEDS_INIT, cuCtxGetDevice_v2(CUdevice *device, CUcontext ctx), answer(device, 0))
CALL_ABOUT(ctx, NEEDS_INIT, cuCtxGetId(CUcontext ctx, unsigned long long *ctxId), answer(ctxId, ctx->id))
CALL_ABOUT(ctx, NEEDS_INIT, cuCtxGetApiVersion(CUcontext ctx, unsigned *version), answer(version, CONTEXT_API_VERSION))
CALL_ABOUT(ctx, NEEDS_DEVICE, cuCtxSynchronize_v2(CUcontext ctx), device_synchronize())

CUresult cuCtxGetDevice(CUdevice *device)
{
    return cuCtxGetDevice_v2(device, NULL);
}

DRIVER_CALL(cuCtxSynchronize(void), device_synchronize())
DRIVER_CALL(cuCtxGetFlags(unsigned *flags),
            answer(flags, flags_of(context_current()) | (context_current() == &primary_context ? CU_CTX_MAP_HOST : 0)))
DRIVER_CALL(cuCtxSetFlags(unsigned flags), set_flags(context_current(), flags))
DRIVER_CALL(cuCtxGetLimit(size_t *pvalue, CUlimit limit), limit_get(pvalue, limit))
DRIVER_CALL(cuCtxSetLimit(CUlimit limit, size_t value), limit_set(limit, value))
DRIVER_CALL(cuCtxGetCacheConfig(CUfunc_cache *pconfig), twin(cudaDeviceGetCacheConfig((enum cudaFuncCache *)pconfig)))
DRIVER_CALL(cuCtxSetCacheConfig(CUfunc_cache config), twin(cudaDeviceSetCacheConfig((enum cudaFuncCache)config)))
DRIVER_CALL(cuCtxGetStreamPriorityRange(int *leastPriority, int *greatestPriority),
            twin(cudaDeviceGetStreamPriorityRange(leastPriority, greatestPriority)))
DRIVER_CALL(cuCtxResetPersistingL2Cache(void), STATUS_OK)

/* Banks have had one width since Maxwell. */
DRIVER_CALL(cuCtxGetSharedMemConfig(CUsharedconfig *pConfig), answer(pConfig, CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE))
DRIVER_CALL(cuCtxSetSharedMemConfig(CUsharedconfig config),
            check_range("a bank size", (int)config, 0, CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE))
