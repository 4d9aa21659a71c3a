/* Choosing the device, and its settings. */
#include "frontend/emulate/core/device.h"
#include "frontend/emulate/core/contexts.h"
#include "frontend/emulate/core/limits.h"
#include "frontend/emulate/core/synchronize.h"
#include "frontend/emulate/runtime/api.h"

#include <string.h>

CALL_WITHOUT_DEVICE(cudaGetDeviceCount(int *count), answer(count, 1))
CALL_WITHOUT_DEVICE(cudaGetDevice(int *device), answer(device, 0))

cudaError_t cudaSetDevice(int device)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    REPLY_IF_REFUSED(device_check(device));
    context_pop();
    context_push(&primary_context);
    primary_context_bind();
    return cudaSuccess;
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(device_check(device));
    if (flags & cudaInitDeviceFlagsAreValid)
        return cudaSetDeviceFlags(deviceFlags);
    return cudaSuccess;
}

CALL_WITHOUT_DEVICE(cudaChooseDevice(int *device, const struct cudaDeviceProp *prop),
                    prop ? answer(device, 0) : refuse_null())

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(check_flags(flags, cudaDeviceMask));
    if (count_bits(flags & cudaDeviceScheduleMask) > 1)
        return reply(refuse(STATUS_INVALID_VALUE, "0x%x names more than one way of scheduling", flags));
    return reply(device_set_flags(flags & (cudaDeviceScheduleMask | cudaDeviceLmemResizeToMax | cudaDeviceSyncMemops)));
}

CALL_WITHOUT_DEVICE(cudaGetDeviceFlags(unsigned *flags), answer(flags, device_settings.flags | cudaDeviceMapHost))

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache cacheConfig)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(check_range("a cache preference", (int)cacheConfig, 0, cudaFuncCachePreferEqual));
    device_settings.cache_preference = (enum cache_preference)cacheConfig;
    return cudaSuccess;
}

CALL(cudaDeviceGetCacheConfig(enum cudaFuncCache *pCacheConfig),
     answer(pCacheConfig, (enum cudaFuncCache)device_settings.cache_preference))
CALL(cudaDeviceGetLimit(size_t *pValue, enum cudaLimit limit), limit_get(pValue, limit))
CALL(cudaDeviceSetLimit(enum cudaLimit limit, size_t value), limit_set(limit, value))
CALL(cudaDeviceSynchronize(void), device_synchronize())

/* Banks have had one width since Maxwell. */
CALL(cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config),
     check_range("a bank size", (int)config, 0, cudaSharedMemBankSizeEightByte))
CALL(cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *pConfig), answer(pConfig, cudaSharedMemBankSizeFourByte))

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    REPLY_IF_REFUSED(device_check(device ? device : peerDevice));
    return reply(answer(canAccessPeer, 0));
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    REPLY_IF_REFUSED(device_check(device));
    if (!pciBusId || len <= 0 || snprintf(pciBusId, (size_t)len, "0000:00:00.0") >= len)
        return reply(refuse(STATUS_INVALID_VALUE, "the text needs room for 13 characters"));
    return cudaSuccess;
}

cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *pciBusId)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    if (!pciBusId || !*pciBusId || pciBusId[strspn(pciBusId, "0123456789abcdefABCDEF:.")])
        return reply(refuse(STATUS_INVALID_VALUE, "it needs a PCI address"));
    REPLY_IF_REFUSED(device_check(pciBusId[strspn(pciBusId, "0:.")] != '\0'));
    return reply(answer(device, 0));
}

CALL_WITHOUT_DEVICE(cudaDeviceReset(void), core_reset())
CALL_WITHOUT_DEVICE(cudaRuntimeGetVersion(int *runtimeVersion), answer(runtimeVersion, CUDART_VERSION))

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    return cudaRuntimeGetVersion(driverVersion);
}

/* Only a description: it is the texture call after it that is refused. */
struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind f)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, f};
}

static cudaError_t switch_profiler(enum message_kind kind)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    uint32_t position = core.writer ? trace_writer_operation_count(core.writer) : 0;
    core_send(kind, &position, sizeof position);
    return cudaSuccess;
}

EXPORTED cudaError_t cudaProfilerStart(void)
{
    return switch_profiler(MESSAGE_PROFILER_START);
}

EXPORTED cudaError_t cudaProfilerStop(void)
{
    return switch_profiler(MESSAGE_PROFILER_STOP);
}
