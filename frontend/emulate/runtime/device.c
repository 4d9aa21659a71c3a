/* Choosing the device, and its settings. */
#include "frontend/emulate/runtime/device.h"

#include "frontend/emulate/runtime/memory.h"
#include "frontend/emulate/runtime/order.h"

#include <stdio.h>

static size_t limits[] = {
    [cudaLimitStackSize] = KIB,
    [cudaLimitPrintfFifoSize] = MIB,
    [cudaLimitMallocHeapSize] = 8 * MIB,
    [cudaLimitDevRuntimeSyncDepth] = 2,
    [cudaLimitDevRuntimePendingLaunchCount] = 2048,
    [cudaLimitMaxL2FetchGranularity] = 64,
    [cudaLimitPersistingL2CacheSize] = 0,
};
static unsigned device_flags;
static enum cudaFuncCache cache_preference;

size_t device_limit(enum cudaLimit limit)
{
    return limits[limit];
}

cudaError_t cudaDeviceGetLimit(size_t *pValue, enum cudaLimit limit)
{
    RUNTIME_CALL;
    if ((size_t)limit >= COUNT_OF(limits))
        return refuse(cudaErrorUnsupportedLimit, "there is no limit %d", limit);
    return answer(pValue, limits[limit]);
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    RUNTIME_CALL;
    size_t before;
    cudaError_t status = cudaDeviceGetLimit(&before, limit);
    return status ? status : answer(&limits[limit], value);
}

cudaError_t cudaGetDeviceCount(int *count)
{
    RUNTIME_CALL;
    return answer(count, 1);
}

cudaError_t cudaGetDevice(int *device)
{
    RUNTIME_CALL;
    return answer(device, 0);
}

cudaError_t cudaSetDevice(int device)
{
    RUNTIME_CALL;
    return device ? refuse(cudaErrorInvalidDevice, "there is no device %d; one GPU is emulated", device) : cudaSuccess;
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags)
{
    RUNTIME_CALL;
    device_flags = flags & cudaInitDeviceFlagsAreValid ? deviceFlags : device_flags;
    return cudaSetDevice(device);
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *prop)
{
    RUNTIME_CALL;
    return prop ? answer(device, 0) : refuse_null();
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    RUNTIME_CALL;
    device_flags = flags;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    RUNTIME_CALL;
    return answer(flags, device_flags | cudaDeviceMapHost);
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache cacheConfig)
{
    RUNTIME_CALL;
    cache_preference = cacheConfig;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *pCacheConfig)
{
    RUNTIME_CALL;
    return answer(pCacheConfig, cache_preference);
}

/* Banks have had one width since Maxwell. */
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config)
{
    (void)config;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *pConfig)
{
    RUNTIME_CALL;
    return answer(pConfig, cudaSharedMemBankSizeFourByte);
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    RUNTIME_CALL;
    cudaError_t status = cudaSetDevice(device ? device : peerDevice);
    return status ? status : answer(canAccessPeer, 0);
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    RUNTIME_CALL;
    if (!pciBusId || len <= 0)
        return refuse_null();
    snprintf(pciBusId, (size_t)len, "0000:00:00.0");
    return cudaSetDevice(device);
}

cudaError_t cudaDeviceReset(void)
{
    RUNTIME_CALL;
    host_wait_for_all();
    memory_release_all();
    variables_reset();
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    RUNTIME_CALL;
    return answer(runtimeVersion, CUDART_VERSION);
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    RUNTIME_CALL;
    return cudaRuntimeGetVersion(driverVersion);
}

/* Only a description: it is the texture call after it that is refused. */
struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind f)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, f};
}

static cudaError_t switch_profiler(enum message_kind kind)
{
    RUNTIME_CALL;
    uint32_t position = trace_writer_operation_count(runtime.writer);
    runtime_send(kind, &position, sizeof position);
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
